"""A grid of means, which gives a section its table, its records and its plot."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from tom_cmv.report.blocks import Dot, Plot, Table, counts, with_margin
from tom_cmv.statistics import Difference, Estimate

LABELS = ("Model", "Condition")


def record_of(figure: Estimate | Difference, unit: str) -> dict[str, Any]:
    fields = asdict(figure)
    return {"posts": fields.pop("posts"), f"{unit}s": fields.pop("items"), **fields}


class Means(NamedTuple):
    rows: Mapping[tuple[str, str], dict[str, Estimate]]  # A row is named by a group and a name.
    metrics: Sequence[str]
    unit: str

    def table(self, title: str, note: str, labels: tuple[str, str] = LABELS) -> Table:
        rows = [
            [
                *row,
                counts(mean.items for mean in means.values()),
                *(with_margin(means.get(metric)) for metric in self.metrics),
            ]
            for row, means in self.rows.items()
        ]
        return Table(title, [*labels, f"{self.unit.capitalize()}s", *self.metrics], rows, note)

    def records(self, labels: tuple[str, str] = LABELS) -> list[dict[str, Any]]:
        return [
            {
                **dict(zip(map(str.lower, labels), row, strict=True)),
                "metric": metric,
                **record_of(mean, self.unit),
            }
            for row, means in self.rows.items()
            for metric, mean in means.items()
        ]

    def plot(
        self,
        name: str,
        description: str,
        axis: str,
        is_square: Callable[[str, str], bool] = lambda group, name: False,
        line_at: float | None = None,
    ) -> Plot:
        dots = [
            Dot(*row, metric, mean.mean, mean.ci_low, mean.ci_high, is_square(*row))
            for row, means in self.rows.items()
            for metric, mean in means.items()
            if mean.mean is not None
        ]
        return Plot(
            name, description, dots, self.metrics, axis, dict.fromkeys(self.metrics, line_at)
        )
