"""Every metric that can score replies, whether an encoder computes it or a grader gives it."""

from collections.abc import Sequence

from inspect_ai.log import HeadlineMetric

from tom_cmv.metrics.catalogue import METRICS, MetricNames, metric_names
from tom_cmv.replies import judge
from tom_cmv.replies.judge.base import GradedMetric
from tom_cmv.support.discovery import subclasses_in

GRADED: dict[str, GradedMetric] = {
    name: metric() for name, metric in subclasses_in(judge, GradedMetric).items()
}
EVERY_METRIC = [*METRICS, *GRADED]


def chosen_metrics(typed: MetricNames) -> Sequence[str]:
    return metric_names(typed, EVERY_METRIC)


def lead_metric(names: Sequence[str]) -> str:
    """The metric to show where there is room for one: that which agrees best with people."""
    leading = [name for name in ("same_point", "bertscore") if name in names]
    return [*leading, *sorted(names, key=lambda name: name == "beyond_post")][0]


def headline(names: Sequence[str]) -> HeadlineMetric:
    """Without one, View heads a log that has over three metrics with the reply checks."""
    return HeadlineMetric(scorer=lead_metric(names) if names else None, metric="mean")


def caveat_of(name: str) -> str:
    metric = GRADED.get(name) or METRICS.get(name)
    return metric.caveat if metric else ""
