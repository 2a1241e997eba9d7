"""Narrows a source to an id list, and notes what has gone or changed since the list was made."""

from collections.abc import Iterable, Iterator

from tom_cmv.corpus import cleaning
from tom_cmv.corpus.id_list import Entry, Header, IdList, digest
from tom_cmv.corpus.manifest import Changes
from tom_cmv.corpus.migrations import as_once_cleaned
from tom_cmv.corpus.records import GivenPair, Message, Record, Submission
from tom_cmv.corpus.rules import is_gone


class Rebuild:
    def __init__(self, listed: IdList) -> None:
        self.listed = listed
        self._present: set[str] = set()
        self._withdrawn: set[str] = set()
        self._changed: set[str] = set()
        self.cleaned_otherwise: set[str] = set()

    def narrow(self, records: Iterable[Record]) -> Iterator[Record]:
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
            (self._withdrawn if is_gone(record) else self._present).add(name)
            if header and not is_gone(record):
                self._compare(name, record, entry, header)
            yield _as_listed(record, entry) if header else record

    def changes(self, kept_posts: Iterable[str]) -> Changes:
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
            is_as_listed = earlier and digest(*earlier) == listed_digest
            (self.cleaned_otherwise if is_as_listed else self._changed).add(name)


def _as_listed(record: Message, entry: Entry | None) -> Message:
    # The list holds the scores, so this source need not have settled ones.
    record = record._replace(provisional=False, pairs_only=record.pairs_only or entry is None)
    if entry is None or isinstance(record, Submission):
        return record
    # Votes cast since must not change the ranking.
    return record._replace(score=entry.score, position=entry.position)
