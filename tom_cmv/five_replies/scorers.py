"""Registers the scorers of five replies: one for each metric, and `replies`.

Inspect loads this on each of its commands, so the parser and the metrics load only with a scorer.
"""

from collections.abc import Callable
from typing import Any

from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState

from tom_cmv.five_replies.checks import replies_score, reply_checks

_METRICS = (
    "rouge_l",
    "bleurt",
    "bertscore",
    "moverscore",
    "rouge_lsum",
    "bertscore_f1",
    "same_point",
    "reasoning_correctness",
)


@scorer(metrics=[reply_checks()])
def replies() -> Scorer:
    """The number of usable replies. It goes last, since it reads the other scores."""
    from tom_cmv.five_replies.completion import AnsweredSample

    async def score(state: TaskState, target: Target) -> Score:
        return replies_score(AnsweredSample.in_run(state, target))

    return score


def _registered(name: str) -> Callable[..., Scorer]:
    @scorer(name=name, metrics=[mean(), stderr()])
    def make(**options: Any) -> Scorer:
        from tom_cmv.five_replies.scoring import metric_scorer

        return metric_scorer(name, **options)

    return make


SCORERS = {name: _registered(name) for name in _METRICS}
