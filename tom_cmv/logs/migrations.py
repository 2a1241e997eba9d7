"""All that is needed to read the logs and scores of earlier releases. It runs once, on reading.

Format 1 began without a kind, and with samples that said less about themselves. Format 2 has all
of these fields, and the order of its samples. Format 3 added the pairs' weights.
"""

from collections.abc import Mapping

from inspect_ai.log import EvalLog, EvalSample, EvalSpec
from inspect_ai.scorer import Score

from tom_cmv.metrics.signature import Signature
from tom_cmv.running.kind import Kind
from tom_cmv.running.scores import signature_in
from tom_cmv.running.settings import digest_text
from tom_cmv.tabular.table_rows import plain_name

# These can no longer be computed. Their stored scores are still shown, with this warning.
RETIRED_METRICS = {
    "beyond_post": "beyond_post is an earlier measure of likeness in what the post does not say. "
    "It does not agree with people's ratings of replies."
}


def migrate(sample: EvalSample, spec: EvalSpec) -> None:
    header = spec.metadata or {}
    # A retry's header has today's task version, so it cannot speak for the sample.
    sample.metadata.setdefault("task_version", 1)
    sample.metadata.setdefault("task_condition", header["condition"])
    sample.metadata.setdefault("task_template_hash", header["template_hash"])
    for score in (sample.scores or {}).values():
        _hide_secrets(score)


def raise_task_version(log: EvalLog, version: int, changed: int, units: str) -> str:
    """For a kind that has read the log's answers again. It gives what to tell the user."""
    log.eval.task_version = version
    for sample in log.samples or []:
        sample.metadata["task_version"] = version
    return f"now at task version {version}, which reads {changed:,} of its {units} differently"


def version_as_read(kind: Kind, task_version: object) -> str:
    """Version 3 of changed_view only added weights, which a run of version 2 gets as it is read."""
    return "3" if (kind.name, str(task_version)) == ("changed_view", "2") else str(task_version)


def migrated_cells(cells: Mapping[str, str], kind: Kind) -> dict[str, str]:
    """Adds to a row of a scores.csv the columns that its formats 1 and 2 lacked."""
    lacking = kind.corpus_facts if cells.get("formatversion") in ("1", "2") else ()
    return dict.fromkeys(map(plain_name, lacking), "") | dict(cells)


def shown_replies(scores: Mapping[str, Score]) -> list[str] | None:
    """The first logs keep no list of replies, so it is read back from a score's numbered answer.
    `inspect score` does not read through `migrate`, so the scorers ask for this themselves."""
    shown = [s.answer for s in scores.values() if signature_in(s) and s.answer is not None]
    replies: list[str] = []
    for line in shown[0].split("\n") if shown and shown[0] else []:
        marker = f"{len(replies) + 1}. "
        if line.startswith(marker) or not replies:
            replies.append(line.removeprefix(marker))
        else:
            replies[-1] += f"\n{line}"
    return replies if shown else None


def _hide_secrets(score: Score) -> None:
    """A signature could hold a secret that was nested in a grader's settings."""
    signature = signature_in(score)
    settings = (signature and signature.get("settings")) or ""
    if signature and score.metadata and "{" in settings and "digest " not in settings:
        safe = dict(signature.settings) | {"settings": digest_text(settings)}
        score.metadata["signature"] = str(Signature.of(signature.metric, **safe))
