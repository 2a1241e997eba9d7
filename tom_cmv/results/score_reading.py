"""Reads a scores.csv, which a spreadsheet may have saved, and anyone may have edited."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

from tom_cmv.corpus.records import pair_id
from tom_cmv.metrics.signature import Signature
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.pair_choice.weights import RULES, add_missing_weights
from tom_cmv.prompts.kind import Item, Kind
from tom_cmv.results import score_writing
from tom_cmv.results.kinds import KINDS, range_of
from tom_cmv.results.migrations import migrated_rows
from tom_cmv.results.score_writing import (
    COLUMNS,
    FILE_NAME,
    NONE,
    OF_CORPUS,
    OF_LOGPROBS,
    OF_PAIR,
    OF_RUN,
)
from tom_cmv.results.table import Run, table_of
from tom_cmv.support.errors import TomCmvError, first_line
from tom_cmv.tabular.containers import Stream, bounded_lines, refusing_broken, streams_in
from tom_cmv.tabular.json_values import check_nesting
from tom_cmv.tabular.reader import HEADER_WITHIN, MAX_NESTING, whole_records
from tom_cmv.tabular.table_rows import Row, plain_name

MAX_ROWS = 1_500_000
LATEST_TIME = 10**11
_NAMES = ("id", "post_id", "model", "condition", "corpus")  # Anywhere else, NA is R's empty cell.
_NEEDED = ("kind", "model", "condition", "id", "post_id", "content_digest", "epoch")
_ROUNDING = 0.006  # A spreadsheet may keep only two decimals of a score.
# What other programs add to a cell, such as the apostrophe in "'=x" or the ".0" in "2.0".
_ADDED_TO_CELL = re.compile(
    r"""
    \A (?:
        '(?=[=+@-])    # an apostrophe that keeps a spreadsheet from reading a formula
        | (\d+)\.0\Z   # a whole number written as a float
    )
    """,
    re.X,
)

Record = Mapping[str, str]


def is_score_file(path: Path) -> bool:
    """Returns whether a file looks like scores: a CSV by its header, any other by its name."""
    if path.name.startswith(".") or not path.is_file():
        return False
    if path.suffix.lower() != ".csv":
        return path.name.startswith((FILE_NAME, "scores.xlsx"))
    with path.open("rb") as file:
        first_lines = islice(bounded_lines(str(path), file), HEADER_WITHIN)
        return any("content_digest" in line.lower() for line in first_lines)


def read_score_file(path: Path) -> list[Run]:
    """Reads a file of scores as runs, and refuses rows that contradict each other.

    Several files may have been joined in it.
    """
    with refusing_broken(str(path)), path.open("rb") as file:
        counts = (n for stream in streams_in(str(path), file) for n in _row_counts(stream))
        if any(rows > MAX_ROWS + 1 for rows in accumulate(counts)):
            raise TomCmvError(f"{path} is over the limit of {MAX_ROWS:,} rows. Split it by model.")
    groups: defaultdict[tuple[str, ...], list[Record]] = defaultdict(list)
    for place, values in whole_records(path, _header_cells):
        for record in _records(values, place):
            groups[tuple(record[name] for name in (*OF_RUN, *OF_CORPUS))].append(record)
    if not groups:
        raise TomCmvError(f"{path} is neither a log nor a {FILE_NAME} from `tom-cmv report`.")
    return [_run(path, records, KINDS[records[0]["kind"]]) for records in groups.values()]


def check_items_agree(runs: Sequence[Run]) -> None:
    """Raises TomCmvError unless, within each corpus, items and ids match one to one.

    Only rows from files of scores are refused. Logs are trusted.
    """
    ids: dict[tuple[Any, ...], set[str]] = {}
    first_facts: dict[tuple[str, str], list[Any]] = {}
    for run in sorted(runs, key=lambda run: not run.has_text):
        corpus = run.corpus["text_hash"]
        for key, item in run.items.items():
            facts = [item["content_digest"], item.get("longer_won")]
            name = key.partition("~")[0]
            known_as = ids.setdefault((corpus, item["content_digest"], item["created_utc"]), {name})
            is_same = first_facts.setdefault((corpus, key), facts) == facts
            if run.has_text:
                known_as.add(name)
            elif name not in known_as:
                raise _impossible(item["place"], f"{name} has the id {min(known_as)} elsewhere")
            elif not is_same:
                raise _impossible(item["place"], f"{key} has another text or length elsewhere")


def _row_counts(stream: Stream) -> Iterator[int]:
    """Yields counts of rows, whose sum estimates the stream's size.

    Counting is much quicker than reading. A workbook is not counted, since it has its own limit.
    """
    if stream.kind == "parquet":
        import pyarrow.parquet as pq

        with suppress(ValueError):  # Reading it will say what is wrong.
            yield pq.read_metadata(stream.file).num_rows
    while stream.kind == "text" and (part := stream.file.read(1 << 20)):
        yield part.count(b"\n") or part.count(b"\r") or len(part) // 100


def _header_cells(row: Row) -> int:
    return len({"formatversion", "contentdigest"} & set(map(plain_name, row)))


def _records(values: Mapping[Any, Any], place: str) -> list[Record]:
    cells = {plain_name(key): _text(value) for key, value in values.items()}
    version, kind = cells.get("formatversion", ""), cells.get("kind", "")
    is_later = version.isdecimal() and int(version) > score_writing.FORMAT_VERSION
    if is_later or kind not in ("", *KINDS):
        raise TomCmvError(f"A newer tom-cmv wrote {place}. Upgrade tom-cmv.")
    with _naming_row(place):
        return [_record(row, place) for row in migrated_rows(cells)]


def _record(cells: Record, place: str) -> Record:
    is_pair = cells.get("kind") == CHANGED_VIEW.name
    cells = {**dict.fromkeys(map(plain_name, OF_LOGPROBS), ""), **cells}  # These are optional.
    columns = [name for name in COLUMNS if is_pair or name not in OF_PAIR]
    if missing := [name for name in columns if plain_name(name) not in cells]:
        raise TomCmvError(
            f"{place} lacks {missing[0]}, so it is no whole {FILE_NAME}. Ask for it again."
        )
    record = {name: cells[plain_name(name)] for name in columns}
    record |= {name: "" for name, cell in record.items() if cell == "NA" and name not in _NAMES}
    if empty := [name for name in _NEEDED if not record[name]]:
        raise _impossible(place, f"its {empty[0]} is empty")
    return record | {"place": place}


def _text(value: object) -> str:
    """Returns a cell as text, without what a spreadsheet or pandas may have added to it."""
    text = "" if value is None else str(value).strip()
    return _ADDED_TO_CELL.sub(r"\1", text)


def _number(text: str, kind: Callable[[float], Any]) -> Any:
    if not text:
        return None
    if not math.isfinite(number := float(text.replace(",", "."))):
        raise ValueError(f"{text} is no number")
    if kind is bool and number not in (0, 1):
        raise ValueError(f"it has {number:g} where only 0 or 1 can stand")
    return kind(number)


def _run(path: Path, records: Sequence[Record], kind: Kind) -> Run:
    items: dict[str, Any] = {}
    rows: dict[tuple[str, int, str], dict[str, Any]] = {}
    first_claims: dict[tuple[object, ...], object] = {}
    for record in records:
        with _naming_row(record["place"]):
            key = record["id"]
            item = _item(record, kind)
            answer = _answer(record)
            signature = Signature.parse(record["signature"])
            value = _number(record["value"], float)
            _check_cells(record, signature, item, answer, kind)
            _check_value(value, signature, answer, kind)
            claims: dict[tuple[object, ...], object] = {
                (key,): item,
                (key, answer["epoch"]): answer,
                (key, answer["epoch"], signature.column): (signature, value),
            }
            for subject, claim in claims.items():
                if first_claims.setdefault(subject, claim) != claim:
                    raise ValueError(f"an earlier row of this run says otherwise of {key}")
        items.setdefault(key, item | {"place": record["place"]})
        score = {"metric": signature.column, "signature": str(signature), "value": value}
        row = answer if answer["no_answer"] else answer | score
        rows[key, row["epoch"], row.get("metric", "")] = row
    about = records[0]
    with _naming_row(about["place"]):
        settings = dict(json.loads(about["settings"]))
        definition = dict(json.loads(about["definition"]))
        check_nesting([settings, definition], MAX_NESTING)
        if not all(isinstance(name, str) for name in definition.get("states_written_by", [])):
            raise ValueError("its states were written by no model")
        created = datetime.fromisoformat(about["created"]).timestamp()
        model_written = bool(_number(about["model_written"] or "nan", bool))
        is_incomplete = bool(_number(about["incomplete"], bool))
    corpus: dict[str, Any] = dict.fromkeys(("source", "window", "rules", "classifiers"))
    corpus |= {name: about[name] for name in ("text_hash", "states_hash")}
    if kind is CHANGED_VIEW:
        for item in items.values():
            if item["weight"] == 0:
                item["weight"] = _ROUNDING / 2  # A spreadsheet has rounded it down.
        add_missing_weights(items, about["text_hash"])
    return Run(
        path=str(path),
        modified=path.stat().st_mtime,
        kind=kind.name,
        model=about["model"],
        settings=settings,
        condition=about["condition"],
        definition=definition,
        template_hash=about["template_hash"],
        task_version=about["task_version"],
        corpus=corpus | {"name": about["corpus"], "model_written": model_written},
        created=created,
        versions={"tom-cmv": about["package_version"]},
        items=items,
        table=table_of(rows.values()),
        has_text=False,
        template_file=about["template_file"],
        is_incomplete=is_incomplete,
    )


def _item(record: Record, kind: Kind) -> dict[str, Any]:
    item: dict[str, Any] = {
        name: record[name] or None for name in ("post_id", "content_digest", "states_digest")
    }
    item["created_utc"] = _number(record["created_utc"], int)
    if kind is CHANGED_VIEW:
        for name, value_type in OF_PAIR.items():
            item[name] = _number(record[name], value_type)
    return item


def _answer(record: Record) -> dict[str, Any]:
    return {
        "item": record["id"],
        "epoch": int(record["epoch"]),
        "answer_code": record["replies"],
        "no_answer": "" if record["no_answer"] == NONE else record["no_answer"],
        "cut_off": _number(record["cut_off"] or "nan", bool),
        "recited": int(record["recited"]),
        "block_digest": record["block_digest"] or None,
        **{name: _number(record[name], float) for name in OF_LOGPROBS},
    }


def _check_cells(
    record: Record, signature: Signature, item: Item, answer: Item, kind: Kind
) -> None:
    task_fits = _pair_fits if kind is CHANGED_VIEW else _post_fits
    fits = {
        "metric": record["metric"] == signature.metric,
        "epoch": 0 < answer["epoch"] <= MAX_ROWS,
        "created_utc": 0 <= (item["created_utc"] or 0) < LATEST_TIME,
        **{name: 0 <= (answer[name] or 0) <= 1 for name in OF_LOGPROBS},
        **task_fits(item, answer),
    }
    if wrong := [name for name, is_right in fits.items() if not is_right]:
        raise ValueError(f"its {wrong[0]}, {record[wrong[0]][:40]!r}, does not fit its other cells")


def _check_value(value: float | None, signature: Signature, answer: Item, kind: Kind) -> None:
    if value is None:
        return
    if answer["no_answer"]:
        raise ValueError("it has a value, and no answer")
    low, high = range_of(signature, kind)
    if not low - _ROUNDING < value < high + _ROUNDING:
        raise ValueError(f"its value, {value:g}, is not between {low} and {high}")


def _post_fits(item: Item, answer: Item) -> dict[str, bool]:
    is_count = bool(re.fullmatch("[0-5]", answer["answer_code"]))
    return {
        "post_id": answer["item"] == item["post_id"],
        "replies": is_count,
        "recited": is_count and 0 <= answer["recited"] <= int(answer["answer_code"]),
    }


def _pair_fits(item: Item, answer: Item) -> dict[str, bool]:
    letters = "[ABx]{1,2}|none" if answer["no_answer"] else "[ABx]{2}"
    return {
        "post_id": answer["item"].startswith(pair_id(item["post_id"])[:-10]),
        "replies": bool(re.fullmatch(letters, answer["answer_code"])),
        "recited": not answer["recited"],
        "weight": item["weight"] is None or 0 <= item["weight"] <= 1,
        "corpus_pairs": item["corpus_pairs"] is None or item["corpus_pairs"] > 0,
        **{rule: item[rule] in (None, 0, 0.5, 1) for rule in RULES},
    }


@contextmanager
def _naming_row(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise _impossible(place, first_line(error)) from error


def _impossible(place: str, reason: str) -> TomCmvError:
    return TomCmvError(
        f"{place} cannot be true: {reason}. A spreadsheet may have changed it, so use the file as "
        "`tom-cmv report` wrote it."
    )
