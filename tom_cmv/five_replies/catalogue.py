"""Every metric that can score replies, whether an encoder computes it or a grader gives it."""

from collections.abc import Sequence

from inspect_ai.log import HeadlineMetric

from tom_cmv.five_replies import judge
from tom_cmv.five_replies.judge.base import GradedMetric
from tom_cmv.metrics.base import subclasses_in
from tom_cmv.metrics.catalogue import METRICS, MetricNames, metric_names

GRADED: dict[str, GradedMetric] = {
    name: metric() for name, metric in subclasses_in(judge, GradedMetric).items()
}
EVERY_METRIC = [*METRICS, *GRADED]
LEAD_METRICS = ("same_point", "bertscore")  # These agree best with people.
SIDE_METRICS = ("reasoning_correctness",)  # Each has a section of its own in a report.
# These can no longer be computed. Their stored scores are still shown, with this warning.
RETIRED_METRICS = {
    "beyond_post": "beyond_post is an earlier measure of likeness in what the post does not say. "
    "It does not agree with people's ratings of replies."
}


def chosen_metrics(typed: MetricNames) -> Sequence[str]:
    """Returns the names of the metrics that the user asked for, graded ones included."""
    return metric_names(typed, EVERY_METRIC)


def headline(names: Sequence[str]) -> HeadlineMetric:
    """Returns the log's headline metric: a lead metric if there is one, else the first.

    Without a headline, Inspect View shows the reply checks for a log with over three metrics.
    """
    leading = [name for name in (*LEAD_METRICS, *names) if name in names]
    return HeadlineMetric(scorer=next(iter(leading), None), metric="mean")


def caveat_of(name: str) -> str:
    """Returns the warning that is shown with a metric's scores, or "" if it has none."""
    metric = GRADED.get(name) or METRICS.get(name)
    return metric.caveat if metric else RETIRED_METRICS.get(name, "")
