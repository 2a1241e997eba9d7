"""Like the other scorers, but it also needs --model-role grader=MODEL."""

from inspect_ai.scorer import Scorer, mean, scorer, stderr

from tom_cmv.five_replies.scoring import metric_scorer


@scorer(metrics=[mean(), stderr()])
def reasoning_correctness() -> Scorer:
    """A model's opinion, not checked against people. It needs --model-role grader=MODEL."""
    return metric_scorer("reasoning_correctness")
