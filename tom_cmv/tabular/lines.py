"""Lines of text, with a limit on their size."""

from collections.abc import Iterator
from typing import BinaryIO

from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.text import NotUtf8Error, text_stream

MAX_LINE = 64_000_000  # characters in a line, or in a JSON value that spans lines


def bounded_lines(name: str, binary: BinaryIO) -> Iterator[str]:
    text, number = text_stream(binary), 0
    try:
        while line := text.readline(MAX_LINE + 1):
            number += 1
            if len(line) > MAX_LINE:
                raise too_long(f"{name}, line {number},")
            yield line.lstrip("\ufeff")  # Joined files have a byte-order mark where each began.
    except NotUtf8Error as error:
        raise NotUtf8Error(name) from error


def too_long(what: str) -> TomCmvError:
    return TomCmvError(
        f"{what} is over the limit of {MAX_LINE:,} characters. Save it with one record a line."
    )
