"""A plan's folder: the plan, the sheets to hand out, and room for what comes back."""

from pathlib import Path

from tom_cmv.ratings.collecting import Collection
from tom_cmv.ratings.plan import COLLECTED_FILE, PLAN_FILE, RETURNED, SHEETS, Choice, Item, Plan
from tom_cmv.ratings.sheets import csv_sheet, page, workbook
from tom_cmv.support.errors import TomCmvError, failing_as
from tom_cmv.support.paths import make_folder
from tom_cmv.support.text import csv_text


def check_is_free(folder: Path) -> None:
    """Raises TomCmvError if the path is a file, or a folder with anything but hidden files.

    A plan is never replaced, since the sheets that raters hold can be read only with it.
    """
    if folder.is_file() or any(not path.name.startswith(".") for path in folder.glob("*")):
        raise TomCmvError(f"{folder} is not an empty folder. Name a new one with --out.")


def write_plan(folder: Path, plan: Plan) -> None:
    """Writes the plan and each rater's sheets, and makes the folder for the returned files."""
    files = {
        folder / ".gitignore": b"# This folder holds Reddit's text.\n*\n",
        folder / PLAN_FILE: plan.model_dump_json(indent=1).encode(),
    }
    writers = {"html": page, "xlsx": workbook, "csv": csv_sheet}
    for rater, sheet in plan.sheets.items():
        if not sheet:
            continue
        for suffix, write in writers.items():
            files[folder / SHEETS / f"{rater}.{suffix}"] = write(plan, rater)
    for name in (SHEETS, RETURNED):
        make_folder(folder / name, "--out")
    for path, content in files.items():
        with failing_as(f"Cannot write {path}", "Name another folder with --out."):
            path.write_bytes(content)


def write_collected(folder: Path, collection: Collection) -> Path:
    """Writes collected.csv, with a row for each rating, and returns its path.

    The file is for the user to analyse, and is never read back.
    """
    path = folder / COLLECTED_FILE
    items = collection.plan.items
    header = ["rater", *_cells(items[0], 0), "found_in"]
    rows = [
        [rater, *_cells(items[index], value).values(), place]
        for rater, index, value, place in collection.ratings
    ]
    with failing_as(f"Cannot write {path}", "Close it first."):
        if path.exists() and b"found_in" not in path.read_bytes()[:200]:
            raise TomCmvError(f"{path} is not ours to replace. Move it to {folder / RETURNED}.")
        path.write_bytes(csv_text([header, *rows]).encode("utf-8-sig", "replace"))
    return path


def _cells(item: Item, value: int) -> dict[str, object]:
    about = {"condition": item.condition, "post_id": item.post_id}
    if isinstance(item, Choice):
        letters = {"right_letter": item.right_letter, "rating": chr(value)}
        return {**about, "pair_id": item.pair_id, **letters}
    return {"model": item.model, **about, "reply_number": item.number, "rating": value}
