"""Runs `tom-cmv report`, and reads what it wrote."""

import json
from types import SimpleNamespace

from tests.support import succeed


def report(*logs, out):
    output = succeed("report", *logs, "--out", out)
    results = json.loads((out / "results.json").read_text())
    return SimpleNamespace(
        output=output,
        folder=out,
        studies=results["studies"],
        study=results["studies"][0],
        notices=" ".join(results["notices"]),
        page=(out / "report.html").read_text("utf-8"),
    )


def first_table(written, task):
    """Returns the first screen's table, as tables.md has it: the cells of each row by its name."""
    chapter = (written.folder / "tables.md").read_text("utf-8").partition(f"# {task}")[2]
    table = next(part for part in chapter.split("\n\n") if part.startswith("|"))
    rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines()]
    return {name: cells for name, *cells in rows[2:]}


def only(records, **wanted):
    (record,) = (r for r in records if all(r[key] == value for key, value in wanted.items()))
    return record
