"""Tables of posts, of comments, or of both."""

from collections.abc import Iterator
from itertools import islice

from tom_cmv.corpus.records import Comment, Message
from tom_cmv.corpus.sources.table_columns import Columns, columns_of
from tom_cmv.corpus.sources.table_records import TableLayout
from tom_cmv.corpus.sources.values import (
    NUMERIC_DATE,
    day_comes_first,
    is_ambiguous_date,
    read_date,
)
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter
from tom_cmv.tabular.damage import DamagedRecordError, FileHealth
from tom_cmv.tabular.reader import HEADER_WITHIN
from tom_cmv.tabular.table_rows import Row, Rows

MAX_ROWS_HELD = 50_000  # Rows wait in memory until a date shows whether the day comes first.


class UnknownFormatError(TomCmvError):
    """A file that holds no threads in any known layout.

    In a folder or an archive, such a file is passed over.
    """

    def __init__(self, name: str, why: str) -> None:
        super().__init__(
            f"{name} holds no threads: {why}. Give Reddit's JSON, a ConvoKit corpus, a pair file, "
            "or a table with columns such as id, title, selftext, link_id, body and score. A file "
            "that is packed, a workbook or Parquet needs the suffix that says so."
        )


def table_records(rows: Rows, health: FileHealth, reporter: Reporter) -> Iterator[Message]:
    """Finds a table's header and yields the records below it, noting damaged rows in `health`."""
    header, columns = _find_header(rows, health.name)
    layout = TableLayout(columns)
    date_columns = [
        places["created_utc"] for places in columns.all_places() if "created_utc" in places
    ]
    levels: set[bool] = set()
    for place, row, day_first in _with_day_order(rows, date_columns, health.name):
        try:
            if isinstance(row, DamagedRecordError):
                raise row
            if dates := _numeric_dates(row, date_columns):
                row = [read_date(c, day_first) if i in dates else c for i, c in enumerate(row)]
            if not _has_text(row) or list(row) == list(header):
                continue
            records = layout.records(row)
            _check_width(row, len(header), records, columns)
        except DamagedRecordError as error:
            health.skip(place, error)
            continue
        health.good += 1
        levels.update(record.top_level for record in records if isinstance(record, Comment))
        yield from records

    if not health.good and health.damage.count and "no post id" in health.damage.places[0]:
        raise TomCmvError(
            f"{health.name} has comments but no post bodies, and does not say which post each "
            "answers. Add a link_id or permalink column, and a table of the posts."
        )
    if levels == {True} and not (
        columns.has("parent_id") or columns.has("depth") or columns.numbered_replies
    ):
        reporter.notice(
            f"{health.name} has no parent_id column, so every comment counts as top-level."
        )


def _find_header(rows: Rows, name: str) -> tuple[Row, Columns]:
    for _, row in islice(rows, HEADER_WITHIN):
        if not isinstance(row, DamagedRecordError) and (columns := columns_of(row)).is_header:
            return row, columns
    raise UnknownFormatError(name, "it is not JSON, and no row names a title or body column")


def _has_text(cells: Row) -> bool:
    return any(cell is not None and str(cell).strip() for cell in cells)


def _check_width(row: Row, width: int, records: list[Message], columns: Columns) -> None:
    """Refuses a row that has text beyond the header, or that is short and lacks a score.

    Some programs leave out a row's last empty cells, so a short row alone is no fault.
    """
    lost_score = columns.has("score") and any(
        isinstance(r, Comment) and r.score is None for r in records
    )
    if _has_text(row[width:]) or (len(row) < width and lost_score):
        raise DamagedRecordError(f"it has {len(row)} cells, and the header has {width}")


def _with_day_order(
    rows: Rows, date_columns: list[int], name: str
) -> Iterator[tuple[str, Row | DamagedRecordError, bool | None]]:
    """Yields each row with its place and whether the day comes first in the table's dates.

    From an ambiguous date such as 01/02/2024, rows are held back until another shows the order.
    """
    day_first: bool | None = None
    held: list[tuple[str, Row | DamagedRecordError]] = []
    doubt = ""
    for place, row in rows:
        held.append((place, row))
        if day_first is None:
            for text in _numeric_dates(row, date_columns).values():
                if day_first is None:
                    day_first = day_comes_first(text)
                if not doubt and is_ambiguous_date(text):
                    doubt = f"{place}: the date {text[:40]!r}"
        if day_first is not None or not doubt:
            yield from ((where, cells, day_first) for where, cells in held)
            held.clear()
        elif len(held) > MAX_ROWS_HELD:
            break
    if held:
        raise TomCmvError(f"{name}, {doubt} could be day or month first. Save dates as YYYY-MM-DD.")


def _numeric_dates(row: Row | DamagedRecordError, date_columns: list[int]) -> dict[int, str]:
    if isinstance(row, DamagedRecordError):
        return {}
    cells = {index: row[index] for index in date_columns if index < len(row)}
    return {
        i: cell for i, cell in cells.items() if isinstance(cell, str) and NUMERIC_DATE.match(cell)
    }
