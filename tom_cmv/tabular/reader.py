"""The one reader of users' data: the tables or JSON records in a file."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from tom_cmv.support.errors import TomCmvError
from tom_cmv.tabular.containers import Stream, bounded_lines, refusing_broken, streams_in
from tom_cmv.tabular.damage import DamagedRecordError, FileHealth
from tom_cmv.tabular.json_values import PlacedValues, first_json_line, json_values
from tom_cmv.tabular.table_rows import (
    DELIMITERS,
    CountKnown,
    Row,
    Rows,
    csv_rows,
    most_known_cells,
    parquet_rows,
    xlsx_sheets,
)

HEADER_WITHIN = 30  # lines
MAX_NESTING = 100  # levels of JSON, which code that recurses can follow safely
HEADER_CELLS = 2  # A row with this many known cells shows that the file is a table.


class TableRows(NamedTuple):
    """The rows of a CSV file, a Parquet file or one sheet, with the header among them."""

    rows: Rows


class JsonRecords(NamedTuple):
    """The values of a JSON file, each with its place."""

    values: PlacedValues


def contents_of(
    stream: Stream,
    count_known: CountKnown,
    health: FileHealth,
    header_within: int = HEADER_WITHIN,
    max_nesting: int = MAX_NESTING,
) -> Iterator[TableRows | JsonRecords]:
    """Yields each sheet of a workbook, one item for any other file, and nothing for a blank one.

    `count_known` counts the cells of a row that the caller recognises, such as its column names.
    Lines that are not valid JSON are noted in `health`.
    """
    if stream.kind == "parquet":
        yield TableRows(parquet_rows(stream.name, stream.file))
    elif stream.kind == "xlsx":
        yield from map(TableRows, xlsx_sheets(stream.name, stream.file))
    else:
        lines = bounded_lines(stream.name, stream.file)
        first_lines = list(islice(lines, header_within))
        if _is_json(first_lines, count_known):
            yield JsonRecords(json_values(first_lines, lines, health, max_nesting))
        elif any(map(str.strip, first_lines)):
            yield TableRows(csv_rows(first_lines, lines, count_known))


def _is_json(first_lines: list[str], count_known: CountKnown) -> bool:
    """Returns whether a text's first lines are JSON rather than a table.

    A table's cell can hold lines of JSON, so a header above them makes the file a table.
    """
    if (start := first_json_line(first_lines)) is None:
        return False
    # A dump that was split by size opens with the tail of a record, whose keys are no header.
    above = [line for line in first_lines[:start] if '":' not in line]
    return all(most_known_cells(above, mark, count_known) < HEADER_CELLS for mark in DELIMITERS)


def whole_records(path: Path, count_known: CountKnown) -> Iterator[tuple[str, dict[Any, Any]]]:
    """Yields each record of a file with its place, and refuses the file if any is damaged."""
    with refusing_broken(str(path)), path.open("rb") as file:
        for stream in streams_in(str(path), file):
            health = FileHealth(stream.name)
            for place, record in records_in(stream, count_known, health):
                if isinstance(record, dict):
                    yield f"{stream.name}, {place}", record
                else:
                    health.skip(place, f"it is no row ({str(record)[:80]})")
                    break
            if health.damage.places:
                raise TomCmvError(f"Cannot read {stream.name}, {health.damage.places[0]}. Mend it.")


def records_in(stream: Stream, count_known: CountKnown, health: FileHealth) -> PlacedValues:
    """Yields each JSON value of a stream, or each table row as a dict, with its place.

    A table's header is its first row with two cells that `count_known` counts. A row that cannot be
    read is given as its error.
    """
    for content in contents_of(stream, count_known, health):
        if isinstance(content, TableRows):
            yield from _table(content.rows, count_known)
        else:
            yield from content.values


def _table(rows: Rows, count_known: CountKnown) -> PlacedValues:
    header: Row = []
    for place, row in rows:
        if isinstance(row, DamagedRecordError):
            yield place, row
        elif not header:
            header = row if count_known(row) >= HEADER_CELLS else []
        elif any(cell not in (None, "") for cell in row[len(header) :]):
            yield place, DamagedRecordError("it has more cells than the header; quote its text")
        elif any(cell not in (None, "") for cell in row) and list(row) != list(header):
            cells = ["" if cell is None else cell for cell in row]
            cells += [""] * (len(header) - len(cells))  # A short row lacks its last empty cells.
            yield place, dict(zip(header, cells, strict=False))
