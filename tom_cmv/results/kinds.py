"""The two tasks, as their logs and files of scores name them."""

from collections.abc import Sequence

from tom_cmv.five_replies.catalogue import EVERY_METRIC
from tom_cmv.five_replies.kind import FIVE_REPLIES
from tom_cmv.pair_choice.balance import ACCURACY
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.prompts.kind import Kind

KINDS = {kind.name: kind for kind in (FIVE_REPLIES, CHANGED_VIEW)}
CHECKS = ("replies", "answers")  # These scorers only count answers, and are no metrics.


def metrics_of(kind: Kind) -> Sequence[str]:
    """Returns the names of a task's own metrics, in the order of the tables."""
    return [ACCURACY] if kind is CHANGED_VIEW else EVERY_METRIC
