"""Reads many logs in parallel and caches the results, since a log of 845 posts takes seconds.

Marshal is the quickest format for lists of numbers, and unlike JSON it holds any string. Only bytes
that were packed here are unpacked: never a log, nor a file that someone has shared.
"""

import functools
import hashlib
import marshal
import os
import sys
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, suppress
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from tom_cmv.results.files import LogPath, UnusableLogError
from tom_cmv.results.reading import runs_in
from tom_cmv.results.table import Run, table_of
from tom_cmv.support.cache import DiskCache
from tom_cmv.support.checkpoints import digest_of
from tom_cmv.support.memory import cycle_collection

PARALLEL_FROM_BYTES = 20_000_000  # Below this, starting processes costs more than it saves.
MAX_PROCESSES = 4  # Each holds a whole log in memory.
_STABLE_FORMAT = 2  # In later ones, equal values can give different bytes.

# Marshalled values by digest: a log's runs under the log's, and each run's items under their own.
Pieces = dict[str, bytes]


class PassedOver(NamedTuple):
    """A log or run that cannot be used, with the message that says why."""

    message: str
    task_id: str


def read_runs(paths: Sequence[LogPath], as_library: bool) -> Iterator[list[Run] | PassedOver]:
    """Yields each path's runs, or why it is passed over.

    `as_library` adds nothing to the cache, and starts no process, which would run the user's script
    again.
    """
    with ThreadPoolExecutor(MAX_PROCESSES) as threads:
        keys = dict(zip(paths, threads.map(_key_of, paths), strict=True))
    unseen = {} if as_library else {path: k for path, k in keys.items() if k not in _cache()}
    items: dict[str, Any] = {}  # Most logs hold the same ones, which are unpacked once.

    def unpacked(path: LogPath, pieces: Pieces | PassedOver) -> list[Run] | PassedOver:
        """Rebuilds a log's runs. Returns [] if a piece is missing from the cache, or damaged."""
        if isinstance(pieces, PassedOver):
            return pieces
        runs = []
        for run in _unpacked(keys[path], pieces) or []:
            digest = run.pop("items")
            if not items.get(digest):
                items[digest] = _unpacked(digest, pieces)
            if not items[digest]:
                return []
            run |= {"path": str(path), "modified": path.stat().st_mtime, "items": items[digest]}
            runs.append(Run(table=table_of(run.pop("rows")), **run))
        return runs

    with closing(_read_all(unseen)) as readings:
        for path, key in keys.items():
            pieces = next(readings) if path in unseen else {}
            runs = unpacked(path, pieces)
            # If the cache could not supply the runs, the log is read here.
            yield runs or unpacked(path, _read(path, key, to_cache=not as_library))


def _unpacked(key: str, pieces: Pieces) -> Any:
    piece = pieces.get(key) or _cache().get(key)
    return piece and marshal.loads(piece)


def _read_all(keys: Mapping[LogPath, str]) -> Generator[Pieces | PassedOver, None, None]:
    if len(keys) < 3 or sum(path.stat().st_size for path in keys) < PARALLEL_FROM_BYTES:
        yield from map(_read, keys, keys.values())
        return
    pool = ProcessPoolExecutor(min(MAX_PROCESSES, os.cpu_count() or 1), get_context("spawn"))
    try:
        yield from pool.map(_read_in_worker, keys, keys.values())
    finally:
        pool.shutdown(cancel_futures=True)


def _read_in_worker(path: LogPath, key: str) -> Pieces | PassedOver:
    """Reads a log in a worker process, and returns only the pieces that the cache lacks.

    Otherwise every log would send the same posts back again.
    """
    if isinstance(pieces := _read(path, key), PassedOver):
        return pieces
    return {name: piece for name, piece in pieces.items() if name not in _cache()}


def _read(path: LogPath, key: str, to_cache: bool = True) -> Pieces | PassedOver:
    try:
        with cycle_collection(is_on=False):
            runs = runs_in(path)
    except UnusableLogError as error:
        return PassedOver(error.message, error.task_id)
    pieces = {}
    for run in runs:
        piece = marshal.dumps(run["items"], _STABLE_FORMAT)
        run["items"] = hashlib.sha256(piece).hexdigest()
        pieces[run["items"]] = piece
    pieces[key] = marshal.dumps(runs)
    # `tom-cmv score` may have replaced the log meanwhile.
    if to_cache and key and key == _key_of(path):
        for name, piece in pieces.items():
            if _cache().get(name) is None:
                _cache().put(name, piece)
    return pieces


def _key_of(path: LogPath) -> str:
    if not isinstance(path, Path):  # A digest would take a download, and the bucket has its own.
        return str(path.fs.ukey(path.path))
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


@functools.cache
def _cache() -> DiskCache:
    """Opens the disk cache of parsed logs.

    It is keyed by our own code too, since another version may read a log differently.
    """
    return DiskCache("runs", f"{digest_of(Path(__file__).parents[1].rglob('*.py'))} {sys.version}")
