"""Text as it arrives from files and models."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import BinaryIO

from tom_cmv.support.progress import notify_once, printable

IDS_SHOWN = 10
MAX_GUESSED = 32_000_000  # A file of more bytes than this must be UTF-8, so that it can stream.
SAVE_AS_UTF8 = f"Save it as UTF-8. Other encodings are read only up to {MAX_GUESSED // 10**6} MB."


def text_lines(name: str, binary: BinaryIO, longest: int = -1) -> Iterator[str]:
    """Yields a file's lines, each ending in a newline however it was saved.

    A line of over `longest` characters comes in parts.

    Raises:
        UnicodeError: If a large file is not UTF-8, or one in UTF-16 is cut off.
    """
    import ftfy

    buffered = io.BufferedReader(binary, MAX_GUESSED + 1)  # type: ignore[type-var]
    start = buffered.peek()
    encoding = ftfy.guess_bytes(start)[1] if len(start) <= MAX_GUESSED else "utf-8"
    if encoding.startswith("utf"):
        decoded = io.TextIOWrapper(buffered, encoding)
        lines: Iterable[str] = iter(partial(decoded.readline, longest), "")
    else:
        # One stray or missing byte makes the guess wrong for a whole UTF-8 file, so each line's
        # encoding is guessed separately.
        lines = (_mended(name, line, encoding) for line in start.splitlines(keepends=True))
    for line in lines:
        yield line.lstrip("\ufeff")  # Joined files have a byte-order mark where each began.


def _mended(name: str, line: bytes, files_encoding: str) -> str:
    import ftfy

    text = ftfy.fix_encoding(ftfy.guess_bytes(line)[0])
    if text != line.decode(files_encoding):
        notify_once(
            f"{printable(name)} is not all in one encoding. It was mended, but a rare character "
            "may be wrong. To be sure, save it again as UTF-8."
        )
    return re.sub(r"\r\n?\Z", "\n", text)


def well_formed(text: str) -> str:
    """Replaces lone surrogates, which JSON can carry but tokenizers and Parquet cannot."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def digest_text(text: str) -> str:
    """Returns a short digest, to show in place of a text that may be secret."""
    return f"digest {hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Formats rows as CSV that is safe to open in a spreadsheet.

    Text is quoted, so that no other separator splits it, and never runs as a formula.
    """
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def listed(names: Iterable[str]) -> str:
    """Joins one or more names, as in "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def counted(number: int, unit: str) -> str:
    """Returns a number with its unit in the singular or plural, as in "1,200 posts"."""
    return f"1 {unit}" if number == 1 else f"{number:,} {unit}s"


def some_of(ids: Sequence[str]) -> str:
    """Lists the first few ids, and says how many more there are."""
    more = f" and {len(ids) - IDS_SHOWN:,} more" if len(ids) > IDS_SHOWN else ""
    return ", ".join(ids[:IDS_SHOWN]) + more


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Sorts names so that the numbers in them compare as numbers: "model-7" before "model-13"."""

    def key(name: str) -> list[str | float]:
        parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", name)
        return [float(part) if place % 2 else part for place, part in enumerate(parts)]

    return sorted(sorted(names), key=key)
