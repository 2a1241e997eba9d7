"""A disk cache of work that can be done again: a checked file for each entry.

Plain files and atomic renames need no locks, so processes can share it, also on a cluster's NFS.
"""

import hashlib
import json
import math
import os
import threading
import uuid
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.paths import cache_folder
from tom_cmv.support.progress import notify_once

KINDS = ("encodings", "scores", "states", "emotions", "runs")
DEFAULT_GIGABYTES = 8.0
_SHARE_BETWEEN_TRIMS = 0.05

_trimming = threading.Lock()
# For each cache folder, the bytes that this process may write before it trims the cache again.
_room_left: dict[Path, int] = {}


class Entry(NamedTuple):
    """A file in the cache, with its time of last use and its size in bytes."""

    last_used: float
    size: int
    path: Path


class DiskCache:
    """A store of bytes under keys that JSON can represent, shared between processes."""

    def __init__(self, kind: str, maker: str) -> None:
        """Opens the cache for `maker`, which names all but the key that affects a value."""
        assert kind in KINDS
        size_limit()  # A bad setting should show before any work is done.
        self._kind, self._maker = kind, maker

    def __contains__(self, key: object) -> bool:
        return os.access(self._path(key), os.R_OK)

    def get(self, key: object) -> bytes | None:
        """Returns the stored value and marks it as used, or None if it is missing or corrupt."""
        path = self._path(key)
        try:
            with path.open("rb", buffering=0) as file:
                checksum, value = file.read(4), file.readall()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(path)
        return value if checksum == _checksum(path, value) else None

    def put(self, key: object, value: bytes) -> None:
        """Stores a value atomically, unless it is too large. A failed write only warns."""
        if len(value) > size_limit() * _SHARE_BETWEEN_TRIMS:
            return
        path = self._path(key)
        partial = path.with_suffix(f".{uuid.uuid4().hex}.entry")
        try:
            _make_room(len(value) + 4)
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(_checksum(path, value) + value)
            partial.replace(path)
        except FileNotFoundError:
            pass  # Another process has just cleared the cache.
        except OSError as error:
            with suppress(OSError):
                partial.unlink()
            notify_once(
                f"Cannot write to the cache in {cache_folder()} ({error.strerror}), so work will "
                "be repeated. Set TOM_CMV_HOME to a folder with room."
            )

    def _path(self, key: object) -> Path:
        name = hashlib.sha256(json.dumps([self._maker, key]).encode()).hexdigest()
        return cache_folder() / self._kind / name[:2] / f"{name}.entry"


def size_limit() -> int:
    """Returns the cache's size limit in bytes, which TOM_CMV_CACHE_GB may set."""
    typed = os.environ.get("TOM_CMV_CACHE_GB") or str(DEFAULT_GIGABYTES)
    with suppress(ValueError):
        if 0 <= (gigabytes := float(typed)) < math.inf:
            return int(gigabytes * 1e9)
    raise TomCmvError(f"TOM_CMV_CACHE_GB is {typed!r}. Give a number of gigabytes, or 0 for none.")


def entries(*kinds: str) -> Iterator[Entry]:
    """Yields the cache's entries of these kinds, or of all kinds if none is named."""
    for kind in kinds or KINDS:
        for path in (cache_folder() / kind).glob("*/*.entry"):
            with suppress(OSError):
                status = path.stat()
                yield Entry(status.st_mtime, status.st_size, path)


def trim(to_bytes: int) -> None:
    """Removes the least recently used entries, until the rest fit in `to_bytes`."""
    kept = 0
    for entry in sorted(entries(), reverse=True):
        kept += entry.size
        if kept > to_bytes or not entry.size:
            entry.path.unlink(missing_ok=True)


def _make_room(size: int) -> None:
    folder, limit = cache_folder(), size_limit()
    with _trimming:
        if not size <= _room_left.get(folder, 0) <= limit * _SHARE_BETWEEN_TRIMS:
            _room_left[folder] = int(limit * _SHARE_BETWEEN_TRIMS)
            trim(limit - _room_left[folder])
        _room_left[folder] -= size


def _checksum(path: Path, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(path.name.encode())).to_bytes(4, "big")
