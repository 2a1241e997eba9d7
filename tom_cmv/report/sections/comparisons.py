"""Each condition against the baseline and its controls, and the models against each other."""

from collections.abc import Sequence
from statistics import fmean

from tom_cmv.prompts.conditions import CONDITIONS, CONTROLS, Contrast, plain_name_of
from tom_cmv.report.analysis import Analysis, Comparison
from tom_cmv.report.blocks import Column, Dot, Plot, Section, Table, in_words, share
from tom_cmv.results.table import Study
from tom_cmv.statistics import ALPHA, Difference
from tom_cmv.support.text import listed

_LABELS = ("sentiment", "title_emotion", "body_emotion", "intent")
_NOT_TESTED = "whether naming the mental states helps is not tested: run baseline and combined."
_VERDICTS = {
    1: "Naming the poster's mental states helps",
    0: "This run is too small to tell whether naming the mental states helps",
    -1: "Naming the poster's mental states hurts",
}


def gains(analysis: Analysis) -> Section:
    comparisons = analysis.gains
    data = {"comparisons": analysis.records("baseline", comparisons), "findings": []}
    section = Section("Do the mental states help?", [], data)
    if comparisons:
        title = f"Gain over baseline, in points{'' if analysis.chance else ' and percent'}"
        rows = [(c.cell, c) for c in comparisons]
        table = analysis.comparison_table(title, ["Model", "Condition"], rows, with_percent=True)
        section.blocks = [_plot(analysis, comparisons), table]
        section.summary = [_answer(analysis, model, comparisons) for model in analysis.study.models]
        section.blocks[:0] = section.summary
    combined = (c for c in comparisons if c.cell.condition == "combined")
    if gaps := {c.cell.model: gap for c in combined if (gap := c.differences.get(analysis.lead))}:
        section.columns = [Column("Gain of combined", gaps)]
        section.answers = analysis.said_once({m: _VERDICTS[g.direction] for m, g in gaps.items()})
        conditions = {cell.condition for cell in analysis.study.cells}
        missing = [name for name in ("placebo", "keywords") if name not in conditions]
        if missing and section.answers and any(gap.direction > 0 for gap in gaps.values()):
            section.answers[0] += (
                f" Without {listed(missing)}, that may be the longer prompt's doing."
            )
    return section


def _answer(analysis: Analysis, model: str, comparisons: Sequence[Comparison]) -> str:
    """It uses the best metric that this model has, whichever the other models have."""
    of_model = {c.cell.condition: c.differences for c in comparisons if c.cell.model == model}
    if not (metrics := of_model.get("combined") or {m for gaps in of_model.values() for m in gaps}):
        return f"{model}: {_NOT_TESTED}"
    metric = analysis.lead_among(metrics)
    gains = {condition: gaps[metric] for condition, gaps in of_model.items() if metric in gaps}
    sentences = []
    if "combined" in gains:
        subject = "naming the mental states (combined)"
        sentences.append(_effect(subject, gains.pop("combined"), metric))
    for way, word in ((1, "above"), (-1, "below")):
        if names := [f"{n} ({g.points:+.1f})" for n, g in gains.items() if g.direction == way]:
            sentences.append(f"on {metric}, measurably {word} baseline: {listed(names)}")
    # The paper's other conditions and the controls are named only where they stand out.
    for name, gain in gains.items():
        if not gain.direction and (name not in CONDITIONS or "combined" not in of_model):
            sentences.append(_effect(f"the condition {name}", gain, metric))
    return f"{model}: {'. '.join([sentences[0], *(s[0].upper() + s[1:] for s in sentences[1:])])}."


def _effect(subject: str, gain: Difference, metric: str) -> str:
    if gain.points is None:
        return (
            f"{subject} is not tested on {metric}, for want of enough posts that baseline has too"
        )
    size = f"{gain.points:+z.1f} points of {metric}"
    if gain.direction:
        return f"{subject} {'helped' if gain.direction > 0 else 'hurt'}, by {size}"
    if gain.p is None:
        return f"{subject} moved it by {size}, which cannot be tested on so few posts"
    # "No difference" would contradict an interval that leaves out zero.
    outcome = (
        f"moved the score by {size}, which is not significant after Holm's correction"
        if gain.p <= ALPHA
        else f"moved the score by {size}, and this run is too small to tell that from chance"
    )
    return f"{subject} {outcome}; a gain over {gain.detectable_points:.1f} points would have shown"


def _plot(analysis: Analysis, comparisons: Sequence[Comparison]) -> Plot:
    dots = [
        Dot(*cell, metric, gain.points, *gain.t_ci or ())._replace(
            is_square=cell.condition in CONTROLS
        )
        for cell, _, differences in comparisons
        for metric, gain in differences.items()
        if gain.points is not None
    ]
    axis = "Gain over baseline in points, with its uncorrected 95% interval"
    if any(dot.is_square for dot in dots):
        axis += ". Squares are controls."
    return Plot(
        "gains",
        "Each condition's gain over the baseline",
        dots,
        analysis.metrics,
        axis,
        dict.fromkeys(analysis.metrics, 0),
    )


def contrast(analysis: Analysis, declared: Contrast) -> Section:
    """A condition against the others that it declares."""
    name = declared.condition
    comparisons = analysis.within_models(
        lambda a, b: plain_name_of(a) == name and plain_name_of(b) in declared.against
    )
    data = {"comparisons": analysis.records(declared.family, comparisons)}
    section, findings, verdicts = Section(declared.title, [], data), [], {}
    cells = [cell for cell in analysis.study.cells if plain_name_of(cell.condition) == name]
    for cell in cells:
        gaps = {c.against.condition: c.differences for c in comparisons if c.cell == cell}
        if declared.claim:
            verdicts[cell.model], reasons = _verdict(declared, analysis.lead, gaps)
            findings.append(f"{cell.model}: {verdicts[cell.model]}. {reasons}")
        elif gaps:
            findings.append(f"{cell.model}: {name} is {_standing(gaps)}.")
    section.summary = findings
    section.answers = analysis.said_once({m: v[0].upper() + v[1:] for m, v in verdicts.items()})
    if findings:
        section.blocks = [declared.meaning, *findings]
    if comparisons:
        rows = [([*c.cell, c.against.condition], c) for c in comparisons]
        title = f"{name.capitalize()} against the other conditions, in points"
        labels = ["Model", "Condition", "Minus"]
        section.blocks.append(analysis.comparison_table(title, labels, rows))
    return section


def _standing(gaps: dict[str, dict[str, Difference]]) -> str:
    parts = []
    for name, differences in gaps.items():
        parts += [
            f"{word} {name} on {listed(metrics)}"
            for word, way in (("above", 1), ("below", -1))
            if (metrics := [m for m, gap in differences.items() if gap.direction == way])
        ] or [f"not significantly different from {name}"]
    return "; ".join(parts)


def _verdict(
    declared: Contrast, metric: str, gaps: dict[str, dict[str, Difference]]
) -> tuple[str, str]:
    deciding = {n: g.get(metric) for n, g in gaps.items() if plain_name_of(n) in declared.deciding}
    tested = {plain_name_of(name) for name, gap in deciding.items() if gap and gap.p is not None}
    if tested != set(declared.deciding):
        needed = listed(sorted([declared.condition, *declared.deciding]))
        return f"whether {declared.claim} is not tested", f"That needs {needed} on {metric}."
    figures = ", and ".join(f"{in_words(gap)} {name}" for name, gap in deciding.items())
    holds = all(gap and gap.direction > 0 for gap in deciding.values())
    verdict = declared.claim if holds else f"there is no sign that {declared.claim}"
    return verdict, f"On {metric}, {declared.condition} is {figures}."


def placebo_labels(study: Study) -> Section:
    runs = (run for run in study.runs if run.condition == "placebo" and run.has_text)
    posts = {item["post_id"]: item for run in runs for item in run.items.values()}.values()
    section = Section("The placebo's labels", [], {"placebo_same_labels": None})
    section.data["self_inferred_agreement"] = []  # A kind that can tell adds to it.
    if posts:
        same = {key: [p[key] == p["placebo_states"][key] for p in posts] for key in _LABELS}
        same["all"] = [*map(all, zip(*same.values(), strict=True))]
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
    comparisons = analysis.between_models
    data = {"comparisons": analysis.records("models", comparisons)}
    section = Section("Models against each other", [], data)
    if comparisons:
        rows = [([c.cell.model, c.against.model, c.cell.condition], c) for c in comparisons]
        title, labels = "Differences between models, in points", ["Model", "Minus", "Condition"]
        section.blocks.append(analysis.comparison_table(title, labels, rows))
    return section
