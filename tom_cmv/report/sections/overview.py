"""The first screen: who is ahead, one ranked table and one plot, and how far to trust them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from tom_cmv.logs.sharing import shown_model
from tom_cmv.logs.table import Cell
from tom_cmv.prompts.conditions import in_table_order
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import ABSENT, Caution, Dot, Plot, Section, Table, with_margin
from tom_cmv.report.estimator import Difference, Estimate
from tom_cmv.report.means import Means
from tom_cmv.support.text import counted, listed

FEW_POSTS = 30


def overview(analysis: Analysis, answers: Sequence[str]) -> Section:
    """`answers` are the other sections'."""
    study, lead = analysis.study, analysis.lead
    by_metric = analysis.means(analysis.scores, [lead]).rows
    means = {cell: by_metric[cell].get(lead, Estimate(0)) for cell in study.cells}
    models = Counter(cell.condition for cell in study.cells if analysis.scored(cell, lead))
    condition = max(in_table_order(models), key=models.__getitem__, default=study.runs[0].condition)
    ranked = [c for c in study.cells if c.condition == condition and means[c].mean is not None]
    ranked.sort(key=lambda cell: -(means[cell].mean or 0))
    others = [model for model in study.models if model not in {cell.model for cell in ranked}]
    sentences = [_ranking(ranked, means, analysis)]
    if others and ranked:
        sentences.append(f"Not ranked, for want of {lead} under {condition}: {listed(others)}.")

    present = {cell.condition for cell in study.cells}
    shown = in_table_order(present & {condition, "baseline", "combined"})
    rows = []
    for place, model in enumerate([*(cell.model for cell in ranked), *others], 1):
        cells = {c: means[cell] for c, cell in study.cells_of(model).items()}
        name = f"{place}. {model}" if place <= len(ranked) else model
        count = f"{cells[condition].posts:,}" if condition in cells else ABSENT
        rows.append([name, count, *(with_margin(cells.get(c)) for c in shown)])
    title = f"The models by {lead} under {condition}: higher is better"
    note = "Means, ± half of the 95% interval. A point is 0.01 of a score."
    chance = study.kind.chance if lead in (*study.kind.metrics, *study.kind.weighted) else None
    axis = f"{lead} under {condition}, with its 95% interval. Further right is better."
    ranking = Means(
        {cell: {lead: means[cell]} for cell in ranked}, [lead], analysis.units
    ).records()
    dots = [Dot("", r["model"], lead, r["mean"], r["ci_low"], r["ci_high"]) for r in ranking]
    return Section(
        "The answer",
        [
            Table(title, ["Model", analysis.units, *shown], rows, note, labels=1),
            Plot(
                "ranking",
                title,
                dots,
                [lead],
                f"{axis} The line is chance." if chance else axis,
                chance,
            ),
        ],
        {"ranking": ranking},
        answers=[*sentences, *answers, _trust(analysis)],
    )


def _ranking(ranked: Sequence[Cell], means: Mapping[Cell, Estimate], analysis: Analysis) -> str:
    metric = analysis.lead
    if not ranked:
        return f"There are too few answers to give {metric}. Run more."
    best, score = ranked[0], f"{means[ranked[0]].mean:z.3f} on {metric}"
    if len(ranked) == 1:
        return f"{best.model} scores {score} under {best.condition}. No other is ranked."
    gaps = {}
    for cell, against, differences in analysis.between_models:
        if (gap := differences.get(metric)) and gap.points is not None:
            gaps[cell, against], gaps[against, cell] = gap, replace(gap, points=-gap.points)
    subject = next((cell for cell in ranked if cell.model == analysis.against), best)
    groups: dict[str, list[str]] = {}
    for other in (cell for cell in ranked if cell != subject):
        gap = gaps.get((subject, other), Difference(0))
        # A gap on part of the rows is not the gap between the means that stand beside it.
        is_partial = gap.posts < max(means[subject].posts, means[other].posts)
        basis = f"; {analysis.units.lower()} compared: {gap.posts:,}" if is_partial else ""
        size = "" if gap.points is None else f" ({gap.points:+z.1f} points{basis})"
        if gap.direction:
            words = f"is {'ahead of' if gap.direction > 0 else 'behind'} {{}} by more than chance"
        elif gap.p is None:
            words = "cannot be tested against {}"
        else:
            words = "differs from {} by no more than chance could"
        groups.setdefault(words, []).append(f"{other.model}{size}")
    opening = f"{best.model} has the highest score, {score} under {best.condition}."
    clauses = ", and ".join(words.format(listed(names)) for words, names in groups.items())
    return f"{opening} {'It' if subject == best else subject.model} {clauses}."


def _trust(analysis: Analysis) -> str:
    study = analysis.study
    basis = counted(study.post_count, "post")
    if study.kind.unit != "post":
        basis = f"{counted(len(study.items), study.kind.unit)} on {basis}"
    sizes = {analysis.scored(cell, analysis.lead) for cell in study.cells} - {0}
    if min(sizes, default=len(study.items)) < len(study.items):
        basis += f", and some rows on only {min(sizes):,}"
    text = f"How far to trust this: it rests on {basis}. {analysis.meaning_of_lead()}"
    conditions = {cell.condition for cell in study.cells}
    missing = [name for name in ("placebo", "keywords") if name not in conditions]
    if missing and "combined" in conditions:
        text += f" Controls not run: {listed(missing)}. So any gain may be the longer prompt's."
    return text


def cautions(analysis: Analysis) -> Iterator[Caution]:
    study = analysis.study
    for model, servers in study.servers.items():
        if len(servers) > 1:
            yield Caution(
                f"{model} was answered by {len(servers)} different servers, which its logs name. "
                "They share its rows, so if they ran different models, its means mix them and its "
                "gains compare them. Give each model its own name."
            )
    for column, signature in study.signatures.items():
        grader = shown_model(signature.grader or "")
        if any(run.model == grader and column in run.signatures for run in study.runs):
            yield Caution(f"{grader} graded itself on {column}, and may favour its own replies.")
    if study.corpus["model_written"]:
        yield Caution(
            "These threads are invented and model-written, to try the tool. Their scores say "
            "nothing about a model, so the paper's figures are left out."
        )
        return
    yield from analysis.cautions()
    if study.post_count < FEW_POSTS:
        yield Caution(f"With under {FEW_POSTS} posts, intervals and tests are rough.")
