"""Scores replies that are in no log, with a metric of either kind."""

from collections.abc import Mapping, Sequence
from typing import Any

from tom_cmv.logs.grading import grade_many
from tom_cmv.logs.records import Scored
from tom_cmv.metrics.catalogue import load_metric
from tom_cmv.metrics.many import score_many
from tom_cmv.metrics.scoring import Case
from tom_cmv.metrics.signature import Signature
from tom_cmv.replies.catalogue import GRADED
from tom_cmv.replies.judge.base import Grader
from tom_cmv.running.many_calls import load_model
from tom_cmv.running.scores import number_in
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.memory import cycle_collection
from tom_cmv.support.progress import Reporter


class CaseScorer:
    """Making one loads its encoder or its grader."""

    def __init__(self, name: str, options: Mapping[str, Any], grader: str | None = None) -> None:
        self._name, self._options, self._grader = name, options, grader or ""
        if name not in GRADED:
            self.signature = load_metric(name, **options).signature
        elif grader:
            self.signature = Grader(load_model(grader), GRADED[name]).signature
        else:
            raise TomCmvError(f"{name} needs a model to judge with. Add --grader PROVIDER/MODEL.")

    def can_give(self, signature: Signature) -> bool:
        """Whether a grader is sent its temperature may show only when it is called."""
        if self._name not in GRADED:
            return signature == self.signature
        model, metric = load_model(self._grader), GRADED[self._name]
        return signature in (metric.signature(model), metric.signature(model, False))

    def score(self, cases: Sequence[Case], reporter: Reporter, stage: str) -> list[Scored]:
        """With a grader, it first says how many calls it will make."""
        if self._name not in GRADED:
            results = score_many(load_metric(self._name, **self._options), cases, reporter, stage)
            return [Scored(result.value, self.signature, result.matrix) for result in results]
        grader = Grader(load_model(self._grader), GRADED[self._name])
        if calls := grader.calls_needed(cases):
            reporter.notice(f"{stage}: this takes {calls:,} calls to {self._grader}.")
        jobs = [(repr(case.post.title), (case, ())) for case in cases]
        with cycle_collection(is_on=True):  # Each call leaves cycles behind.
            scores = grade_many(grader, jobs, reporter, stage)
        self.signature = grader.signature
        return [
            Scored(number_in(s), self.signature, (s.metadata or {}).get("matrix")) for s in scores
        ]
