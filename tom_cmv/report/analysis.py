"""A study's figures. Sections are made from an `Analysis`, and `plain` lists the usual ones."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import combinations, compress
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tom_cmv.logs.sharing import shown_model
from tom_cmv.logs.table import Cell, Study, Values
from tom_cmv.prompts.conditions import in_table_order
from tom_cmv.ratings.collecting import Collection as Ratings
from tom_cmv.report import estimator
from tom_cmv.report.blocks import Caution, Section, Table, counts, gap_text
from tom_cmv.report.estimator import Codes, Difference, Estimate, codes_of, corrected
from tom_cmv.report.means import Means
from tom_cmv.running.kind import Item
from tom_cmv.support.progress import Reporter

TESTS = (
    "A cell gives the difference, its 95% t interval and the p of that same paired test. * marks "
    "what survives Holm's correction within the column, over that model's own tests or over all "
    "tests between models."
)


@dataclass(frozen=True)
class Options:
    full: bool = False
    ratings: Ratings | None = None
    grader: str | None = None
    against: str | None = None
    quotes: bool = True
    quick: bool = False


class Comparison(NamedTuple):
    cell: Cell
    against: Cell
    differences: dict[str, Difference]  # It holds the metrics that both cells have.


class Analysis(ABC):
    terms: ClassVar[Mapping[str, str]] = {}  # Each is explained where it first appears.
    method = f"A point is 0.01 of a score. Rows are compared on the posts that they share. {TESTS}"

    def __init__(self, study: Study, options: Options) -> None:
        self.study, self.kind, self.options = study, study.kind, options
        weighted = [name for name, of in self.kind.weighted.items() if of in study.signatures]
        self.metrics = [*weighted, *study.signatures]
        self.units = f"{self.kind.unit.capitalize()}s"
        self.margins = (
            f"Means over {self.kind.unit}s, ± half of the 95% interval. Epochs are averaged within "
            f"a {self.kind.unit}."
        )
        self._clusters = codes_of(item[self.kind.cluster] for item in study.items.values())
        self._strata: dict[bytes, Codes] = {}

    @abstractmethod
    def headline(self) -> Section:
        """The scores of every condition, which need no model."""

    @abstractmethod
    def sections(self, reporter: Reporter) -> list[Section]:
        """Those that follow the headline. `report.sections` has the ones that any kind can use."""

    @property
    def ratings(self) -> Ratings | None:
        """Those of --ratings, if they are of this study."""
        ratings, study = self.options.ratings, self.study
        ours = study.corpus["text_hash"], study.runs[0].template_hash
        is_ours = ratings and (ratings.plan.corpus["text_hash"], ratings.plan.template_hash) == ours
        return ratings if is_ours else None

    def meaning_of_lead(self) -> str:
        return f"{self.lead} is your own score, which we take to be better when higher."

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
        return {
            cell: {
                m: values[self.column_of(m)] for m in self.metrics if self.column_of(m) in values
            }
            for cell, values in self.study.values().items()
        }

    def scored(self, cell: Cell, metric: str) -> int:
        """The number of items on which the cell has this metric."""
        return int(np.isfinite(self.scores[cell].get(metric, [])).sum())

    def column_of(self, metric: str) -> str:
        return self.kind.weighted.get(metric, metric)

    @cached_property
    def lead(self) -> str:
        """The metric to show where there is room for one. Where it can be, every cell has it."""
        shared = [m for m in self.metrics if all(m in values for values in self.scores.values())]
        best = self.lead_among(self.metrics)
        is_graded = self.study.signatures[self.column_of(best)].grader
        return best if is_graded or not shared else self.lead_among(shared)

    def lead_among(self, metrics: Collection[str]) -> str:
        def preference(metric: str) -> int:
            name = signature.metric if (signature := self.study.signatures.get(metric)) else metric
            return [*self.kind.lead_metrics, name].index(name)

        return min((metric for metric in self.metrics if metric in metrics), key=preference)

    def estimate(self, metric: str, values: Values) -> Estimate:
        return estimator.estimate(values, self._clusters, self.strata(metric, values))

    def difference(self, metric: str, values: Values, against: Values) -> Difference:
        gaps = values - against
        gap = estimator.difference(values, against, self._clusters, self.strata(metric, gaps))
        if gap.points is None or self.kind.chance is not None:
            return gap
        base = float(against[np.isfinite(gaps)].mean())
        # A percentage of a score that is not above 0 means nothing.
        return replace(gap, percent=gap.points / base) if base > 1e-9 else gap

    def strata(self, metric: str, values: Values) -> Codes | None:
        """They depend on which items have a value."""
        if metric not in self.kind.weighted:
            return None
        present = np.isfinite(values)
        if (key := present.tobytes()) not in self._strata:
            self._strata[key] = np.full(len(values), -1)
            items = list(compress(self.study.items.values(), present))
            self._strata[key][present] = codes_of(self.kind.strata(items))
        return self._strata[key]

    def means(
        self, rows: Mapping[Any, Mapping[str, Values]], metrics: Sequence[str] | None = None
    ) -> Means:
        metrics = self.metrics if metrics is None else metrics
        estimates = {
            row: {m: self.estimate(m, values) for m, values in by_metric.items() if m in metrics}
            for row, by_metric in rows.items()
        }
        return Means(estimates, metrics, self.units)

    def compare(self, pairs: Sequence[tuple[Cell, Cell]]) -> list[Comparison]:
        """`pairs` are all the comparisons of one kind, which are corrected within each metric."""
        comparisons = [Comparison(cell, against, {}) for cell, against in pairs]
        for metric in self.metrics:
            family = [c for c in comparisons if all(self.scored(cell, metric) for cell in c[:2])]
            tests = [
                self.difference(metric, self.scores[c.cell][metric], self.scores[c.against][metric])
                for c in family
            ]
            owners = [c.cell.model if c.cell.model == c.against.model else None for c in family]
            for comparison, tested in zip(family, corrected(tests, owners), strict=True):
                comparison.differences[metric] = tested
        return comparisons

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
        return self.within_models(lambda _, against: against == "baseline")

    @cached_property
    def against(self) -> str | None:
        """The model that --against names: a whole label, or the name of a model with one row."""
        typed, cells = self.options.against, self.study.cells
        rows = {
            cell.model for cell, runs in cells.items() if runs[0].model == shown_model(typed or "")
        }
        return typed if typed in self.study.models else rows.pop() if len(rows) == 1 else None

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
                counts(gap.posts for gap in comparison.differences.values()),
                *(gap_text(comparison.differences.get(m), with_percent) for m in self.metrics),
            ]
            for names, comparison in rows
        ]
        return Table(title, [*labels, self.units, *self.metrics], figures, self.method, len(labels))


def records_of(family: str, comparisons: Sequence[Comparison]) -> list[dict[str, Any]]:
    return [
        {
            "kind": family,
            **cell._asdict(),
            "against_model": against.model,
            "against_condition": against.condition,
            "metric": metric,
            **asdict(gap),
        }
        for cell, against, differences in comparisons
        for metric, gap in differences.items()
    ]
