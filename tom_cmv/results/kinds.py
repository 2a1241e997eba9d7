"""The two tasks, as their logs name them, and what their scores mean."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tom_cmv.five_replies.catalogue import EVERY_METRIC, LEAD_METRICS
from tom_cmv.five_replies.kind import FIVE_REPLIES
from tom_cmv.metrics.signature import Signature
from tom_cmv.pair_choice.balance import ACCURACY, BALANCED, CHANCE
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.prompts.kind import Kind
from tom_cmv.statistics import UNBOUNDED, Interval

KINDS = {kind.name: kind for kind in (FIVE_REPLIES, CHANGED_VIEW)}
CHECKS = ("replies", "answers")  # These scorers only count answers, and are no metrics.
# Our other metrics lie between 0 and 1. BLEURT is a regression, so its bounds are generous ones.
_RANGES = {"bleurt": (-3, 2), **dict.fromkeys(("bertscore", "bertscore_f1", "moverscore"), (-1, 1))}


class Scoring(NamedTuple):
    """How one task's scores are ranked, weighted and tested."""

    lead_metrics: Sequence[str]  # The first of these that a study has is its lead.
    # Only this metric has a reading gain. On the others, copying the post's words would earn one.
    reading_metric: str
    # This pattern matches the `answer_code` of an answer that gives no reply or letter.
    declined: str
    chance: float | None = None
    weighted: Mapping[str, str] = {}  # Each weighted metric, and the column that it averages.


SCORING = {
    FIVE_REPLIES: Scoring(LEAD_METRICS, "same_point", declined="0"),
    CHANGED_VIEW: Scoring([BALANCED], BALANCED, ".*x.*", CHANCE, {BALANCED: ACCURACY}),
}


def metrics_of(kind: Kind) -> Sequence[str]:
    """Returns the names of a task's own metrics, in the order of the tables."""
    return [ACCURACY] if kind is CHANGED_VIEW else EVERY_METRIC


def range_of(signature: Signature, kind: Kind) -> Interval:
    """Returns a metric's lowest and highest score. A user's own scorer has no known bounds."""
    if signature.metric not in metrics_of(kind) or signature.get("scorer"):
        return UNBOUNDED
    return _RANGES.get(signature.metric, (0, 1))
