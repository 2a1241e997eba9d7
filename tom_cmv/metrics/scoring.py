"""Max-mapping, and the batch functions through which every caller scores."""

import json
import math
import threading
import warnings
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any, NamedTuple

from tom_cmv.metrics.base import Metric, PairScore, TextPair
from tom_cmv.metrics.catalogue import METRICS, MetricNames, arguments_of, select_metrics
from tom_cmv.metrics.signature import Signature
from tom_cmv.support.cache import DiskCache
from tom_cmv.support.errors import ArgumentError
from tom_cmv.support.progress import Reporter
from tom_cmv.support.text import well_formed

CASES_PER_BATCH = 20
# Tokenizers and the encoders' memory are not thread-safe, and one batch already fills the cores.
_scoring = threading.Lock()


class Case(NamedTuple):
    """One post's replies, and the references that they are scored against."""

    replies: Sequence[str]
    references: Sequence[str]


@dataclass(frozen=True)
class MetricResult:
    """One metric's max-mapped score for a case, with the pairwise scores behind it."""

    value: float  # This is the mean of the rows' maxima.
    matrix: list[list[float]]  # It has a row for each reply and a column for each reference.
    signature: str
    truncated_replies: int
    truncated_references: int


def score(
    replies: Iterable[str],
    references: Iterable[str],
    metrics: MetricNames = None,
    **options: Any,
) -> dict[str, MetricResult]:
    """Scores replies against references, max-mapped.

    Args:
        replies: The texts to score. A blank one scores 0, and so does an empty list.
        references: The texts to score them against.
        metrics: Names of metrics. By default rouge_l, bertscore, moverscore, and bleurt if its
            checkpoint can be had.
        **options: device, fast, bleurt_checkpoint, bertscore_f1_model, bertscore_f1_layer.

    Returns:
        For each metric, a result with `value`, `matrix` and `signature`.
    """
    results = score_examples([replies], [references], metrics, **options)
    return {name: result for name, (result,) in results.items()}


def score_examples(
    replies: Sequence[Iterable[str]],
    references: Sequence[Iterable[str]],
    metrics: MetricNames = None,
    **options: Any,
) -> dict[str, list[MetricResult]]:
    """Scores many examples as `score` does one, and returns a list of results for each metric."""
    examples = zip(replies, references, strict=True)
    cases = [Case(_texts(a, "replies"), _texts(b, "references")) for a, b in examples]
    if not cases:
        raise ArgumentError("Give at least one example.")
    _check_references(cases)
    selection = select_metrics(metrics, options)
    for name, reason in selection.left_out.items():
        warnings.warn(f"Scoring without {name}. {reason}", stacklevel=3)
    batches = _batches(cases)
    return {
        metric.name: [result for batch in batches for result in score_batch(metric, batch)]
        for metric in selection.metrics
    }


def score_batch(metric: Metric, cases: Sequence[Case]) -> list[MetricResult]:
    """Scores many posts at once. A pair that occurs twice is scored once."""
    _check_references(cases)
    grids = [_pairs_of(case) for case in cases]
    every_pair = (pair for grid in grids for row in grid for pair in row)
    pairs = list(dict.fromkeys(pair for pair in every_pair if pair.reply.strip()))
    with _scoring:
        scores = dict(zip(pairs, metric.score_pairs(pairs), strict=True))
    if not all(math.isfinite(pair.value) for pair in scores.values()):
        raise ArithmeticError(f"{metric.name} gave a value that is not a number")
    return [
        _max_mapped([[scores.get(pair, PairScore(0.0)) for pair in row] for row in grid], metric)
        for grid in grids
    ]


def score_each(metric: Metric, cases: Sequence[Case]) -> list[MetricResult | Exception]:
    """Scores in batches, and returns a failed case's error in its place, so the rest are scored."""
    outcomes: list[MetricResult | Exception] = []
    for batch in _batches(cases):
        try:
            outcomes += score_batch(metric, batch)
        except Exception as error:
            if len(batch) == 1:
                outcomes.append(error)
            else:
                outcomes += [score_each(metric, [case])[0] for case in batch]
    return outcomes


def expected_seconds(
    names: Iterable[str], options: Mapping[str, Any], cases: Sequence[Case]
) -> tuple[float, float]:
    """Estimates the seconds of each scoring of these cases, and those that only the first adds.

    The first also encodes the references that are not cached yet.
    """
    pairs = [pair for case in cases for row in _pairs_of(case) for pair in row]
    with _scoring:
        costs = [METRICS[name].costs(pairs, *arguments_of(name, options)) for name in names]
    # Work that metrics share has the same key, and so counts once.
    every_time = ChainMap(*(cost.every_time for cost in costs))
    once = ChainMap(*(cost.once for cost in costs))
    return sum(every_time.values()), sum(once.values())


def _pairs_of(case: Case) -> list[list[TextPair]]:
    references = [well_formed(reference) for reference in case.references]
    return [[TextPair(well_formed(reply), ref) for ref in references] for reply in case.replies]


def _max_mapped(grid: list[list[PairScore]], metric: Metric) -> MetricResult:
    matrix = [[pair.value for pair in row] for row in grid]
    return MetricResult(
        value=fmean(map(max, matrix)) if matrix else 0.0,
        matrix=matrix,
        signature=str(metric.signature),
        truncated_replies=sum(any(pair.reply_truncated for pair in row) for row in grid),
        truncated_references=sum(
            any(pair.reference_truncated for pair in column) for column in zip(*grid, strict=True)
        ),
    )


def _texts(texts: Iterable[str], name: str) -> list[str]:
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise ArgumentError(f"{name} must be a list of strings. Put a single text in a list.")
    listed = list(texts)
    for index, text in enumerate(listed):
        if not isinstance(text, str):
            raise ArgumentError(f"{name}[{index}] is {type(text).__name__}. Pass strings only.")
    return listed


def _check_references(cases: Sequence[Case]) -> None:
    if not all(case.references and all(map(str.strip, case.references)) for case in cases):
        raise ArgumentError("Scoring needs at least one reference, and none may be blank.")


def score_many(
    metric: Metric, cases: Sequence[Case], reporter: Reporter, stage: str
) -> list[MetricResult]:
    """Scores cases in batches, reporting progress and caching each batch's results on disk."""
    cache = DiskCache("scores", str(metric.signature))
    results: list[MetricResult] = []
    for batch in _batches(cases):
        reporter.progress(stage, len(results), len(cases))
        if (scored := stored_results(metric.signature, batch)) is None:
            scored = score_batch(metric, batch)
            cache.put(batch, json.dumps([asdict(result) for result in scored]).encode())
        results += scored
    reporter.progress(stage, len(cases), len(cases))
    return results


def stored_results(signature: Signature, cases: Sequence[Case]) -> list[MetricResult] | None:
    """Returns what `score_many` cached, or None if any batch is missing. It loads no model."""
    cache = DiskCache("scores", str(signature))
    results: list[MetricResult] = []
    for batch in _batches(cases):
        if not (stored := cache.get(batch)):
            return None
        results += [MetricResult(**fields) for fields in json.loads(stored)]
    return results


def _batches(cases: Sequence[Case]) -> list[Sequence[Case]]:
    return [cases[i : i + CASES_PER_BATCH] for i in range(0, len(cases), CASES_PER_BATCH)]
