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
# Matches the tag in a title, as in "CMV: Cats are best" or "Cats are best (CMV)".
_TAG = re.compile(
    r"""
    ^ \W* cmv \b \W*      # at the start, with the punctuation around it
    | \W* \b cmv \W* $    # or at the end
    """,
    re.I | re.X,
)


class ControlReplies(NamedTuple):
    """One reference row: its name, and its replies to each post."""

    name: str
    replies: Mapping[str, Sequence[str]]  # The keys are post ids, and some may be missing.
    are_references: bool = False  # If so, none is scored against itself.


def control_replies(posts: Posts, words: int | None) -> list[ControlReplies]:
    """Returns the reference rows that have replies to these posts, such as people's own.

    If `words` is given, the posts' own and other posts' best replies also appear cut to that
    length.
    """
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
    """Returns a discussion to score for each row and each post that it has replies to, in order."""
    return [Discussion.of(posts[k], replies) for row in rows for k, replies in row.replies.items()]


def scores_by_row(
    rows: Sequence[ControlReplies], matrices: Iterable[Matrix | None]
) -> list[dict[str, float]]:
    """Returns each row's score by post, from the matrices of `discussions_of` in the same order.

    Each row is scored against four references, since a person's reply has only four others. A post
    that a grader left unscored is missing.
    """
    remaining = iter(matrices)
    by_row = []
    for row in rows:
        read = each_against_the_others if row.are_references else against_four
        by_post = zip(row.replies, remaining, strict=False)
        by_row.append({key: read(matrix) for key, matrix in by_post if matrix is not None})
    return by_row


def cut(text: str, words: int) -> str:
    """Returns the first `words` words, keeping the line breaks that rouge_lsum reads."""
    ends = [word.end() for word in re.finditer(r"\S+", text)]
    return text[: ends[words - 1]] if len(ends) > words else text


def claim(post: Mapping[str, Any]) -> str:
    """Returns the post's title without its "CMV" tag or its full stop."""
    return _TAG.sub("", post["title"]).strip(" .")
