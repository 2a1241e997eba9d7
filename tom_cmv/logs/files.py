"""Finds tom-cmv's logs among a user's files, and says why the others are passed over."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from inspect_ai.log import EvalLog, read_eval_log

from tom_cmv.logs.places import LogPath, location
from tom_cmv.logs.scorer_list import sign_as_sent, signatures_as_sent
from tom_cmv.running.metadata import LOG_FORMAT_VERSION, kind_of
from tom_cmv.support.errors import TomCmvError, first_line

LogFormat = Literal["eval", "json"]
# A log starts in one of three ways: as Inspect's JSON, as its zip, or as JSON with sorted keys.
_START_OF_LOG = re.compile(
    rb'\A\W*version"\s*:\s*\d+\s*,\s*"status"|\APK.{28}(_journal/|header|samples/)'
    rb'|\A\W*eval"\s*:.*"benchmark"\s*:\s*"tom-cmv"',
    re.S,
)


class UnusableLogError(TomCmvError):
    def __init__(self, path: LogPath | str, reason: str) -> None:
        super().__init__(f"Passed over {path}: {reason}")


def find_logs(paths: Iterable[LogPath]) -> list[LogPath]:
    """Each file once, however often it is named. Folders are searched at every depth."""
    logs: dict[LogPath, LogPath] = {}
    for path in paths:
        if not path.exists():
            raise TomCmvError(f"There is nothing at {path}. Name a log or a folder of logs.")
        inside = list(_logs_in(path)) if path.is_dir() else [path]
        if not inside:
            raise TomCmvError(
                f"{path} holds no logs. Name the folder that `inspect eval` wrote to."
            )
        for file in inside:
            logs.setdefault(file.resolve(), file)
    return list(logs.values())


def read_log(path: LogPath) -> EvalLog:
    """A finished tom-cmv log, read whole: leaving fields out takes Inspect longer."""
    try:
        # Inspect reads a stream a fifth faster than it reads the same file by its name.
        log = read_eval_log(io.BytesIO(path.read_bytes()), format=log_format(path))
        log.location = location(path)
    except Exception as error:
        raise UnusableLogError(
            path, f"it is damaged, or no Inspect log ({first_line(error)})."
        ) from error
    if kind_of(log.eval) is None and any("task_condition" in s.metadata for s in log.samples or []):
        raise UnusableLogError(
            path,
            "its task's metadata was replaced. Keep ours in it: "
            'task_with(task, metadata={**task.metadata, "condition": NAME}).',
        )
    if kind_of(log.eval) is None:
        raise UnusableLogError(path, f"it is a log of {log.eval.task}, not of tom-cmv.")
    if (log.eval.metadata or {}).get("format_version", 0) > LOG_FORMAT_VERSION:
        raise UnusableLogError(path, "a newer tom-cmv wrote it. Upgrade tom-cmv.")
    if log.status != "success":
        raise UnusableLogError(
            path, f"its run did not finish ({log.status}). `inspect eval-retry` resumes it."
        )
    if not log.samples:
        raise UnusableLogError(path, "it holds no samples. Run without --no-log-samples.")
    sign_as_sent(log, signatures_as_sent(log))
    return log


def log_format(path: LogPath) -> LogFormat:
    with path.open("rb") as file:
        return "eval" if file.read(2) == b"PK" else "json"


def _logs_in(folder: LogPath) -> Iterator[LogPath]:
    inside: list[LogPath] = [*folder.rglob("*")]
    for path in sorted(inside, key=lambda path: tuple(path.parts)):
        is_hidden = any(part.startswith(".") for part in path.parts[len(folder.parts) :])
        if (
            path.is_file()
            and not is_hidden
            and path.suffix.lower() in (".eval", ".json")
            and is_meant_as_log(path)
        ):
            yield path


def is_meant_as_log(path: LogPath) -> bool:
    """True for a damaged log too, but not for other JSON, such as eval-set's listings."""
    suffix = path.suffix.lower()
    if suffix == ".eval" or (suffix == ".json" and re.match(r"\d{4}-\d\d-\d\dT", path.name)):
        return True
    try:
        with path.open("rb") as file:
            start = file.read(1 << 16)
    except OSError:
        return True  # Reading it will then say what is wrong.
    return _START_OF_LOG.search(start) is not None
