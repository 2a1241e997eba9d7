"""The first screen of five replies: the user's models, and then the paper's."""

from collections.abc import Iterator, Sequence
from functools import partial

from tom_cmv.five_replies.catalogue import GRADED
from tom_cmv.report.blocks import ABSENT, NOT_RUN, Dot, share
from tom_cmv.report.first_screen import NOTES, READING_GAIN, Column, FirstScreen, Rows, baseline_of
from tom_cmv.results import paper
from tom_cmv.results.figures import BASELINE, COMBINED, Figures
from tom_cmv.results.reading_gain import shows_reading
from tom_cmv.results.study_results import StudyResults
from tom_cmv.results.table import Cell

_ABOUT = "A model writes five replies, which are scored against the five best human ones."
_TASKS = {name: f"tom_cmv/{name}" for name in (BASELINE, COMBINED, "title_only")}
_PAPER = (
    "Compare only the direction of the gains with the paper's. Its ROUGE-L and MoverScore are on "
    "another scale."
)
_LIKENESS = "The paper's metrics measure likeness to the human replies, and not quality."
_GRADED = "A graded metric is a model's opinion. Check your grader with `tom-cmv validate`."
_NO_SAME_POINT = "Not run: `tom-cmv score LOGS --grader MODEL`, which adds a judged score."
_AXIS = "With 95% confidence intervals. Gains over baseline are in points."


def first_screen(results: StudyResults, against: str | None) -> FirstScreen:
    """Returns the summary of each model's scores and gains, beside the paper's where they apply."""
    rows = Rows(results, against)
    figures = results.figures
    metrics = sorted(figures.metrics, key=lambda metric: metric != figures.lead)
    lead, *others = metrics
    in_paper = [m for m in metrics if results.stands_beside_paper and m in paper.METRICS]
    published = list(paper.SCORES) if in_paper else []
    controls = rows.controls("title_only") if shows_reading(figures, lead) else []
    heading = f"Reading gain\nin {lead}"
    empty = _empty_column(results)
    reading = [rows.reading_column(control)._replace(heading=heading) for control in controls]

    title = "Scores, and their gains over baseline"
    columns = [*rows.lead_column(), _metric_column(rows, lead), *reading]
    columns += [*(_metric_column(rows, metric) for metric in others), empty]
    main = _terminal_metric(figures, in_paper)
    narrow = [*_narrow_columns(rows, main), *reading, empty._replace(heading="Empty\nanswers")]

    dots = list(rows.score_dots())
    for metric in metrics:
        dots += rows.gap_dots(f"Gain in {metric}", partial(rows.gain, metric=metric))
    dots += [dot for metric in in_paper for dot in _published_dots(metric)]
    notes = list(NOTES)
    if controls:
        notes.append(READING_GAIN)
    if published:
        notes.append(_PAPER)
    commands = list(rows.commands(_TASKS, controls))
    if not any(shows_reading(figures, metric) for metric in metrics):
        commands.append(_NO_SAME_POINT)
    return FirstScreen(
        _ABOUT,
        rows.table(title, columns, [*notes, *_page_notes(results)], published),
        rows.narrow_table(main, narrow, notes, published),
        rows.plot(title, dots, None, _AXIS),
        commands,
    )


def _terminal_metric(figures: Figures, in_paper: Sequence[str]) -> str:
    """Returns the metric whose gain the terminal shows, preferring one that the paper has too."""
    if figures.lead in in_paper or not in_paper:
        return figures.lead
    in_all = [m for m in in_paper if all(m in scores for scores in figures.scores.values())]
    return figures.lead_among(in_all or in_paper)


def _metric_column(rows: Rows, metric: str) -> Column:
    def text_of(cell: Cell) -> str:
        baseline = baseline_of(cell)
        for one, other in ((baseline, cell), (cell, baseline)):
            if not rows.ran(other):
                return f"{rows.score_text(one, metric)}\n{other.condition} {NOT_RUN}"
        scores = " → ".join(_mean_text(rows, one, metric) for one in (baseline, cell))
        return f"{scores}\n{rows.gain_text(cell, metric)}"

    published = {m: "{} → {}\n{}".format(*texts) for m, texts in _published(metric).items()}
    return Column(f"{metric}\nbaseline → {_other(rows)}\ngain, in points", text_of, published)


def _narrow_columns(rows: Rows, metric: str) -> list[Column]:
    lead = rows.figures.lead
    published = _published(metric)
    baselines = {model: baseline for model, (baseline, _, _) in published.items()}
    others = {model: combined for model, (_, combined, _) in published.items()}
    gains = {model: gain for model, (_, _, gain) in published.items()}
    columns = [
        Column(BASELINE, lambda cell: _mean_text(rows, baseline_of(cell), metric), baselines),
        Column(_other(rows), lambda cell: _mean_text(rows, cell, metric), others),
        Column("Gain", lambda cell: rows.gain_text(cell, metric), gains),
    ]
    ranked = Column(lead, lambda cell: rows.score_text(baseline_of(cell), lead))
    if metric == lead:
        return [rows.with_lead_verdict(columns[0]._replace(text_of=ranked.text_of)), *columns[1:]]
    return [*columns, rows.with_lead_verdict(ranked)]


def _other(rows: Rows) -> str:
    return "condition" if rows.has_other_conditions else COMBINED


def _mean_text(rows: Rows, cell: Cell, metric: str) -> str:
    if not rows.ran(cell):
        return NOT_RUN
    mean = rows.mean(cell, metric)
    return ABSENT if mean is None or mean.mean is None else f"{mean.mean:z.3f}"


def _empty_column(results: StudyResults) -> Column:
    def text_of(cell: Cell) -> str:
        checks = (results.checks.get(one) for one in (baseline_of(cell), cell))
        return " → ".join(share(of_cell["no_replies"]) for of_cell in checks if of_cell)

    return Column("Empty answers", text_of)


def _published(metric: str) -> dict[str, tuple[str, str, str]]:
    """Returns each of the paper's models' baseline, combined and gain, if it has the metric."""
    if metric not in paper.METRICS:
        return {}
    place = paper.METRICS.index(metric)
    return {
        model: (
            f"{scores[BASELINE][place]:.3f}",
            f"{scores[COMBINED][place]:.3f}",
            f"{paper.GAINS[model][place]:+.2f}",
        )
        for model, scores in paper.SCORES.items()
    }


def _published_dots(metric: str) -> Iterator[Dot]:
    for model, gains in paper.GAINS.items():
        gain = gains[paper.METRICS.index(metric)]
        yield Dot("Published", model, f"Gain in {metric}", gain, is_square=True)


def _page_notes(results: StudyResults) -> Iterator[str]:
    names = {results.figures.name_of(metric) for metric in results.figures.metrics}
    if names & set(paper.METRICS):
        yield _LIKENESS
    if names & GRADED.keys():
        yield _GRADED
