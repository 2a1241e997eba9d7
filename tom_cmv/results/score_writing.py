"""Writes scores.csv: every item's scores with no text, so that runs can be shared and compared."""

import functools
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from statistics import fmean

from tom_cmv.pair_choice import weights
from tom_cmv.results.table import Run
from tom_cmv.support.text import csv_text, well_formed

FILE_NAME = "scores.csv"
FORMAT_VERSION = 3
OF_RUN = ("kind", "model", "settings", "condition", "definition", "task_version", "template_hash")
OF_CORPUS = ("corpus", "model_written", "text_hash", "states_hash", "created", "package_version")
FACTS = ("post_id", "content_digest", "states_digest", "block_digest", "created_utc")
OF_PAIR = {"longer_won": bool, **weights.FACTS}  # Each has the type of its values.
# Each of these has a word for each epoch, with spaces between.
BY_EPOCH = ("epochs", "replies", "no_answer", "cut_off", "recited")
NONE = "none"
COLUMNS = (
    *("format_version", *OF_RUN, "metric", "value"),
    *("id", *FACTS, *OF_PAIR, *BY_EPOCH, "signature", *OF_CORPUS),
)


def score_file(runs: Iterable[Run]) -> bytes:
    """It is encoded a run at a time, since a second copy of a large one takes 0.1 GB."""
    parts = (well_formed("".join(_lines(run))).encode() for run in runs)
    # People join many studies, so their lines may come more than once.
    return b"".join([csv_text([COLUMNS]).encode(), *dict.fromkeys(parts)])


def _lines(run: Run) -> Iterator[str]:
    """A line for each item and metric. Its value is the mean over epochs.

    Most of a line is the same on many others, so each part is written once.
    """
    about = {
        **vars(run),
        **run.corpus,
        "settings": json.dumps(run.settings, sort_keys=True),
        "definition": json.dumps(run.definition, sort_keys=True),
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
    by_item, values = defaultdict(list), defaultdict(list)
    for row in run.table.drop_duplicates(["item", "epoch"]).itertuples():
        by_item[row.item].append(row)
    for key, column, value in run.table[["item", "metric", "value"]].dropna().to_numpy().tolist():
        values[key, column].append(value)
    for key, epochs in by_item.items():
        words = [(r.epoch, r.brief, r.no_answer or NONE, int(r.cut_off), r.recited) for r in epochs]
        item = {**run.items[key], "block_digest": epochs[0].block_digest}
        known = [int(v) if isinstance(v, bool) else v for v in map(item.get, (*FACTS, *OF_PAIR))]
        by_epoch = (" ".join(map(str, column)) for column in zip(*words, strict=True))
        of_item = _cells(key.partition("~")[0], *known, *by_epoch)
        for column, (metric, after) in around.items():
            mean = fmean(values[key, column]) if (key, column) in values else '""'
            yield f"{before},{metric},{mean},{of_item},{after}\r\n"


@functools.lru_cache(maxsize=4096, typed=True)  # Most runs say the same of an item.
def _cells(*values: object) -> str:
    return csv_text([values]).removesuffix("\r\n")
