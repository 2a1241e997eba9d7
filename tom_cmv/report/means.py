"""A grid of means, which gives a section its table and its plot."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tom_cmv.report.blocks import Dot, Plot, Table, counts, with_margin
from tom_cmv.statistics import Estimate

LABELS = ("Model", "Condition")


class Means(NamedTuple):
    """Mean scores with their intervals, for each row and metric."""

    rows: Mapping[tuple[str, str], dict[str, Estimate]]  # A row is named by a group and a name.
    metrics: Sequence[str]
    unit: str

    def table(self, title: str, note: str, labels: tuple[str, str] = LABELS) -> Table:
        """Returns a table of each row's number of items and its mean on each metric."""
        rows = [
            [
                *row,
                counts(mean.items for mean in means.values()),
                *(with_margin(means.get(metric)) for metric in self.metrics),
            ]
            for row, means in self.rows.items()
        ]
        return Table(title, [*labels, f"{self.unit.capitalize()}s", *self.metrics], rows, note)

    def plot(
        self,
        name: str,
        description: str,
        axis: str,
        is_square: Callable[[str, str], bool] = lambda group, name: False,
        lines: Mapping[str, float | None] = {},
    ) -> Plot:
        """Returns a dot plot of the means and their intervals, with a panel for each metric.

        `is_square` picks the rows to draw as squares, and `lines` gives a metric a reference line.
        """
        dots = [
            Dot(*row, metric, mean.mean, mean.ci_low, mean.ci_high, is_square(*row))
            for row, means in self.rows.items()
            for metric, mean in means.items()
            if mean.mean is not None
        ]
        return Plot(name, description, dots, self.metrics, axis, lines)
