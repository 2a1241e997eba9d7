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
from tom_cmv.prompts.state_table import read_state_table
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import ABSENT, Dot, Plot, Section, Table, p_value, with_margin
from tom_cmv.report.sections.reading_gain import arms_of
from tom_cmv.results.table import Cell, Values
from tom_cmv.statistics import ALPHA, Estimate, equal_means_p, holm
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.text import in_natural_order
from tom_cmv.tabular.table_rows import plain_name

MOST_GROUPS = 60
_LENGTHS = {0: "0 to 199 words", 200: "200 to 399 words", 400: "400 words or more"}
_NOTE = (
    "Means, ± half of the 95% interval. Gains are in points, a reading gain on the items answered "
    "both times. The last row of a model is Welch's test of whether its groups differ, over those "
    "with 30 items or more; * marks what survives Holm's correction over that row."
)

GroupOf = Callable[[Item], str | None]


def _length(post: Item) -> str | None:
    if "body" not in post:
        return None
    return list(_LENGTHS.values())[bisect_right(list(_LENGTHS), len(post["body"].split())) - 1]


_OF_THE_POST: dict[str, GroupOf] = {
    "length": _length,
    "sentiment": lambda post: post.get("sentiment"),
    "month": lambda post: None if post["created_utc"] is None else iso(post["created_utc"])[:7],
}


def grouping(column: str, labels: Path | None) -> GroupOf:
    """A column of the user's table goes before one of ours."""
    table = read_state_table(labels, "labels") if labels else None
    if table and (name := plain_name(column)) in table.columns:
        return lambda item: table.rows.get(item["post_id"], {}).get(name)
    if table or column.lower() not in _OF_THE_POST:
        known = ", ".join(table.columns.values() if table else _OF_THE_POST)
        more = "" if table else ", or give a table with that column as --labels"
        raise TomCmvError(f"There is no column {column!r} to split by. Choose from {known}{more}.")
    return _OF_THE_POST[column.lower()]


def groups_of(analysis: Analysis) -> dict[str, Values]:
    """For each group, 0 on its items and NaN on the others, so that adding it selects them."""
    if (group_of := analysis.options.group_of) is None:
        return {}
    labels = np.array([group_of(item) or "" for item in analysis.study.items.values()])
    if len(names := in_natural_order(set(labels.tolist()) - {""})) > MOST_GROUPS:
        raise TomCmvError(
            f"--by {analysis.options.by} makes {len(names):,} groups, and the limit is "
            f"{MOST_GROUPS}. Give a column with fewer values."
        )
    return {name: np.where(labels == name, 0, np.nan) for name in names}


class _Figure(NamedTuple):
    values: Values
    cells: list[Cell]  # The values come from these.


def _figures(analysis: Analysis) -> dict[str, dict[str, _Figure]]:
    """For each model, its lead score and its gains on that score."""
    lead, figures = analysis.lead, defaultdict[str, dict[str, _Figure]](dict)
    scores = {cell: values[lead] for cell, values in analysis.scores.items() if lead in values}
    for cell in (cell for cell in scores if cell.condition == analysis.ranked_condition):
        figures[cell.model][lead] = _Figure(scores[cell], [cell])
    for arms in (arms for arms in arms_of(analysis) if arms.metric == lead):
        name = f"Reading gain over {arms.control.condition}"
        figures[arms.control.model][name] = _Figure(arms.with_post - arms.without, arms.cells)
    for cell in (cell for cell in scores if cell.condition == "combined"):
        if (baseline := Cell(cell.model, "baseline")) in scores:
            gains = scores[cell] - scores[baseline]
            figures[cell.model]["Gain of combined"] = _Figure(gains, [cell, baseline])
    return figures


def _cell(mean: Estimate, is_score: bool) -> str:
    if is_score or mean.mean is None:
        return with_margin(mean)
    margin = "" if mean.ci_high is None else f" ± {100 * (mean.ci_high - mean.mean):.1f}"
    return f"{100 * mean.mean:+z.1f}{margin}"


def _dots(group: str, name: str, figure: str, mean: Estimate, lead: str) -> list[Dot]:
    """A gain is in points, as it is in the rest of the report."""
    scale = 1 if figure == lead else 100
    value, low, high = (n and scale * n for n in (mean.mean, mean.ci_low, mean.ci_high))
    return [] if value is None else [Dot(group, name, figure, value, low, high)]


def by_group(analysis: Analysis) -> Section:
    by, groups, lead = analysis.options.by, groups_of(analysis), analysis.lead
    section = Section(f"By {by}", [], {"groups": [], "group_tests": []} if by else {})
    if left_out := by and int(
        np.isnan([*groups.values()]).all(axis=0).sum() if groups else len(analysis.study.items)
    ):
        section.summary.append(
            f"{left_out:,} of the {len(analysis.study.items):,} {analysis.units.lower()} have no "
            f"{by}, and are in no group. A file of scores has no length or sentiment."
        )
        section.blocks.append(section.summary[0])
    figures, rows, dots = _figures(analysis) if groups else {}, [], []
    names = list(dict.fromkeys(name for of_model in figures.values() for name in of_model))
    for model, of_model in figures.items():
        means = {
            n: {g: analysis.estimate(lead, values + groups[g], cells) for g in groups}
            for n, (values, cells) in of_model.items()
        }
        for group in groups:
            count = next(iter(means.values()))[group].items
            shown = (_cell(means[n][group], n == lead) if n in means else ABSENT for n in names)
            rows.append([model, group, f"{count:,}", *shown])
        for name, group, mean in ((n, g, mean) for n in means for g, mean in means[n].items()):
            about = {"model": model, "by": by, "group": group, "figure": name}
            section.data["groups"].append(about | analysis.record(mean))
            dots += _dots(model, group, name, mean, lead)
        p_values = [
            equal_means_p([analysis.mean(lead, values + m, cells) for m in groups.values()])
            for values, cells in of_model.values()
        ]
        tests = dict.fromkeys(names, ABSENT)
        for name, p, adjusted in zip(of_model, p_values, holm(p_values), strict=True):
            tests[name] = p_value(p, differs := adjusted is not None and adjusted <= ALPHA)
            section.data["group_tests"].append(
                {"model": model, "by": by, "figure": name, "p": p, "p_family": adjusted}
            )
            section.summary += [f"{model}: {name} differs by {by}."] if differs else []
        rows.append([model, "Do they differ?", "", *tests.values()])
    if rows:
        title, header = f"Scores and gains by {by}", ["Model", str(by), analysis.units, *names]
        plot = Plot("groups", title, dots, names, "With 95% intervals. Gains are in points.")
        section.blocks += [plot, Table(title, header, rows, _NOTE)]
    return section


def curves(analysis: Analysis) -> Section:
    """Of the rows that differ only in their step. Each curve is on the items that they share."""
    series: defaultdict[str, dict[float, str]] = defaultdict(dict)
    for cell, (run, *_) in analysis.study.cells.items():
        if "step" in run.settings and cell not in analysis.ranking.apart:
            others = {k: v for k, v in run.settings.items() if k != "step"}
            name = others.pop("label", run.model)
            series[f"{name} ({settings_text(others)})"][run.settings["step"]] = cell.model
    series = defaultdict(dict, {name: steps for name, steps in series.items() if len(steps) > 1})
    figures, section, dots = _figures(analysis) if series else {}, Section("Checkpoints"), []
    for name, steps in series.items():
        short = re.sub(r" \(.*", "", name)
        shown = name if sum(other.startswith(f"{short} (") for other in series) > 1 else short
        for figure in dict.fromkeys(f for model in steps.values() for f in figures.get(model, {})):
            at_steps = {
                s: figures[m][figure] for s, m in steps.items() if figure in figures.get(m, {})
            }
            points = _on_shared({step: at_step.values for step, at_step in at_steps.items()})
            cells = [cell for at_step in at_steps.values() for cell in at_step.cells]
            for step in sorted(points):
                mean = analysis.estimate(analysis.lead, points[step], cells)
                about = {"model": steps[step], "step": step, "figure": figure}
                section.data.setdefault("curves", []).append(about | analysis.record(mean))
                dots += _dots(shown, str(step), figure, mean, analysis.lead)
    if dots:
        columns = list(dict.fromkeys(dot.column for dot in dots))
        axis = "Step. Bars are 95% intervals, on the steps' shared items. Gains are in points."
        section.blocks = [
            Plot("steps", "Scores and gains by step", dots, columns, axis, is_curve=True)
        ]
    return section


def _on_shared(values: Mapping[float, Values]) -> dict[float, Values]:
    shared = np.isfinite([*values.values()]).all(axis=0)
    return {step: np.where(shared, scores, np.nan) for step, scores in values.items()}
