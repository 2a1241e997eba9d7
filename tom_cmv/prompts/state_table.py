"""A user's table of states: a row for each post, with its id and any other columns."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.text import well_formed
from tom_cmv.tabular.reader import whole_records
from tom_cmv.tabular.table_rows import Row, plain_name

_ID_COLUMNS = ("id", "postid")


@dataclass(frozen=True)
class StateTable:
    """The columns and rows of a user's file, with every cell as text."""

    columns: dict[str, str]  # Each column's header as it was typed, under its plain name.
    rows: dict[str, dict[str, str]]  # The keys are a post's id, then a column's plain name.


def read_state_table(path: Path, what: str = "states") -> StateTable:
    """Reads a file with a row for each post. `what` names its contents in error messages."""
    if not path.is_file():
        raise TomCmvError(f"There is no file of {what} at {path}. Check the path.")
    table = StateTable({}, {})
    for place, record in whole_records(path, _header_cells):
        _add(table, record, place)
    if not table.rows:
        raise TomCmvError(f"{path} holds no {what}. It needs an id column and at least one more.")
    return table


def _header_cells(row: Row) -> int:
    """Counts the cells of a row that could be column names, or returns 0 if none is the id.

    The other columns can have any names, so all count in a row that names the id.
    """
    names = [name for cell in row if cell is not None and (name := plain_name(cell))]
    return len(names) if any(name in _ID_COLUMNS for name in names) else 0


def _add(table: StateTable, record: dict[Any, Any], place: str) -> None:
    row = {plain_name(key): _text(value) for key, value in record.items() if plain_name(key)}
    post_id = next((row[key] for key in _ID_COLUMNS if row.get(key)), "").removeprefix("t3_")
    if not post_id:
        return  # This is a note or a total under the table. A post that is missing is named later.
    if table.rows.setdefault(post_id, row) != row:
        raise TomCmvError(f"{place} gives the post {post_id} a second time. Keep one row for it.")
    for key in record:
        if plain_name(key) not in ("", *_ID_COLUMNS):
            table.columns.setdefault(plain_name(key), str(key).strip())


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = well_formed("" if value is None else str(value)).replace("\r\n", "\n").strip()
    # An apostrophe only keeps a spreadsheet from running such a cell as a formula.
    return re.sub(r"\A'(?=[=+@-])", "", text)
