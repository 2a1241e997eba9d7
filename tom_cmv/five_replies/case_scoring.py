"""Scores replies that are in no log, with a metric of either kind."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from inspect_ai.scorer import Score

from tom_cmv.calls.checks import number_in
from tom_cmv.calls.many_calls import load_model, run_jobs
from tom_cmv.five_replies.catalogue import GRADED
from tom_cmv.five_replies.completion import Discussion
from tom_cmv.five_replies.judge.base import Grader
from tom_cmv.five_replies.matrices import Matrix
from tom_cmv.five_replies.scoring import grader_failure
from tom_cmv.metrics.catalogue import load_metric
from tom_cmv.metrics.scoring import score_many
from tom_cmv.metrics.signature import Signature
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.memory import cycle_collection
from tom_cmv.support.progress import Reporter


class Scored(NamedTuple):
    """One discussion's score, with its matrix of replies against references if it has one."""

    value: float | None  # It is None if a grader left the discussion unscored.
    matrix: Matrix | None


class CaseScorer:
    """A scorer of discussions on one metric. Creating it loads the encoder or the grader."""

    def __init__(self, name: str, options: Mapping[str, Any], grader: str | None = None) -> None:
        self._name = name
        self._options = options
        self._grader = grader or ""
        if name not in GRADED:
            self.signature = load_metric(name, **options).signature
        elif grader:
            self.signature = Grader(load_model(grader), GRADED[name]).signature
        else:
            raise TomCmvError(f"{name} needs a model to judge with. Add --grader PROVIDER/MODEL.")

    def possible_signatures(self) -> list[Signature]:
        """Returns every signature that this scorer's scores may carry.

        A grader has two, since it may take a call to learn whether its temperature is sent.
        """
        if self._name not in GRADED:
            return [self.signature]
        model = load_model(self._grader)
        metric = GRADED[self._name]
        return [metric.signature(model, is_sent) for is_sent in (True, False)]

    def score(
        self, discussions: Sequence[Discussion], reporter: Reporter, stage: str
    ) -> list[Scored]:
        """Returns each discussion's score, in order.

        With a grader, it first reports how many calls it will make.
        """
        if self._name not in GRADED:
            cases = [discussion.case for discussion in discussions]
            results = score_many(load_metric(self._name, **self._options), cases, reporter, stage)
            return [Scored(result.value, result.matrix) for result in results]
        grader = Grader(load_model(self._grader), GRADED[self._name])
        if calls := grader.calls_needed(discussions):
            reporter.notice(f"{stage}: this takes {calls:,} calls to {grader.model}.")
        jobs = [(repr(discussion.post.title), (discussion, ())) for discussion in discussions]
        with cycle_collection(is_on=True):  # Each call leaves cycles behind.
            scores = grade_many(grader, jobs, reporter, stage)
        self.signature = grader.signature
        return [Scored(number_in(s), (s.metadata or {}).get("matrix")) for s in scores]


def grade_many(
    grader: Grader,
    jobs: Sequence[tuple[str, tuple[Discussion, Iterable[Score]]]],
    reporter: Reporter,
    stage: str,
    has_earlier_answers: bool = False,
) -> list[Score]:
    """Grades each job, and returns the scores in order. A job that fails is left unscored.

    A job has a name, a discussion and the scores that it has already.
    """
    results = run_jobs(
        grader, lambda job: grader.score(*job), jobs, reporter, stage, has_earlier_answers
    )
    return [r if isinstance(r, Score) else grader_failure(grader, r) for r in results]
