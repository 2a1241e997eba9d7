"""Reads the logs and scores of earlier releases as today's. It runs once, on reading.

In formats 1 and 2, a sample leaves much to the log's header. Format 3 added the pairs' weights.
"""

from collections.abc import Mapping

from inspect_ai.log import EvalLog, EvalSample
from inspect_ai.scorer import Score

from tom_cmv.calls.checks import signature_in
from tom_cmv.metrics.signature import Signature
from tom_cmv.pair_choice.weights import FACTS
from tom_cmv.prompts.kind import Item, Kind
from tom_cmv.support.text import digest_text
from tom_cmv.tabular.table_rows import plain_name

# A sample of format 1 or 2 does not say these of its corpus.
_CORPUS_DETAILS = ("source", "window", "rules", "classifiers")
# In a scores.csv of format 1 or 2, these columns had a word for each epoch. Each maps to its name
# in the current format.
_BY_EPOCH = {"epochs": "epoch", **{n: n for n in ("replies", "noanswer", "cutoff", "recited")}}


def migrate(sample: EvalSample, header: Item) -> None:
    """Completes a sample from our keys in its log's header."""
    about = sample.metadata
    # A retry's header has today's task version, so it cannot speak for the sample.
    about.setdefault("task_version", 1)
    about.setdefault("task_condition", header.get("condition"))
    about.setdefault("task_template_hash", header.get("template_hash"))
    about.setdefault("package_version", header.get("package_version", "unknown"))
    corpus = about.get("corpus", {})
    if "rules" not in corpus:
        in_header = header.get("corpus", {})
        is_same = all(in_header.get(key) == value for key, value in corpus.items())
        about["corpus"] = in_header if is_same else dict.fromkeys(_CORPUS_DETAILS) | corpus
    for score in (sample.scores or {}).values():
        _hide_secrets(score)


def raise_task_version(log: EvalLog, kind: Kind, changed: int) -> str:
    """Marks a log whose answers were read again, and returns what to tell the user."""
    log.eval.task_version = kind.version
    for sample in log.samples or []:
        sample.metadata["task_version"] = kind.version
    units = "pairs" if kind.table == "pairs" else "answers"
    return f"now at task version {kind.version}, which reads {changed:,} of its {units} differently"


def migrated_rows(cells: Mapping[str, str]) -> list[Mapping[str, str]]:
    """Returns a row of a scores.csv as rows of today's format, one for each epoch.

    Formats 1 and 2 had one row for all of an item's epochs, with the mean of their scores.
    """
    if cells.get("formatversion") not in ("1", "2") and "epochs" not in cells:
        return [cells]
    added = dict.fromkeys(map(plain_name, [*FACTS, "template_file", "incomplete"]), "")
    if not cells.keys() >= _BY_EPOCH.keys():
        return [{**added, **cells}]
    words = [cells[name].split() or [""] for name in _BY_EPOCH]
    if len(set(map(len, words))) > 1:
        raise ValueError("its cells must each have a value for each epoch")
    epochs = [dict(zip(_BY_EPOCH.values(), one, strict=True)) for one in zip(*words, strict=True)]
    answered = [epoch for epoch in epochs if epoch["noanswer"] == "none"] or epochs
    rows: list[Mapping[str, str]] = []
    for epoch in epochs:
        row = {**added, **cells, **epoch}
        if epoch not in answered:
            row["value"] = ""
        rows.append(row)
    return rows


def _hide_secrets(score: Score) -> None:
    """Replaces nested grader settings in a signature by a digest, since they may hold a secret."""
    signature = signature_in(score)
    if not signature or not score.metadata:
        return
    settings = signature.get("settings") or ""
    if "{" in settings and "digest " not in settings:
        safe = dict(signature.settings) | {"settings": digest_text(settings)}
        score.metadata["signature"] = str(Signature.of(signature.metric, **safe))
