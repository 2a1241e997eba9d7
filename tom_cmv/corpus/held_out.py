"""The 542 posts that Tan et al. held out, with their mental states and without their text."""

import functools
import hashlib
from pathlib import Path

from pydantic import BaseModel

from tom_cmv.corpus.records import NO_STATES
from tom_cmv.states.reader import MentalStates

STATES_FILE = Path(__file__).with_name("held_out_states.jsonl")


class HeldOutPost(BaseModel):
    """A line of `STATES_FILE`. A phrase is stored as its start and end in `whole_text`."""

    id: str
    digest: str
    classifiers: dict[str, str]
    sentiment: str
    title_emotion: str
    body_emotion: str
    emotion_phrases: list[tuple[int, int]]
    intent: str
    intent_phrases: list[tuple[int, int]]

    def states(self, title: str, body: str) -> MentalStates:
        """Returns the post's mental states, with their phrases cut from this title and body."""
        text = whole_text(title, body)
        columns = self.model_dump(include=set(NO_STATES))
        for name in ("emotion_phrases", "intent_phrases"):
            columns[name] = [text[start:end] for start, end in columns[name]]
        return MentalStates(**columns)


@functools.cache
def held_out_posts(path: Path = STATES_FILE) -> dict[str, HeldOutPost]:
    """Reads the held-out posts, keyed by the digest of their text."""
    posts = map(HeldOutPost.model_validate_json, path.read_bytes().splitlines())
    return {post.digest: post for post in posts}


def whole_text(title: str, body: str) -> str:
    """Joins a post's title and body into the text that digests and phrase offsets refer to."""
    return f"{title}\n\n{body}"


def post_digest(title: str, body: str) -> str:
    """Returns a short hash that identifies a post by its title and body."""
    return hashlib.sha256(whole_text(title, body).encode()).hexdigest()[:16]


def held_out_marks() -> set[str]:
    """Returns the ids of the held-out posts and the digests of their texts, in one set."""
    return {mark for post in held_out_posts().values() for mark in (post.id, post.digest)}
