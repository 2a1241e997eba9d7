"""What sources yield (Submission, Comment, GivenPair), and what a corpus holds (Post, Pair)."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from tom_cmv.states.reader import MentalStates

SUBREDDIT = "changemyview"
REFERENCES = 5
EXTRA_REPLIES = 5
NO_STATES = vars(MentalStates("", "", "", [], "", []))

Columns = dict[str, Any]


class Submission(NamedTuple):
    """A post as a source gives it, before cleaning and selection."""

    id: str
    title: str
    body: str
    author: str = ""
    created_utc: int | None = None
    flair: str = ""
    by_moderator: bool = False
    removed: bool = False
    retrieved_utc: int | None = None
    subreddit: str = ""
    provisional: bool = False  # The source saw it only when it was new, so a removal is unmarked.
    revisited: bool | None = None  # False means that the archive noted no second visit to it.
    pairs_only: bool = False  # It was read for a pair, and has no part in the table of posts.
    replies_failed: bool = False  # A service gave other threads, but never this one.


class Comment(NamedTuple):
    """A comment at any depth as a source gives it, before cleaning and selection."""

    id: str
    post_id: str
    top_level: bool
    body: str
    score: int | None
    author: str = ""
    created_utc: int | None = None
    by_poster: bool = False
    by_moderator: bool = False
    removed: bool = False
    retrieved_utc: int | None = None
    subreddit: str = ""
    provisional: bool = False  # The source says that its score is a placeholder.
    parent_id: str = ""  # It names the comment that this one answers, if the source says.
    position: int = 0  # This is its place in a ranked list, which breaks ties before the date does.
    pairs_only: bool = False


class GivenPair(NamedTuple):
    """A pair that its source names, so that no delta need be found."""

    post_id: str
    winner_id: str
    loser_id: str
    won_at_once: bool = True  # It is False if the delta came later in an exchange.


Message = Submission | Comment
Record = Message | GivenPair


@dataclass(frozen=True)
class Thread:
    """A cleaned post with its best replies, best first."""

    id: str
    title: str
    body: str
    created_utc: int | None
    references: list[str]
    reference_ids: list[str]
    reference_scores: list[int | None]  # They are None if the replies were ranked by their order.
    extra_replies: list[str]


@dataclass(frozen=True)
class SelectedThread(Thread):
    """A thread with the extra ids and scores that the id list needs."""

    extra_ids: list[str]
    extra_scores: list[int | None]


@dataclass(frozen=True)
class Post(MentalStates, Thread):
    """A row of the corpus: a thread, and then its poster's mental states."""


@dataclass(frozen=True)
class SelectedPair:
    """A cleaned post with a reply that won the poster's delta and one that did not."""

    id: str
    post_id: str
    title: str
    body: str
    created_utc: int | None
    winner: str
    loser: str
    winner_id: str
    loser_id: str


@dataclass(frozen=True)
class Pair(MentalStates, SelectedPair):
    """A row of the corpus's second table: a pair, and then its poster's mental states."""


def pair_id(post_id: str, *reply_ids: str) -> str:
    """Returns a pair's id: the post's id and a hash that is the same whichever reply won."""
    digest = hashlib.sha256("\n".join([post_id, *sorted(reply_ids)]).encode()).hexdigest()[:10]
    return f"{re.sub('[^A-Za-z0-9]', '_', post_id)}_{digest}"
