"""Reads files and folders, telling each file's layout from its content."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePath

from tom_cmv.corpus.records import Comment, Record
from tom_cmv.corpus.sources import convokit, tan2016
from tom_cmv.corpus.sources.reddit_json import RedditJson
from tom_cmv.corpus.sources.table_columns import columns_of
from tom_cmv.corpus.sources.tables import UnknownFormatError, table_records
from tom_cmv.corpus.store import is_corpus
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter
from tom_cmv.tabular.containers import Stream, is_clutter, refusing_broken, streams_in
from tom_cmv.tabular.damage import Damage, DamagedRecordError, FileHealth
from tom_cmv.tabular.reader import HEADER_WITHIN, JsonRecords, contents_of

STAGE = "Reading (kB)"
RECORDS_PER_REPORT = 1000
# Threads run deep. Python can parse and print 1,000 levels, less the depth of its own stack.
MAX_NESTING = 850
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_DATA_SUFFIXES = (".csv", ".tsv", *_JSON_SUFFIXES)


def read_files(
    paths: Sequence[Path],
    damage: Damage,
    reporter: Reporter,
    order_is_ranking: bool,
    needs_scores: bool,
) -> Iterator[Record]:
    """Yields the records in these files and folders, and counts damaged ones in `damage`.

    With `order_is_ranking`, each comment's position replaces its score. Otherwise, with
    `needs_scores`, a file in which no comment has a score is refused.
    """
    files = [(file, path.is_dir()) for path in paths for file in _files_in(path)]
    done = 0
    total = sum(file.stat().st_size for file, _ in files)
    reader = _Reader(damage, reporter)
    positions = count()
    for path, in_folder in files:
        with refusing_broken(str(path)), path.open("rb", buffering=0) as file:
            for stream in streams_in(str(path), file, is_member=in_folder):
                records = reader.records(stream)
                if needs_scores and not order_is_ranking:
                    records = _refusing_unscored(records, stream.name)
                for record in records:
                    position = next(positions)
                    if position % RECORDS_PER_REPORT == 0 and not file.closed and file.seekable():
                        reporter.progress(STAGE, (done + file.tell()) // 1000, total // 1000)
                    if order_is_ranking and isinstance(record, Comment):
                        record = record._replace(score=None, position=position, provisional=False)
                    yield record
        done += path.stat().st_size
    yield from reader.convokit.posts()
    reporter.progress(STAGE, total // 1000, total // 1000)
    for place in damage.places:
        reporter.notice(f"Skipped {place}.")
    if damage.count > len(damage.places):
        reporter.notice(f"Skipped {damage.count - len(damage.places):,} more damaged lines.")


class _Reader:
    def __init__(self, damage: Damage, reporter: Reporter) -> None:
        self._damage, self._reporter = damage, reporter
        self.convokit = convokit.ConvoKit()

    def records(self, stream: Stream) -> Iterator[Record]:
        """Yields a stream's records, and passes over an unrelated file in a folder or archive."""
        health = FileHealth(stream.name)
        try:
            yield from self._contents(stream, health)
        except TomCmvError as error:
            path = PurePath(stream.name)
            is_binary = isinstance(error.__cause__, UnicodeError) and not health.good
            is_other_file = is_binary and path.suffix.lower() not in _DATA_SUFFIXES
            if not (is_other_file or isinstance(error, UnknownFormatError)):
                raise
            if path.name in convokit.OTHER_FILES:
                return
            if not stream.is_member:
                raise
            self._reporter.notice(f"Passed over {stream.name}: no threads were found in it.")
            return
        health.refuse_if_mostly_damaged()
        health.add_to(self._damage)

    def _contents(self, stream: Stream, health: FileHealth) -> Iterator[Record]:
        is_empty = True
        for content in contents_of(
            stream, lambda cells: columns_of(cells).count, health, max_nesting=MAX_NESTING
        ):
            is_empty = False
            if isinstance(content, JsonRecords):
                yield from self._json(content.values, health)
            elif stream.kind == "xlsx":
                with suppress(UnknownFormatError):  # Other sheets may hold notes or charts.
                    yield from table_records(content.rows, health, self._reporter)
            elif stream.is_member and stream.name.lower().endswith(_JSON_SUFFIXES):
                # Passing it over could leave out part of a dump.
                raise TomCmvError(
                    f"{stream.name} is not JSON. If it is packed, it needs the suffix that says so."
                )
            else:
                yield from table_records(content.rows, health, self._reporter)
        if stream.kind == "xlsx" and not health.good and not health.damage.count:
            raise UnknownFormatError(health.name, "no sheet has rows under a title or body column")
        if is_empty:
            raise UnknownFormatError(stream.name, "it is empty")

    def _json(self, values: Iterable[tuple[str, object]], health: FileHealth) -> Iterator[Record]:
        reddit = RedditJson()
        unknown = 0
        for place, value in values:
            try:
                records = self._json_records(value, reddit, health.name)
            except DamagedRecordError as error:
                health.skip(place, error)
                continue
            if records is not None:
                health.good += 1
                yield from records
            elif not _is_reddit_stub(value):
                unknown += 1
                if unknown >= HEADER_WITHIN and not health.good:
                    break
                health.skip(place, "it is neither a post nor a comment")
        if not health.good and (unknown or not health.damage.count):
            raise UnknownFormatError(health.name, "its JSON has no posts or comments")
        if reddit.collapsed:
            self._reporter.notice(
                f'{health.name} leaves {reddit.collapsed:,} comments behind "load more" links, so '
                "some of the best replies may be missing."
            )

    def _json_records(
        self, value: object, reddit: RedditJson, name: str
    ) -> Sequence[Record] | None:
        if isinstance(value, dict) and tan2016.is_pair(value):
            return tan2016.pair_records(value)
        if isinstance(value, dict) and convokit.is_utterance(value):
            return self.convokit.add_utterance(value)
        # Scrapers key their posts by id too, so only the name tells ConvoKit's file from theirs.
        is_convokits = "conversations" in PurePath(name).name.lower()
        if is_convokits and isinstance(value, dict) and convokit.is_conversations(value):
            self.convokit.add_conversations(value)
            return []
        return list(reddit.records(value)) or None


def _is_reddit_stub(value: object) -> bool:
    return isinstance(value, dict) and (
        value.get("kind") in ("Listing", "more") or value.get("data") == []
    )


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    entries = sorted(p for p in path.rglob("*") if not is_clutter(p.relative_to(path)))
    corpora = [folder for folder in entries if folder.is_dir() and is_corpus(folder)]
    files = [p for p in entries if p.is_file() and not any(map(p.is_relative_to, corpora))]
    if not files:
        raise TomCmvError(f"The folder {path} holds no files. Give one that holds threads.")
    return files


def _refusing_unscored(records: Iterable[Record], name: str) -> Iterator[Record]:
    has_comments = has_scores = False
    for record in records:
        if isinstance(record, Comment) and not record.pairs_only:
            has_comments = True
            if record.score is not None:
                has_scores = True
        yield record
    if has_comments and not has_scores:
        raise TomCmvError(
            f"The replies in {name} carry no scores, so the best five cannot be told. Add a score "
            "field, or pass --order-is-ranking if they are listed best first."
        )
