"""A sample's post, references and replies. Its completion is parsed once, for the log to keep."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from inspect_ai.event import Event
from inspect_ai.log import EvalSample, transcript
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Score, Target
from inspect_ai.solver import TaskState

from tom_cmv.calls.checks import signature_in, unanswered_score
from tom_cmv.calls.outcome import providers_words, was_cut_off, why_no_answer
from tom_cmv.five_replies.parsing.lists import REPLIES
from tom_cmv.five_replies.parsing.parser import find_replies
from tom_cmv.five_replies.parsing.stated_states import without_stated_states
from tom_cmv.metrics.scoring import Case
from tom_cmv.metrics.signature import Signature
from tom_cmv.prompts.conditions import asks_for_states

PARSED_REPLIES = "parsed_replies"  # This is a key of a sample's metadata.
_TYPICAL_REPLY = "words " * 49


class PostText(NamedTuple):
    """The part of a post that a grader reads."""

    title: str
    body: str


class Discussion(NamedTuple):
    """A post with the replies to be scored, and the human replies that are their references."""

    replies: Sequence[str]
    references: Sequence[str]
    post: PostText

    @classmethod
    def of(cls, post: Mapping[str, Any], replies: Sequence[str]) -> "Discussion":
        """Builds a discussion from a post's record and the replies to be scored."""
        return cls(replies, post["references"], PostText(post["title"], post["body"]))

    @property
    def case(self) -> Case:
        """The replies and references without the post, which only a grader reads."""
        return Case(self.replies, self.references)


def typical_discussions(posts: Iterable[Mapping[str, Any]]) -> list[Discussion]:
    """Gives each post five different replies of the length that the prompt asks for."""
    return [
        Discussion.of(post, [f"{post['id']}.{n} {_TYPICAL_REPLY}" for n in range(REPLIES)])
        for post in posts
    ]


class AnsweredSample:
    """What scoring reads of a sample, the same during a run and from a finished log."""

    def __init__(
        self, sample: TaskState | EvalSample, references: Sequence[str], events: Sequence[Event]
    ) -> None:
        self.id = str(sample.sample_id if isinstance(sample, TaskState) else sample.id)
        self.output: ModelOutput = sample.output
        self.metadata: dict[str, Any] = sample.metadata
        self.scores: Mapping[str, Score] = sample.scores or {}
        self.references, self.events = references, events
        self.no_answer = why_no_answer(self.output, events)
        self.is_cut_off = not self.no_answer and was_cut_off(self.output, self.metadata, events)

    @classmethod
    def in_run(cls, state: TaskState, target: Target) -> "AnsweredSample":
        """Wraps the sample that Inspect is now running, with the events of its transcript."""
        return cls(state, target.target, transcript().events)

    @classmethod
    def in_log(cls, sample: EvalSample) -> "AnsweredSample":
        """Wraps a sample of a finished log, with its stored target and events."""
        return cls(sample, Target(sample.target).target, sample.events)

    @property
    def replies(self) -> list[str]:
        """The sample's replies, which are found once and then kept in its metadata."""
        if PARSED_REPLIES not in self.metadata:
            shown = _shown_replies(self.scores)
            self.metadata[PARSED_REPLIES] = self.parse() if shown is None else shown
        replies: list[str] = self.metadata[PARSED_REPLIES]
        return replies

    @property
    def discussion(self) -> Discussion:
        """The sample's replies, references and post, as the metrics take them."""
        post = PostText(self.metadata.get("title", ""), self.metadata.get("body", ""))
        return Discussion(self.replies, self.references, post)

    def stopped_score(self, signature: Signature) -> Score:
        """Returns the score of an answer that was stopped."""
        return unanswered_score(self.no_answer or "", signature, providers_words(self.output))

    def parse(self) -> list[str]:
        """Parses the replies from the completion, ignoring any that are already stored."""
        text = "" if self.no_answer else self.output.completion
        if asks_for_states(self.metadata.get("condition")):
            text = without_stated_states(text)
        return find_replies(text, cut_off=self.is_cut_off)


def _shown_replies(scores: Mapping[str, Score]) -> list[str] | None:
    """Reads the replies back from a score's numbered answer, or returns None if none has one.

    The oldest logs keep the replies nowhere else.
    """
    shown = [s.answer for s in scores.values() if signature_in(s) and s.answer is not None]
    if not shown:
        return None
    lines = shown[0].split("\n") if shown[0] else []
    replies: list[str] = []
    for line in lines:
        marker = f"{len(replies) + 1}. "
        if line.startswith(marker) or not replies:
            replies.append(line.removeprefix(marker))
        else:
            replies[-1] += f"\n{line}"
    return replies
