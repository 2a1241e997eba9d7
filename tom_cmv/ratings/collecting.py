"""Gathers the ratings in a plan's folder. What is unclear is named and left out."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tom_cmv.ratings.clearing import gaps_in
from tom_cmv.ratings.plan import COLLECTED_FILE, PLAN_FILE, SHEETS, Item, Plan, Row, read_plan
from tom_cmv.ratings.returned import Copy, Entry, copies_in
from tom_cmv.tabular.containers import is_clutter


class Rating(NamedTuple):
    """One rater's answer about one item, and where in the returned files it was written."""

    rater: str
    item: int
    value: int
    place: str


class Rated(NamedTuple):
    """An item, with the value that each of its raters gave it."""

    item: Item
    values: dict[str, int]  # The keys are raters, in the plan's order.


@dataclass(frozen=True)
class Collection:
    """A plan, with the ratings that were read for it and the messages about them."""

    plan: Plan
    ratings: list[Rating]
    problems: list[str]
    notices: list[str]  # Unlike a problem, a notice leaves nothing out.

    @cached_property
    def rated(self) -> list[Rated]:
        """The items that have at least one rating, in the plan's order."""
        values: defaultdict[int, dict[str, int]] = defaultdict(dict)
        for rating in self.ratings:
            values[rating.item][rating.rater] = rating.value
        return [Rated(self.plan.items[index], values[index]) for index in sorted(values)]


def collect(folder: Path) -> Collection:
    """Reads the plan and the returned files in a folder, and gathers the clear ratings.

    An answer that is unreadable, contradicted or cleared is left out, and named in `problems`.
    """
    plan = read_plan(folder)
    reader = _Reader(plan)
    copies, ratings, problems, notices = [], [], [], []
    for path in _returned_files(folder):
        for copy in copies_in(path, path.relative_to(folder).as_posix()):
            if isinstance(copy, str):
                problems.append(copy)
            else:
                copies.append(copy)
                problems += reader.take_all(copy)
    for gap in gaps_in(copies, plan):
        if gap.is_left_out:
            reader.doubted.update(gap.row_ids)
            problems.append(gap.message)
        else:
            notices.append(gap.message)
    for row_id, (rater, item) in plan.rows.items():
        answers = reader.answers[row_id]
        if len(answers) > 1:
            both = " and ".join(f"{plan.scale.typed(v)} ({place})" for v, place in answers.items())
            problems.append(f"{rater} gave different answers for {row_id}: {both}. Keep one.")
        elif answers and row_id not in reader.doubted:
            value, place = next(iter(answers.items()))
            ratings.append(Rating(rater, item, value, place))
    return Collection(plan, ratings, problems, [*notices, *_awaited(plan, ratings)])


def _awaited(plan: Plan, ratings: list[Rating]) -> Iterator[str]:
    """Yields a notice naming the raters who owe second ratings, if any do.

    The raters who have finished may share no item, so this shows whose sheets are needed.
    """
    given = {Row(rating.rater, rating.item) for rating in ratings}
    begun = {plan.items[item].subject for _, item in given if not plan.items[item].is_human}
    owed = Counter(
        row.rater
        for row in plan.rows.values()
        if plan.items[row.item].subject in begun and row not in given
    )
    if owed:
        raters = ", ".join(f"{rater} ({count:,})" for rater, count in owed.most_common())
        yield f"Each {plan.unit} needs two ratings. Second ratings are due from {raters}."


def _returned_files(folder: Path) -> Iterator[Path]:
    """Yields every file under the folder that may hold answers.

    The whole folder is searched, since people also fill in the sheets where they are, or drop them
    beside the plan.
    """
    reports = {path.relative_to(folder) for path in _report_files(folder)}
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        is_ours = inside.as_posix() in (PLAN_FILE, COLLECTED_FILE) or (
            inside.parts[0] == SHEETS and path.suffix == ".html"
        )
        is_report = inside in reports
        is_system = path.name.lower() in ("thumbs.db", "desktop.ini") or is_clutter(inside)
        if path.is_file() and not (is_ours or is_system or is_report):
            yield path


def _report_files(folder: Path) -> Iterator[Path]:
    """Yields the files of any report that was written inside the folder."""
    for listing in folder.rglob("results.json"):
        with suppress(OSError, ValueError, KeyError, TypeError):
            names = json.loads(listing.read_bytes())["files"]
            files = [listing.with_name(name) for name in names]
            yield listing
            yield from files


class _Reader:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._replies = {_gist(item.text) for item in plan.items} - {""}
        # For each row id, this holds the values that were given and where each was written.
        self.answers: defaultdict[str, dict[int, str]] = defaultdict(dict)
        self.doubted: set[str] = set()

    def take_all(self, copy: Copy) -> Iterator[str]:
        """Records a copy's answers, and yields a message for each thing that is unclear."""
        foreign = []
        for entry in copy.entries:
            if entry.row_id and not entry.row_id.startswith(self._plan.id):
                foreign.append(entry.place)
            elif reason := self._take(entry):
                yield f"{entry.place}: {reason}"
        if foreign:
            more = f", as are {len(foreign) - 1:,} more rows" if len(foreign) > 1 else ""
            yield f"{foreign[0]}: it is of another plan{more}. Put it in that plan's folder."

    def _take(self, entry: Entry) -> str | None:
        """Records a row's answers and returns None, or returns what is wrong with the row."""
        scale = self._plan.scale
        if not entry.answers:
            is_misplaced = entry.row_id and any(scale.read(c) is not None for c in entry.beside)
            return "its answer is not in the rating column. Move it." if is_misplaced else None
        if entry.row_id not in self._plan.rows:
            return "it has an answer, but none of the plan's ids. Copy its id from the sheet."
        row = self._plan.rows[entry.row_id]
        planned = _gist(self._plan.items[row.item].text)
        if _gist(entry.reply) != planned and _gist(entry.reply) in self._replies:
            return "its id is another reply's. Sort whole rows, never one column alone."
        for answer in entry.answers:
            if (value := scale.read(answer)) is None:
                self.doubted.add(entry.row_id)
                return f"{answer[:40]!r} is no answer. Write {scale.choices}, or leave it empty."
            self.answers[entry.row_id].setdefault(value, entry.place)
        return None


def _gist(text: str) -> str:
    """Returns the first 200 ASCII letters and digits, which no spreadsheet or encoding changes."""
    return re.sub(r"[^A-Za-z0-9]", "", text)[:200]
