"""Like the other scorers, but it also needs --model-role grader=MODEL."""

from inspect_ai.scorer import Scorer, mean, scorer, stderr

from tom_cmv.five_replies.scoring import metric_scorer


@scorer(metrics=[mean(), stderr()])
def same_point() -> Scorer:
    """The share of replies that make a point which a person made. Any other point scores 0."""
    return metric_scorer("same_point")
