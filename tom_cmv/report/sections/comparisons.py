"""Each condition against the baseline and its controls, and the models against each other."""

from collections.abc import Sequence
from statistics import fmean

from tom_cmv.prompts.conditions import CONTROLS, Contrast
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Dot, Plot, Section, Table, share
from tom_cmv.results.comparisons import Comparison
from tom_cmv.results.figures import BASELINE
from tom_cmv.results.table import Study

_LABELS = ("sentiment", "title_emotion", "body_emotion", "intent")


def gains(analysis: Analysis) -> Section:
    """Returns the section on each condition's gain over baseline, as a plot and a table."""
    section = Section("Do the mental states help?", [], {"findings": []})
    if comparisons := analysis.results.of_kind(BASELINE):
        title = f"Gain over baseline, in points{'' if analysis.scoring.chance else ' and percent'}"
        table = analysis.comparison_table(
            title, ["Model", "Condition"], lambda c: c.cell, comparisons, with_percent=True
        )
        section.blocks = [_plot(analysis, comparisons), table]
    return section


def _plot(analysis: Analysis, comparisons: Sequence[Comparison]) -> Plot:
    dots = []
    for test in comparisons:
        if test.gap.points is None:
            continue
        model, condition = test.cell
        low, high = test.gap.t_ci or (None, None)
        is_control = condition in CONTROLS
        dots.append(Dot(model, condition, test.metric, test.gap.points, low, high, is_control))
    axis = "Gain over baseline in points, with its uncorrected 95% confidence interval"
    if any(dot.is_square for dot in dots):
        axis += ". Squares are controls."
    description = "Each condition's gain over the baseline"
    lines = dict.fromkeys(analysis.metrics, 0)
    return Plot("gains", description, dots, analysis.metrics, axis, lines)


def contrast(analysis: Analysis, declared: Contrast) -> Section:
    """Returns the section that compares a condition with the others that `declared` names."""
    if not (comparisons := analysis.results.of_kind(declared.family)):
        return Section(declared.title)
    table = analysis.comparison_table(
        f"{declared.condition.capitalize()} against the other conditions, in points",
        ["Model", "Condition", "Minus"],
        lambda c: [*c.cell, c.against.condition],
        comparisons,
    )
    return Section(declared.title, [declared.meaning, table])


def placebo_labels(study: Study) -> Section:
    """Returns the section on how often the placebo's labels happen to equal the post's own."""
    runs = (run for run in study.runs if run.condition == "placebo" and run.has_text)
    posts = {item["post_id"]: item for run in runs for item in run.items.values()}.values()
    section = Section("The placebo's labels", [], {"placebo_same_labels": None})
    section.data["self_inferred_agreement"] = []  # The five-replies chapter adds to this list.
    if posts:
        same = {key: [p[key] == p["placebo_states"][key] for p in posts] for key in _LABELS}
        same["all"] = [all(of_post) for of_post in zip(*same.values(), strict=True)]
        shares = {key: fmean(matches) for key, matches in same.items()}
        section.data["placebo_same_labels"] = {"posts": len(posts), **shares}
        section.blocks.append(
            Table(
                "How often the placebo's label was the post's own anyway",
                ["Posts", *_LABELS, "all four"],
                [[f"{len(posts):,}", *map(share, shares.values())]],
                "With the same labels, placebo differs from combined in its phrases alone.",
                labels=0,
            )
        )
    return section


def models(analysis: Analysis) -> Section:
    """Returns the section on the differences between models under the same condition."""
    table = analysis.comparison_table(
        "Differences between models, in points",
        ["Model", "Minus", "Condition"],
        lambda c: [c.cell.model, c.against.model, c.cell.condition],
        analysis.results.of_kind("models"),
    )
    return Section("Models against each other", [table] if table.rows else [])
