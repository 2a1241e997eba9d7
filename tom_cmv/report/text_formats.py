"""Tables as Markdown, LaTeX and CSV. Nothing in a cell becomes markup or a formula."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from tom_cmv.report.blocks import PUBLISHED, Quotable, Table
from tom_cmv.report.chapters import Chapter
from tom_cmv.support.text import csv_text

LINES_ON_A_PAGE = 36
LATEX_NEEDS = "% Needs \\usepackage{adjustbox,booktabs}\n"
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
        "→": r"$\rightarrow$",
        "≤": r"$\le$",
        "−": "$-$",
        "–": "--",
        "“": "``",
        "”": "''",
    }
)


def markdown(chapters: Sequence[Chapter]) -> str:
    parts = []
    for chapter in chapters:
        parts += [f"# {_markdown(chapter.title)}", _markdown(chapter.first_screen.about)]
        parts += [f"> {_markdown(caution.text)}" for caution in chapter.cautions]
        for block in chapter.blocks:
            if isinstance(block, Quotable):
                parts += ["## Methods", _markdown(block.text)]
            elif isinstance(block, Table):
                parts += [f"## {_markdown(block.title)}", markdown_table(block)]
                parts += filter(None, [_markdown(block.note)])
    return "\n\n".join(parts) + "\n"


def markdown_table(table: Table) -> str:
    header, *rows = ([_markdown(cell) for cell in row] for row in (table.header, *table.rows))
    if table.published:
        rows.append([f"*{PUBLISHED}*", *[""] * len(header[1:])])
        rows += [[*map(_markdown, row)] for row in table.published]
    rule = ["---" if i < table.labels else "---:" for i in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def latex(chapter: Chapter, prefix: str) -> dict[str, str]:
    """Each table, and the methods, under a name that stays the same from report to report."""
    parts: dict[str, str] = {}
    for block in chapter.blocks:
        if isinstance(block, Quotable):
            parts["methods"] = (
                rf"{parts.pop('methods', '')}\paragraph{{Methods}} {_latex(block.text)} "
            )
        elif isinstance(block, Table):
            name = block.name or "-".join(re.findall("[a-z0-9]+", block.title.lower())[:9])
            name = next(n for n in (name, *(f"{name}-{i}" for i in range(2, 99))) if n not in parts)
            # A table is pasted alone, so its caption must say whose it is.
            source = "" if block.from_paper else f" {chapter.title}."
            caption = f"{block.title}.{source} {block.note}"
            parts[name] = _latex_table(block, caption, f"tab:{prefix}-{name}")
    return {f"{prefix}-{name}": f"{text}\n" for name, text in parts.items()}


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


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(map(_latex_cell, cells)) + r" \\"


def _latex_table(table: Table, caption: str, label: str) -> str:
    """It spans both columns of a page. A long one is split, since longtable needs one column."""
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    header, *rows = map(_latex_row, (table.header, *table.rows))
    if table.published:
        heading = rf"\midrule\multicolumn{{{len(columns)}}}{{l}}{{\emph{{{PUBLISHED}}}}} \\"
        rows += [heading, *map(_latex_row, table.published)]
    height = 1 + max((cell.count("\n") for row in table.rows for cell in row), default=0)
    lines = []
    for start in range(0, len(rows) or 1, size := LINES_ON_A_PAGE // height):
        first = rf"\caption{{{_latex(caption)}}}\label{{{label}}}"
        lines += [
            r"\begin{table*}[tp]\centering",
            rf"\caption{{Table~\ref{{{label}}}, continued.}}" if start else first,
            rf"\begin{{adjustbox}}{{max width=\linewidth}}\begin{{tabular}}{{{columns}}}",
            *(r"\toprule", header, r"\midrule", *rows[start : start + size], r"\bottomrule"),
            r"\end{tabular}\end{adjustbox}",
            r"\end{table*}",
        ]
    return "\n".join(lines)
