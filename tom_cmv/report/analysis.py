"""A study's figures, from which its sections are made."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations
from statistics import median
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tom_cmv import statistics
from tom_cmv.calls.many_calls import load_model
from tom_cmv.prompts.conditions import WITHHOLDING, in_table_order
from tom_cmv.prompts.kind import Item
from tom_cmv.ratings.collecting import Collection as Ratings
from tom_cmv.report.blocks import Caution, Section, Table, counts, gap_text
from tom_cmv.report.means import Means, record_of
from tom_cmv.results.sharing import shown_model
from tom_cmv.results.table import Cell, Study, Values
from tom_cmv.statistics import Difference, Estimate, codes_of, corrected
from tom_cmv.support.progress import Reporter
from tom_cmv.support.text import some_names

TESTS = (
    "A cell gives the difference, its 95% t interval and the p of that same paired test. * marks "
    "what survives Holm's correction within the column, over that model's own tests or over all "
    "tests between ranked models."
)


@dataclass(frozen=True)
class Options:
    full: bool = False
    ratings: Ratings | None = None
    grader: str | None = None
    against: str | None = None
    quotes: bool = True
    quick: bool = False
    by: str | None = None
    group_of: Callable[[Item], str | None] | None = None  # It gives an item's value of `by`.

    @property
    def grader_name(self) -> str | None:
        """The grader as the signatures in a report name it."""
        return self.grader and shown_model(str(load_model(self.grader)))


class Ranking(NamedTuple):
    """The rows of one condition, on one metric."""

    ranks: dict[Cell, int]  # The best comes first.
    apart: list[Cell]  # These are too small to be ranked.
    shared: NDArray[np.bool_]  # These are the items that all the others have.
    means: dict[Cell, Estimate]  # A ranked row's is on those items, and any other's on its own.


class Comparison(NamedTuple):
    cell: Cell
    against: Cell
    differences: dict[str, Difference]  # It holds the metrics that both cells have.


class Analysis(ABC):
    title: ClassVar[str]
    chance: ClassVar[float | None] = None
    lead_metrics: ClassVar[Sequence[str]]  # The first that a report has is its lead.
    # Each of these figures is the mean of a metric under the items' weights.
    weighted: ClassVar[Mapping[str, str]] = {}
    reading_metrics: ClassVar[Sequence[str]]  # Only these have a reading gain.
    reading_advice: ClassVar[str]  # This says how to get one.
    declined: ClassVar[str]  # This matches the brief of an answer that gives none.
    terms: ClassVar[Mapping[str, str]] = {}  # Each is explained where it first appears.
    method = f"A point is 0.01 of a score. Rows are compared on the posts that they share. {TESTS}"

    def __init__(self, study: Study, options: Options) -> None:
        self.study, self.kind, self.options = study, study.kind, options
        weighted = [
            name
            for name, plain in self.weighted.items()
            if plain in study.signatures and np.isfinite([*study.weights.values()]).any()
        ]
        self.metrics = [*weighted, *study.signatures]
        self.units = f"{self.kind.unit.capitalize()}s"
        self.margins = (
            f"Means over {self.kind.unit}s, ± half of the 95% interval. Epochs are averaged within "
            f"a {self.kind.unit}."
        )
        self._clusters = codes_of(item["post_id"] for item in study.items.values())
        self.ranking_of = cache(self._ranking_of)

    @abstractmethod
    def headline(self) -> Section:
        """The scores of every condition, which need no model."""

    @abstractmethod
    def sections(self, reporter: Reporter) -> list[Section]:
        """The sections that follow the headline."""

    @property
    def ratings(self) -> Ratings | None:
        """Those of --ratings, if they are of this study."""
        ratings, study = self.options.ratings, self.study
        ours = study.corpus["text_hash"], study.runs[0].template_hash
        is_ours = ratings and (ratings.plan.corpus["text_hash"], ratings.plan.template_hash) == ours
        return ratings if is_ours else None

    def meaning_of_lead(self) -> str:
        return f"{self.lead} is your own score, which we take to be better when higher."

    def standing_words(self, direction: int) -> str:
        """How one model's lead score stands to that of others, whose names go into the braces."""
        if not direction:
            return "differs from {} by no more than chance could"
        return f"is {'ahead of' if direction > 0 else 'behind'} {{}} by more than chance"

    def cautions(self) -> Iterable[Caution]:
        """Those that hold for real threads."""
        return ()

    def shown_item(self, item: Item) -> dict[str, list[str]]:
        """The texts that the reader shows beside the post, under their headings."""
        return {}

    def shown_answer(self, item: Item, row: Any) -> list[str]:
        return list(row.outputs)

    @cached_property
    def scores(self) -> dict[Cell, dict[str, Values]]:
        return {cell: self.by_metric(cell, values) for cell, values in self.study.values().items()}

    def by_metric(self, cell: Cell, columns: Mapping[str, Values]) -> dict[str, Values]:
        """Returns a cell's values under each metric. A weighted one needs the items' weights."""
        values = {}
        for metric in (metric for metric in self.metrics if self.column_of(metric) in columns):
            if metric not in self.weighted:
                values[metric] = columns[metric]
            elif (has_weight := np.isfinite(self.study.weights[cell])).any():
                values[metric] = np.where(has_weight, columns[self.column_of(metric)], np.nan)
        return values

    def scored(self, cell: Cell, metric: str) -> int:
        """The number of items on which the cell has this metric."""
        return int(np.isfinite(self.scores.get(cell, {}).get(metric, [])).sum())

    def column_of(self, metric: str) -> str:
        return self.weighted.get(metric, metric)

    def name_of(self, metric: str) -> str:
        """Without its grader."""
        return signature.metric if (signature := self.study.signatures.get(metric)) else metric

    @cached_property
    def _full_cells(self) -> list[Cell]:
        sizes = {
            cell: sum(r.answered_items for r in runs) for cell, runs in self.study.cells.items()
        }
        # A condition that was only tried on a few items is as small as such a row.
        usual = max(
            median(n for c, n in sizes.items() if c.condition == k.condition) for k in sizes
        )
        return [c for c, n in sizes.items() if c not in _too_small(sizes) and n >= usual / 2]

    @cached_property
    def lead(self) -> str:
        """The metric to show where there is room for one. Where it can be, every cell has it."""
        have = [self.scores[cell].keys() for cell in self._full_cells]
        best = self.lead_among(set().union(*have))
        shared = [m for m in self.metrics if all(m in metrics for metrics in have)]
        is_graded = self.study.signatures[self.column_of(best)].grader
        is_needed = is_graded or best in self.weighted
        return best if is_needed or not shared else self.lead_among(shared)

    def lead_among(self, metrics: Collection[str]) -> str:
        def preference(metric: str) -> int:
            return [*self.lead_metrics, self.name_of(metric)].index(self.name_of(metric))

        return min((metric for metric in self.metrics if metric in metrics), key=preference)

    @cached_property
    def ranked_condition(self) -> str:
        """The one that most models ran."""
        models = Counter(c.condition for c in self._full_cells if self.scored(c, self.lead))
        default = self.study.runs[0].condition
        return max(in_table_order(models), key=models.__getitem__, default=default)

    @property
    def ranking(self) -> Ranking:
        return self.ranking_of(self.ranked_condition, self.lead)

    @cached_property
    def ranked_models(self) -> list[str]:
        return [cell.model for cell in self.ranking.means if cell not in self.ranking.apart]

    def _ranking_of(self, condition: str, metric: str) -> Ranking:
        sizes = {c: self.scored(c, metric) for c in self.study.cells if c.condition == condition}
        values = {cell: self.scores[cell][metric] for cell, size in sizes.items() if size}
        apart = _too_small({cell: sizes[cell] for cell in values})
        full = [cell for cell in values if cell not in apart]
        shared = np.full(len(self.study.items), bool(full))
        for cell in full:
            shared &= np.isfinite(values[cell])
        means = {c: self.estimate(metric, np.where(shared, values[c], np.nan), full) for c in full}
        scores = {cell: round(mean, 9) for cell in full if (mean := means[cell].mean) is not None}
        ranks = {cell: 1 + sum(s > scores[cell] for s in scores.values()) for cell in scores}
        means |= {c: self.estimate(metric, values[c], [c]) for c in values if c not in ranks}
        return Ranking(dict(sorted(ranks.items(), key=lambda row: row[1])), apart, shared, means)

    def said_once(self, verdicts: Mapping[str, str]) -> list[str]:
        """A sentence for each verdict, which names the ranked models that it holds for."""
        models = defaultdict(list)
        for model in (model for model in self.ranked_models if model in verdicts):
            models[verdicts[model]].append(model)
        is_all = len(models) == 1 and [*models.values()] == [self.ranked_models]
        sentences = [
            f"For every ranked model: {verdict[0].lower()}{verdict[1:]}."
            if is_all and len(names) > 1
            else f"{verdict}: {some_names(names)}."
            for verdict, names in models.items()
        ]
        return [" ".join(sentences)] if sentences else []

    def mean(self, metric: str, values: Values, cells: Iterable[Cell] = ()) -> statistics.Mean:
        """`cells` are those that the values come from. They decide a weighted metric's weights."""
        return statistics.weighted_mean(values, self._clusters, self._weights(metric, cells))

    def estimate(self, metric: str, values: Values, cells: Iterable[Cell] = ()) -> Estimate:
        mean = statistics.estimate(values, self._clusters, self._weights(metric, cells))
        return replace(mean, posts=self._posts_in(values))

    def gap(self, metric: str, gaps: Values, cells: Iterable[Cell] = ()) -> Difference:
        gap = statistics.difference(gaps, 0, self._clusters, self._weights(metric, cells))
        return replace(gap, posts=self._posts_in(gaps))

    def difference(
        self, metric: str, values: Values, against: Values, cells: Iterable[Cell] = ()
    ) -> Difference:
        gap = self.gap(metric, values - against, cells)
        if gap.points is None or self.chance is not None:
            return gap
        base = float(against[np.isfinite(values - against)].mean())
        # A percentage of a score that is not above 0 means nothing.
        return replace(gap, percent=gap.points / base) if base > 1e-9 else gap

    def _posts_in(self, values: Values) -> int:
        return len(np.unique(self._clusters[np.isfinite(values)]))

    def record(self, figure: Estimate | Difference) -> dict[str, Any]:
        return record_of(figure, self.kind.unit)

    def comparison_record(
        self, family: str, cell: Cell, against: Cell, metric: str, gap: Difference
    ) -> dict[str, Any]:
        other = {"against_model": against.model, "against_condition": against.condition}
        return {"kind": family, **cell._asdict(), **other, "metric": metric, **self.record(gap)}

    def records(self, family: str, comparisons: Sequence[Comparison]) -> list[dict[str, Any]]:
        return [
            self.comparison_record(family, cell, against, metric, gap)
            for cell, against, differences in comparisons
            for metric, gap in differences.items()
        ]

    def family_of(self, cell: Cell, against: Cell, metric: str) -> tuple[str, ...]:
        """A model's own tests are a family, and so are those between ranked models. A small row's
        tests against others are a third, so that they change nothing for the rest."""
        if cell.model == against.model:
            return "own", cell.model
        apart = self.ranking_of(cell.condition, metric).apart
        return "between", *[c.model for c in (cell, against) if c in apart][:1]

    def _weights(self, metric: str, cells: Iterable[Cell]) -> Values | None:
        return self.study.shared_weights(cells) if metric in self.weighted else None

    def means(
        self, rows: Mapping[Any, Mapping[str, Values]], metrics: Sequence[str] | None = None
    ) -> Means:
        metrics = self.metrics if metrics is None else metrics
        estimates = {
            row: {m: self.estimate(m, v, [row]) for m, v in by_metric.items() if m in metrics}
            for row, by_metric in rows.items()
        }
        return Means(estimates, metrics, self.kind.unit)

    def compare(self, pairs: Sequence[tuple[Cell, Cell]]) -> list[Comparison]:
        """`pairs` are all the comparisons of one kind, which are corrected within each metric."""
        comparisons = [Comparison(cell, against, {}) for cell, against in pairs]
        for metric in self.metrics:
            family = [c for c in comparisons if all(self.scored(cell, metric) for cell in c[:2])]
            tests = [self._compared(cell, against, metric) for cell, against, _ in family]
            owners = [self.family_of(cell, against, metric) for cell, against, _ in family]
            for comparison, tested in zip(family, corrected(tests, owners), strict=True):
                comparison.differences[metric] = tested
        return comparisons

    def _compared(self, cell: Cell, against: Cell, metric: str) -> Difference:
        """Two ranked models are tested on the items that they are ranked on."""
        values, ranking = self.scores[cell][metric], self.ranking_of(cell.condition, metric)
        if cell in ranking.ranks and against in ranking.ranks:
            values = np.where(ranking.shared, values, np.nan)
        return self.difference(metric, values, self.scores[against][metric], [cell, against])

    def within_models(self, wanted: Callable[[str, str], bool]) -> list[Comparison]:
        """Each model's conditions against each other, where `wanted(condition, against)`."""
        pairs = [
            (cell, against)
            for cell in self.study.cells
            for against in self.study.cells_of(cell.model).values()
            if cell != against and wanted(cell.condition, against.condition)
        ]
        return self.compare(pairs)

    @cached_property
    def gains(self) -> list[Comparison]:
        return self.within_models(lambda a, b: b == "baseline" and a not in WITHHOLDING)

    @cached_property
    def against(self) -> str | None:
        """The model that --against names: a whole label, or the name of a model with one row."""
        typed, study = self.options.against, self.study
        named = {model for model in study.models if typed in (model, study.full_names[model])}
        name = shown_model(typed or "")
        rows = named or {cell.model for cell, runs in study.cells.items() if runs[0].model == name}
        return rows.pop() if len(rows) == 1 else None

    @cached_property
    def between_models(self) -> list[Comparison]:
        """Every two models under each condition, or each model against one."""
        cells, against = self.study.cells, self.against
        pairs = [
            (b, a) if a.model == against else (a, b)
            for condition in in_table_order(cell.condition for cell in cells)
            for a, b in combinations([cell for cell in cells if cell.condition == condition], 2)
            if against in (None, a.model, b.model)
        ]
        return self.compare(pairs)

    def comparison_table(
        self,
        title: str,
        labels: Sequence[str],
        rows: Iterable[tuple[Sequence[str], Comparison]],
        with_percent: bool = False,
    ) -> Table:
        """A row has its labels, what was compared, and then a cell for each metric."""
        figures = [
            [
                *names,
                counts(gap.items for gap in comparison.differences.values()),
                *(gap_text(comparison.differences.get(m), with_percent) for m in self.metrics),
            ]
            for names, comparison in rows
        ]
        return Table(title, [*labels, self.units, *self.metrics], figures, self.method, len(labels))


def _too_small(sizes: Mapping[Cell, int]) -> list[Cell]:
    """Those with under half the items of the median row of their condition."""
    return [
        cell
        for cell, size in sizes.items()
        if size < median(n for other, n in sizes.items() if other.condition == cell.condition) / 2
    ]
