"""Writes scores.csv: every item's scores with no text, so that runs can be shared and compared."""

import functools
import json
import math
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from tom_cmv.pair_choice import weights
from tom_cmv.results.table import Run
from tom_cmv.support.text import csv_text, well_formed

FILE_NAME = "scores.csv"
FORMAT_VERSION = 3
OF_RUN = (
    *("kind", "model", "settings", "condition", "definition", "task_version"),
    *("template_hash", "template_file", "incomplete"),
)
OF_CORPUS = ("corpus", "model_written", "text_hash", "states_hash", "created", "package_version")
FACTS = ("post_id", "content_digest", "states_digest", "block_digest", "created_utc")
OF_PAIR = {"longer_won": bool, **weights.FACTS}  # Each has the type of its values.
OF_ANSWER = ("epoch", "replies", "no_answer", "cut_off", "recited")
OF_LOGPROBS = ("probability", "on_letters")
NONE = "none"
COLUMNS = (
    *("format_version", *OF_RUN, "metric", "value"),
    *("id", *FACTS, *OF_PAIR, *OF_ANSWER, *OF_LOGPROBS, "signature", *OF_CORPUS),
)


def score_file(runs: Iterable[Run]) -> bytes:
    """Returns the content of scores.csv for these runs, as UTF-8.

    It is encoded a run at a time, since a second copy of a large file takes 0.1 GB.
    """
    parts = (well_formed("".join(_lines(run))).encode() for run in runs)
    # A run of people's answers can belong to several studies, so repeats are dropped.
    return b"".join([csv_text([COLUMNS]).encode(), *dict.fromkeys(parts)])


def _lines(run: Run) -> Iterator[str]:
    """Yields a line for each item, epoch and metric.

    Most of a line is the same on many others, so each part is written once.
    """
    about = {
        **vars(run),
        **run.corpus,
        "settings": json.dumps(run.settings, sort_keys=True),
        "definition": json.dumps(run.definition, sort_keys=True),
        "incomplete": int(run.is_incomplete),
        "corpus": run.corpus["name"],
        "model_written": int(run.corpus["model_written"]),
        "created": datetime.fromtimestamp(run.created, UTC).isoformat(),
        "package_version": run.versions["tom-cmv"],
    }
    before = _cells(FORMAT_VERSION, *map(about.get, OF_RUN))
    around = {
        column: (_cells(signature.metric), _cells(str(signature), *map(about.get, OF_CORPUS)))
        for column, signature in run.signatures.items()
    }
    scored = run.table[["item", "epoch", "metric", "value"]].dropna().to_numpy().tolist()
    values = {(key, epoch, column): value for key, epoch, column, value in scored}
    for row in run.table.drop_duplicates(["item", "epoch"]).itertuples():
        item = {**run.items[row.item], "block_digest": row.block_digest}
        known = [int(v) if isinstance(v, bool) else v for v in map(item.get, (*FACTS, *OF_PAIR))]
        of_item = _cells(row.item.partition("~")[0], *known)
        answer = _cells(
            row.epoch, row.answer_code, row.no_answer or NONE, int(row.cut_off), row.recited
        )
        shares = (row.probability, row.on_letters)
        answer += "".join(',""' if math.isnan(share) else f",{share}" for share in shares)
        for column, (metric, after) in around.items():
            value = values.get((row.item, row.epoch, column), '""')
            yield f"{before},{metric},{value},{of_item},{answer},{after}\r\n"


@functools.lru_cache(maxsize=4096, typed=True)  # Most runs say the same of an item.
def _cells(*values: object) -> str:
    return csv_text([values]).removesuffix("\r\n")
