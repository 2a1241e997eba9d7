"""The models among people and among replies that took no reasoning."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from statistics import fmean, median

from tom_cmv.five_replies.case_scoring import CaseScorer
from tom_cmv.five_replies.catalogue import EVERY_METRIC
from tom_cmv.five_replies.completion import Discussion
from tom_cmv.five_replies.matrices import Matrix, against_four
from tom_cmv.metrics.scoring import stored_results
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Caution, Section
from tom_cmv.report.five_replies.checks import matrix_metrics
from tom_cmv.report.five_replies.stand_ins import (
    PASTED,
    StandIn,
    discussions_of,
    scores_by_row,
    stand_ins,
)
from tom_cmv.report.five_replies.texts import reply_lengths
from tom_cmv.results.sharing import shown_signature, without_places
from tom_cmv.results.table import Study, Values, details_of
from tom_cmv.statistics import corrected, difference
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter
from tom_cmv.support.text import counted, listed

REFERENCE = "Reference"
_TITLE = "Reference rows and models, against four references"
_LABELS = ("Source", "Replies")
_AXIS = "Mean score against four references, with its 95% interval. Squares are reference rows."
_WAYS = {1: "above", 0: "not significantly different from", -1: "below"}


def reference_rows(analysis: Analysis, keys: Sequence[str], reporter: Reporter) -> Section:
    study, section = analysis.study, Section("What a score is worth", [], {"reference_rows": []})
    metrics = [m for m in matrix_metrics(study) if study.signatures[m].metric in EVERY_METRIC]
    if analysis.options.quick:
        slow = [
            m for m in metrics if study.signatures[m].grader or study.signatures[m].get("model")
        ]
        metrics, section.answers = [m for m in metrics if m not in slow], _left_out(study, slow)
    if not metrics:
        return section
    posts, lengths = {k: study.items[k] for k in keys}, [*chain(*reply_lengths(study).values())]
    rows = stand_ins(posts, max(1, round(median(lengths))) if lengths else None)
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
            reporter.notice(text := f"There are no reference rows for {name}. {error.message}")
            section.blocks.append(Caution(without_places(text)))
            continue
        if name == analysis.lead and not study.signatures[name].grader:
            section.answers.append(_pasted_post(rows, matrices))
        for row, scores in zip(rows, scores_by_row(rows, matrices), strict=True):
            others[row.name][name] = study.aligned(scores)
    scored = study.table[study.table.item.isin(keys) & study.table.one_to_one.notna()]
    four = [against_four(details_of(row)["matrix"]) for row in scored.itertuples()]
    models = study.values("four", scored.assign(four=four))
    means = analysis.means({**{(REFERENCE, n): s for n, s in others.items()}, **models}, metrics)
    description = "The models beside the reference rows"
    section.blocks += [
        means.plot("reference-rows", description, _AXIS, lambda group, _: group == REFERENCE),
        means.table(_TITLE, analysis.margins, _LABELS),
        "Where each model stands, by paired t-tests, corrected within each model and metric:",
    ]
    section.data["reference_rows"] = means.records(_LABELS)
    shown = list(others["people"])
    for cell in study.plainest_cells:
        for metric in (metric for metric in shown if metric in models[cell]):
            if clauses := "; ".join(_standing(models[cell][metric], others, metric)):
                text = f"{cell.model}, under {cell.condition}: On {metric} it is {clauses}."
                section.blocks.append(text)
                section.summary += [text] if metric == analysis.lead_among(shown) else []
    return section


def _pasted_post(rows: Sequence[StandIn], matrices: Sequence[Matrix | None]) -> str:
    """Against all five references, as the first screen's scores are."""
    names = [row.name for row in rows for _ in row.replies]
    scores = [max(m[0]) for name, m in zip(names, matrices, strict=True) if m and name == PASTED]
    basis = counted(len(scores), "post")
    return f"The post itself, pasted as a reply, scores {fmean(scores):z.3f} (over {basis})."


def _left_out(study: Study, metrics: Sequence[str]) -> list[str]:
    parts = [f"the reference rows for {listed(metrics)}"] if metrics else []
    if any(post["sentiment"] for post in study.items.values()):
        parts.append("the replies' emotions")
    how = ", and with --grader" if any(study.signatures[m].grader for m in metrics) else ""
    text = f"--quick left out what needs a model: {'; '.join(parts)}."
    return [f"{text} For those, report without it{how}."] if parts else []


def _matrices(
    analysis: Analysis, column: str, discussions: Sequence[Discussion], reporter: Reporter
) -> list[Matrix | None]:
    signature, grader = analysis.study.signatures[column], analysis.options.grader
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


def _standing(ours: Values, others: Mapping[str, dict[str, Values]], metric: str) -> Iterator[str]:
    tests = [difference(ours, scores[metric]) for scores in others.values()]
    gaps = dict(zip(others, corrected(tests, [metric] * len(tests)), strict=True))
    for way, words in _WAYS.items():
        if names := [n for n, gap in gaps.items() if gap.p is not None and gap.direction == way]:
            yield f"{words} {listed(names)}"
