"""Brings a five-replies log of an earlier task version up to today's.

So far the versions differ only in how a completion is read, and not in their prompts.
"""

from inspect_ai.event import ScoreEvent
from inspect_ai.log import EvalLog, EvalSample, resolve_sample_attachments

from tom_cmv.calls.checks import number_in, signature_in
from tom_cmv.calls.outcome import paid_output
from tom_cmv.five_replies.completion import PARSED_REPLIES, AnsweredSample
from tom_cmv.five_replies.kind import FIVE_REPLIES
from tom_cmv.results.migrations import raise_task_version
from tom_cmv.results.rescoring.five_replies import ScoreRequest
from tom_cmv.results.scorer_list import finished
from tom_cmv.support.progress import notify_once


def read_replies_again(log: EvalLog, request: ScoreRequest) -> str:
    """Parses an older log's completions again, and drops the scores of replies that changed.

    Returns what to tell the user, or "" if the log stays as it is. A scored log keeps its replies
    when metrics are named, so that all its scores agree. It also does if a grader's verdicts would
    be lost and that grader is not there to replace them.
    """
    samples = finished(log)
    versions = {log.eval.task_version, *(s.metadata["task_version"] for s in samples)}
    if not versions & set(range(FIVE_REPLIES.version)):
        return ""
    paid_to = {grader for sample in samples if _is_outdated(sample) for grader in _graders(sample)}
    if request.metrics and any(sample.scores for sample in samples):
        if request.grader and any(map(_is_outdated, samples)):
            notify_once(
                "An older log has answers that are now read differently, and keeps its reading. "
                "To compare it with new logs, first run `tom-cmv score` with no --metrics."
            )
        return ""
    if others := paid_to - {request.grader}:
        notify_once(
            f"An older log stays at its task version, since verdicts of "
            f"{', '.join(sorted(others))} are about replies that are now read differently. "
            "Add that --grader to replace them."
        )
        return ""
    return raise_task_version(log, FIVE_REPLIES, sum(map(_read_again, samples)))


def _is_outdated(sample: EvalSample) -> bool:
    answered = AnsweredSample.in_log(sample)
    return not answered.no_answer and answered.replies != answered.parse()


def _graders(sample: EvalSample) -> set[str]:
    scores = [score for score in (sample.scores or {}).values() if number_in(score) is not None]
    return {s.grader for s in map(signature_in, scores) if s and s.grader}


def _read_again(sample: EvalSample) -> bool:
    """Parses a sample's completion again, and drops its scores if they are outdated.

    Returns True if its replies changed, or it has no answer.
    """
    before = AnsweredSample.in_log(sample).replies
    if not sample.output.choices:
        paid = paid_output(resolve_sample_attachments(sample).events)
        if paid:
            sample.output = paid
            sample.messages.append(paid.message)
    answered = AnsweredSample.in_log(sample)
    sample.metadata[PARSED_REPLIES] = answered.parse()
    if answered.replies == before and not answered.no_answer:
        return False
    outdated = {name for name, score in answered.scores.items() if signature_in(score)}
    sample.scores = {name: s for name, s in answered.scores.items() if name not in outdated}
    sample.events = [
        event
        for event in sample.events
        if not (isinstance(event, ScoreEvent) and event.scorer in outdated)
    ]
    return True
