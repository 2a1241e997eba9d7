"""Tables as Markdown, LaTeX and CSV. Nothing in a cell becomes markup or a formula."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from tom_cmv.report.blocks import Quotable, Table
from tom_cmv.report.chapters import Chapter
from tom_cmv.support.text import csv_text

LONG_TABLE_LINES = 45
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as arguments of the \\ before it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "±": r"$\pm$",
        "≤": r"$\le$",
        "−": "$-$",
        "–": "--",
    }
)


def markdown(chapters: Sequence[Chapter]) -> str:
    parts = []
    for chapter in chapters:
        parts += [f"# {_markdown(chapter.title)}"]
        parts += [f"> {_markdown(caution.text)}" for caution in chapter.cautions]
        parts += map(_markdown, chapter.summary)
        for block in chapter.blocks:
            if isinstance(block, Quotable):
                parts += ["## Methods", _markdown(block.text)]
            elif isinstance(block, Table):
                parts += [f"## {_markdown(block.title)}", markdown_table(block)]
                parts += filter(None, [_markdown(block.note)])
    return "\n\n".join(parts) + "\n"


def markdown_table(table: Table) -> str:
    header, *rows = ([_markdown(cell) for cell in row] for row in (table.header, *table.rows))
    rule = ["---" if i < table.labels else "---:" for i in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def latex(chapters: Sequence[Chapter]) -> str:
    parts = [r"% Needs \usepackage{adjustbox,booktabs,longtable}"]
    for chapter in chapters:
        for block in chapter.blocks:
            if isinstance(block, Quotable):
                parts.append(rf"\paragraph{{Methods}} {_latex(block.text)}")
            elif isinstance(block, Table):
                # A table is pasted alone, so its caption must say whose it is.
                source = "" if block.from_paper else f" {chapter.title}."
                parts.append(_latex_table(block, f"{block.title}.{source} {block.note}"))
    return "\n\n".join(parts) + "\n"


def as_csv(records: Sequence[Mapping[str, Any]]) -> str:
    """Each kind of task has some columns of its own, which are empty in the other's rows."""
    header = list(dict.fromkeys(key for record in records for key in record))
    return csv_text([header, *(map(record.get, header) for record in records)]) if records else ""


def _markdown(text: str) -> str:
    """An underscore inside a word, and a bracket that opens no link, are text already."""
    return re.sub(
        r"[\\`*|<>&$~#]|(?<!\w)_|_(?!\w)|\](?=[(\[:])", r"\\\g<0>", " ".join(text.split())
    )


def _latex(text: str) -> str:
    escaped = " ".join(text.split()).translate(_LATEX)
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", escaped)


def _latex_cell(text: str) -> str:
    lines = [_latex(line) for line in text.split("\n")]
    stacked = r"\\".join(lines)
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{stacked}\end{{tabular}}" if lines[1:] else stacked


def _latex_table(table: Table, caption: str) -> str:
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    header, *rows = (" & ".join(map(_latex_cell, r)) + r" \\" for r in (table.header, *table.rows))
    caption = rf"\caption{{{_latex(caption)}}}"
    top = [r"\toprule", header, r"\midrule"]
    if sum(1 + max(cell.count("\n") for cell in row) for row in table.rows) > LONG_TABLE_LINES:
        opening = rf"{{\tiny\setlength{{\tabcolsep}}{{2pt}}\begin{{longtable}}{{{columns}}}"
        head = [caption + r"\\", *top, r"\endfirsthead", *top, r"\endhead"]
        return "\n".join([opening, *head, *rows, r"\bottomrule", r"\end{longtable}}"])
    return "\n".join(
        [
            r"\begin{table}[htbp]\centering",
            caption,
            rf"\begin{{adjustbox}}{{max width=\linewidth}}\begin{{tabular}}{{{columns}}}",
            *top,
            *rows,
            r"\bottomrule",
            r"\end{tabular}\end{adjustbox}",
            r"\end{table}",
        ]
    )
