"""Adds the poster's mental states to threads and pairs."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from tom_cmv.corpus.held_out import held_out_posts, post_digest
from tom_cmv.corpus.manifest import Manifest
from tom_cmv.corpus.records import Columns, SelectedPair, Thread
from tom_cmv.corpus.store import Contents, write_corpus
from tom_cmv.states.reader import StateReader
from tom_cmv.support.cache import DiskCache
from tom_cmv.support.progress import Reporter, rounded_time

POSTS_AT_ONCE = 16
SECONDS_A_POST = 2.5  # This is the pace on two CPU cores, from docs/performance.md.

Text = tuple[str, str]  # This is a post's title and body.


def store_with_states(
    contents: Contents,
    reader: StateReader | None,
    out: Path,
    reporter: Reporter,
    name: str | None = None,
) -> Manifest:
    """Labels the posters' mental states, writes the corpus to `out` and returns its manifest.

    With no reader the states are empty.
    """
    states = _states_by_id(contents, reader, reporter) if reader else {}
    return write_corpus(out, contents, reader.classifiers if reader else {}, name, states)


def labelling_time(posts: int) -> str:
    """Returns a notice of how long it takes to label this many posts."""
    return (
        f"Labelling the mental states of {posts:,} posts takes "
        f"{rounded_time(posts * SECONDS_A_POST)} on two CPU cores. If it is stopped, it resumes."
    )


def posts_in(
    threads: Iterable[Thread], pairs: Iterable[SelectedPair]
) -> Iterator[tuple[str, Text]]:
    """Yields each post's id and text once, whichever tables hold it."""
    seen: set[str] = set()
    of_threads = ((thread.id, (thread.title, thread.body)) for thread in threads)
    of_pairs = ((pair.post_id, (pair.title, pair.body)) for pair in pairs)
    for post_id, text in chain(of_threads, of_pairs):
        if post_id not in seen:
            seen.add(post_id)
            yield post_id, text


def _states_by_id(
    contents: Contents, reader: StateReader, reporter: Reporter
) -> dict[str, Columns]:
    """Returns the mental states of every post, by post id.

    Only posts whose states are neither shipped with the package nor cached are classified.
    """
    threads, pairs = contents.threads, contents.pairs
    cache = DiskCache("states", reader.identity)
    by_id: dict[str, Columns] = {}
    total = 0
    for post_id, text in posts_in(threads, pairs):
        total += 1
        shipped = held_out_posts().get(post_digest(*text))
        if shipped and shipped.classifiers == reader.classifiers:
            by_id[post_id] = vars(shipped.states(*text))
        elif cached := cache.get(text):
            by_id[post_id] = json.loads(cached)
    if total - len(by_id) > POSTS_AT_ONCE:
        reporter.notice(labelling_time(total - len(by_id)))
    waiting = (post for post in posts_in(threads, pairs) if post[0] not in by_id)
    reporter.progress("Mental states", len(by_id), total)
    while batch := dict(islice(waiting, POSTS_AT_ONCE)):
        for post_id, states in zip(batch, reader.read_many([*batch.values()]), strict=True):
            by_id[post_id] = vars(states)
            cache.put(batch[post_id], json.dumps(vars(states)).encode())
        reporter.progress("Mental states", len(by_id), total)
    return by_id
