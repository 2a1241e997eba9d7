"""`same_point`: does a reply make a point that one of the five people made?"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import fmean

from inspect_ai.model import GenerateConfig, ResponseSchema
from inspect_ai.scorer import Score
from inspect_ai.util import json_schema
from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from tom_cmv.calls.client import ModelClient
from tom_cmv.five_replies.completion import Discussion
from tom_cmv.five_replies.explanation import matches_explained, numbered
from tom_cmv.five_replies.judge.base import GradedMetric
from tom_cmv.prompts.json_answers import json_values
from tom_cmv.prompts.shuffle import seeded_order
from tom_cmv.support.text import well_formed

_REMINDER = "Give only the JSON object, with exactly one entry for each reply."

Reasons = dict[tuple[str, str], str]  # The keys are a reply and a reference that it matches.


class _Closed(BaseModel):
    # OpenAI's strict mode wants this on every object, and Inspect sets it only on the outermost.
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})

    @field_validator("replies", "matches", mode="before", check_fields=False)
    @classmethod
    def _as_list(cls, value: object) -> object:
        """Decodes a list, or each of its objects, that a grader sent as a string of JSON."""
        value = _parsed(value)
        return [*map(_parsed, value)] if isinstance(value, list) else value


def _parsed(value: object) -> object:
    if not isinstance(value, str):
        return value
    if "".join(value.split()) == "[]":
        return []
    found = json_values(value)
    for inner in found:
        if isinstance(inner, list):
            return inner
    return found[0] if found else value


class _Match(_Closed):
    reason: str
    comment: int


class _Entry(_Closed):
    reply: int
    main_point: str
    argues_against_view: bool
    matches: list[_Match]


class _Answer(_Closed):
    replies: list[_Entry]


class SamePoint(GradedMetric):
    """The share of replies that make the same point as a human reply, says a grader.

    A cell of the matrix is 1 where the grader finds the same point, and the matrix is max-mapped.
    """

    name = "same_point"
    meaning = "the share of replies that make one of the five people's points, says a grader"
    column = 1
    answer_tokens = 400
    prompt = Path(__file__).with_suffix(".txt").read_text("utf-8").strip()
    config = GenerateConfig(
        temperature=0,
        response_schema=ResponseSchema(name=name, json_schema=json_schema(_Answer), strict=True),
    )
    caveat = (
        "same_point is the share of replies that make a point which one of the five people made, "
        "in a grader's opinion. A good point that none of them made scores 0."
    )

    def prompts(self, discussion: Discussion) -> list[str]:
        data = {
            "post": {"title": discussion.post.title, "body": discussion.post.body},
            "human_comments": _listed("comment", _shuffled(discussion.references, discussion)),
            "replies": _listed("reply", _shuffled(discussion.replies, discussion)),
        }
        text = well_formed(json.dumps(data, indent=1, ensure_ascii=False))
        return [self.prompt.replace("{data}", text)] if discussion.replies else []

    async def grade(
        self, discussion: Discussion, grader: ModelClient, earlier: Score | None
    ) -> Score:
        reasons: Reasons | None = {}
        for prompt in self.prompts(discussion):
            read = partial(_read, discussion=discussion)
            reasons = await grader.ask(discussion.post, prompt, read, _REMINDER)
        if reasons is None:
            return Score.unscored(
                reason="grader_failed",
                answer=numbered(discussion.replies),
                explanation="The grader was asked twice, and neither answer can be read.",
            )
        grid = [
            [reasons.get((reply, human)) for human in discussion.references]
            for reply in discussion.replies
        ]
        matrix = [[float(reason is not None) for reason in row] for row in grid]
        return Score(
            value=fmean(map(max, matrix)) if matrix else 0.0,
            answer=numbered(discussion.replies),
            explanation=matches_explained(discussion, grid, str(grader.model), self.caveat),
            metadata={"matrix": matrix, "reasons": grid},
        )


def _shuffled(texts: Sequence[str], discussion: Discussion) -> list[str]:
    """Returns the distinct texts in an order that is seeded by the post's title.

    The order tells nothing of a text's rank, and a repeated text is judged once.
    """
    return seeded_order(set(texts), discussion.post.title)


def _listed(key: str, texts: Sequence[str]) -> list[dict[str, object]]:
    return [{key: number, "text": text} for number, text in enumerate(texts, 1)]


def _read(answer: str, discussion: Discussion) -> Reasons | None:
    """Returns the matches in the grader's last complete answer, or None if it gave none.

    An answer that the grader only quotes from the post or the replies does not count.
    """
    texts = (*discussion.post, *discussion.references, *discussion.replies)
    quoted = [entries for text in texts for entries in _answers_in(text)]
    replies = dict(enumerate(_shuffled(discussion.replies, discussion), 1))
    humans = dict(enumerate(_shuffled(discussion.references, discussion), 1))
    for entries in _answers_in(answer):
        if entries in quoted:
            continue
        is_whole = sorted(entry.reply for entry in entries) == list(replies)
        if is_whole and all(m.comment in humans for entry in entries for m in entry.matches):
            return {
                (replies[entry.reply], humans[match.comment]): well_formed(match.reason)
                for entry in entries
                for match in entry.matches
                if entry.argues_against_view
            }
    return None


def _answers_in(text: str) -> Iterator[list[_Entry]]:
    """Yields the answers in a text. Some graders give the list alone."""
    for value in json_values(text):
        with suppress(ValidationError):
            answer = value if isinstance(value, dict) else {"replies": value}
            yield _Answer.model_validate(answer).replies
