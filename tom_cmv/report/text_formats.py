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
# Matches a character that Markdown would read as markup, such as the * and ] in "*a* [b](c)".
# An underscore inside a word, and a bracket that starts no link, need no escape.
_MARKDOWN_MARKUP = re.compile(
    r"""
    [\\`*|<>&$~\#]    # a character that is always escaped
    | (?<!\w)_        # an underscore at the start of a word
    | _(?!\w)         # or at its end
    | \](?=[(\[:])    # a bracket that ends the text of a link or the label of its definition
    """,
    re.X,
)
# Matches the hyphen in "-0.5", but none in "gpt-4" or "--5".
_MINUS_SIGN = re.compile(
    r"""
    (?<![\w-])    # not after a word or another hyphen
    -
    (?=\d)        # before a digit
    """,
    re.X,
)


def markdown(chapters: Sequence[Chapter]) -> str:
    """Returns the chapters' warnings, tables and methods as one Markdown document."""
    parts = []
    for chapter in chapters:
        parts += [f"# {_markdown(chapter.title)}", _markdown(chapter.first_screen.about)]
        parts += [f"> {_markdown(caution.text)}" for caution in chapter.cautions]
        for block in chapter.blocks:
            if isinstance(block, Quotable):
                parts += ["## Methods", _markdown(block.text)]
            elif isinstance(block, Table):
                parts += [f"## {_markdown(block.title)}", markdown_table(block)]
                if note := _markdown(block.note):
                    parts.append(note)
    return "\n\n".join(parts) + "\n"


def markdown_table(table: Table) -> str:
    """Returns a table in Markdown's pipe syntax, with its figures aligned right."""
    header = [_markdown(cell) for cell in table.header]
    rows = [[_markdown(cell) for cell in row] for row in table.rows]
    if table.published:
        padding = [""] * (len(header) - 1)
        rows.append([f"*{PUBLISHED}*", *padding])
        rows += [[_markdown(cell) for cell in row] for row in table.published]
    rule = ["---" if i < table.labels else "---:" for i in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def latex(chapter: Chapter, prefix: str) -> dict[str, str]:
    """Returns the LaTeX of each table and of the methods, named the same in every report."""
    parts: dict[str, str] = {}
    for block in chapter.blocks:
        if isinstance(block, Quotable):
            parts["methods"] = (
                rf"{parts.pop('methods', '')}\paragraph{{Methods}} {_latex(block.text)} "
            )
        elif isinstance(block, Table):
            stem = block.name or "-".join(re.findall("[a-z0-9]+", block.title.lower())[:9])
            candidates = [stem, *(f"{stem}-{number}" for number in range(2, 99))]
            name = next(candidate for candidate in candidates if candidate not in parts)
            # A table is pasted alone, so its caption must name its study.
            source = "" if block.from_paper else f" {chapter.title}."
            caption = f"{block.title}.{source} {block.note}"
            parts[name] = _latex_table(block, caption, f"tab:{prefix}-{name}")
    return {f"{prefix}-{name}": f"{text}\n" for name, text in parts.items()}


def as_csv(records: Sequence[Mapping[str, Any]]) -> str:
    """Returns the records as CSV, with a column for every key that any of them has.

    Each kind of task has some columns of its own, which are empty in the other's rows.
    """
    if not records:
        return ""
    header = list(dict.fromkeys(key for record in records for key in record))
    rows = [[record.get(key) for key in header] for record in records]
    return csv_text([header, *rows])


def _markdown(text: str) -> str:
    """Puts the text on one line and escapes whatever Markdown would read as markup."""
    return _MARKDOWN_MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    escaped = " ".join(text.split()).translate(_LATEX)
    return _MINUS_SIGN.sub("$-$", escaped)


def _latex_cell(text: str) -> str:
    lines = [_latex(line) for line in text.split("\n")]
    stacked = r"\\".join(lines)
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{stacked}\end{{tabular}}" if lines[1:] else stacked


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(map(_latex_cell, cells)) + r" \\"


def _latex_table(table: Table, caption: str, label: str) -> str:
    """Returns a table as one or more `table*` floats, which span both columns of a page.

    A long table is split into several, since longtable works only in a one-column layout.
    """
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    header, *rows = map(_latex_row, (table.header, *table.rows))
    if table.published:
        heading = rf"\midrule\multicolumn{{{len(columns)}}}{{l}}{{\emph{{{PUBLISHED}}}}} \\"
        rows += [heading, *map(_latex_row, table.published)]
    height = 1 + max((cell.count("\n") for row in table.rows for cell in row), default=0)
    rows_per_page = LINES_ON_A_PAGE // height
    lines = []
    for start in range(0, len(rows) or 1, rows_per_page):
        first = rf"\caption{{{_latex(caption)}}}\label{{{label}}}"
        lines += [
            r"\begin{table*}[tp]\centering",
            rf"\caption{{Table~\ref{{{label}}}, continued.}}" if start else first,
            rf"\begin{{adjustbox}}{{max width=\linewidth}}\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows[start : start + rows_per_page],
            r"\bottomrule",
            r"\end{tabular}\end{adjustbox}",
            r"\end{table*}",
        ]
    return "\n".join(lines)
