"""What is scored: a post, the replies that were written to it, and people's."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tom_cmv.metrics.scoring import Case


class PostText(NamedTuple):
    title: str
    body: str


class Discussion(NamedTuple):
    replies: Sequence[str]
    references: Sequence[str]
    post: PostText

    @classmethod
    def of(cls, post: Mapping[str, Any], replies: Sequence[str]) -> "Discussion":
        return cls(replies, post["references"], PostText(post["title"], post["body"]))

    @property
    def case(self) -> Case:
        """Only a grader reads the post."""
        return Case(self.replies, self.references)
