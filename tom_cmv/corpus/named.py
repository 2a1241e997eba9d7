"""The corpora that have a name. Each table is built by itself, on its first use.

Their contents are frozen: rules that would change them need a new name.
"""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from tom_cmv.corpus.gather import gather_files, select_threads
from tom_cmv.corpus.held_out import held_out_marks
from tom_cmv.corpus.id_list import digest
from tom_cmv.corpus.labelling import store_with_states
from tom_cmv.corpus.manifest import PLACEBO_BY_TABLE, Hashes
from tom_cmv.corpus.names import TEST_PAIRS_HASH, TEST_SET, TRAINING_SET
from tom_cmv.corpus.narrowing import narrowed
from tom_cmv.corpus.published import (
    PAIR_FILE,
    THREADS_FILE,
    PublishedFile,
    fetch,
    other_copies,
    wrong_bytes,
)
from tom_cmv.corpus.records import GivenPair
from tom_cmv.corpus.request import Request
from tom_cmv.corpus.sources.tan2016 import winning_args
from tom_cmv.corpus.store import Contents, Corpus, TableName, read_corpus
from tom_cmv.corpus.window import Window
from tom_cmv.states.reader import StateReader
from tom_cmv.support.errors import TomCmvError, failing_as, first_line
from tom_cmv.support.paths import data_folder
from tom_cmv.support.progress import ProgressDisplay, Reporter, notify_once
from tom_cmv.support.whole_files import locked


def open_named(name: str, tables: Sequence[TableName], with_states: bool = False) -> Corpus:
    """Opens the given tables of a named corpus, and builds any that is not yet stored.

    The training set has no states unless they are asked for, even if they are stored, so that a run
    which began without them can be resumed.
    """
    with_states |= name == TEST_SET
    opened = {table: _table(name, table, with_states) for table in tables}
    return _as_one_corpus(name, opened, with_states)


def open_what_is_here(name: str) -> Corpus:
    """Opens the tables that need no download. If there are none, it opens those that it can get."""
    with_states = name == TEST_SET
    tables = get_args(TableName)
    here = [
        t
        for t in tables
        if _folder(name, t, with_states).exists() or _source(name, t).path.exists()
    ]
    opened: dict[TableName, Corpus] = {}
    failures = {}
    for table in here or tables:
        try:
            opened[table] = _table(name, table, with_states)
        except TomCmvError as error:
            failures[table] = error
    if not opened:
        raise next(iter(failures.values()))
    for table in tables:
        if table in opened:
            continue
        cause = f" {failures[table].message.splitlines()[0]}" if table in failures else ""
        notify_once(f"The {table} of {name} are not here.{cause} A task that needs them gets them.")
    return _as_one_corpus(name, opened, with_states)


def _as_one_corpus(name: str, tables: dict[TableName, Corpus], with_states: bool) -> Corpus:
    first, *others = tables.values()
    corpus = _joined(first, others[0]) if others else first
    add_states = None if with_states else partial(open_named, name, list(tables), True)
    return replace(corpus, add_states=add_states)


def _source(name: str, table: TableName) -> PublishedFile:
    return PAIR_FILE if (name, table) == (TEST_SET, "pairs") else THREADS_FILE


def _folder(name: str, table: TableName, with_states: bool) -> Path:
    # A table from another copy of its file may differ, so it never has the standard name.
    copies = other_copies(_source(name, table))
    home = data_folder() / "corpora" / (f"{name}-copy-{digest(*copies)}" if copies else name)
    return home / (table if with_states else f"{table}-without-states")


def _table(name: str, table: TableName, with_states: bool) -> Corpus:
    folder = _folder(name, table, with_states)
    home = folder.parent
    if not folder.exists():
        with ProgressDisplay() as display, _build_lock(home, display):
            if not folder.exists():  # Another process may have built it meanwhile.
                contents = _gather(name, table, display)
                contents.provenance.rules[PLACEBO_BY_TABLE] = True
                reader = StateReader() if with_states else None
                store_with_states(contents, reader, folder, display, home.name)
    try:
        return read_corpus(folder)
    except TomCmvError as error:
        raise TomCmvError(
            f"Cannot open {folder} ({first_line(error.__cause__ or error)}). Delete that folder, "
            "and it is built again."
        ) from error


@contextmanager
def _build_lock(home: Path, reporter: Reporter) -> Iterator[None]:
    fix = "Free some space, or set TOM_CMV_HOME to another folder."
    problem = f"Cannot build {home.name} in {data_folder()}"
    with failing_as(problem, fix), locked(home / "lock", f"building {home.name}", reporter):
        for leftover in home.glob(".tom-cmv-*"):  # A killed build leaves its staging folder.
            shutil.rmtree(leftover)
        yield


def _gather(name: str, table: TableName, reporter: Reporter) -> Contents:
    if (name, table) == (TEST_SET, "pairs"):
        return _test_pairs(reporter)
    fetched = fetch(THREADS_FILE, reporter)
    if fetched.checksum not in (THREADS_FILE.checksum, *other_copies(THREADS_FILE)):
        raise wrong_bytes(THREADS_FILE, fetched)
    records = winning_args(THREADS_FILE.path, name == TRAINING_SET, reporter)
    if table == "pairs":
        records = (r if isinstance(r, GivenPair) else r._replace(pairs_only=True) for r in records)
    else:
        records = (record for record in records if not isinstance(record, GivenPair))
    contents = select_threads(records, THREADS_FILE.name, Request(), reporter)
    # The file's own split would miss a post that was posted twice.
    return narrowed(contents, held_out_marks(), Window()) if name == TRAINING_SET else contents


def _test_pairs(reporter: Reporter) -> Contents:
    """Gathers the test set's pairs from the pair file, and checks them against their known hash.

    Some mirrors recompress the file, so the hash of the pairs decides, not the file's checksum.
    """
    fetched = fetch(PAIR_FILE, reporter)
    try:
        gathered = gather_files(Request((PAIR_FILE.path,)), reporter)
        hashes = Hashes()
        for pair in gathered.pairs:
            hashes.add(vars(pair))
        is_standard = not gathered.threads and hashes.text.hexdigest().startswith(TEST_PAIRS_HASH)
        if not is_standard and fetched.checksum not in other_copies(PAIR_FILE):
            raise TomCmvError(f"This tom-cmv does not give the pairs of {TEST_SET}. Reinstall it.")
    except TomCmvError as error:
        if fetched.checksum in (PAIR_FILE.checksum, *other_copies(PAIR_FILE)):
            raise
        raise wrong_bytes(PAIR_FILE, fetched) from error
    return gathered


def _joined(posts: Corpus, pairs: Corpus) -> Corpus:
    windows = posts.manifest.window, pairs.manifest.window
    bounds = [date for window in windows for date in (window.first_post, window.last_post)]
    dates = sorted(date for date in bounds if date)
    changes = {
        "name": max(posts.manifest.name, pairs.manifest.name, key=len),
        "pairs": pairs.manifest.pairs,
        "pairs_hash": pairs.manifest.pairs_hash,
        "pairs_states_hash": pairs.manifest.pairs_states_hash,
        "source": ", ".join(dict.fromkeys((posts.manifest.source, pairs.manifest.source))),
        "window": windows[0].model_copy(update={"first_post": dates[0], "last_post": dates[-1]}),
    }
    manifest = posts.manifest.model_copy(update=changes)
    return Corpus(manifest, posts.posts, pairs.pairs, posts.folders + pairs.folders)
