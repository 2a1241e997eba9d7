"""The models among people and among replies that took no reasoning."""

from collections.abc import Mapping, Sequence
from itertools import chain
from statistics import median

from tom_cmv.five_replies.case_scoring import CaseScorer
from tom_cmv.five_replies.catalogue import EVERY_METRIC
from tom_cmv.five_replies.completion import Discussion
from tom_cmv.five_replies.matrices import Matrix, against_four
from tom_cmv.metrics.scoring import stored_results
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Caution, Section
from tom_cmv.report.five_replies.control_replies import (
    control_replies,
    discussions_of,
    scores_by_row,
)
from tom_cmv.report.five_replies.texts import reply_lengths
from tom_cmv.results.comparisons import Comparison, corrected_by_model
from tom_cmv.results.sharing import shown_signature, without_places
from tom_cmv.results.table import Cell, Values, details_of
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter

REFERENCE = "Reference"
_TITLE = "Reference rows and models, against four references"
_LABELS = ("Source", "Replies")
_AXIS = "Mean against four references, with its 95% interval. Squares are reference rows."
_QUICK = (
    "--quick leaves out the reference rows that need an encoder or a grader. For those, report "
    "without it, and with --grader for a graded metric."
)


def reference_rows(analysis: Analysis, keys: Sequence[str], reporter: Reporter) -> Section:
    """Returns the section that scores the reference rows and compares the models with them.

    It uses the posts in `keys`. A metric that cannot be computed here gives a warning instead.
    """
    study = analysis.study
    section = Section("What a score is worth", [], {"reference_rows": []})
    metrics = [m for m in study.matrix_metrics if study.signatures[m].metric in EVERY_METRIC]
    if analysis.options.quick:
        slow = [
            m for m in metrics if study.signatures[m].grader or study.signatures[m].get("model")
        ]
        metrics = [metric for metric in metrics if metric not in slow]
        if slow:
            section.blocks.append(_QUICK)
    if not metrics:
        return section
    posts = {key: study.items[key] for key in keys}
    lengths = list(chain.from_iterable(reply_lengths(study).values()))
    median_words = max(1, round(median(lengths))) if lengths else None
    rows = control_replies(posts, median_words)
    section.blocks.append(
        f"On {len(posts):,} of the {len(study.items):,} posts. A person's reply can be scored only "
        "against the other four, so every row here, the models' too, is scored against four "
        "references, averaged over the five ways of leaving one out. Length alone moves every "
        "metric, so people also appear cut to the models' median length."
    )
    others: dict[str, dict[str, Values]] = {row.name: {} for row in rows}
    for name in metrics:
        try:
            matrices = _matrices(analysis, name, discussions_of(rows, posts), reporter)
        except TomCmvError as error:
            text = f"There are no reference rows for {name}. {error.message}"
            reporter.notice(text)
            section.blocks.append(Caution(without_places(text)))
            continue
        for row, scores in zip(rows, scores_by_row(rows, matrices), strict=True):
            others[row.name][name] = study.aligned(scores)
    scored = study.table[study.table.item.isin(keys) & study.table.one_to_one.notna()]
    four = [against_four(details_of(row)["matrix"]) for row in scored.itertuples()]
    models = study.values("four", scored.assign(four=four))
    references = {(REFERENCE, name): by_metric for name, by_metric in others.items()}
    grid = analysis.estimates({**references, **models}, metrics)
    means = analysis.drawn(grid, metrics)
    description = "The models beside the reference rows"
    section.blocks += [
        means.plot("reference-rows", description, _AXIS, lambda group, _: group == REFERENCE),
        means.table(_TITLE, analysis.margins, _LABELS),
    ]
    section.data["reference_rows"] = analysis.records(grid, [*map(str.lower, _LABELS)])
    if tests := _against_reference_rows(analysis, models, others):
        title = "Models minus reference rows, in points"
        labels = ["Model", "Condition", "Minus"]
        table = analysis.comparison_table(
            title, labels, lambda c: [*c.cell, c.against.condition], tests
        )
        section.blocks.append(table)
        section.data["against_reference_rows"] = [*map(analysis.results.comparison_record, tests)]
    return section


def _matrices(
    analysis: Analysis, column: str, discussions: Sequence[Discussion], reporter: Reporter
) -> list[Matrix | None]:
    """Returns each discussion's matrix of scores under the same signature as the logs' column."""
    signature = analysis.study.signatures[column]
    grader = analysis.options.grader
    if stored := stored_results(signature, [discussion.case for discussion in discussions]):
        return [result.matrix for result in stored]
    if signature.grader not in (None, analysis.options.grader_name):
        raise TomCmvError(f"They take a grader's calls. Add --grader {signature.grader}.")
    run = next(run for run in analysis.study.runs if column in run.signatures)
    scorer = CaseScorer(signature.metric, run.metric_options.get(column, {}), grader)
    if signature not in map(shown_signature, scorer.possible_signatures()):
        flag = f" --grader {grader}" if signature.grader else ""
        raise TomCmvError(
            f"The logs have {signature}, but here it would be {scorer.signature}. "
            f"`tom-cmv score LOGS --metrics {signature.metric}{flag}` scores them again."
        )
    stage = f"{signature.metric} of the reference rows"
    return [matrix for _, matrix in scorer.score(discussions, reporter, stage)]


def _against_reference_rows(
    analysis: Analysis,
    models: Mapping[Cell, Mapping[str, Values]],
    others: Mapping[str, Mapping[str, Values]],
) -> list[Comparison]:
    tests = [
        Comparison(
            "reference",
            cell,
            Cell(REFERENCE, name),
            metric,
            analysis.difference(metric, models[cell][metric], values),
        )
        for cell in analysis.study.plainest_cells
        for name, by_metric in others.items()
        for metric, values in by_metric.items()
        if metric in models[cell]
    ]
    return corrected_by_model(tests)
