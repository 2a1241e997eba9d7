"""The models among people and among replies that took no reasoning."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from statistics import median

from tom_cmv.logs.records import Completion, Scored
from tom_cmv.logs.studies import Cell, Study
from tom_cmv.metrics.many import stored_results
from tom_cmv.metrics.scoring import Case
from tom_cmv.report.case_scoring import CaseScorer
from tom_cmv.report.document import Block, Caution, Dot, Dots, Section, Table, listed
from tom_cmv.report.plots import dot_plot
from tom_cmv.report.sections.scores import MARGINS, as_dots, figures
from tom_cmv.report.sharing import without_places
from tom_cmv.report.stand_ins import Posts, cases_of, scores_by_row, stand_ins
from tom_cmv.report.statistics import ByPost, corrected, difference, estimate
from tom_cmv.report.views import Matrix, against_four, by_post
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter

Scores = Mapping[str, ByPost]  # The keys are metrics.
TITLE = "What a score is worth"
REFERENCE = "Reference"
_WAYS = {1: "above", 0: "not significantly different from", -1: "below"}


def reference_rows(
    study: Study, metrics: Sequence[str], posts: Posts, grader: str | None, reporter: Reporter
) -> Section:
    if not metrics:
        return Section(TITLE, [], {"reference_rows": []})
    lengths = [n for cell in study.cells for c in cell.completions for n in c.words]
    rows = stand_ins(posts, max(1, round(median(lengths))) if lengths else None)
    blocks: list[Block] = [
        f"On {len(posts):,} of the {len(study.posts):,} posts. A person's reply can be scored only "
        "against the other four, so every row here, the models' too, is scored against four "
        "references, averaged over the five ways of leaving one out. Length alone moves every "
        "metric, so people also appear cut to the models' median length."
    ]
    others: dict[str, dict[str, ByPost]] = {row.name: {} for row in rows}
    for name in metrics:
        try:
            matrices = _matrices(study, name, cases_of(rows, posts), grader, reporter)
        except TomCmvError as error:
            reporter.notice(text := f"There are no reference rows for {name}. {error.message}")
            blocks.append(Caution(without_places(text)))
            continue
        for row, scores in zip(rows, scores_by_row(rows, matrices), strict=True):
            others[row.name][name] = scores
    models = {cell: _on(posts, cell, metrics) for cell in study.cells}

    labelled: dict[tuple[str, str], Scores] = {(REFERENCE, n): s for n, s in others.items()}
    labelled |= {(cell.model, cell.condition): scores for cell, scores in models.items()}
    means = {key: {m: estimate(s) for m, s in scores.items()} for key, scores in labelled.items()}
    standing = _standing({cell: models[cell] for cell in study.plainest_cells}, others)
    dots: defaultdict[str, dict[str, dict[str, Dot]]] = defaultdict(dict)
    for (group, row_name), by_metric in means.items():
        dots[group][row_name] = as_dots(by_metric, group == REFERENCE)
    axis = "Mean score against four references, with its 95% interval. Squares are reference rows."
    blocks += [
        dot_plot(
            "reference-rows", "The models beside the reference rows", Dots(dots, metrics, axis)
        ),
        Table(
            "Reference rows and models, against four references",
            ["Source", "Replies", "Posts", *metrics],
            [[*key, *figures(metrics, by_metric)] for key, by_metric in means.items()],
            MARGINS,
        ),
        "Where each model stands, by paired t-tests, corrected within each model and metric:",
        *(f"{_name(cell)}: {text}" for cell, texts in standing.items() for text in texts.values()),
    ]
    data = [
        {"source": group, "replies": row_name, "metric": metric_name, **asdict(value)}
        for (group, row_name), by_metric in means.items()
        for metric_name, value in by_metric.items()
    ]
    lead = study.lead_among({m for scores in others.values() for m in scores} or metrics)
    summary = [f"{_name(cell)}: {texts[lead]}" for cell, texts in standing.items() if lead in texts]
    return Section(TITLE, blocks, {"reference_rows": data}, summary)


def _matrices(
    study: Study, column: str, cases: Sequence[Case], grader: str | None, reporter: Reporter
) -> list[Matrix | None]:
    if stored := stored_results(study.signatures[column], cases):
        return [result.matrix for result in stored]
    scorer = _as_in_the_logs(study, column, grader)
    stage = f"{scorer.signature.metric} of the reference rows"
    return [scored.matrix for scored in scorer.score(cases, reporter, stage)]


def _as_in_the_logs(study: Study, column: str, grader: str | None) -> CaseScorer:
    signature = study.signatures[column]
    if signature.grader not in (None, grader):
        raise TomCmvError(f"They take a grader's calls. Add --grader {signature.grader}.")
    run = next(run for run in study.runs if column in run.signatures)
    scorer = CaseScorer(signature.metric, run.metric_options.get(column, {}), grader)
    if scorer.signature != signature:
        flags = f"--metrics {signature.metric}" + f" --grader {grader}" * bool(signature.grader)
        raise TomCmvError(
            f"The logs have {signature}, but here it would be {scorer.signature}. "
            f"`tom-cmv score LOGS {flags}` scores them again."
        )
    return scorer


def _on(posts: Posts, cell: Cell, metrics: Sequence[str]) -> Scores:
    def view(completion: Completion, scored: Scored) -> float | None:
        is_wanted = completion.post_id in posts
        return against_four(scored.matrix) if is_wanted and scored.matrix is not None else None

    return {metric: by_post(cell, metric, view) for metric in cell.metrics if metric in metrics}


def _standing(
    models: Mapping[Cell, Scores], others: Mapping[str, Scores]
) -> dict[Cell, dict[str, str]]:
    """For each model, a sentence a metric."""
    sentences: dict[Cell, dict[str, str]] = {cell: {} for cell in models}
    for metric in next(iter(others.values())):
        pairs = [(cell, name) for cell in models if metric in models[cell] for name in others]
        tests = corrected(
            [difference(models[c][metric], others[n][metric]) for c, n in pairs],
            [c.model for c, _ in pairs],
        )
        for cell in models:
            ways = {
                name: test.direction
                for (tested, name), test in zip(pairs, tests, strict=True)
                if tested is cell and test.p is not None
            }
            if ways:
                sentences[cell][metric] = f"On {metric} it is {'; '.join(_clauses(ways))}."
    return sentences


def _clauses(ways: Mapping[str, int]) -> Iterator[str]:
    for way, words in _WAYS.items():
        if names := [name for name, direction in ways.items() if direction == way]:
            yield f"{words} {listed(names)}"


def _name(cell: Cell) -> str:
    return f"{cell.model}, under {cell.condition}"
