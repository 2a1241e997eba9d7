"""Opens compressed files and archives, by their suffixes, and reads the lines of a text."""

import bz2
import gzip
import io
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import PurePath
from typing import Any, BinaryIO, Literal, NamedTuple

import pyzstd

from tom_cmv.support.errors import TomCmvError, failing_as
from tom_cmv.support.text import SAVE_AS_UTF8, text_lines

MAX_LAYERS = 4  # of compression and archives inside each other

# Pushshift's dumps use a 2 GB window, which decoders refuse unless told.
_open_zstd = partial(pyzstd.ZstdFile, level_or_option={pyzstd.DParameter.windowLogMax: 31})
_OPENERS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".gzip": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstd,
    ".zstd": _open_zstd,
}
# Parquet compresses inside the file, and pandas's manual puts the method after the suffix.
_PARQUET = (".parquet", ".pq", ".parquet.gzip", ".parquet.gz", ".parquet.zstd", ".parquet.snappy")
_TAR = (".tar", ".tgz", ".tbz2", ".txz")
_BROKEN = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    pyzstd.ZstdError,
    zipfile.BadZipFile,
    tarfile.TarError,
)
MAX_LINE = 64_000_000  # characters in a line, or in a JSON value that spans lines


class Stream(NamedTuple):
    """An unpacked file that is open for reading, and the format that its suffix implies."""

    name: str
    kind: Literal["text", "xlsx", "parquet"]
    file: BinaryIO
    is_member: bool  # It is in an archive or a folder, where unrelated files may be too.


def streams_in(name: str, file: Any, layer: int = 0, is_member: bool = False) -> Iterator[Stream]:
    """Yields the streams in a file, unpacking any compression and archives.

    Each stream must be read before the next is asked for.
    """
    path = PurePath(name.lower())
    file = io.BufferedReader(file, 1 << 16)
    if layer and set(path.suffixes) & set(_TAR) and not _is_tar(file):
        path = PurePath()  # pandas gives the table in a tar archive the archive's own name.
    while path.suffix in _OPENERS and not path.name.endswith(_PARQUET):
        file = _OPENERS[path.suffix](file)
        path = path.with_suffix("")
        layer += 1
    if layer > MAX_LAYERS:
        raise TomCmvError(f"{name} is packed more than {MAX_LAYERS} layers deep. Unpack it first.")
    if path.suffix in (".zip", *_TAR):
        members = _zip_members(name, file, layer) if path.suffix == ".zip" else _tar_members(file)
        for inner, member in members:
            if not is_clutter(PurePath(inner)):
                yield from streams_in(f"{name}/{inner}", member, layer + 1, True)
    elif path.name.endswith((".xlsx", ".xlsm", *_PARQUET)):
        with _seekable(file, layer) as whole:
            yield Stream(name, "xlsx" if ".xls" in path.suffix else "parquet", whole, is_member)
    else:
        yield Stream(name, "text", file, is_member)


def is_clutter(path: PurePath) -> bool:
    """Returns whether a path is hidden, an Office lock file or macOS's archive metadata."""
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def refusing_broken(name: str) -> AbstractContextManager[None]:
    """Returns a context in which errors of reading or unpacking become a TomCmvError.

    A file that breaks off must be refused, since its first part would pass for the whole.
    """
    fix = "Check that it is whole, and is what its suffix says, or download it again."
    return failing_as(f"Cannot read {name} to its end", fix, *_BROKEN)


def _is_tar(file: BinaryIO) -> bool:
    is_tar = tarfile.is_tarfile(file)
    file.seek(0)
    return is_tar


def _tar_members(file: BinaryIO) -> Iterator[tuple[str, Any]]:
    with tarfile.open(fileobj=file) as archive:
        yield from ((entry.name, archive.extractfile(entry)) for entry in archive if entry.isfile())


def _zip_members(name: str, file: BinaryIO, layer: int) -> Iterator[tuple[str, Any]]:
    # A RuntimeError means that it needs a password, or a method that Python lacks.
    refusing = failing_as(f"Cannot open {name}", "Unpack it first.", RuntimeError)
    with refusing, _seekable(file, layer) as whole, zipfile.ZipFile(whole) as archive:
        yield from ((e.filename, archive.open(e)) for e in archive.infolist() if not e.is_dir())


@contextmanager
def _seekable(file: BinaryIO, layer: int) -> Iterator[BinaryIO]:
    """Yields the file itself, or a temporary copy if it is read out of a packed file.

    Seeking back in a packed file would unpack it again from its start, each time.
    """
    if layer == 0:
        yield file
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        yield copy


def bounded_lines(name: str, binary: BinaryIO) -> Iterator[str]:
    """Yields a file's lines, and refuses one that is over the limit."""
    with failing_as(f"Cannot read {name} as text", SAVE_AS_UTF8, UnicodeError):
        for number, line in enumerate(text_lines(name, binary, MAX_LINE + 1), 1):
            if len(line) > MAX_LINE:
                raise too_long(f"{name}, line {number},")
            yield line


def too_long(what: str) -> TomCmvError:
    """Returns the error for a line or a JSON text that is over `MAX_LINE` characters."""
    return TomCmvError(
        f"{what} is over the limit of {MAX_LINE:,} characters. Save it with one record a line."
    )
