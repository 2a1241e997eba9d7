"""What a corpus says about itself, and the hashes of its tables."""

import hashlib
import json
from importlib.metadata import version

from pydantic import BaseModel

from tom_cmv.corpus.migrations import CORPUS_FORMAT
from tom_cmv.corpus.records import NO_STATES, Columns

FORMAT_NAME = "tom-cmv corpus"
PLACEBO_BY_TABLE = "placebo_by_table"  # The named corpora have this rule, and so do their copies.


class Dates(BaseModel):
    """ISO times in UTC: those asked for, and those of the first and last dated post."""

    after: str | None = None
    before: str | None = None
    limit: int | None = None
    first_post: str | None = None
    last_post: str | None = None
    undated_posts: int = 0


class Tally(BaseModel):
    """How many records of one kind were read, and how many each rule dropped."""

    read: int
    dropped: dict[str, int]

    def drop(self, rule: str, count: int = 1) -> None:
        """Counts `count` more records as dropped by `rule`."""
        self.dropped[str(rule)] = self.dropped.get(rule, 0) + count

    @property
    def kept(self) -> int:
        """The number of records that no rule dropped."""
        return self.read - sum(self.dropped.values())


class Changes(BaseModel):
    """The ids of what had gone or changed when a corpus was rebuilt from an id list."""

    gone: list[str]
    changed: list[str]
    posts_lost: list[str]


class Provenance(BaseModel):
    """Where a corpus's text came from."""

    source: str
    model_written: bool = False
    window: Dates = Dates()
    rules: dict[str, int | bool]
    posts: Tally
    comments: Tally
    pairs: Tally | None = None  # It is None if the build did not look for pairs.
    damaged_lines: int = 0
    changes: Changes | None = None


class Manifest(Provenance):
    """The contents of manifest.json: a corpus's provenance, name, classifiers and hashes."""

    format: str = FORMAT_NAME
    format_version: int = CORPUS_FORMAT
    name: str
    built_with: str
    classifiers: dict[str, str]
    text_hash: str
    states_hash: str
    pairs_hash: str | None
    pairs_states_hash: str | None

    @property
    def has_states(self) -> bool:
        """Whether the rows have mental states, which they do if any classifier is recorded."""
        return bool(self.classifiers)


class Hashes:
    """SHA-256 over a line of JSON for each row. Rows must be added in the order of their ids."""

    def __init__(self) -> None:
        self.text, self.states = hashlib.sha256(), hashlib.sha256()

    def add(self, row: Columns) -> None:
        """Adds a post's or a pair's row to both the text hash and the states hash."""
        replies = row["references"] if "references" in row else [row["winner"], row["loser"]]
        self.text.update(_line(row["id"], row["title"], row["body"], replies))
        self.states.update(_line(row["id"], *map(row.get, NO_STATES)))


def this_version() -> str:
    """Returns the package's name and installed version, as a manifest records them."""
    return f"tom-cmv {version('tom-cmv')}"


def _line(*values: object) -> bytes:
    return json.dumps(values, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
