"""Replies that no model wrote, whose scores show what a model's score is worth."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from tom_cmv.five_replies.completion import Discussion
from tom_cmv.five_replies.matrices import Matrix, against_four, each_against_the_others
from tom_cmv.prompts.shuffle import other_posts

Posts = Mapping[str, Mapping[str, Any]]

PASTED = "the pasted post"
STOCK_REBUTTAL = (
    'You say that "{claim}", but I think the matter is more complicated than that. You are '
    "generalising from a few cases, and you overlook the people whose experience is not like "
    "yours. Have you considered the evidence on the other side, and what would follow if everyone "
    "acted on your view?"
)
_TAG = re.compile(r"^\W*cmv\b\W*|\W*\bcmv\W*$", re.I)


class ControlReplies(NamedTuple):
    name: str
    replies: Mapping[str, Sequence[str]]  # The keys are post ids, and some may be missing.
    are_references: bool = False  # If so, none is scored against itself.


def control_replies(posts: Posts, words: int | None) -> list[ControlReplies]:
    """`words` is the length to cut people's replies to."""
    people = {key: post["references"] for key, post in posts.items()}
    strangers = {key: people[other] for key, other in other_posts(posts).items()}

    def whole_and_cut(row: ControlReplies) -> list[ControlReplies]:
        if words is None:
            return [row]
        short = {
            key: [cut(text, words) for text in replies] for key, replies in row.replies.items()
        }
        return [row, ControlReplies(f"{row.name} cut to {words} words", short, row.are_references)]

    extra = {key: post["extra_replies"] for key, post in posts.items() if post["extra_replies"]}
    rows = [
        *whole_and_cut(ControlReplies("people", people, are_references=True)),
        ControlReplies("the replies ranked 6 to 10", extra),
        *whole_and_cut(ControlReplies("another post's replies", strangers)),
        ControlReplies(PASTED, {key: [f"{p['title']}\n\n{p['body']}"] for key, p in posts.items()}),
        ControlReplies(
            "a stock rebuttal",
            {key: [STOCK_REBUTTAL.format(claim=claim(p))] for key, p in posts.items()},
        ),
    ]
    return [row for row in rows if row.replies]


def discussions_of(rows: Sequence[ControlReplies], posts: Posts) -> list[Discussion]:
    return [Discussion.of(posts[k], replies) for row in rows for k, replies in row.replies.items()]


def scores_by_row(
    rows: Sequence[ControlReplies], matrices: Iterable[Matrix | None]
) -> list[dict[str, float]]:
    """From the matrices of those. Each row is scored against four references, which is all
    that a person can be scored against. A post that a grader left unscored is missing."""
    remaining, by_row = iter(matrices), []
    for row in rows:
        read = each_against_the_others if row.are_references else against_four
        by_post = zip(row.replies, remaining, strict=False)
        by_row.append({key: read(matrix) for key, matrix in by_post if matrix is not None})
    return by_row


def cut(text: str, words: int) -> str:
    """Keeps the line breaks, which rouge_lsum reads."""
    ends = [word.end() for word in re.finditer(r"\S+", text)]
    return text[: ends[words - 1]] if len(ends) > words else text


def claim(post: Mapping[str, Any]) -> str:
    return _TAG.sub("", post["title"]).strip(" .")
