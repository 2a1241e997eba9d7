"""Writes the file of described states. Cells that it already has, corrected or not, stay."""

from collections.abc import Mapping
from pathlib import Path

from inspect_ai.model import GenerateConfig

from tom_cmv.prompts.conditions import States
from tom_cmv.prompts.describing import STATES, SUMMARY, describe
from tom_cmv.prompts.state_table import StateTable, read_state_table
from tom_cmv.running.asking import Asker, UnansweredError
from tom_cmv.running.many_calls import load_model, run_jobs
from tom_cmv.running.outcome import PASSING
from tom_cmv.running.settings import room_to_think
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.paths import make_folder
from tom_cmv.support.progress import Reporter
from tom_cmv.support.text import csv_text
from tom_cmv.support.whole_files import replace_all, staged
from tom_cmv.tabular.names import plain_name

AUTHOR = "model_labelled_by"
_COLUMNS = {plain_name(name): name for name in (*STATES, SUMMARY, AUTHOR)}


def write_states(
    posts: Mapping[str, States], model_name: str, out: Path, reporter: Reporter
) -> dict[str, bool]:
    """Fills what `out` lacks. Gives the posts that still lack any, and whether each was refused."""
    model = load_model(model_name, "model")
    table = _earlier_table(out, str(model))
    rows = {
        key: {c: table.rows.get(key, {}).get(plain_name(c), "") for c in (*STATES, SUMMARY)}
        for key in posts
    }
    asked = {key: dict(row) for key, row in rows.items() if not all(row.values())}
    if not asked:
        return {}
    make_folder(out.parent, "--out")
    with staged(out, b" "):  # A folder that cannot be written shows before the first call.
        pass
    config = GenerateConfig(temperature=0, max_tokens=room_to_think(model))
    asker = Asker(model, config, f"states|model:{model}")

    async def fill(key: str) -> None:
        await describe(posts[key], asked[key], asker)

    try:
        results = run_jobs(asker, fill, [(key, key) for key in asked], reporter, "States")
    finally:
        written = {
            key: {plain_name(c): text for c, text in row.items() if not rows[key][c]}
            | {plain_name(AUTHOR): str(model)}
            for key, row in asked.items()
            if row != rows[key]
        }
        if written:
            # The file is read again, since somebody may have corrected it meanwhile.
            _write(out, _earlier_table(out, str(model)), written)
    return {
        key: isinstance(result, UnansweredError) and result.cause not in PASSING
        for key, result in zip(asked, results, strict=True)
        if not all(asked[key].values())
    }


def _earlier_table(out: Path, model: str) -> StateTable:
    if out.suffix.lower() != ".csv":
        raise TomCmvError("The states are written as CSV. Give --out a name that ends in .csv.")
    if not out.exists():
        return StateTable({}, {})
    table = read_state_table(out)
    authors = {row.get(plain_name(AUTHOR)) for row in table.rows.values()}
    if plain_name(AUTHOR) not in table.columns or authors - {model, ""}:
        raise TomCmvError(
            f"{out} was not written by {model}, so it is left alone. Give another --out."
        )
    return table


def _write(out: Path, table: StateTable, written: Mapping[str, Mapping[str, str]]) -> None:
    columns = _COLUMNS | table.columns
    rows = [
        [
            key,
            *(table.rows.get(key, {}).get(c) or written.get(key, {}).get(c, "") for c in columns),
        ]
        for key in sorted(table.rows.keys() | written.keys())
    ]
    # Without the byte-order mark, Excel would not read the file as UTF-8.
    replace_all({out: csv_text([["id", *columns.values()], *rows]).encode("utf-8-sig")})
