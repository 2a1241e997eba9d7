"""The first screen's warnings that both tasks have. Each is a fixed text with its rows."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from tom_cmv.calls.checks import CUT_OFF_AT_MOST
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Caution
from tom_cmv.results.figures import BASELINE, RANKED_FROM
from tom_cmv.results.reading_gain import ANSWERED, WHOLE, shows_reading

FEW_POSTS = 30
MOST_MODELS_KNOW_UP_TO = datetime(2025, 1, 1, tzinfo=UTC)
_INVENTED = (
    "These threads are invented and model-written, to try the tool. Their scores say nothing about "
    "a model, so the paper's figures are left out."
)
_OLD = "Some threads are old or undated, so a model may have seen them."
_INCOMPLETE = "Incomplete runs, which `inspect eval-retry LOG` finishes"
_SERVERS = "Answered by several servers, whose models may differ. Give each its own label"


def naming(text: str, rows: Iterable[str]) -> list[Caution]:
    """Returns a warning about these rows, if there are any."""
    names = "; ".join(dict.fromkeys(rows))
    return [Caution(f"{text}: {names}.")] if names else []


def cautions(analysis: Analysis) -> Iterator[Caution]:
    """Yields a study's warnings: about its corpus, then about its runs, then the task's own."""
    study, checks = analysis.study, analysis.results.checks
    yield from _of_corpus(analysis)
    stopped = (cell for cell, of_cell in checks.items() if of_cell["incomplete"])
    yield from naming(_INCOMPLETE, (f"{cell.model} under {cell.condition}" for cell in stopped))
    ranked = {cell.model for cell in analysis.ranks(BASELINE, analysis.lead)}
    unranked = f"Unranked, with a baseline {analysis.lead} on under {RANKED_FROM:.0%} as many items"
    yield from naming(unranked, (model for model in study.models if model not in ranked))
    with_missing_answers = (
        cell.model
        for cell, of_cell in checks.items()
        if of_cell["unscored"]
        or of_cell["cut_off"] > CUT_OFF_AT_MOST
        or analysis.lacks_answers(of_cell)
    )
    yield from naming("Answers missing, cut off or unscored", with_missing_answers)
    yield from naming("Missing answers decide the reading gain", _with_unsteady_gains(analysis))
    yield from naming(_SERVERS, (model for model, urls in study.servers.items() if len(urls) > 1))
    yield from naming("Graded by itself, so it may be favoured", _self_graded(analysis))
    yield from analysis.cautions()


def _of_corpus(analysis: Analysis) -> Iterator[Caution]:
    study = analysis.study
    if study.corpus["model_written"]:
        yield Caution(_INVENTED)
        return
    times = (item["created_utc"] or 0 for item in study.items.values())
    if min(times) < MOST_MODELS_KNOW_UP_TO.timestamp():
        yield Caution(_OLD)
    if study.post_count < FEW_POSTS:
        yield Caution(f"With under {FEW_POSTS} posts, intervals and tests are rough.")


def _with_unsteady_gains(analysis: Analysis) -> Iterator[str]:
    """Yields the models whose reading gain has another direction on answered items than on all."""
    results = analysis.results
    for whole, answered in zip(results.of_kind(WHOLE), results.of_kind(ANSWERED), strict=True):
        if shows_reading(analysis, whole.metric) and whole.gap.direction != answered.gap.direction:
            yield whole.cell.model


def _self_graded(analysis: Analysis) -> Iterator[str]:
    for cell, runs in analysis.study.cells.items():
        signatures = (analysis.study.signatures[m] for m in analysis.study.metrics_of(cell))
        if runs[0].model in (signature.grader for signature in signatures):
            yield cell.model
