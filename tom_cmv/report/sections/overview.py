"""The first screen: one table with a row a model, one plot, and each finding said once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import ABSENT, Caution, Column, Dot, Plot, Section, Table, with_margin
from tom_cmv.results.kinds import metrics_of
from tom_cmv.results.table import Cell
from tom_cmv.statistics import Difference, Estimate
from tom_cmv.support.text import counted, listed, some_names

FEW_POSTS = 30
_NOTE = (
    "± is half of the 95% interval. Differences are in points of 0.01, on each model's own {}, and "
    "* marks those that are significant after Holm's correction."
)


def overview(analysis: Analysis, sections: Sequence[Section]) -> Section:
    lead, condition, ranking = analysis.lead, analysis.ranked_condition, analysis.ranking
    columns = [column for section in sections for column in section.columns]
    rows, dots, records = [], [], []
    unranked = (Cell(model, condition) for model in analysis.study.models)
    for cell in dict.fromkeys([*ranking.ranks, *unranked]):
        mean = ranking.means.get(cell, Estimate(0))
        count = int(ranking.shared.sum()) if cell in ranking.ranks else analysis.scored(cell, lead)
        name = (
            f"{ranking.ranks[cell]}. {cell.model}"
            if cell in ranking.ranks
            else f"{cell.model} (unranked)"
        )
        figures = [column.gaps.get(cell.model) for column in columns]
        rows.append([name, f"{count:,}", with_margin(mean), *map(_cell, figures)])
        if cell in ranking.ranks and mean.mean is not None:
            records.append({**cell._asdict(), "metric": lead, **analysis.record(mean)})
            dots.append(Dot("", cell.model, lead, mean.mean, mean.ci_low, mean.ci_high))
            dots += _gain_dots(cell.model, columns)
    title, units = f"The models by {lead} under {condition}", analysis.units
    header = ["Model", units, lead, *(column.heading for column in columns)]
    table = Table(title, header, rows, _NOTE.format(units.lower()), labels=1, name="ranking")
    plotted = list(dict.fromkeys(dot.column for dot in dots))
    chance = (
        analysis.chance
        if analysis.name_of(lead) in (*metrics_of(analysis.kind), *analysis.weighted)
        else None
    )
    lines = {name: chance if name == lead else 0 for name in plotted}
    marks = " A line marks chance, or no gain." if set(lines.values()) != {None} else ""
    axis = f"With 95% intervals.{marks}"
    answers = [*_ranking(analysis), *(text for section in sections for text in section.answers)]
    answers.sort(key=lambda text: text.startswith("--quick"))
    blocks = [table, Plot("ranking", title, dots, plotted, axis, lines)] if dots else [table]
    return Section(
        "The answer",
        [*blocks],
        {"ranking": records},
        answers=[*answers, analysis.meaning_of_lead()],
    )


def _cell(figure: Difference | Estimate | None) -> str:
    if not isinstance(figure, Difference) or figure.points is None:
        return with_margin(figure) if isinstance(figure, Estimate) else ABSENT
    margin = f" ± {figure.t_ci[1] - figure.points:.1f}" if figure.t_ci else ""
    return f"{figure.points:+z.1f}{margin}{' *' if figure.direction else ''}"


def _gain_dots(model: str, columns: Sequence[Column]) -> Iterator[Dot]:
    for column in (column for column in columns if column.is_plotted):
        if isinstance(gap := column.gaps.get(model), Difference) and gap.points is not None:
            yield Dot("", model, column.heading, gap.points, *gap.t_ci or ())


def _ranking(analysis: Analysis) -> Iterator[str]:
    metric, ranking, unit = analysis.lead, analysis.ranking, analysis.kind.unit
    basis = counted(int(ranking.shared.sum()), unit)
    if not ranking.ranks:
        yield f"The rows share too few {unit}s to rank them by {metric}. Run more."
    elif len(ranking.ranks) == 1:
        (only,) = ranking.ranks
        yield f"{only.model} scores {ranking.means[only].mean:z.3f} on {metric}, over {basis}."
    else:
        best = next(iter(ranking.ranks))
        subject = next((cell for cell in ranking.means if cell.model == analysis.against), best)
        who = "It" if subject == best else subject.model
        score = f"{metric} on the {basis} that the rows share, {ranking.means[best].mean:z.3f}"
        opening = f"{best.model} has the highest {score}."
        yield f"{opening} {who} {_standing(analysis, subject)}."
    if others := [m for m in analysis.study.models if m not in analysis.ranked_models]:
        yield (
            f"Unranked, with under half the usual number of {unit}s scored on {metric} under "
            f"{analysis.ranked_condition}: {some_names(others)}."
        )


def _standing(analysis: Analysis, subject: Cell) -> str:
    gaps = {}
    for cell, against, differences in analysis.between_models:
        if (gap := differences.get(analysis.lead)) and gap.points is not None:
            gaps[cell, against], gaps[against, cell] = gap, replace(gap, points=-gap.points)
    groups = defaultdict(list)
    for other in (cell for cell in analysis.ranking.ranks if cell != subject):
        gap = gaps.get((subject, other), Difference(0))
        size = "" if gap.points is None else f" ({gap.points:+z.1f} points)"
        words = analysis.standing_words(gap.direction)
        groups["cannot be tested against {}" if gap.p is None else words].append(
            f"{other.model}{size}"
        )
    return ", and ".join(words.format(some_names(names)) for words, names in groups.items())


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
        grader = signature.grader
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


def without_text(analysis: Analysis) -> Section:
    cells = [
        cell for cell, runs in analysis.study.cells.items() if not any(r.has_text for r in runs)
    ]
    if not cells:
        return Section("")
    text = (
        f"The rows of {listed(dict.fromkeys(cell.model for cell in cells))} come from a file of "
        "scores, which holds no text. So they are absent from the reader, and from every section "
        "that needs the replies themselves, such as reference rows, lengths and examples."
    )
    return Section("What a file of scores lacks", [text], summary=[text])
