"""What the first screens of both tasks share: their rows, their cells and their notes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tom_cmv.prompts.conditions import WITHHOLDING
from tom_cmv.report.blocks import ABSENT, NOT_RUN, Dot, Plot, Table, counts, in_points, with_margin
from tom_cmv.results.figures import BASELINE, COMBINED
from tom_cmv.results.reading_gain import ANSWERED, shows_reading
from tom_cmv.results.study_results import StudyResults
from tom_cmv.results.table import Cell
from tom_cmv.statistics import MARGIN, Difference, Estimate

NOTES = (
    "baseline: the post alone. combined: the post and the poster's mental states.",
    "± is half the 95% confidence interval. Gains and leads are in points (0.01).",
    "higher, lower: significant after Holm's correction. no real difference: the whole interval is "
    f"within ±{MARGIN} points. unclear: neither.",
)
READING_GAIN = "Reading gain: baseline minus the run without the post, where both answered."
PAGE_NOTES = (
    "Models are ranked on baseline. A score is on that run's own items, and a difference is on "
    "those that both runs have.",
    "Intervals are not corrected for many tests, so one can leave out 0 and still be unclear.",
)
AXIS = "With 95% confidence intervals. Gains are in points. A line marks chance, or no gain."


class Column(NamedTuple):
    """A column of a first screen's table: its heading, and the function that gives a row's text."""

    heading: str
    text_of: Callable[[Cell], str]
    published: Mapping[str, str] = {}  # It has a text for each of the paper's models.


class FirstScreen(NamedTuple):
    """A task's summary, which opens its chapter and is printed in the terminal."""

    about: str  # This says what the task is.
    table: Table
    narrow_table: Table  # This one fits a terminal.
    plot: Plot
    commands: list[str]  # The commands that would run what is missing.


class Rows:
    """The first screen's rows. Each is a model's condition, to be set against its baseline."""

    def __init__(self, results: StudyResults, against: str | None) -> None:
        self.figures = results.figures
        self.study = results.study
        self._checks = results.checks
        cell_ranks = self.figures.ranks(BASELINE, self.figures.lead)
        self.ranks = {cell.model: rank for cell, rank in cell_ranks.items()}
        self.reference = against or next(iter(self.ranks), None)
        self.reference_name = against or "first"
        models = dict.fromkeys([*self.ranks, *self.study.models])
        self.cells = [Cell(model, name) for model in models for name in self._conditions_of(model)]
        self.has_other_conditions = any(cell.condition != COMBINED for cell in self.cells)
        self._gaps = {(c.kind, c.cell, c.against, c.metric): c.gap for c in results.comparisons}

    def _conditions_of(self, model: str) -> list[str]:
        """Returns combined, unless the model ran only other conditions."""
        ran = list(self.study.cells_of(model))
        if COMBINED in ran:
            return [COMBINED]
        others = [name for name in ran if name not in (BASELINE, *WITHHOLDING)]
        if others:
            return others
        return [COMBINED] if BASELINE in ran else ran

    def mean(self, cell: Cell, metric: str) -> Estimate | None:
        """Returns a cell's mean on a metric, or None if it has none."""
        return self.figures.means.get(cell, {}).get(metric)

    def gap(self, kind: str, cell: Cell, against: Cell, metric: str) -> Difference | None:
        """Returns `cell` minus `against`, whichever way round they were compared, or None."""
        if gap := self._gaps.get((kind, against, cell, metric)):
            return gap.reversed()
        return self._gaps.get((kind, cell, against, metric))

    def gain(self, cell: Cell, metric: str) -> Difference | None:
        """Returns a cell's difference from the same model's baseline."""
        return self.gap(BASELINE, cell, baseline_of(cell), metric)

    def lead_gap(self, cell: Cell) -> Difference | None:
        """Returns the model's baseline minus that of the first, or of the one in --against."""
        reference = Cell(self.reference or "", BASELINE)
        return self.gap("models", baseline_of(cell), reference, self.figures.lead)

    def reading_gain(self, cell: Cell, control: str) -> Difference | None:
        """Returns baseline minus the control on the lead metric, if that metric can show reading.

        It uses only the items answered both times, so declining to answer cannot earn a gain.
        """
        lead = self.figures.lead
        if not shows_reading(self.figures, lead):
            return None
        return self.gap(ANSWERED, baseline_of(cell), Cell(cell.model, control), lead)

    def ran(self, *cells: Cell) -> bool:
        """Returns whether the study has a run for every one of these cells."""
        return all(cell in self.study.cells for cell in cells)

    def gap_text(self, gap: Difference | None, *needed: Cell) -> str:
        """Formats a difference and its verdict, or "not run" if a `needed` cell is missing."""
        if not self.ran(*needed):
            return NOT_RUN
        if gap is None or gap.points is None:
            return ABSENT
        return "\n".join([in_points(gap.points, gap.t_ci, "\n"), gap.verdict])

    def gain_text(self, cell: Cell, metric: str) -> str:
        """Formats a cell's gain over baseline, with its verdict."""
        return self.gap_text(self.gain(cell, metric), cell, baseline_of(cell))

    def score_text(self, cell: Cell, metric: str) -> str:
        """Formats a cell's mean with its interval, or says "not run"."""
        return with_margin(self.mean(cell, metric), "\n") if self.ran(cell) else NOT_RUN

    def lead_column(self) -> list[Column]:
        """Returns a column of the differences from the first model, if there are several."""

        def text_of(cell: Cell) -> str:
            if cell.model == self.reference:
                return ""
            return self.gap_text(self.lead_gap(cell), baseline_of(cell))

        heading = f"Gap to {self.reference_name}\nin {self.figures.lead}\nbaseline, points"
        return [Column(heading, text_of)] if self._has_rivals else []

    def with_lead_verdict(self, column: Column) -> Column:
        """Adds the verdicts of `lead_column` to a column of scores, to save a column's width."""

        def text_of(cell: Cell) -> str:
            gap = self.lead_gap(cell)
            lines = [column.text_of(cell)]
            if gap and gap.items:
                lines.append(gap.verdict)
            return "\n".join(lines)

        heading = f"{column.heading},\nand vs. {self.reference_name}"
        return Column(heading, text_of, column.published) if self._has_rivals else column

    @property
    def _has_rivals(self) -> bool:
        return self.reference is not None and len(self.study.models) > 1

    def controls(self, usual: str) -> list[str]:
        """Returns the conditions that withheld the post, or else the usual one."""
        ran = {cell.condition for cell in self.study.cells}
        return [name for name in WITHHOLDING if name in ran] or [usual]

    def reading_column(self, control: str) -> Column:
        """Returns a column of each model's reading gain over this control."""

        def text_of(cell: Cell) -> str:
            needed = baseline_of(cell), Cell(cell.model, control)
            return self.gap_text(self.reading_gain(cell, control), *needed)

        return Column(f"Reading gain\nover {control}", text_of)

    def commands(self, tasks: Mapping[str, str], controls: Sequence[str]) -> Iterator[str]:
        """Yields a note for each condition that some row lacks. `tasks` names what runs each."""
        needed = [*self.cells, *map(baseline_of, self.cells)]
        needed += [Cell(model, control) for model in self.study.models for control in controls]
        lacking = {cell.condition for cell in needed if not self.ran(cell)}
        for condition in tasks:
            if condition in lacking:
                yield f"Not run: `inspect eval {tasks[condition]}` (same options)"

    def table(
        self,
        title: str,
        columns: Sequence[Column],
        notes: Sequence[str],
        published: Sequence[str] = (),
    ) -> Table:
        """Returns the page's table: each row's name and number of items, and then `columns`.

        `published` names the paper's models whose rows follow the user's.
        """
        labels = [Column("Model", self._name)]
        if self.has_other_conditions:
            published_conditions = dict.fromkeys(published, COMBINED)
            labels.append(Column("Condition", lambda cell: cell.condition, published_conditions))
        units = Column(f"{self.study.kind.unit.capitalize()}s", self._count)
        table = self._table(title, [*labels, units, *columns], published)
        return table._replace(
            labels=len(labels), name="ranking", note="\n".join([*notes, *PAGE_NOTES])
        )

    def narrow_table(
        self,
        corner: str,
        columns: Sequence[Column],
        notes: Sequence[str],
        published: Sequence[str] = (),
    ) -> Table:
        """Returns the terminal's table, in which one column, headed `corner`, names the rows.

        A row's name includes its condition and its size where those are not the usual ones.
        """

        def name(cell: Cell) -> str:
            count = self._count(cell)
            unit = self.study.kind.unit
            parts = [self._name(cell)]
            if self.has_other_conditions:
                parts.append(cell.condition)
            if count != counts([len(self.study.items)]):
                parts.append(f"{count} {unit}s")
            return ", ".join(parts)

        names = {model: f"{model}, {COMBINED}" for model in published if self.has_other_conditions}
        table = self._table("", [Column(corner, name, names), *columns], published)
        return table._replace(note="\n".join(notes))

    def _table(self, title: str, columns: Sequence[Column], published: Sequence[str]) -> Table:
        return Table(
            title,
            [column.heading for column in columns],
            [[column.text_of(cell) for column in columns] for cell in self.cells],
            labels=1,
            published=[
                [
                    columns[0].published.get(model, model),
                    *(column.published.get(model, "") for column in columns[1:]),
                ]
                for model in published
            ],
        )

    def _shown_runs(self, cell: Cell) -> list[Cell]:
        return [one for one in (baseline_of(cell), cell) if self.ran(one)]

    def _name(self, cell: Cell) -> str:
        rank = self.ranks.get(cell.model)
        marks = [] if rank else ["unranked"]
        if any(self._checks[one]["incomplete"] for one in self._shown_runs(cell)):
            marks.append("incomplete")
        name = f"{rank}. {cell.model}" if rank else cell.model
        return f"{name} ({', '.join(marks)})" if marks else name

    def _count(self, cell: Cell) -> str:
        """Counts each run's items with the lead metric, or else with its fullest metric."""
        scored, metrics = self.figures.scored, self.figures.metrics
        return counts(
            scored(one, self.figures.lead) or max(scored(one, metric) for metric in metrics)
            for one in self._shown_runs(cell)
        )

    def score_dots(self) -> Iterator[Dot]:
        """Yields a dot for each plotted row's score on the lead metric."""
        panel = self.score_panel
        for cell in self._plotted:
            mean = self.mean(self._shown_runs(cell)[0], self.figures.lead)
            if mean and mean.mean is not None:
                yield Dot("", self._dot_name(cell), panel, mean.mean, mean.ci_low, mean.ci_high)

    def gap_dots(self, panel: str, gap_of: Callable[[Cell], Difference | None]) -> Iterator[Dot]:
        """Yields a dot in `panel` for each plotted row for which `gap_of` gives a difference."""
        for cell in self._plotted:
            if (gap := gap_of(cell)) and gap.points is not None:
                low, high = gap.t_ci or (None, None)
                yield Dot("", self._dot_name(cell), panel, gap.points, low, high)

    @property
    def _plotted(self) -> list[Cell]:
        """The ranked rows, or all if none is ranked. A small row's interval would dwarf theirs."""
        return [cell for cell in self.cells if cell.model in self.ranks] or self.cells

    def _dot_name(self, cell: Cell) -> str:
        return f"{cell.model}, {cell.condition}" if self.has_other_conditions else cell.model

    def plot(self, description: str, dots: Sequence[Dot], chance: float | None, axis: str) -> Plot:
        """Returns the first screen's plot of these dots.

        The first panel has the scores, with a line at `chance`. The others have a line at zero.
        """
        score, *gains = dict.fromkeys([self.score_panel, *(dot.column for dot in dots)])
        lines = {score: chance, **dict.fromkeys(gains, 0)}
        return Plot("ranking", description, dots, [score, *gains], axis, lines)

    @property
    def score_panel(self) -> str:
        """The title of the plot's panel of scores."""
        return f"{self.figures.lead}, baseline" if self.ranks else self.figures.lead


def baseline_of(cell: Cell) -> Cell:
    """Returns the cell of the same model under baseline."""
    return Cell(cell.model, BASELINE)
