"""The first screen of changed_view."""

from functools import partial

from tom_cmv.report.first_screen import (
    AXIS,
    NOTES,
    READING_GAIN,
    Column,
    FirstScreen,
    Rows,
    baseline_of,
)
from tom_cmv.results.comparisons import CHANCE
from tom_cmv.results.figures import BASELINE, COMBINED
from tom_cmv.results.study_results import StudyResults
from tom_cmv.results.table import Cell

_ABOUT = "A model picks which of two replies changed the poster's view. Chance is 0.5."
_TASKS = {
    BASELINE: "tom_cmv/changed_view",
    COMBINED: "tom_cmv/changed_view -T condition=combined",
    "title_only": "tom_cmv/changed_view -T condition=title_only",
    "no_post": "tom_cmv/no_post",
}


def first_screen(results: StudyResults, against: str | None) -> FirstScreen:
    """Returns the summary of each model's accuracy, its lead over chance and its gains."""
    rows = Rows(results, against)
    lead = results.figures.lead
    controls = rows.controls("no_post")

    def scored(cell: Cell) -> Cell:
        """Returns the model's baseline, or the row's own condition if that was not run."""
        return baseline_of(cell) if rows.ran(baseline_of(cell)) else cell

    def score_text(cell: Cell) -> str:
        text = rows.score_text(scored(cell), lead)
        return text if scored(cell).condition == BASELINE else f"{text}\nunder {cell.condition}"

    def lead_over_chance(cell: Cell) -> str:
        cell = scored(cell)
        return rows.gap_text(rows.gap(CHANCE, cell, Cell(CHANCE, cell.condition), lead))

    gain = "Gain over\nbaseline" if rows.has_other_conditions else "Gain of\ncombined"
    gaps = [
        Column("Lead over\nchance", lead_over_chance),
        *map(rows.reading_column, controls),
        Column(gain, partial(rows.gain_text, metric=lead)),
    ]
    in_points = [gap._replace(heading=gap.heading.replace("\n", " ") + "\npoints") for gap in gaps]
    columns = [Column(f"{lead}\nbaseline", score_text), *rows.lead_column(), *in_points]
    narrow = [rows.with_lead_verdict(Column(BASELINE, score_text)), *gaps]

    dots = list(rows.score_dots())
    for control in controls:
        reading_gain = partial(rows.reading_gain, control=control)
        dots += rows.gap_dots(f"Reading gain over {control}", reading_gain)
    dots += rows.gap_dots(gain.replace("\n", " "), partial(rows.gain, metric=lead))
    title = f"The models by {lead}"
    notes = [*NOTES, READING_GAIN]
    return FirstScreen(
        _ABOUT,
        rows.table(title, columns, notes),
        rows.narrow_table(lead, narrow, notes),
        rows.plot(title, dots, results.figures.chance_on(lead), AXIS),
        list(rows.commands(_TASKS, controls)),
    )
