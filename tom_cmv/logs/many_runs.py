"""Reads many logs quickly: side by side, and each only once. One of 845 posts takes seconds."""

import functools
import hashlib
import os
import sys
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

from tom_cmv.logs.files import UnusableLogError
from tom_cmv.logs.packing import RUNS, Column, packed, unpacked, unpacked_column
from tom_cmv.logs.places import LogPath
from tom_cmv.logs.records import Run
from tom_cmv.logs.runs import runs_in
from tom_cmv.support.cache import DiskCache
from tom_cmv.support.checkpoints import digest_of
from tom_cmv.support.memory import cycle_collection

PARALLEL_FROM_BYTES = 20_000_000  # Below this, starting processes costs more than it saves.
MAX_PROCESSES = 4  # Each holds a whole log in memory.

Pieces = Mapping[str, bytes]


def read_runs(paths: Sequence[LogPath]) -> Iterator[list[Run] | str]:
    """For each path, its runs or why it is passed over."""
    with ThreadPoolExecutor(MAX_PROCESSES) as threads:
        contents = dict(zip(paths, threads.map(_content_of, paths), strict=True))
    unseen = {path: content for path, content in contents.items() if content not in _cache()}
    unpacker = _Unpacker()
    with closing(_read_all(unseen)) as readings:
        for path, content in contents.items():
            runs = None if path in unseen else unpacker.from_cache(content)
            if runs is None:
                reading = next(readings) if path in unseen else _read(path, content)
                if isinstance(reading, str):
                    yield reading
                    continue
                runs = unpacker.from_pieces(reading)
            yield [replace(run, path=str(path), modified=path.stat().st_mtime) for run in runs]


class _Unpacker:
    """Every log holds the corpus's text, and this unpacks it once."""

    def __init__(self) -> None:
        self._columns: dict[str, Column] = {}
        self._texts: dict[str, str] = {}

    def from_cache(self, content: str | None) -> list[Run] | None:
        """None if a piece has been dropped from the cache, or is damaged."""
        with suppress(KeyError):
            return self._runs(_cached(content), _cached)
        return None

    def from_pieces(self, pieces: Pieces) -> list[Run]:
        return self._runs(pieces[RUNS], pieces.__getitem__)

    def _runs(self, runs: bytes, piece_of: Callable[[str], bytes]) -> list[Run]:
        def column_of(digest: str) -> Column:
            if digest not in self._columns:
                self._columns[digest] = unpacked_column(piece_of(digest), self._texts)
            return self._columns[digest]

        return unpacked(runs, column_of)


def _read_all(contents: Mapping[LogPath, str | None]) -> Generator[Pieces | str, None, None]:
    if len(contents) < 3 or sum(path.stat().st_size for path in contents) < PARALLEL_FROM_BYTES:
        yield from map(_read, contents, contents.values())
        return
    pool = ProcessPoolExecutor(min(MAX_PROCESSES, os.cpu_count() or 1), get_context("spawn"))
    try:
        yield from pool.map(_read, contents, contents.values())
    finally:
        pool.shutdown(cancel_futures=True)


def _read(path: LogPath, content: str | None) -> Pieces | str:
    try:
        with cycle_collection(is_on=False):
            pieces = packed(runs_in(path))
    except UnusableLogError as error:
        return error.message
    if content and content == _content_of(path):  # `tom-cmv score` may have replaced it meanwhile.
        for name, piece in pieces.items():
            if _cache().get(key := content if name == RUNS else name) is None:
                _cache().put(key, piece)
    return pieces


def _content_of(path: LogPath) -> str | None:
    if not isinstance(path, Path):  # A digest would take a download, and the bucket has its own.
        return str(path.fs.ukey(path.path))
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _cached(key: str | None) -> bytes:
    if (piece := _cache().get(key)) is None:
        raise KeyError(key)
    return piece


@functools.cache
def _cache() -> DiskCache:
    """Keyed by our own code too, since another version may read a log differently."""
    return DiskCache("runs", f"{digest_of(Path(__file__).parents[1].rglob('*.py'))} {sys.version}")
