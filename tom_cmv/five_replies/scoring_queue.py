"""Gathers the samples that wait for a metric into batches, which run off the event loop."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import anyio
from anyio.lowlevel import RunVar

from tom_cmv.metrics.base import Metric
from tom_cmv.metrics.scoring import CASES_PER_BATCH, Case, MetricResult, score_each

_SECONDS_TO_GATHER = 0.01


@dataclass(eq=False)
class _Job:
    metric: Metric
    case: Case
    scores_so_far: int
    outcome: MetricResult | Exception | None = None
    woken: anyio.Event = field(default_factory=anyio.Event)


_waiting: RunVar[list[_Job]] = RunVar("tom_cmv_scoring_queue")


async def score_in_turn(metric: Metric, case: Case, scores_so_far: int) -> MetricResult:
    """Queues a case, and returns its result once its batch has been scored.

    The job at the head of the queue runs batches until it is done, then wakes the next.
    """
    waiting = _waiting.get(None)
    if waiting is None:
        waiting = []
        _waiting.set(waiting)
    job = _Job(metric, case, scores_so_far)
    waiting.append(job)
    try:
        if waiting[0] is not job:
            await job.woken.wait()
        while job.outcome is None:
            await anyio.sleep(_SECONDS_TO_GATHER)
            batch = _next_batch(waiting)
            cases = [waiter.case for waiter in batch]
            outcomes = await anyio.to_thread.run_sync(score_each, batch[0].metric, cases)
            for done, outcome in zip(batch, outcomes, strict=True):
                done.outcome = outcome
                done.woken.set()
    finally:
        waiting.remove(job)
        if waiting:
            waiting[0].woken.set()
    if isinstance(job.outcome, Exception):
        raise job.outcome
    return job.outcome


def _next_batch(waiting: Sequence[_Job]) -> list[_Job]:
    """Returns a batch of jobs for the metric that the sample with the most scores awaits.

    Samples that are nearly done go first, so that they reach the log, and so that a reply's
    embedding is still in memory for the second metric that needs it.
    """
    unscored = [job for job in waiting if job.outcome is None]
    metric = max(unscored, key=lambda job: job.scores_so_far).metric
    return [job for job in unscored if job.metric is metric][:CASES_PER_BATCH]
