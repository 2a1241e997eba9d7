"""The lead score and the gains, over a model's checkpoints and over groups of posts."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tom_cmv.calls.settings import settings_text
from tom_cmv.corpus.window import iso
from tom_cmv.prompts.kind import Item
from tom_cmv.prompts.metadata import step_number
from tom_cmv.prompts.state_table import read_state_table
from tom_cmv.report.analysis import Analysis, GroupOf
from tom_cmv.report.blocks import ABSENT, Dot, Plot, Section, Table, in_points, p_value, with_margin
from tom_cmv.report.first_screen import AXIS
from tom_cmv.results.figures import BASELINE, COMBINED
from tom_cmv.results.table import Cell, Values
from tom_cmv.statistics import ALPHA, GROUP_AT_LEAST, Estimate, equal_means_p, holm
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.text import in_natural_order
from tom_cmv.tabular.table_rows import plain_name

MOST_GROUPS = 60
_LENGTHS = {0: "0 to 199 words", 200: "200 to 399 words", 400: "400 words or more"}
_NOTE = (
    "Means, ± half of the 95% confidence interval. Gains are in points, a reading gain on the "
    f"items answered both times. A group of under {GROUP_AT_LEAST} items has only its mean. The "
    "last row of a model is Welch's test of whether its other groups differ. * marks what is "
    "significant after Holm's correction over that row."
)


def _length(post: Item) -> str | None:
    if "body" not in post:
        return None
    words = len(post["body"].split())
    band = bisect_right(list(_LENGTHS), words) - 1
    return list(_LENGTHS.values())[band]


_OF_THE_POST: dict[str, Callable[[Item], str | None]] = {
    "length": _length,
    "sentiment": lambda post: post.get("sentiment"),
    "month": lambda post: None if post["created_utc"] is None else iso(post["created_utc"])[:7],
}


def grouping(column: str, labels: Path | None) -> GroupOf:
    """Returns the function that finds an item's group in `column`.

    A column of the user's table of `labels` takes precedence over a built-in one of that name.
    """
    table = read_state_table(labels, "labels") if labels else None
    if table and (name := plain_name(column)) in table.columns:
        groups = _in_one_spelling({key: row.get(name, "") for key, row in table.rows.items()})
        return lambda key, item: groups.get(key) or groups.get(item["post_id"])
    if table or column.lower() not in _OF_THE_POST:
        known = ", ".join(table.columns.values() if table else _OF_THE_POST)
        more = "" if table else ", or give a table with that column as --labels"
        raise TomCmvError(f"There is no column {column!r} to split by. Choose from {known}{more}.")
    return lambda _, item: _OF_THE_POST[column.lower()](item)


def _in_one_spelling(labels: Mapping[str, str]) -> dict[str, str]:
    """Respells labels that differ only in case or spacing as the first of them is spelled."""
    spellings: dict[str, str] = {}
    return {
        key: spellings.setdefault(" ".join(label.casefold().split()), label)
        for key, label in labels.items()
    }


def groups_of(analysis: Analysis) -> dict[str, Values]:
    """Returns a mask for each group of --by, and raises an error if there are too many groups.

    A mask is 0 on the group's items and NaN on the others, so adding it to scores selects them.
    """
    if (group_of := analysis.options.group_of) is None:
        return {}
    items = analysis.study.items.items()
    labels = np.array([group_of(key.partition("~")[0], item) or "" for key, item in items])
    names = in_natural_order(set(labels.tolist()) - {""})
    if len(names) > MOST_GROUPS:
        raise TomCmvError(
            f"--by {analysis.options.by} makes {len(names):,} groups, and the limit is "
            f"{MOST_GROUPS}. Give a column with fewer values."
        )
    return {name: np.where(labels == name, 0, np.nan) for name in names}


class _Figure(NamedTuple):
    """A score or a gain for each item."""

    values: Values
    cells: list[Cell]  # The values come from these.


def _figures(analysis: Analysis) -> dict[str, dict[str, _Figure]]:
    """Returns each model's lead score under its plainest condition, and its gains on that score."""
    lead = analysis.lead
    figures: defaultdict[str, dict[str, _Figure]] = defaultdict(dict)
    scores = {cell: values[lead] for cell, values in analysis.scores.items() if lead in values}
    for cell in analysis.study.plainest_cells:
        if cell in scores:
            name = lead if cell.condition == BASELINE else f"{lead} under {cell.condition}"
            figures[cell.model][name] = _Figure(scores[cell], [cell])
    for arms in analysis.results.arms:
        if arms.metric == lead:
            name = f"Reading gain over {arms.control.condition}"
            figures[arms.control.model][name] = _Figure(arms.gains, arms.cells)
    for cell in scores:
        baseline = Cell(cell.model, BASELINE)
        if cell.condition == COMBINED and baseline in scores:
            gains = scores[cell] - scores[baseline]
            figures[cell.model]["Gain of combined"] = _Figure(gains, [cell, baseline])
    return figures


def _is_gain(figure: _Figure) -> bool:
    return len(figure.cells) > 1


def _estimate(analysis: Analysis, figure: _Figure, group: Values | int = 0) -> Estimate:
    bounds = analysis.gap_bounds(analysis.lead) if _is_gain(figure) else None
    return analysis.estimate(analysis.lead, figure.values + group, figure.cells, bounds)


def _of_group(analysis: Analysis, figure: _Figure, group: Values) -> Estimate:
    mean = _estimate(analysis, figure, group)
    if mean.items < GROUP_AT_LEAST:
        return Estimate(mean.items, mean.mean, posts=mean.posts)  # Too few for an interval.
    return mean


def _as_shown(mean: Estimate, figure: _Figure) -> list[float | None]:
    """Returns the mean and its interval's ends. A gain is in points."""
    scale = 100 if _is_gain(figure) else 1
    numbers = (mean.mean, mean.ci_low, mean.ci_high)
    return [None if number is None else scale * number for number in numbers]


def _cell(mean: Estimate, figure: _Figure) -> str:
    if not _is_gain(figure):
        return with_margin(mean)
    points, low, high = _as_shown(mean, figure)
    return in_points(points, None if low is None or high is None else (low, high))


def _dots(group: str, name: str, column: str, mean: Estimate, figure: _Figure) -> list[Dot]:
    value, low, high = _as_shown(mean, figure)
    return [] if value is None else [Dot(group, name, column, value, low, high)]


def _lines(
    analysis: Analysis, figures: Mapping[str, Mapping[str, _Figure]]
) -> dict[str, float | None]:
    """Returns each figure's name, with where its plot has a line: at chance, or at no gain."""
    return {
        name: 0 if _is_gain(figure) else analysis.chance_on(analysis.lead)
        for of_model in figures.values()
        for name, figure in of_model.items()
    }


def by_group(analysis: Analysis) -> Section:
    """Returns the section on scores and gains in each group of --by, with Welch's ANOVA of them."""
    by = analysis.options.by
    groups = groups_of(analysis)
    if not by:
        return Section("")
    section = Section(f"By {by}", [], {"groups": [], "group_tests": []})
    total = len(analysis.study.items)
    left_out = total - sum(int(np.isfinite(group).sum()) for group in groups.values())
    if left_out:
        section.blocks.append(
            f"{left_out:,} of the {total:,} {analysis.units.lower()} have no {by}, and are in no "
            "group."
        )
    figures = _figures(analysis) if groups else {}
    rows = []
    dots = []
    lines = _lines(analysis, figures)
    for model, of_model in figures.items():
        for group, members in groups.items():
            means = {name: _of_group(analysis, one, members) for name, one in of_model.items()}
            cells = (_cell(means[n], of_model[n]) if n in means else ABSENT for n in lines)
            first_mean = next(iter(means.values()))
            rows.append([model, group, f"{first_mean.items:,}", *cells])
            for name, mean in means.items():
                about = {"model": model, "by": by, "group": group, "figure": name}
                section.data["groups"].append(about | analysis.record(mean))
                dots += _dots(model, group, name, mean, of_model[name])
        tests = dict.fromkeys(lines, ABSENT)
        for name, (p, adjusted) in _group_tests(analysis, of_model, groups).items():
            section.data["group_tests"].append(
                {"model": model, "by": by, "figure": name, "p": p, "p_family": adjusted}
            )
            tests[name] = "no test" if adjusted is None else p_value(p, adjusted <= ALPHA)
        rows.append([model, "Do they differ?", "", *tests.values()])
    if rows:
        title = f"Scores and gains by {by}"
        header = ["Model", by, analysis.units, *lines]
        plot = Plot("groups", title, dots, list(lines), AXIS, lines)
        section.blocks += [plot, Table(title, header, rows, _NOTE)]
    return section


def _group_tests(
    analysis: Analysis, figures: Mapping[str, _Figure], groups: Mapping[str, Values]
) -> dict[str, tuple[float | None, float | None]]:
    """Returns each figure's p-value from Welch's ANOVA, before and after Holm's correction."""
    p_values = [
        equal_means_p(analysis.mean(analysis.lead, values + m, cells) for m in groups.values())
        for values, cells in figures.values()
    ]
    return dict(zip(figures, zip(p_values, holm(p_values), strict=True), strict=True))


def curves(analysis: Analysis) -> Section:
    """Returns the section that plots scores and gains for rows that differ only in their step."""
    series = {name: steps for name, steps in _series(analysis).items() if len(steps) > 1}
    figures = _figures(analysis) if series else {}
    section = Section("Checkpoints")
    dots = []
    for name, steps in series.items():
        short = re.sub(r" \(.*", "", name)
        is_ambiguous = sum(other.startswith(f"{short} (") for other in series) > 1
        shown = name if is_ambiguous else short
        for step, model in sorted(steps.items()):
            for column, figure in figures.get(model, {}).items():
                mean = _estimate(analysis, figure)
                about = {"model": model, "step": step, "figure": column}
                section.data.setdefault("curves", []).append(about | analysis.record(mean))
                dots += _dots(shown, str(step), column, mean, figure)
    if dots:
        columns = list(dict.fromkeys(dot.column for dot in dots))
        description = "Scores and gains by step"
        lines = _lines(analysis, figures)
        plot = Plot("steps", description, dots, columns, f"Step. {AXIS}", lines, is_curve=True)
        section.blocks = [plot]
    return section


def _series(analysis: Analysis) -> dict[str, dict[float, str]]:
    """Returns the model at each step of each series, which is named by its shared settings."""
    series: defaultdict[str, dict[float, str]] = defaultdict(dict)
    for cell in analysis.study.plainest_cells:
        run = analysis.study.cells[cell][0]
        if (step := step_number(run.settings.get("step"))) is not None:
            others = {key: value for key, value in run.settings.items() if key != "step"}
            if not analysis.study.template_hash:
                others["template"] = f"{run.template_file} #{run.template_hash[:8]}".strip()
            name = f"{others.pop('label', run.model)} ({settings_text(others)})"
            series[name][step] = cell.model
    return series
