"""Text as it arrives from files and models."""

import codecs
import csv
import hashlib
import io
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import BinaryIO

from tom_cmv.support.errors import TomCmvError

IDS_SHOWN = 10
MAX_GUESSED = 32_000_000  # A file of more bytes than this must be UTF-8, so that it can stream.


class NotUtf8Error(TomCmvError):
    def __init__(self, name: str = "A file") -> None:
        super().__init__(
            f"{name} is not all UTF-8. Another encoding is read only if the whole file is in it, "
            f"up to {MAX_GUESSED // 10**6} MB. Save it as UTF-8."
        )


def _refuse(error: UnicodeError) -> tuple[str, int]:
    # A file that breaks off inside a character has lost no more than one that does so after it.
    if isinstance(error, UnicodeDecodeError) and error.reason == "unexpected end of data":
        return "\ufffd", error.end
    raise NotUtf8Error from error


codecs.register_error("tom_cmv.refuse", _refuse)


def text_stream(binary: BinaryIO) -> io.TextIOWrapper:
    """Decodes a file however it was saved. Every kind of line end reads as a newline."""
    buffered = io.BufferedReader(binary, MAX_GUESSED + 1)  # type: ignore[type-var]
    data, encoding = buffered.peek(), "utf-8-sig"
    if len(data) <= MAX_GUESSED and not _is_mostly_utf8(data):
        from ftfy import guess_bytes

        with suppress(UnicodeError):  # It is cut off, and reading it will say so.
            _, encoding = guess_bytes(data)
    return io.TextIOWrapper(buffered, encoding=encoding, errors="tom_cmv.refuse")


def _is_mostly_utf8(data: bytes) -> bool:
    """One stray byte would make the guess Windows-1252, and so garble all the rest unnoticed."""
    valid = data.decode(errors="ignore").encode()
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    strays = len(data) - len(valid)
    return not is_utf16 and strays <= len(valid) - len(data.decode("ascii", "ignore"))


def well_formed(text: str) -> str:
    """Replaces lone surrogates, which JSON can carry but tokenizers and Parquet cannot."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def digest_text(text: str) -> str:
    """Returns a short digest, to show in place of a text that may be secret."""
    return f"digest {hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Text is quoted, so that no other separator splits it, and never runs as a formula."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def counted(number: int, unit: str) -> str:
    return f"1 {unit}" if number == 1 else f"{number:,} {unit}s"


def some_of(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - IDS_SHOWN:,} more" if len(ids) > IDS_SHOWN else ""
    return ", ".join(ids[:IDS_SHOWN]) + more


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Numbers in them sort as numbers."""

    def key(name: str) -> list[str | float]:
        parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", name)
        return [float(part) if place % 2 else part for place, part in enumerate(parts)]

    return sorted(sorted(names), key=key)
