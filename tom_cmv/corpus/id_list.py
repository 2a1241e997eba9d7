"""The id list: a corpus without its text, which is how Reddit data may be shared."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from tom_cmv.corpus import cleaning
from tom_cmv.corpus.manifest import Changes, Dates, Provenance
from tom_cmv.corpus.migrations import ID_LIST_FORMAT, as_once_cleaned, upgraded_header
from tom_cmv.corpus.records import (
    GivenPair,
    Message,
    Record,
    SelectedPair,
    SelectedThread,
    Submission,
)
from tom_cmv.corpus.rules import is_gone
from tom_cmv.support.errors import TomCmvError, failing_as
from tom_cmv.tabular.containers import bounded_lines

_HEADER = "# tom-cmv id list "
_ID = re.compile(r"t[13]_\S+")
_PAIR = re.compile(r"pair t3_(\S+) (\w+) t1_(\S+) (\w+) t1_(\S+) (\w+)")


class Header(BaseModel):
    """The first line of an id list, with the settings under which its corpus was built."""

    format_version: int = ID_LIST_FORMAT
    rules_version: int
    strip_quotes: bool
    order_is_ranking: bool
    window: Dates


class Entry(NamedTuple):
    """A ranked post or reply of an id list: its line number, text digest and score."""

    position: int
    digest: str | None = None
    score: int | None = None


@dataclass
class IdList:
    """A parsed id list.

    Without a header it is a user's plain list of ids, and the replies' own scores rank them.
    """

    header: Header | None = None
    ranked: dict[str, Entry] = field(default_factory=dict)  # The keys start with t3_ or t1_.
    paired_digests: dict[str, str] = field(default_factory=dict)  # So do these.
    pairs: list[GivenPair] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """Every listed post and comment once, with its t3_ or t1_ prefix."""
        return list(self.ranked | self.paired_digests)


def digest(*texts: str) -> str:
    """Returns the first 8 hex digits of the SHA-256 of the texts, joined by newlines."""
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:8]


def id_lines(
    threads: Iterable[SelectedThread], pairs: Iterable[SelectedPair], provenance: Provenance
) -> Iterator[str]:
    """Yields the lines of a corpus's id list.

    A header comes first. Then come each post and its replies, best first, with an id, a digest of
    the text and any score. Last comes a line for each pair: the id and digest of its post, its
    winner and its loser.
    """
    yield _header_line(provenance)
    for thread in threads:
        yield f"t3_{thread.id} {digest(thread.title, thread.body)}\n"
        for comment_id, text, score in zip(
            thread.reference_ids + thread.extra_ids,
            thread.references + thread.extra_replies,
            thread.reference_scores + thread.extra_scores,
            strict=True,
        ):
            score_field = "" if score is None else f" {score}"
            yield f"t1_{comment_id} {digest(text)}{score_field}\n"
    for pair in pairs:
        yield (
            f"pair t3_{pair.post_id} {digest(pair.title, pair.body)} "
            f"t1_{pair.winner_id} {digest(pair.winner)} t1_{pair.loser_id} {digest(pair.loser)}\n"
        )


def without_posts(
    lines: Iterable[str], post_ids: Collection[str], provenance: Provenance
) -> Iterator[str]:
    """Yields an id list's lines under a new header, less these posts, their replies and pairs."""
    yield _header_line(provenance)
    is_kept = False
    for line in lines:
        if post := re.match(r"(?:pair )?t3_(\S+)", line):
            is_kept = post[1] not in post_ids
        if is_kept:
            yield line


def _header_line(provenance: Provenance) -> str:
    settings = {**provenance.rules, "rules_version": provenance.rules["version"]}
    header = Header.model_validate({**settings, "window": provenance.window})
    return f"{_HEADER}{header.model_dump_json(exclude_none=True)}\n"


def read_id_list(path: Path) -> IdList:
    """Reads a corpus's ids.txt, or a plain list of t3_ and t1_ ids."""
    listed = IdList()
    with failing_as(f"Cannot read {path}", "Check the path."), path.open("rb") as file:
        lines = [line.strip() for line in bounded_lines(str(path), file)]
    for number, line in enumerate(lines, 1):
        try:
            _add(listed, line, number)
        except (ValueError, TypeError, RecursionError) as error:
            raise TomCmvError(
                f"{path}, line {number}, is not an id. Give a corpus's ids.txt, or list posts as "
                "t3_ID and comments as t1_ID."
            ) from error
    kinds = {name[:2] for name in listed.ranked}
    if not (listed.pairs or kinds == {"t3", "t1"}):
        raise TomCmvError(
            f"{path} lists no {'comments' if 't3' in kinds else 'posts'}. List posts as t3_ID and "
            "their replies as t1_ID."
        )
    return listed


def _add(listed: IdList, line: str, number: int) -> None:
    if line.startswith(_HEADER):
        listed.header = Header(**upgraded_header(json.loads(line.removeprefix(_HEADER))))
        return
    words = [] if line.startswith("#") else re.findall(r"""[^\s,;"']+""", line)
    if listed.header and (pair := _PAIR.fullmatch(" ".join(words))):
        listed.pairs.append(GivenPair(pair[1], pair[3], pair[5]))
        for kind, group in (("t3", 1), ("t1", 3), ("t1", 5)):
            listed.paired_digests[f"{kind}_{pair[group]}"] = pair[group + 1]
        return
    if listed.header and words:
        name, text_digest, *score = words
        entries = {name: Entry(number, text_digest, int(score[0]) if score else None)}
    else:
        entries = dict.fromkeys(words, Entry(number))
    for name, entry in entries.items():
        if not _ID.fullmatch(name):
            raise ValueError(name)
        listed.ranked.setdefault(name, entry)


class Rebuild:
    """Narrows a source to an id list, and notes what has gone or changed since it was made."""

    def __init__(self, listed: IdList) -> None:
        self.listed = listed
        self._present: set[str] = set()
        self._withdrawn: set[str] = set()
        self._changed: set[str] = set()
        self.cleaned_otherwise: set[str] = set()

    def narrow(self, records: Iterable[Record]) -> Iterator[Record]:
        """Yields the listed pairs and records, and notes which records are gone or changed."""
        listed, header = self.listed, self.listed.header
        yield from listed.pairs
        for record in records:
            if isinstance(record, GivenPair):
                replies = record.winner_id, record.loser_id
                if not header and all(f"t1_{i}" in listed.ranked for i in replies):
                    yield record
                continue
            name = f"{'t3' if isinstance(record, Submission) else 't1'}_{record.id}"
            entry = listed.ranked.get(name)
            if entry is None and name not in listed.paired_digests:
                continue
            if is_gone(record):
                self._withdrawn.add(name)
            else:
                self._present.add(name)
                if header:
                    self._compare(name, record, entry, header)
            yield _as_listed(record, entry) if header else record

    def changes(self, kept_posts: Iterable[str]) -> Changes:
        """Returns how the source differs from the list. Call it after `narrow` is exhausted."""
        posts = {name for name in self.listed.ranked if name.startswith("t3_")}
        return Changes(
            gone=sorted((set(self.listed.names) - self._present) | self._withdrawn),
            changed=sorted(self._changed - self._withdrawn),
            posts_lost=sorted(posts - {f"t3_{post_id}" for post_id in kept_posts}),
        )

    def _compare(self, name: str, record: Message, entry: Entry | None, header: Header) -> None:
        if isinstance(record, Submission):
            texts = [cleaning.clean_text(record.title), cleaning.clean_body(record.body)]
        else:
            clean = cleaning.clean_reply if entry else cleaning.clean_paired_reply
            texts = [clean(record.body, header.strip_quotes)]
        listed_digest = entry.digest if entry else self.listed.paired_digests[name]
        if digest(*texts) != listed_digest:
            earlier = as_once_cleaned(record, header.rules_version, header.strip_quotes)
            if earlier and digest(*earlier) == listed_digest:
                self.cleaned_otherwise.add(name)
            else:
                self._changed.add(name)


def _as_listed(record: Message, entry: Entry | None) -> Message:
    # The list holds the scores, so this source need not have settled ones.
    record = record._replace(provisional=False, pairs_only=record.pairs_only or entry is None)
    if entry is None or isinstance(record, Submission):
        return record
    # Votes cast since must not change the ranking.
    return record._replace(score=entry.score, position=entry.position)
