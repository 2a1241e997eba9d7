"""Finds and opens tom-cmv's logs, in a folder or behind a URL, and says why others are left."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Literal

from inspect_ai.log import (
    EvalLog,
    EvalSample,
    read_eval_log,
    read_eval_log_sample_summaries,
    read_eval_log_samples_by_id,
)
from upath import UPath

from tom_cmv.five_replies.kind import FIVE_REPLIES
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.prompts.kind import Kind
from tom_cmv.prompts.metadata import LOG_FORMAT_VERSION
from tom_cmv.results.header import our_metadata
from tom_cmv.results.migrations import migrate
from tom_cmv.results.scorer_list import sign_as_sent, signatures_as_sent
from tom_cmv.support.errors import TomCmvError, failing_as, first_line

IN_PARTS_FROM_BYTES = 25_000_000  # Reading a log in parts is slower, and takes less memory.
SAMPLES_AT_ONCE = 1000
# The names that Inspect gives logs, such as "run.eval" or "2025-01-31T09-00-00_task_id.json".
_LOG_NAME = re.compile(
    r"""
    \.eval\Z
    | \A\d{4}-\d\d-\d\dT .* \.json\Z    # a JSON log starts with a timestamp
    """,
    re.I | re.X,
)

LogPath = Path | UPath


class UnusableLogError(TomCmvError):
    """A log cannot be used, and the message says why it is passed over."""

    def __init__(self, path: LogPath | str, reason: str, task_id: str = "") -> None:
        super().__init__(f"Passed over {path}: {reason}")
        self.task_id = task_id  # It is set if a retry, which has the same one, replaces the log.


def log_paths(typed: Sequence[str]) -> list[LogPath]:
    """Returns the typed paths and URLs as path objects, or else INSPECT_LOG_DIR or ./logs."""
    places = typed or [os.environ.get("INSPECT_LOG_DIR") or "logs"]
    return [_log_path(place) for place in places]


def _log_path(typed: str) -> LogPath:
    if "://" not in typed:
        return Path(typed)
    with failing_as(f"Cannot reach {typed}", "Check the address and your credentials.", Exception):
        url = UPath(typed, use_listings_cache=False)  # Inspect's writes would make it stale.
        if url.protocol == "file":
            return Path(url.path)
        url.exists()  # This shows a wrong address or missing credentials at once.
    return url


def find_logs(paths: Iterable[LogPath]) -> list[LogPath]:
    """Returns the logs at or under these paths, each once however often it is named.

    Folders are searched at every depth. A path that is missing, or a folder with no logs, raises
    TomCmvError.
    """
    logs: dict[LogPath, LogPath] = {}
    for path in paths:
        if not path.exists():
            raise TomCmvError(f"There is nothing at {path}. Name a log or a folder of logs.")
        inside = logs_in(path) if path.is_dir() else [path]
        if not inside:
            raise TomCmvError(
                f"{path} holds no logs. Name the folder that `inspect eval` wrote to."
            )
        for file in inside:
            logs.setdefault(file.resolve(), file)
    return list(logs.values())


def logs_in(folder: LogPath) -> list[LogPath]:
    """Returns the logs at any depth of a folder, sorted, without hidden files and folders."""
    inside: list[LogPath] = [*folder.rglob("*")]
    return [
        path
        for path in sorted(inside, key=lambda path: tuple(path.parts))
        if is_log(path) and not any(p.startswith(".") for p in path.parts[len(folder.parts) :])
    ]


def is_log(path: LogPath) -> bool:
    """Returns whether a file is an Inspect log, judging by its name where possible.

    A JSON file that Inspect did not name counts only if Inspect can read it.
    """
    if _LOG_NAME.search(path.name):
        return path.is_file()
    with suppress(UnusableLogError):
        return log_format(path) == "json" and bool(_whole(path))
    return False


def _whole(path: LogPath) -> EvalLog:
    with _reading(path):
        # Inspect reads a stream a fifth faster than it reads the same file by its name.
        return read_eval_log(io.BytesIO(path.read_bytes()), format=log_format(path))


def log_format(path: LogPath) -> Literal["eval", "json"]:
    """Returns which of Inspect's two formats a log has, judging by its suffix."""
    return "json" if path.suffix.lower() == ".json" else "eval"


def read_log(path: LogPath) -> tuple[EvalLog, Kind]:
    """Reads a finished tom-cmv log."""
    log, kind = _read_migrated(path)
    if log.status != "success":
        raise UnusableLogError(path, _unfinished(log))
    return log, kind


def _unfinished(log: EvalLog) -> str:
    return f"its run did not finish ({log.status}). `inspect eval-retry` resumes it."


def _read_migrated(path: LogPath) -> tuple[EvalLog, Kind]:
    """Reads a log, and brings its samples up to the current format.

    It reads every field, since leaving some out takes Inspect longer.
    """
    log = _whole(path)
    log.location = str(path.absolute())
    samples = log.samples or []
    kind = _checked_kind(log, next(iter(samples), None), path)
    header = our_metadata(log.eval)
    for sample in samples:
        migrate(sample, header)
    sign_as_sent(samples, signatures_as_sent(samples))
    return log, kind


def read_in_parts(path: LogPath) -> tuple[EvalLog, Kind, Iterable[EvalSample]]:
    """Reads a log, finished or not. A large one's samples are never all in memory at once."""
    if log_format(path) == "json" or path.stat().st_size < IN_PARTS_FROM_BYTES:
        log, kind = _read_migrated(path)
        return log, kind, log.samples or []
    with _reading(path):
        log = read_eval_log(str(path.absolute()), header_only=True, format="eval")
    log.reductions = None
    samples = _in_parts(log, path)
    first = next(samples, None)
    kind = _checked_kind(log, first, path)
    header = our_metadata(log.eval)

    def migrated() -> Iterator[EvalSample]:
        for sample in chain(filter(None, [first]), samples):
            migrate(sample, header)
            yield sample

    return log, kind, migrated()


def _in_parts(log: EvalLog, path: LogPath) -> Iterator[EvalSample]:
    epochs = range(1, (log.eval.config.epochs or 1) + 1)
    ids = [(key, epoch) for epoch in epochs for key in log.eval.dataset.sample_ids or []]
    with _reading(path):
        # The summaries take 0.6 GB for 10,000 posts, so they are read only if the header is wrong.
        results = log.results if log.status == "success" else None
        if not (results and results.total_samples == len(ids)):
            ids = [(s.id, s.epoch) for s in read_eval_log_sample_summaries(log.location, "eval")]
        for start in range(0, len(ids), SAMPLES_AT_ONCE):
            part = ids[start : start + SAMPLES_AT_ONCE]
            yield from read_eval_log_samples_by_id(log.location, part, format="eval")


@contextmanager
def _reading(path: LogPath) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        reason = f"it is damaged, or no Inspect log ({first_line(error)})."
        raise UnusableLogError(path, reason) from error


def _checked_kind(log: EvalLog, sample: EvalSample | None, path: LogPath) -> Kind:
    """Returns the log's task. A sample decides, since --metadata can change the header."""
    about = our_metadata(log.eval) | (sample.metadata if sample else {})
    if "task_condition" not in about and not {"benchmark", "corpus"} <= about.keys():
        reason = f"it is a log of {log.eval.task}, not of tom-cmv."
    elif int(about.get("format_version", 1)) > LOG_FORMAT_VERSION:
        reason = "a newer tom-cmv wrote it. Upgrade tom-cmv."
    elif sample is None and log.status != "success":
        raise UnusableLogError(path, _unfinished(log), log.eval.task_id)
    elif sample is None:
        reason = "it holds no samples. Run without --no-log-samples."
    else:
        return CHANGED_VIEW if "winner" in sample.metadata else FIVE_REPLIES
    raise UnusableLogError(path, reason)
