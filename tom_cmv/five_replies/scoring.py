"""Scores a sample on one metric, with an encoder or a grader."""

import functools
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import anyio
from inspect_ai.model import Model, get_model
from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import TaskState

from tom_cmv.calls.guard import ProviderError
from tom_cmv.five_replies.catalogue import GRADED
from tom_cmv.five_replies.completion import AnsweredSample, Discussion
from tom_cmv.five_replies.explanation import explain, numbered
from tom_cmv.five_replies.judge.base import Grader
from tom_cmv.five_replies.scoring_queue import score_in_turn
from tom_cmv.metrics.catalogue import OPTIONS, load_metric
from tom_cmv.metrics.scoring import MetricResult
from tom_cmv.support.errors import ArgumentError, TomCmvError, first_line, root_cause
from tom_cmv.support.progress import logger, notify_once


def as_score(discussion: Discussion, result: MetricResult, post: Mapping[str, Any]) -> Score:
    """Converts a metric's result to an Inspect score, with its explanation and matrix."""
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
    return {
        "condition": post.get("condition"),
        "template_hash": post.get("template_hash"),
        "signature": signature,
    }


def named_grader(metric: str) -> Model:
    """Returns the model in the `grader` role, or raises an error that says `metric` needs one."""
    try:
        return get_model(role="grader", required=True)
    except Exception as error:  # Inspect does not export the error's class.
        raise TomCmvError(
            f"{metric} needs a model to judge with, and never picks one itself. Name one with "
            "--model-role grader=PROVIDER/MODEL."
        ) from error


def metric_scorer(name: str, **options: Any) -> Scorer:
    """Returns a metric's scorer. A failure leaves the score unscored, so the completion stays."""
    if unknown := options.keys() - set(OPTIONS.get(name, ())):
        raise ArgumentError(f"{name} has no option {min(unknown)!r}. Leave it out.")
    return _graded_scorer(name) if name in GRADED else _encoder_scorer(name, options)


def _encoder_scorer(name: str, options: Mapping[str, Any]) -> Scorer:
    metric = load_metric(name, **options)

    async def score(state: TaskState, target: Target) -> Score:
        sample = AnsweredSample.in_run(state, target)
        if sample.no_answer:
            return sample.stopped_score(metric.signature)
        try:
            with _in_time():
                result = await score_in_turn(metric, sample.discussion.case, len(sample.scores))
        except Exception as error:
            return _failed(
                "scoring_failed", name, error, _about(state.metadata, str(metric.signature))
            )
        return as_score(sample.discussion, result, state.metadata)

    return score


def _graded_scorer(name: str) -> Scorer:
    # A grader is kept, since it counts the failures in a row.
    grader_for = functools.cache(lambda model: Grader(model, GRADED[name]))

    async def score(state: TaskState, target: Target) -> Score:
        grader = grader_for(named_grader(name))
        if str(grader.model) == str(state.model):
            notify_once(f"{grader.model} judges its own replies, and may favour them.")
        sample = AnsweredSample.in_run(state, target)
        if sample.no_answer:
            return sample.stopped_score(grader.signature)
        try:
            with _in_time():
                return await grader.score(sample.discussion)
        except Exception as error:
            failure = grader_failure(grader, error)
            if grader.guard.has_stopped:
                notify_once(f"{failure.explanation} `tom-cmv score --grader` fills in the scores.")
            else:
                logger.warning(f"{state.sample_id}: {failure.explanation}")
            return failure

    return score


@contextmanager
def _in_time() -> Iterator[None]:
    """Ends slow scoring just before --time-limit would fail the sample, and lose its completion."""
    seconds_left = anyio.current_effective_deadline() - anyio.current_time()
    with anyio.move_on_after(0.9 * seconds_left) as scope:
        yield
    if scope.cancelled_caught:
        raise TimeoutError("--time-limit left no more time for scoring")


def grader_failure(grader: Grader, error: Exception) -> Score:
    """Returns the unscored result that records a grader's error."""
    return _failed("grader_failed", str(grader.model), error, {"signature": str(grader.signature)})


def _failed(reason: str, culprit: str, error: Exception, about: dict[str, Any]) -> Score:
    cause = root_cause(error)
    explanation = f"{culprit} failed: {type(cause).__name__}: {first_line(cause)}."
    if isinstance(error, ProviderError):
        explanation = error.message
    return Score.unscored(reason=reason, explanation=explanation, metadata=about)
