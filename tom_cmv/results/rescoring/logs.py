"""Scores finished logs in place, without their model."""

from collections.abc import Sequence

from inspect_ai.log import EvalLog, recompute_metrics
from inspect_ai.scorer import Score

from tom_cmv.calls.checks import signature_in
from tom_cmv.five_replies.catalogue import EVERY_METRIC, RETIRED_METRICS
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.results.files import LogPath, UnusableLogError
from tom_cmv.results.kinds import CHECKS
from tom_cmv.results.rescoring.changed_view import score_pairs
from tom_cmv.results.rescoring.five_replies import ScoreRequest, steps, update_checks
from tom_cmv.results.rescoring.log_warnings import log_warnings
from tom_cmv.results.rescoring.reading_again import read_replies_again
from tom_cmv.results.saving import OpenLog, opened
from tom_cmv.support.errors import first_line
from tom_cmv.support.progress import Reporter

_OUR_SCORERS = (*EVERY_METRIC, *RETIRED_METRICS, "winner", *CHECKS)


def score_log(path: LogPath, request: ScoreRequest, reporter: Reporter, label: str) -> None:
    """Fills in the scores that are missing, outdated or of another signature.

    A log that needs nothing is not written to. Any other is replaced in one step.
    """
    with opened(path, reporter) as file:
        log = file.log
        if file.kind is CHANGED_VIEW:
            changes = _score_pairs(file)
        else:
            changes = _score_replies(file, request, reporter, label)
    reporter.notice(f"{path}: {'; '.join(changes) or 'up to date'}.")
    if reasons := " ".join(log_warnings(log)):
        reporter.notice(f"Doubtful scores for {log.eval.task} on {log.eval.model}: {reasons}")


def _score_pairs(file: OpenLog) -> Sequence[str]:
    """Scores a changed_view log, saves it if that changed anything, and returns the changes.

    The task has only one score, so it is filled in whichever metrics were named for other logs.
    """
    if not (change := score_pairs(file.log)):
        return []
    _summarise(file)
    file.save()
    return [change]


def _score_replies(
    file: OpenLog, request: ScoreRequest, reporter: Reporter, label: str
) -> Sequence[str]:
    reading = read_replies_again(file.log, request)
    due = steps(file.log, request)
    if not due and not reading:
        return []
    # Whatever would keep the log from being saved shows before a grader is paid.
    file.check_writable()
    _summarise(file)
    scored: list[str] = []
    try:
        for step in due:
            step.run(reporter, f"{label} {step.metric}")
            scored.append(step.metric)
    finally:  # The metrics that are done are kept, even if a later one fails.
        if scored or not due:
            update_checks(file.log)
            _summarise(file)
            file.save()
    changes = [reading] if reading else []
    if scored:
        changes.append(f"scored {', '.join(scored)}")
    return changes


def _summarise(file: OpenLog) -> None:
    """Recomputes the log's summary figures for our scorers.

    Those of a user's scorers stay as they are, since their metrics may be unknown here.
    """
    log = file.log
    ours = _with_only_our_scores(log)
    try:
        recompute_metrics(ours)
    except LookupError as error:
        reason = f"its task has a metric or a reducer of your own ({first_line(error)})."
        raise UnusableLogError(file.path, f"{reason} Use `inspect score`.") from error
    assert ours.results
    computed = {score.scorer for score in ours.results.scores}
    earlier = log.results.scores if log.results else []
    ours.results.scores += [score for score in earlier if score.scorer not in computed]
    log.results = ours.results
    others = [reduction for reduction in log.reductions or [] if reduction.scorer not in computed]
    log.reductions = [*(ours.reductions or []), *others]


def _with_only_our_scores(log: EvalLog) -> EvalLog:
    listed = [s for s in log.eval.scorers or [] if s.name.rpartition("/")[2] in _OUR_SCORERS]
    samples = []
    for sample in log.samples or []:
        scores = {key: s for key, s in (sample.scores or {}).items() if _is_ours(key, s)}
        samples.append(sample.model_copy(update={"scores": scores}))
    spec = log.eval.model_copy(update={"scorers": listed})
    return log.model_copy(update={"eval": spec, "samples": samples})


def _is_ours(key: str, score: Score) -> bool:
    if key.rstrip("0123456789") in _OUR_SCORERS:
        return True
    signature = signature_in(score)
    return signature is not None and signature.metric in _OUR_SCORERS
