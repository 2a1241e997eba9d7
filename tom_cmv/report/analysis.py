"""A study's figures with the report's options, from which its sections are drawn."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from tom_cmv.calls.many_calls import load_model
from tom_cmv.prompts.kind import Item
from tom_cmv.ratings.collecting import Collection as Ratings
from tom_cmv.report.blocks import Caution, Section, Table, counts, gap_text
from tom_cmv.report.first_screen import FirstScreen
from tom_cmv.report.means import Means
from tom_cmv.results.comparisons import Comparison
from tom_cmv.results.completions import Checks
from tom_cmv.results.figures import Figures, Grid
from tom_cmv.results.sharing import shown_model
from tom_cmv.results.study_results import StudyResults
from tom_cmv.results.table import Study
from tom_cmv.statistics import MARGIN, Difference
from tom_cmv.support.progress import Reporter

TESTS = (
    "A cell gives the difference in points (0.01 of a score) on the items that both rows have, its "
    "95% confidence interval, and the p of a paired t-test, clustered by post. * marks what is "
    "significant after Holm's correction, and is then higher or lower. There is no real difference "
    f"if the whole interval is within ±{MARGIN} points. Otherwise it is unclear, and MDE is the "
    "minimum detectable effect at 80% power."
)

GroupOf = Callable[[str, Item], str | None]  # Gives an item's group, from its id and the item.


@dataclass(frozen=True)
class Options:
    """The user's choices for a report, which follow the options of `tom-cmv report`."""

    full: bool = False
    ratings: Sequence[Ratings] = ()
    grader: str | None = None
    against: str | None = None
    quotes: bool = True
    quick: bool = False
    emotions: bool = False
    by: str | None = None
    group_of: GroupOf | None = None  # It gives an item's value of `by`.

    @property
    def grader_name(self) -> str | None:
        """The grader as the signatures in a report name it."""
        return self.grader and shown_model(str(load_model(self.grader)))


class Analysis(Figures, ABC):
    """A study's figures with the report's options. Each task's subclass supplies its sections."""

    title: ClassVar[str]
    terms: ClassVar[Mapping[str, str]] = {}  # Each is explained where it first appears.

    def __init__(self, study: Study, options: Options) -> None:
        super().__init__(study)
        self.options = options
        self.units = f"{self.kind.unit.capitalize()}s"
        self.margins = (
            f"Means over {self.kind.unit}s, ± half of the 95% confidence interval. Epochs are "
            f"averaged within a {self.kind.unit}."
        )

    @cached_property
    def results(self) -> StudyResults:
        """The study's comparisons and checks, computed once for all sections."""
        return StudyResults(self, self.against)

    @property
    @abstractmethod
    def first_screen(self) -> FirstScreen:
        """The task's main table and plot, which need no model."""

    @abstractmethod
    def lacks_answers(self, checks: Checks) -> bool:
        """Returns whether so many of a row's answers are short that its score is doubtful."""

    @abstractmethod
    def cautions(self) -> Iterable[Caution]:
        """Returns the warnings that are particular to the task."""

    @abstractmethod
    def sections(self, reporter: Reporter) -> list[Section]:
        """Returns the sections that follow the first screen."""

    def shown_item(self, item: Item) -> dict[str, list[str]]:
        """Returns the texts that the reader shows beside the post, under their headings."""
        return {}

    def shown_answer(self, item: Item, row: Any) -> list[str]:
        """Returns the lines that the reader shows for the answer in a row of the study's table."""
        return list(row.outputs)

    @property
    def ratings(self) -> list[Ratings]:
        """The collections in --ratings that have this study's corpus and template."""
        ours = {(run.corpus["text_hash"], run.template_hash) for run in self.study.runs}
        return [
            ratings
            for ratings in self.options.ratings
            if (ratings.plan.corpus["text_hash"], ratings.plan.template_hash) in ours
        ]

    @cached_property
    def against(self) -> str | None:
        """The model that --against names: a whole label, or the name of a model with one row."""
        typed = self.options.against
        study = self.study
        named = {model for model in study.models if typed in (model, study.full_names[model])}
        name = shown_model(typed or "")
        rows = named or {cell.model for cell, runs in study.cells.items() if runs[0].model == name}
        return rows.pop() if len(rows) == 1 else None

    def drawn(self, grid: Grid, metrics: Sequence[str] | None = None) -> Means:
        """Wraps a grid of means so that it can be shown as a table or a plot."""
        return Means(grid, self.metrics if metrics is None else metrics, self.kind.unit)

    def comparison_table(
        self,
        title: str,
        labels: Sequence[str],
        names_of: Callable[[Comparison], Sequence[str]],
        comparisons: Iterable[Comparison],
        with_percent: bool = False,
    ) -> Table:
        """Returns a table of differences, with a row for each distinct result of `names_of`.

        A row has its names, the number of items, and then a cell for each metric.
        """
        gaps: defaultdict[tuple[str, ...], dict[str, Difference]] = defaultdict(dict)
        for comparison in comparisons:
            gaps[tuple(names_of(comparison))][comparison.metric] = comparison.gap
        rows = [
            [
                *names,
                counts(gap.items for gap in by_metric.values()),
                *(gap_text(by_metric.get(metric), with_percent) for metric in self.metrics),
            ]
            for names, by_metric in gaps.items()
        ]
        return Table(title, [*labels, self.units, *self.metrics], rows, TESTS, len(labels))
