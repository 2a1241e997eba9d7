"""The one reader of users' data: the tables or JSON records in a file."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tom_cmv.tabular.containers import Stream, bounded_lines
from tom_cmv.tabular.damage import FileHealth
from tom_cmv.tabular.json_values import PlacedValues, first_json_line, json_values
from tom_cmv.tabular.table_rows import (
    DELIMITERS,
    CountKnown,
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
    rows: Rows


class JsonRecords(NamedTuple):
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
    """A table's cell can hold lines of JSON, so a header above them makes the file a table."""
    if (start := first_json_line(first_lines)) is None:
        return False
    # A dump that was split by size opens with the tail of a record, whose keys are no header.
    above = [line for line in first_lines[:start] if '":' not in line]
    return all(most_known_cells(above, mark, count_known) < HEADER_CELLS for mark in DELIMITERS)
