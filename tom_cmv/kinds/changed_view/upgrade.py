"""Brings a changed_view log of an earlier task version up to today's."""

from itertools import pairwise

from inspect_ai.event import ModelEvent
from inspect_ai.log import EvalLog, EvalSample, resolve_sample_attachments
from inspect_ai.model import ChatMessage

from tom_cmv.kinds.changed_view.answers import ANSWERS, answers_in, why_unanswered
from tom_cmv.kinds.changed_view.letters import letter_in
from tom_cmv.kinds.changed_view.weights import FACTS, add_missing_weights
from tom_cmv.logs.migrations import raise_task_version
from tom_cmv.logs.scorer_list import finished
from tom_cmv.prompts.template import Template

EARLIER_VERSION = "earlier_task_version"  # This is a cause for which a pair is unscored.


def upgrade(log: EvalLog, version: int) -> str:
    outdated = [s for s in finished(log) if s.metadata["task_version"] < version]
    if not outdated:
        return ""
    pairs = {str(sample.id): dict(sample.metadata) for sample in log.samples or []}
    add_missing_weights(pairs, outdated[0].metadata["corpus"]["text_hash"])
    for sample in log.samples or []:
        sample.metadata |= {name: pairs[str(sample.id)][name] for name in FACTS}
    return raise_task_version(log, version, sum(map(_read_again, outdated)), "pairs")


def _read_again(sample: EvalSample) -> bool:
    """Drops the pair's score if it was made from other letters."""
    before = answers_in(sample.metadata)
    if why_unanswered(before, sample.events):
        return False
    exchanges = _exchanges(sample)
    if len(exchanges) == len(before) and _is_asked_as_today(sample, exchanges[0][0]):
        answers = [
            answer._replace(letter=letter_in(completion, answer.cut_off))
            for answer, (_, completion) in zip(before, exchanges, strict=True)
        ]
    else:
        answers = [answer._replace(letter=None, no_answer=EARLIER_VERSION) for answer in before]
    if answers != before:
        sample.metadata[ANSWERS] = [answer._asdict() for answer in answers]
        (sample.scores or {}).pop("winner", None)
    return answers != before


def _exchanges(sample: EvalSample) -> list[tuple[str, str]]:
    """Each order's prompt and completion."""
    messages: list[ChatMessage] = sample.messages
    if sample.limit:  # It ended before its two conversations were joined.
        events = resolve_sample_attachments(sample).events
        calls = [e for e in events if isinstance(e, ModelEvent) and e.output.choices]
        messages = [m for call in calls for m in (*call.input, call.output.message)]
    return [
        (prompt.text, answer.text)
        for prompt, answer in pairwise(messages)
        if answer.role == "assistant" and sample.metadata["winner"] in prompt.text
    ]


def _is_asked_as_today(sample: EvalSample, prompt: str) -> bool:
    """Version 1 let a post or a reply close our tags, and only a new call could mend that."""
    quoted = [sample.metadata[name] for name in ("title", "body", "winner", "loser")]
    for text in sorted(quoted, key=len, reverse=True):
        prompt = prompt.replace(text, "")
    return all(Template(prompt).escaped(text) == text for text in quoted)
