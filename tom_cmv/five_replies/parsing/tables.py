"""Reads a Markdown table as a list, with one item a row."""

import re
from collections import defaultdict
from typing import NamedTuple

from tom_cmv.five_replies.parsing.headings import NAMES_REPLIES

_RULE = re.compile(r"(?=.*\|)(?=.*-)[ |:-]++")  # The line under a header, such as "|---|:-:|".
_BORDER = re.compile(r"(?<!\\)\|")  # A bar that is not escaped.
_LINE_BREAK = re.compile(r"<br ?/?>", re.I)


class TableItems(NamedTuple):
    """A table's header, the cells of one column, and the index of the line after the table."""

    header: str
    items: list[str]
    end: int


def table_at(lines: list[str], start: int) -> TableItems | None:
    """Returns the table whose header is the line at `start`, or None if there is none.

    The items come from the fullest column that is named for replies, else from the fullest of all.
    """
    if "|" not in lines[start] or start + 1 == len(lines) or not _RULE.fullmatch(lines[start + 1]):
        return None
    end = next((i for i in range(start + 2, len(lines)) if "|" not in lines[i]), len(lines))
    header = _cells(lines[start])
    columns: defaultdict[int, list[str]] = defaultdict(list)
    for line in lines[start + 2 : end]:
        for index, cell in enumerate(_cells(line)[: len(header)]):
            columns[index].append(cell)
    # A column named "Reply" may hold only the numbers, or a title for each.
    named = [
        index
        for index, cells in columns.items()
        if NAMES_REPLIES.search(header[index]) and any(len(cell.split()) > 3 for cell in cells)
    ]
    chosen = max(named or columns, key=lambda index: sum(map(len, columns[index])), default=0)
    items = [_LINE_BREAK.sub("\n", cell).replace(r"\|", "|") for cell in columns[chosen]]
    return TableItems(" ".join(header), items, end)


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in _BORDER.split(row.strip().removeprefix("|"))]
