"""Finds the answers in one returned file, wherever its rows and columns have been moved."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

from tom_cmv.ratings.plan import ROW_ID
from tom_cmv.support.errors import TomCmvError
from tom_cmv.tabular.containers import Stream, refusing_broken, streams_in
from tom_cmv.tabular.damage import DamagedRecordError, FileHealth
from tom_cmv.tabular.reader import HEADER_CELLS, TableRows, contents_of
from tom_cmv.tabular.table_rows import Row, Rows

# The heading of a column of answers, such as "rating" or "My answers (yes/no)". The page's
# JavaScript uses this pattern too, so it cannot be in verbose mode.
ANSWER_HEADER = re.compile(r"\W*(\w+[ _])?(rating|answer|verdict)s?(\b|_).{0,40}", re.I | re.S)
REPLY_HEADERS = ("reply", "reply a")
PAGE_COLUMN = "on_page"  # It marks a file saved from the page, where empty means cleared.
_HEADER_WITHIN = 500  # Sorting a sheet can move its header far down.
_UNREAD_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers", ".pdf", ".docx")


class Entry(NamedTuple):
    """A row of a returned sheet."""

    place: str
    row_id: str | None
    answers: list[str]  # There are several if the rater added a column.
    beside: list[str]  # An answer can land in these cells, right of its column, by mistake.
    reply: str


class Copy(NamedTuple):
    """One table of a returned file: a rater's sheet as it was at one time."""

    file: str
    is_from_page: bool
    entries: list[Entry]


def copies_in(path: Path, name: str) -> Iterator[Copy | str]:
    """Yields each table of a returned file, and a message for each thing that cannot be read."""
    if path.suffix.lower() in _UNREAD_SUFFIXES:
        yield f"{name}: this kind of file cannot be read. Save a copy as xlsx or CSV."
        return
    try:
        with refusing_broken(name), path.open("rb") as file:
            for stream in streams_in(name, file):
                yield from _stream_copies(stream)
    except TomCmvError as error:
        yield f"{name}: {error.message}"


def _stream_copies(stream: Stream) -> Iterator[Copy | str]:
    if PurePath(stream.name).suffix.lower() in (".html", ".htm"):
        yield f'{stream.name}: a page holds no answers. Ask for the file from "Save answers".'
        return
    has_ids = False
    for rows in _tables(stream):
        table = [(f"{stream.name}, {place}", cells) for place, cells in rows]
        filled = [(place, _texts(row)) for place, row in table if not isinstance(row, Exception)]
        has_header = any("id" in map(str.lower, row) and _answer_columns(row) for _, row in filled)
        if not has_header and not any(_row_id(cells) for _, cells in filled):
            continue  # This table holds only notes.
        has_ids = True
        for place, row in table:
            if isinstance(row, DamagedRecordError):
                yield f"{place}: {row}. Save the file again from a spreadsheet."
        yield _copy_of(stream.name, filled)
    if not has_ids:
        yield f"{stream.name}: it has no row ids. If it is no sheet, move it elsewhere."


def _tables(stream: Stream) -> Iterator[Rows]:
    for content in contents_of(stream, _known_cells, FileHealth(stream.name), _HEADER_WITHIN):
        if not isinstance(content, TableRows):
            continue
        if stream.kind == "text":
            # A cell can hold many lines, so name the row as a spreadsheet numbers it.
            yield ((f"row {number}", cells) for number, (_, cells) in enumerate(content.rows, 1))
        else:
            yield content.rows


def _copy_of(file: str, table: list[tuple[str, list[str]]]) -> Copy | str:
    """Reads a table's rows as entries, or returns a message if it has no rating column.

    The header may be in any row, since sorting a sheet can move it.
    """
    headers = [cells for _, cells in table if _answer_columns(cells) and not _row_id(cells)]
    if not headers:
        place = next(place for place, cells in table if _row_id(cells))
        return f'{place}: no column of this table is headed "rating". Put the header back.'
    header = max(headers, key=_known_cells)
    columns = _answer_columns(header)
    reply = next((i for i, name in enumerate(header) if name.lower() in REPLY_HEADERS), None)
    entries = []
    for place, cells in table:
        if cells == header:
            continue
        padded = cells + [""] * len(header)
        answers = [padded[column] for column in columns if padded[column]]
        beside = padded[columns[-1] + 1 :]
        shown = "" if reply is None else padded[reply]
        entries.append(Entry(place, _row_id(padded), answers, beside, shown))
    return Copy(file, PAGE_COLUMN in header, entries)


def _texts(row: Row) -> list[str]:
    return ["" if cell is None else str(cell).strip().strip("\u200b") for cell in row]


def _row_id(cells: list[str]) -> str | None:
    bare = (cell.strip("'\" ").lower() for cell in cells if len(cell) < 30)
    return next(filter(ROW_ID.fullmatch, bare), None)


def _answer_columns(cells: list[str]) -> list[int]:
    return [index for index, cell in enumerate(cells) if ANSWER_HEADER.fullmatch(cell)]


def _known_cells(row: Row) -> int:
    """Scores how much a row looks like part of a sheet, for the reader that detects tables."""
    names = [cell.strip('"').lower() for cell in _texts(row)]
    headings = sum(name in ("id", "post", "reply", "rating") for name in names)
    # A row id shows that this is a sheet as surely as the header does.
    return headings + (HEADER_CELLS if _row_id(names) else 0)
