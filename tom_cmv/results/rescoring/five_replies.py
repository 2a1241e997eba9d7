"""Fills in the scores that a five-replies log lacks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from inspect_ai.log import EvalLog, EvalSample
from inspect_ai.model import ModelUsage
from inspect_ai.scorer import Score

from tom_cmv.calls.checks import NO_ANSWER, number_in, signature_in
from tom_cmv.calls.many_calls import load_model
from tom_cmv.five_replies.case_scoring import grade_many
from tom_cmv.five_replies.catalogue import EVERY_METRIC, GRADED, chosen_metrics, headline
from tom_cmv.five_replies.checks import replies_score
from tom_cmv.five_replies.completion import AnsweredSample
from tom_cmv.five_replies.judge.base import Grader
from tom_cmv.five_replies.scoring import as_score
from tom_cmv.metrics.catalogue import (
    DEFAULT_METRICS,
    METRICS,
    check_options,
    load_metric,
    options_of,
    why_no_default_bleurt,
)
from tom_cmv.metrics.scoring import score_many
from tom_cmv.metrics.signature import Signature
from tom_cmv.results.header import our_metadata
from tom_cmv.results.scorer_list import (
    finished,
    list_scorer,
    listed_scorer,
    metric_options,
    score_key,
    set_score,
    sign_as_sent,
    signatures_as_sent,
)
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter, notify_once


class ScoreRequest(NamedTuple):
    """What `tom-cmv score` was asked for."""

    metrics: Sequence[str] | None  # It is None for those that each log's run asked for.
    options: Mapping[str, Any]
    grader: str | None  # This is the grader's name.
    typed_grader: str | None  # This may hold its settings too.


class Step(NamedTuple):
    """The scoring that one metric still needs in one log."""

    metric: str
    run: Callable[[Reporter, str], None]  # It takes the name to show its progress under.


class _Scoring(NamedTuple):
    """One metric, ready to score samples."""

    signature: Signature
    options: dict[str, Any]
    score: Callable[[Sequence[AnsweredSample], Reporter, str], list[Score]]
    has_changed_log: bool = False


def checked_request(
    typed: str | None, options: Mapping[str, Any], grader: str | None
) -> ScoreRequest:
    """Builds a request from the command's options, and refuses those that do not fit together."""
    names = None if typed is None else chosen_metrics(typed)
    check_options(options, names or list(METRICS))
    if not grader and (graded := [name for name in names or () if name in GRADED]):
        raise TomCmvError(f"{graded[0]} needs a model to judge with. Add --grader PROVIDER/MODEL.")
    grader_name = str(load_model(grader)) if grader else grader
    return ScoreRequest(names, options, grader_name, grader)


def steps(log: EvalLog, request: ScoreRequest) -> list[Step]:
    """Returns a step for each metric that still has work to do in this log.

    It loads every metric first, so that a wrong option shows before anything is scored.
    """
    scorings = [*_by_encoders(log, request), *_by_grader(log, request)]
    return [step for scoring in scorings if (step := _step(log, scoring))]


def _step(log: EvalLog, scoring: _Scoring) -> Step | None:
    signature = scoring.signature
    key = score_key(log, signature)
    due = [sample for sample in finished(log) if not _has(sample, key, signature)]

    def run(reporter: Reporter, stage: str) -> None:
        samples = [AnsweredSample.in_log(sample) for sample in due]
        scores = iter(scoring.score([s for s in samples if not s.no_answer], reporter, stage))
        for sample, read in zip(due, samples, strict=True):
            score = read.stopped_score(signature) if read.no_answer else next(scores)
            set_score(sample, key, score)
        list_scorer(log.eval, signature.metric, scoring.options, key=key)
        if signature.metric in METRICS:
            log.eval.metadata = {"metric_signatures": {}, **(log.eval.metadata or {})}
            ours = our_metadata(log.eval)
            ours.get("metric_signatures", {})[key] = str(signature)
            ours.get("metrics_left_out", {}).pop(key, None)

    return Step(signature.metric, run) if due or scoring.has_changed_log else None


def update_checks(log: EvalLog) -> None:
    """Recomputes each sample's `replies` check, and chooses the log's headline metric again."""
    for sample in finished(log):
        set_score(sample, "replies", replies_score(AnsweredSample.in_log(sample)))
    list_scorer(log.eval, "replies", {}, figures=("tom_cmv/reply_checks",))
    scored = {name for sample in finished(log) for name in sample.scores or {}}
    log.eval.headline_metric = headline([name for name in EVERY_METRIC if name in scored])


def _has(sample: EvalSample, key: str, signature: Signature | None = None) -> bool:
    """Returns whether the sample has this score in full, so that trying again would add nothing."""
    score = (sample.scores or {}).get(key)
    if score is None or signature not in (None, signature_in(score)):
        return False
    details = score.metadata or {}
    is_whole = number_in(score) is not None and None not in details.get("verdicts", ())
    return is_whole or NO_ANSWER in details


def _by_encoders(log: EvalLog, request: ScoreRequest) -> Iterator[_Scoring]:
    """Yields the metrics to compute that need no grader.

    Unless the request names metrics, these are the ones that the log lists, and also the defaults
    if its run named none.
    """
    listed = metric_options(log)
    names = [name for name in request.metrics or listed if name in METRICS]
    if request.metrics is None and log.eval.task_args.get("metrics") is None:
        names += [name for name in DEFAULT_METRICS if name not in listed]
    for name in names:
        options = options_of(name, {**listed.get(name, {}), **request.options})
        may_be_missing = name == "bleurt" and request.metrics is None and name not in listed
        if may_be_missing and (reason := why_no_default_bleurt(options)):
            notify_once(f"Scoring without {name}. {reason}")
        else:
            yield _encoder_scoring(name, options)


def _encoder_scoring(name: str, options: dict[str, Any]) -> _Scoring:
    metric = load_metric(name, **options)

    def score(samples: Sequence[AnsweredSample], reporter: Reporter, stage: str) -> list[Score]:
        cases = [sample.discussion.case for sample in samples]
        results = score_many(metric, cases, reporter, stage)
        return [
            as_score(sample.discussion, result, sample.metadata)
            for sample, result in zip(samples, results, strict=True)
        ]

    return _Scoring(metric.signature, options, score)


def _by_grader(log: EvalLog, request: ScoreRequest) -> Iterator[_Scoring]:
    if request.typed_grader is None:
        if request.metrics is None:
            for name in GRADED:
                if listed_scorer(log.eval, name) and not all(_has(s, name) for s in finished(log)):
                    notify_once(f"Scoring without {name}. Add --grader PROVIDER/MODEL.")
        return
    if request.grader == log.eval.model:
        notify_once(f"{request.grader} judges its own replies, and may favour them.")
    asked = str(request.metrics or log.eval.task_args.get("metrics")).lower()
    names = [name for name in GRADED if name in asked] or ["same_point"]
    if request.metrics is None:
        # A metric that was added later is completed too, unless another grader gave it.
        given = {
            signature_in(s) for sample in finished(log) for s in (sample.scores or {}).values()
        }
        others = {s.metric for s in given if s and s.grader not in (None, request.grader)}
        names += [n for n in GRADED if n not in {*names, *others} and listed_scorer(log.eval, n)]
    for name in names:
        yield _grader_scoring(log, name, request.typed_grader)


def _grader_scoring(log: EvalLog, name: str, model: str) -> _Scoring:
    def score(samples: Sequence[AnsweredSample], reporter: Reporter, stage: str) -> list[Score]:
        jobs = [(sample.id, (sample.discussion, sample.scores.values())) for sample in samples]
        given = (s for sample in finished(log) for s in (sample.scores or {}).values())
        has_verdicts = any(signature_in(s) == signature and _is_verdict(s) for s in given)
        scores = grade_many(grader, jobs, reporter, stage, has_verdicts)
        usage = log.stats.role_usage
        usage["grader"] = usage.get("grader", ModelUsage()) + grader.usage
        return scores

    grader = Grader(load_model(model), GRADED[name])
    as_asked, as_sent = str(grader.as_asked), str(grader.signature)
    if grader.sends_temperature is None:
        # This grader has not been called here yet, but the log may record what it is sent.
        as_sent = signatures_as_sent(finished(log)).get(as_asked, as_sent)
    signature = Signature.parse(as_sent)
    has_changed_log = sign_as_sent(log.samples or [], {as_asked: as_sent})
    return _Scoring(signature, {}, score, has_changed_log)


def _is_verdict(score: Score) -> bool:
    """Returns whether the grader was called for this score, and gave a number.

    A completion with no replies scores 0 without a call to the grader.
    """
    return number_in(score) is not None and bool(score.answer)
