"""A study's scores as arrays, with their means, paired differences and ranks."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from tom_cmv import statistics
from tom_cmv.prompts.conditions import CONTROLS
from tom_cmv.results.kinds import SCORING, metrics_of, range_of
from tom_cmv.results.table import Cell, Study, Values
from tom_cmv.statistics import Difference, Estimate, Interval, codes_of

if TYPE_CHECKING:
    import pandas as pd

RANKED_FROM = 0.9  # A row needs this share of the largest row's items to be ranked.
BASELINE, COMBINED = "baseline", "combined"

Key = TypeVar("Key")
Grid = Mapping[Any, dict[str, Estimate]]  # It has a mean for each row and metric.


class Figures:
    """The means, paired differences and ranks of one study.

    A row's figures are on its own items. A difference is on the items that two rows share.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self.kind = study.kind
        self.scoring = SCORING[study.kind]
        weighted = [
            name
            for name, plain in self.scoring.weighted.items()
            if plain in study.signatures and np.isfinite([*study.weights.values()]).any()
        ]
        self.metrics = [*weighted, *study.signatures]
        self._clusters = codes_of(item["post_id"] for item in study.items.values())
        self.full_cells = cache(self._full_cells)

    @cached_property
    def scores(self) -> dict[Cell, dict[str, Values]]:
        """Each cell's scores by metric, as an array over the study's items."""
        return {cell: self.by_metric(cell, values) for cell, values in self.study.values().items()}

    @cached_property
    def means(self) -> Grid:
        """Each cell's mean on each metric, with its 95% interval."""
        return self.estimates(self.scores)

    def by_metric(self, cell: Cell, columns: Mapping[str, Values]) -> dict[str, Values]:
        """Returns a cell's values under each metric. A weighted one needs the items' weights."""
        values = {}
        for metric in self.metrics:
            column = self.column_of(metric)
            if column not in columns:
                continue
            if metric not in self.scoring.weighted:
                values[metric] = columns[metric]
                continue
            has_weight = np.isfinite(self.study.weights[cell])
            if has_weight.any():
                values[metric] = np.where(has_weight, columns[column], np.nan)
        return values

    def scored(self, cell: Cell, metric: str) -> int:
        """Counts the items on which the cell has this metric."""
        return int(np.isfinite(self.scores.get(cell, {}).get(metric, [])).sum())

    def column_of(self, metric: str) -> str:
        """Returns the column that holds a metric's scores: for a weighted one, the unweighted."""
        return self.scoring.weighted.get(metric, metric)

    def name_of(self, metric: str) -> str:
        """Returns the metric's name without its grader."""
        signature = self.study.signatures.get(metric)
        return signature.metric if signature else metric

    def chance_on(self, metric: str) -> float | None:
        """Returns what guessing scores, if the task has a right answer and the metric is ours."""
        is_ours = self.name_of(self.column_of(metric)) in metrics_of(self.kind)
        return self.scoring.chance if is_ours else None

    def bounds(self, metric: str) -> Interval:
        """Returns the lowest and highest score that the metric can give."""
        return range_of(self.study.all_signatures[self.column_of(metric)], self.kind)

    def gap_bounds(self, metric: str) -> Interval:
        """Returns the lowest and highest difference between two scores."""
        low, high = self.bounds(metric)
        return low - high, high - low

    @cached_property
    def lead(self) -> str:
        """The metric that the models are ranked by.

        It is one that all the full baselines have in full, unless one of them has a graded or
        weighted metric, which the others cannot stand in for.
        """
        cells = [c for c in self.study.cells if c.condition == BASELINE] or self.study.cells
        sizes = {(cell, m): self.scored(cell, m) for cell in cells for m in self.scores[cell]}
        full = _large_enough(sizes)
        full_metrics: dict[Cell, set[str]] = {}
        for cell, metric in full:
            full_metrics.setdefault(cell, set()).add(metric)
        best = self.lead_among({metric for _, metric in full})
        shared = [m for m in self.metrics if all(m in own for own in full_metrics.values())]
        is_graded = self.study.signatures[self.column_of(best)].grader
        is_needed = is_graded or best in self.scoring.weighted
        return best if is_needed or not shared else self.lead_among(shared)

    def lead_among(self, metrics: Collection[str]) -> str:
        """Returns the one of these metrics that the task prefers for ranking."""

        def preference(metric: str) -> int:
            name = self.name_of(metric)
            leads = self.scoring.lead_metrics
            return leads.index(name) if name in leads else len(leads)

        return min((metric for metric in self.metrics if metric in metrics), key=preference)

    def _full_cells(self, condition: str, metric: str) -> list[Cell]:
        cells = (cell for cell in self.study.cells if cell.condition == condition)
        sizes = {cell: self.scored(cell, metric) for cell in cells}
        return _large_enough({cell: size for cell, size in sizes.items() if size})

    def ranks(self, condition: str, metric: str) -> dict[Cell, int]:
        """Ranks the full rows of a condition, the best first. A control has no ranks."""
        cells = [] if condition in CONTROLS else self.full_cells(condition, metric)
        scores = {cell: round(self.means[cell][metric].mean or 0, 9) for cell in cells}
        ranks = {cell: 1 + sum(s > scores[cell] for s in scores.values()) for cell in scores}
        return dict(sorted(ranks.items(), key=lambda row: row[1]))

    def mean(self, metric: str, values: Values, cells: Iterable[Cell] = ()) -> statistics.Mean:
        """Computes the mean of a metric's values, with its standard error clustered by post.

        `cells` are those that the values come from. They decide a weighted metric's weights.
        """
        return statistics.weighted_mean(values, self._clusters, self._weights(metric, cells))

    def estimate(
        self,
        metric: str,
        values: Values,
        cells: Iterable[Cell] = (),
        bounds: Interval | None = None,
    ) -> Estimate:
        """Computes the mean of a metric's values, with its 95% interval and count of posts.

        The interval is cut at `bounds`, which default to the metric's own.
        """
        weights = self._weights(metric, cells)
        bounds = bounds or self.bounds(metric)
        mean = statistics.estimate(values, self._clusters, weights, bounds)
        return replace(mean, posts=self._posts_in(values))

    def estimates(
        self, rows: Mapping[Any, Mapping[str, Values]], metrics: Sequence[str] | None = None
    ) -> Grid:
        """Estimates each row's mean on each of `metrics`, or on all the study's metrics."""
        metrics = self.metrics if metrics is None else metrics
        return {
            row: {m: self.estimate(m, v, [row]) for m, v in by_metric.items() if m in metrics}
            for row, by_metric in rows.items()
        }

    def gap(self, metric: str, gaps: Values, cells: Iterable[Cell], bounds: Interval) -> Difference:
        """Tests whether the mean of `gaps` differs from zero."""
        gap = statistics.difference(gaps, 0, self._clusters, self._weights(metric, cells), bounds)
        return replace(gap, posts=self._posts_in(gaps))

    def difference(
        self, metric: str, values: Values, against: Values, cells: Iterable[Cell] = ()
    ) -> Difference:
        """Runs a paired t-test of `values` minus `against`.

        On a task with no chance level, it also gives the gap as a percentage of the mean of
        `against`.
        """
        gap = self.gap(metric, values - against, cells, self.gap_bounds(metric))
        if gap.points is None or self.scoring.chance is not None:
            return gap
        base = float(against[np.isfinite(values - against)].mean())
        # A percentage of a score that is not above 0 means nothing.
        return replace(gap, percent=gap.points / base) if base > 1e-9 else gap

    def between(self, cell: Cell, against: Cell, metric: str) -> Difference:
        """Runs a paired t-test of one cell against another, on the items that both have."""
        values, others = self.scores[cell][metric], self.scores[against][metric]
        return self.difference(metric, values, others, [cell, against])

    def is_declined(self, rows: "pd.DataFrame") -> "pd.Series":
        """Marks the rows of a table of scores that gave no reply or letter, for any reason."""
        return rows.answer_code.str.fullmatch(self.scoring.declined) | (rows.no_answer != "")

    def record(self, figure: Estimate | Difference) -> dict[str, Any]:
        """Returns a figure's fields as a dict, with `items` renamed to the task's unit."""
        fields = asdict(figure)
        record = {"posts": fields.pop("posts"), f"{self.kind.unit}s": fields.pop("items"), **fields}
        return record | {"verdict": figure.verdict} if isinstance(figure, Difference) else record

    def records(self, grid: Grid, labels: Sequence[str] = Cell._fields) -> list[dict[str, Any]]:
        """Returns a record for each row and metric. `labels` name the parts of a row's key."""
        return [
            {**dict(zip(labels, row, strict=True)), "metric": metric, **self.record(mean)}
            for row, means in grid.items()
            for metric, mean in means.items()
        ]

    def _posts_in(self, values: Values) -> int:
        return len(np.unique(self._clusters[np.isfinite(values)]))

    def _weights(self, metric: str, cells: Iterable[Cell]) -> Values | None:
        return self.study.shared_weights(cells) if metric in self.scoring.weighted else None


def _large_enough(sizes: Mapping[Key, int]) -> list[Key]:
    largest = max(sizes.values(), default=0)
    return [key for key, size in sizes.items() if size >= RANKED_FROM * largest]
