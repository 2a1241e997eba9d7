"""The rows of CSV, xlsx and Parquet files, each with its place, and the names of their columns."""

import csv
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain
from typing import Any, BinaryIO

from tom_cmv.support.errors import failing_as
from tom_cmv.tabular.containers import MAX_LINE
from tom_cmv.tabular.damage import DamagedRecordError

Row = Sequence[Any]
Rows = Iterator[tuple[str, Row | DamagedRecordError]]
CountKnown = Callable[[Row], int]

DELIMITERS = ",;\t|"


def most_known_cells(lines: list[str], delimiter: str, count_known: CountKnown) -> int:
    """Returns the most known cells that any one line has when it is split at `delimiter`."""
    return max((count_known(line[:10_000].split(delimiter)) for line in lines), default=0)


def csv_rows(first_lines: list[str], rest: Iterable[str], count_known: CountKnown) -> Rows:
    """Yields each row of a delimited text with its place, or an error in place of a bad row.

    The delimiter is the one that splits some line into the most known cells.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    delimiter = max(DELIMITERS, key=lambda mark: most_known_cells(first_lines, mark, count_known))
    lines = (line for line in chain(first_lines, rest) if line != "\x1a")
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    while True:
        place = f"line {reader.line_num + 1}"
        try:
            yield place, next(reader)
        except StopIteration:
            return
        except csv.Error:
            cause = f"its quotes do not match, up to line {reader.line_num}"
            yield place, DamagedRecordError(cause)


def xlsx_sheets(name: str, file: BinaryIO) -> Iterator[Rows]:
    """Returns the rows of each sheet of a workbook, with formulas as their saved values."""
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    def rows(sheet: Any) -> Rows:
        sheet.reset_dimensions()  # Some programs store a wrong size, which would hide rows.
        with _refusing_unreadable(name):
            for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
                cells = [unescape(cell) if isinstance(cell, str) else cell for cell in row]
                yield f"sheet {sheet.title}, row {number}", cells

    # The warnings concern styles, which we never read.
    with _refusing_unreadable(name), warnings.catch_warnings(action="ignore"):
        return map(rows, load_workbook(file, read_only=True, data_only=True).worksheets)


def parquet_rows(name: str, file: BinaryIO) -> Rows:
    """Yields a Parquet file's column names as a header, and then its rows, each with its place."""
    import pyarrow.parquet as pq

    with _refusing_unreadable(name):
        table = pq.ParquetFile(file)
        yield "the header", table.schema_arrow.names
        batches = table.iter_batches(batch_size=2000)
        cells = (
            zip(*(column.to_pylist() for column in batch.columns), strict=True) for batch in batches
        )
        for number, row in enumerate(chain.from_iterable(cells), 1):
            yield f"row {number}", row


def _refusing_unreadable(name: str) -> AbstractContextManager[None]:
    """Returns a context in which any exception becomes a TomCmvError about this file.

    Both openpyxl and pyarrow raise many kinds of error for a broken file.
    """
    fix = "Check that it is what its suffix says, or save it again."
    return failing_as(f"Cannot read {name}", fix, Exception)


def plain_name(name: object) -> str:
    """Reduces a column's name to lower-case letters and digits, so "Up Votes" gives "upvotes"."""
    return re.sub(r"[\W_]+", "", str(name)[:100].lower())
