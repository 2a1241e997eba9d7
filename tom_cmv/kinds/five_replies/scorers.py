"""The Inspect scorers: one for each metric, registered under the metric's name."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from inspect_ai.model import Model, get_model
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState

from tom_cmv.kinds.five_replies.catalogue import EVERY_METRIC, GRADED
from tom_cmv.kinds.five_replies.completion import AnsweredSample, Discussion
from tom_cmv.kinds.five_replies.explanation import explain, numbered
from tom_cmv.kinds.five_replies.judge.base import Grader
from tom_cmv.metrics.catalogue import OPTIONS, load_metric
from tom_cmv.metrics.scoring import MetricResult
from tom_cmv.running.asking import UnansweredError
from tom_cmv.running.faults import ProviderError
from tom_cmv.running.other_solvers import keep_solved
from tom_cmv.running.scores import unanswered_score
from tom_cmv.running.scoring_queue import score_in_turn, within_scoring_time
from tom_cmv.support.errors import ArgumentError, TomCmvError, first_line, root_cause
from tom_cmv.support.progress import logger, notify_once


def as_score(discussion: Discussion, result: MetricResult, post: Mapping[str, Any]) -> Score:
    return Score(
        value=result.value,
        answer=numbered(discussion.replies),
        explanation=explain(discussion, result),
        metadata={
            **_about(post, result.signature),
            "matrix": result.matrix,
            "truncated_replies": result.truncated_replies,
            "truncated_references": result.truncated_references,
        },
    )


def _about(post: Mapping[str, Any], signature: str) -> dict[str, Any]:
    return {key: post.get(key) for key in ("condition", "template_hash")} | {"signature": signature}


def named_grader(metric: str) -> Model:
    try:
        return get_model(role="grader", required=True)
    except Exception as error:  # Inspect does not export the error's class.
        raise TomCmvError(
            f"{metric} needs a model to judge with, and never picks one itself. Name one with "
            "--model-role grader=PROVIDER/MODEL."
        ) from error


def metric_scorer(name: str, **options: Any) -> Scorer:
    """It never raises over one sample, but only over a grader that would fail them all."""
    if unknown := options.keys() - set(OPTIONS.get(name, ())):
        raise ArgumentError(f"{name} has no option {min(unknown)!r}. Leave it out.")
    return _graded_scorer(name) if name in GRADED else _encoder_scorer(name, options)


def _encoder_scorer(name: str, options: Mapping[str, Any]) -> Scorer:
    metric = load_metric(name, **options)

    async def score(state: TaskState, target: Target) -> Score:
        keep_solved(state)
        sample = AnsweredSample.in_run(state, target)
        if sample.no_answer:
            return unanswered_score(sample.no_answer, metric.signature)
        try:
            with within_scoring_time():
                result = await score_in_turn(metric, sample.discussion.case, len(sample.scores))
        except Exception as error:
            return _failed(
                "scoring_failed", name, error, _about(state.metadata, str(metric.signature))
            )
        return as_score(sample.discussion, result, state.metadata)

    return score


def _graded_scorer(name: str) -> Scorer:
    # A grader is kept, since it learns which settings its provider refuses.
    grader_for = functools.cache(lambda model: Grader(model, GRADED[name]))

    async def score(state: TaskState, target: Target) -> Score:
        grader = grader_for(named_grader(name))
        if str(grader.model) == str(state.model):
            notify_once(f"{grader.model} judges its own replies, and may favour them.")
        keep_solved(state)
        sample = AnsweredSample.in_run(state, target)
        if sample.no_answer:
            return unanswered_score(sample.no_answer, grader.signature)
        try:
            with within_scoring_time():
                return await grader.score(sample.discussion)
        except ProviderError:
            raise
        except Exception as error:
            failure = grader_failure(grader, error)
            logger.warning(f"{state.sample_id}: {failure.explanation}")
            return failure

    return score


def grader_failure(grader: Grader, error: Exception) -> Score:
    return _failed("grader_failed", str(grader.model), error, {"signature": str(grader.signature)})


def _failed(reason: str, culprit: str, error: Exception, about: dict[str, Any]) -> Score:
    cause = root_cause(error)
    explanation = f"{culprit} failed: {type(cause).__name__}: {first_line(cause)}."
    if isinstance(error, UnansweredError):
        explanation = f"{culprit} was {error}."
    return Score.unscored(reason=reason, explanation=explanation, metadata=about)


def _registered(name: str) -> Callable[..., Scorer]:
    @scorer(name=name, metrics=[mean(), stderr()])
    def make(**options: Any) -> Scorer:
        return metric_scorer(name, **options)

    return make


SCORERS = {name: _registered(name) for name in EVERY_METRIC}
