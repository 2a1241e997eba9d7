"""Has a grader score many posts outside an Inspect run."""

from collections.abc import Iterable, Sequence

from inspect_ai.scorer import Score

from tom_cmv.metrics.scoring import Case
from tom_cmv.replies.judge.base import Grader
from tom_cmv.replies.scorers import grader_failure
from tom_cmv.running.many_calls import run_jobs
from tom_cmv.support.progress import Reporter


def grade_many(
    grader: Grader,
    jobs: Sequence[tuple[str, tuple[Case, Iterable[Score]]]],
    reporter: Reporter,
    stage: str,
) -> list[Score]:
    """A job has a name, a case and the scores that it has already."""
    results = run_jobs(grader, lambda job: grader.score(*job), jobs, reporter, stage)
    return [r if isinstance(r, Score) else grader_failure(grader, r) for r in results]
