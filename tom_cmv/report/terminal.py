"""Prints each task's first screen in a terminal, without breaking any word across lines."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len

from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import PUBLISHED, Table
from tom_cmv.report.chapters import title_of
from tom_cmv.report.sections.cautions import cautions
from tom_cmv.support.progress import console, printable

_GAP = "  "
_CELL_WIDTHS = (18, 15)  # The first holds any verdict on one line, and the second any interval.


def print_first_screens(analyses: Sequence[Analysis]) -> None:
    """Prints each study's table with its warnings, and then the tables' notes without repeats."""
    notes = []
    for analysis in analyses:
        first = analysis.first_screen
        _say(title_of(analysis, analyses), "bold")
        _say(first.about)
        for line in _lines(first.narrow_table, console().width):
            console().print(printable(line), soft_wrap=True)
        for caution in cautions(analysis):
            _say(caution.text, "yellow")
        _say("\n".join(first.commands))
        console().print()
        notes += first.narrow_table.note.splitlines()
    _say("\n".join(dict.fromkeys(notes)), "dim")


def _say(text: str, style: str = "") -> None:
    for line in _wrapped(printable(text), console().width):
        console().print(line, style=style, soft_wrap=True)


def _wrapped(text: str, width: int) -> list[str]:
    return [
        part
        for line in text.split("\n")
        for part in textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)
    ]


def _lines(table: Table, width: int) -> list[str]:
    """Returns the table's lines in the shortest layout that fits the width.

    Rich's own tables would break a long name, which here gets a line of its own.
    """
    layouts = [list(_layout(table, width, cell_width)) for cell_width in _CELL_WIDTHS]
    return min(layouts, key=lambda lines: (max(map(cell_len, lines)) > width, len(lines)))


def _layout(table: Table, width: int, cell_width: int) -> Iterator[str]:
    """Yields the table's lines, with its figures wrapped at `cell_width` and aligned right."""
    rows = [table.header, *table.rows, *table.published]
    cells = [[_wrapped(cell, cell_width) for cell in row[1:]] for row in rows]
    widths = [
        max(len(line) for cell in column for line in cell) for column in zip(*cells, strict=True)
    ]
    room_for_names = width - sum(len(_GAP) + size for size in widths)
    indent = min(max(cell_len(row[0]) for row in rows), room_for_names) + len(_GAP)
    for number, (row, row_cells) in enumerate(zip(rows, cells, strict=True)):
        name = row[0]
        if number == 1 + len(table.rows):
            yield from _wrapped(PUBLISHED, width)
        first, *rest = (
            (" " * indent + _GAP.join(map(str.rjust, parts, widths))).rstrip()
            for parts in zip_longest(*row_cells, fillvalue="")
        )
        # The name shares the first line if it fits in the blank space before the figures.
        if first.startswith(" " * cell_len(name + _GAP)):
            yield name + first[cell_len(name) :]
        else:
            yield from _wrapped(name, width)
            yield first
        yield from rest
