"""A file's records as dicts, whether it holds JSON or tables with a header."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tom_cmv.support.errors import TomCmvError
from tom_cmv.tabular.containers import Stream, refusing_broken, streams_in
from tom_cmv.tabular.damage import DamagedRecordError, FileHealth
from tom_cmv.tabular.json_values import PlacedValues
from tom_cmv.tabular.reader import HEADER_CELLS, TableRows, contents_of
from tom_cmv.tabular.table_rows import CountKnown, Row, Rows


def whole_records(path: Path, count_known: CountKnown) -> Iterator[tuple[str, dict[Any, Any]]]:
    """Each with its place, from a file in which nothing may be damaged."""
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
    """A table's header is its first row with two cells that `count_known` counts. A row that
    cannot be read is given as its error."""
    for content in contents_of(stream, count_known, health):
        yield from (
            _table(content.rows, count_known) if isinstance(content, TableRows) else content.values
        )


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
            cells = ["" if cell is None else cell for cell in (*row, *[None] * len(header))]
            yield place, dict(zip(header, cells, strict=False))
