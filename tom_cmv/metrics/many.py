"""Scores a long list of cases a batch at a time, and keeps each batch's results on disk."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from tom_cmv.metrics.base import Metric
from tom_cmv.metrics.scoring import CASES_PER_BATCH, Case, MetricResult, score_batch
from tom_cmv.metrics.signature import Signature
from tom_cmv.support.cache import DiskCache
from tom_cmv.support.progress import Reporter


def score_many(
    metric: Metric, cases: Sequence[Case], reporter: Reporter, stage: str
) -> list[MetricResult]:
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
    """What `score_many` gave before, with no model loaded. None unless all of it is there."""
    cache = DiskCache("scores", str(signature))
    results: list[MetricResult] = []
    for batch in _batches(cases):
        if not (stored := cache.get(batch)):
            return None
        results += [MetricResult(**fields) for fields in json.loads(stored)]
    return results


def _batches(cases: Sequence[Case]) -> list[Sequence[Case]]:
    return [cases[i : i + CASES_PER_BATCH] for i in range(0, len(cases), CASES_PER_BATCH)]
