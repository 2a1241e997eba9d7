"""The rows of CSV, xlsx and Parquet files, each with its place."""

import csv
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO

from tom_cmv.support.errors import TomCmvError, first_line
from tom_cmv.tabular.damage import DamagedRecordError
from tom_cmv.tabular.lines import MAX_LINE

Row = Sequence[Any]
Rows = Iterator[tuple[str, Row | DamagedRecordError]]
CountKnown = Callable[[Row], int]

DELIMITERS = ",;\t|"


def most_known_cells(lines: list[str], delimiter: str, count_known: CountKnown) -> int:
    return max((count_known(line[:10_000].split(delimiter)) for line in lines), default=0)


def csv_rows(first_lines: list[str], rest: Iterable[str], count_known: CountKnown) -> Rows:
    """The delimiter is the one that splits some line into the most known cells."""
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
            yield (
                place,
                DamagedRecordError(f"its quotes do not match, up to line {reader.line_num}"),
            )


def xlsx_sheets(name: str, file: BinaryIO) -> Iterator[Rows]:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    def rows(sheet: Any) -> Rows:
        sheet.reset_dimensions()  # Some programs store a wrong size, which would hide rows.
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = [unescape(cell) if isinstance(cell, str) else cell for cell in row]
            yield f"sheet {sheet.title}, row {number}", cells

    try:
        with warnings.catch_warnings(action="ignore"):  # They concern styles, which we never read.
            workbook = load_workbook(file, read_only=True, data_only=True)
    except Exception as error:
        raise _unreadable(name, error) from error
    return (_guarded(name, rows(sheet)) for sheet in workbook.worksheets)


def parquet_rows(name: str, file: BinaryIO) -> Rows:
    import pyarrow.parquet as pq

    def rows() -> Rows:
        table = pq.ParquetFile(file)
        yield "the header", table.schema_arrow.names
        batches = table.iter_batches(batch_size=2000)
        cells = (
            zip(*(column.to_pylist() for column in batch.columns), strict=True) for batch in batches
        )
        for number, row in enumerate(chain.from_iterable(cells), 1):
            yield f"row {number}", row

    return _guarded(name, rows())


def _guarded(name: str, rows: Rows) -> Rows:
    try:
        yield from rows
    except Exception as error:  # Both libraries raise many kinds of error for a broken file.
        raise _unreadable(name, error) from error


def _unreadable(name: str, error: Exception) -> TomCmvError:
    return TomCmvError(
        f"Cannot read {name} ({first_line(error)}). Check that it is what its suffix says, or save "
        "it again."
    )
