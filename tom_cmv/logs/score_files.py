"""scores.csv: every post's scores with no text, so that runs can be shared and compared."""

import functools
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import Any

from tom_cmv.logs.kinds import KINDS
from tom_cmv.logs.post_facts import FACTS
from tom_cmv.logs.records import Completion, Run, Scored
from tom_cmv.logs.score_checks import check_row, impossible
from tom_cmv.metrics.signature import Signature
from tom_cmv.support.errors import TomCmvError, first_line
from tom_cmv.support.text import csv_text, text_stream
from tom_cmv.tabular.containers import Stream, refusing_broken, streams_in
from tom_cmv.tabular.damage import FileHealth
from tom_cmv.tabular.names import plain_name
from tom_cmv.tabular.records import records_in
from tom_cmv.tabular.table_rows import Row

FILE_NAME = "scores.csv"
FORMAT_VERSION = 1
MAX_ROWS = 1_500_000
_OF_RUN = ("kind", "model", "settings", "condition", "definition", "task_version", "template_hash")
_OF_CORPUS = ("corpus", "model_written", "text_hash", "states_hash", "created", "package_version")
# Each of these has a word for each epoch, with spaces between.
_BY_EPOCH = ("epochs", "replies", "no_answer", "cut_off", "recited")
_BEFORE, _OF_POST = ("format_version", *_OF_RUN), ("id", *FACTS, *_BY_EPOCH)
COLUMNS = (*_BEFORE, "metric", "value", *_OF_POST, "signature", *_OF_CORPUS)
_NONE = "none"
_NAMES = ("id", "post_id", "model", "condition", "corpus")  # Anywhere else, NA is R's empty cell.

Record = Mapping[str, str]


def score_file_text(runs: Iterable[Run]) -> str:
    return "".join([csv_text([COLUMNS]), *("".join(_lines(run)) for run in runs)])


def _lines(run: Run) -> Iterator[str]:
    """A line for each post or pair and metric. Its value is the mean over epochs.

    Most of a line is the same on many others, so each part is written once.
    """
    about = {
        **{name: getattr(run, name) for name in _OF_RUN},
        **{name: run.corpus[name] for name in ("text_hash", "states_hash")},
        "format_version": FORMAT_VERSION,
        "settings": json.dumps(run.settings, sort_keys=True),
        "definition": json.dumps(run.definition, sort_keys=True),
        "corpus": run.corpus["name"],
        "model_written": int(run.corpus["model_written"]),
        "created": run.created.isoformat(),
        "package_version": run.versions["tom-cmv"],
    }
    by_post = defaultdict(list)
    for completion in run.completions:
        by_post[completion.post_id].append(completion)
    around = {
        column: (
            _cells(*map(about.get, _BEFORE), signature.metric),
            _cells(str(signature), *map(about.get, _OF_CORPUS)),
        )
        for column, signature in run.signatures.items()
    }
    for key, epochs in by_post.items():
        facts = {name: run.posts[key][name] for name in FACTS}
        words = zip(*(_words(completion, run.kind) for completion in epochs), strict=True)
        row = facts | dict(zip(_BY_EPOCH, map(" ".join, words), strict=True))
        row |= {"id": key.partition("~")[0], "longer_won": _number(facts["longer_won"], int)}
        of_post = _cells(*map(row.get, _OF_POST))
        for column, (before, after) in around.items():
            values = [value for c in epochs if (value := c.value(column)) is not None]
            mean = fmean(values) if values else '""'
            yield f"{before},{mean},{of_post},{after}\r\n"


@functools.lru_cache(maxsize=4096, typed=True)  # Most runs say the same of a post.
def _cells(*values: object) -> str:
    return csv_text([values]).removesuffix("\r\n")


def _words(completion: Completion, kind: str) -> list[str]:
    letters = "".join(letter or "x" for letter in completion.replies)
    return [
        str(completion.epoch),
        letters or _NONE if kind == "changed_view" else str(len(completion.replies)),
        completion.no_answer or _NONE,
        str(int(completion.cut_off)),
        str(completion.recited),
    ]


def looks_like_score_file(path: Path) -> bool:
    if path.name.startswith(".") or not path.is_file():
        return False
    if path.suffix.lower() != ".csv":
        return path.name.startswith((FILE_NAME, "scores.xlsx"))
    with path.open("rb") as file:
        return "content_digest" in text_stream(file).read(2000).lower()


def read_score_file(path: Path) -> list[Run]:
    """It reads the file after a spreadsheet has saved it too, and several that were joined."""
    groups: defaultdict[tuple[str, ...], list[Record]] = defaultdict(list)
    with refusing_broken(str(path)):
        _check_size(path)
        with path.open("rb") as file:
            for stream in streams_in(str(path), file):
                health = FileHealth(stream.name)
                for place, values in records_in(stream, _header_cells, health):
                    record = _checked(values, f"{stream.name}, {place}")
                    groups[tuple(record[n] for n in (*_OF_RUN, *_OF_CORPUS))].append(record)
                if health.damage.places:
                    raise TomCmvError(f"Cannot read {stream.name}, {health.damage.places[0]}.")
    if not groups:
        raise TomCmvError(f"{path} is neither a log nor a {FILE_NAME} from `tom-cmv report`.")
    return [_run(path, records) for records in groups.values()]


def _check_size(path: Path) -> None:
    """Counting rows takes a small part of the time that reading them does."""
    with path.open("rb") as file:
        counts = (n for stream in streams_in(str(path), file) for n in _row_counts(stream))
        if any(rows > MAX_ROWS + 1 for rows in accumulate(counts)):
            raise TomCmvError(f"{path} is over the limit of {MAX_ROWS:,} rows. Split it by model.")


def _row_counts(stream: Stream) -> Iterator[int]:
    """The rows in each part of a file. A workbook has a lower limit of its own."""
    if stream.kind == "parquet":
        import pyarrow.parquet as pq

        with suppress(ValueError):  # Reading it will say what is wrong.
            yield pq.read_metadata(stream.file).num_rows
    while stream.kind == "text" and (part := stream.file.read(1 << 20)):
        yield part.count(b"\n") or part.count(b"\r") or len(part) // 100


def _header_cells(row: Row) -> int:
    return len({"formatversion", "contentdigest"} & set(map(plain_name, row)))


def _checked(values: object, place: str) -> Record:
    if not isinstance(values, dict):
        raise TomCmvError(f"Cannot read {place} ({str(values)[:80]}). Ask for the file again.")
    cells = {plain_name(key): _text(value) for key, value in values.items()}
    version = cells.get("formatversion", "")
    if (version.isdecimal() and int(version) > FORMAT_VERSION) or cells.get("kind", "") not in (
        "",
        *KINDS,
    ):
        raise TomCmvError(f"A newer tom-cmv wrote {place}. Upgrade tom-cmv.")
    if missing := [name for name in COLUMNS if plain_name(name) not in cells]:
        raise TomCmvError(
            f"{place} lacks {missing[0]}, so it is no whole {FILE_NAME}. Ask for it again."
        )
    record = {name: cells[plain_name(name)] for name in COLUMNS}
    empty = {name: "" for name, cell in record.items() if cell == "NA" and name not in _NAMES}
    return record | empty | {"place": place}


def _text(value: object) -> str:
    """A spreadsheet may keep the apostrophe before a formula, and pandas writes 2 as 2.0."""
    text = "" if value is None else str(value).strip()
    return re.sub(r"\A(?:'(?=[=+@-])|(\d+)\.0\Z)", r"\1", text)


def _flag(number: float) -> bool:
    if number not in (0, 1):
        raise ValueError(f"it has {number:g} where only 0 or 1 can stand")
    return bool(number)


def _number(value: Any, kind: Callable[[float], Any]) -> Any:
    if value in (None, ""):
        return None
    return kind(float(value.replace(",", ".") if isinstance(value, str) else value))


def _run(path: Path, records: Sequence[Record]) -> Run:
    signatures: dict[str, Signature] = {}
    posts: dict[str, dict[str, Any]] = {}
    completions: dict[str, list[Completion]] = {}
    said: dict[tuple[str, str], object] = {}
    for record in records:
        with _naming_row(record):
            key, facts, epochs = record["id"], _facts(record), _completions(record)
            signature = Signature.parse(record["signature"])
            scored = Scored(_number(record["value"], float), signature)
            check_row(record, facts, epochs, scored)
            of_post = (facts, *(record[name] for name in _BY_EPOCH))
            for subject, claim in (("", of_post), (signature.column, scored)):
                if said.setdefault((key, subject), claim) != claim:
                    raise ValueError(f"an earlier row of this run says otherwise of {key}")
        posts.setdefault(key, facts | {"place": record["place"]})
        signatures[signature.column] = signature
        for completion in completions.setdefault(key, epochs):
            if not completion.failed:
                completion.scores[signature.column] = scored
    about = records[0]
    with _naming_row(about):
        settings, definition = (dict(json.loads(about[n])) for n in ("settings", "definition"))
        created = datetime.fromisoformat(about["created"]).astimezone()
        model_written = _flag(float(about["model_written"]))
    unknown = dict.fromkeys(("source", "window", "rules", "classifiers"))
    return Run(
        path=str(path),
        modified=path.stat().st_mtime,
        kind=about["kind"],
        model=about["model"],
        condition=about["condition"],
        task_version=about["task_version"],
        template_hash=about["template_hash"],
        settings=settings,
        servers=[],
        definition=definition,
        corpus=unknown
        | {name: about[name] for name in ("text_hash", "states_hash")}
        | {"name": about["corpus"], "model_written": model_written},
        created=created,
        versions={"tom-cmv": about["package_version"]},
        signatures=signatures,
        metric_options={},
        posts=posts,
        completions=[completion for epochs in completions.values() for completion in epochs],
        other_signatures=[],
        has_text=False,
    )


@contextmanager
def _naming_row(record: Record) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, OverflowError) as error:
        raise impossible(record["place"], first_line(error)) from error


def _facts(record: Record) -> dict[str, Any]:
    return {
        **{
            name: record[name] or None
            for name in ("post_id", "content_digest", "states_digest", "block_digest")
        },
        **{name: _number(record[name], int) for name in ("created_utc", "length_band")},
        "longer_won": _number(record["longer_won"], _flag),
    }


def _completions(record: Record) -> list[Completion]:
    words = [record[name].split() for name in _BY_EPOCH]
    if len({len(of_column) for of_column in words}) > 1:
        raise ValueError(f"{', '.join(_BY_EPOCH)} must each have a value for each epoch")
    form = r"[ABx]{1,2}|none" if record["kind"] == "changed_view" else r"[0-5]"
    if not all(re.fullmatch(form, replies) for replies in record["replies"].split()):
        raise ValueError(f"its replies are {record['replies'][:20]}")
    return [
        Completion(
            post_id=record["id"],
            epoch=int(epoch),
            no_answer=None if no_answer == _NONE else no_answer,
            replies=[""] * int(replies)
            if replies.isdecimal()
            else [letter.strip("x") for letter in replies.removeprefix(_NONE)],
            cut_off=_flag(int(cut_off)),
            tokens=None,
            scores={},
            stated={},
            recited=int(recited),
        )
        for epoch, replies, no_answer, cut_off, recited in zip(*words, strict=True)
    ]
