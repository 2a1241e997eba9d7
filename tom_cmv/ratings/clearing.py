"""Finds the answers that one of a rater's files has and another lacks, and may have cleared.

Files do not say which is the later, and mailing or copying them changes their dates.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from tom_cmv.ratings.plan import SHEETS, Plan
from tom_cmv.ratings.returned import Copy


class Gap(NamedTuple):
    """Answers that one file has and another lacks. Those that look cleared are left out."""

    row_ids: list[str]
    is_left_out: bool
    message: str


def gaps_in(copies: list[Copy], plan: Plan) -> Iterator[Gap]:
    """Yields the gaps between every two copies of each rater's sheet."""
    for rater, sheet in plan.sheets.items():
        by_rater = []
        for copy in copies:
            entries = [entry for entry in copy.entries if entry.row_id in sheet]
            if entries:
                by_rater.append(copy._replace(entries=entries))
        # A copy is also compared with itself, since two files saved from the page may have been
        # pasted into one.
        for lacking, having in product(by_rater, repeat=2):
            yield from _gaps(rater, list(sheet), lacking, having)


def _gaps(rater: str, sheet: list[str], lacking: Copy, having: Copy) -> Iterator[Gap]:
    """Yields the answers that only `having` holds: first the cleared ones, then the rest."""
    kept, places = _answered(lacking), _answered(having)
    listed = [entry.row_id or "" for entry in lacking.entries]
    if not kept and lacking.file.startswith(f"{SHEETS}/"):
        return  # This is the sheet as it was handed out.
    if lacking.is_from_page:
        emptied = {entry.row_id or "" for entry in lacking.entries if not entry.answers}
    elif kept.keys() & places.keys():
        # These are two versions of one file, and a half-done one is empty only at its end.
        order = listed if set(listed) == set(sheet) else sheet
        last_answered = max(map(order.index, kept))
        emptied = set(order[:last_answered]) - kept.keys()
    else:
        emptied = set()

    def named(row_ids: list[str]) -> str:
        more = f" and {len(row_ids) - 1:,} more" if len(row_ids) > 1 else ""
        return f"{rater}'s answer for {row_ids[0]} ({places[row_ids[0]]}){more}"

    if cleared := [row_id for row_id in places if row_id in emptied]:
        how = "cleared" if lacking.is_from_page else "cleared or skipped"
        advice = "Remove the earlier file, or make the two agree."
        yield Gap(cleared, True, f"{lacking.file} has {how} {named(cleared)}. {advice}")
    rest = [row_id for row_id in places if row_id not in kept and row_id not in emptied]
    if rest and not lacking.is_from_page:
        yield Gap(
            rest,
            False,
            f"{lacking.file} lacks {named(rest)}. It looks half done, so it clears nothing. If "
            f"it is meant to replace {having.file}, remove that file.",
        )


def _answered(copy: Copy) -> dict[str, str]:
    """Maps the id of each answered row to where the answer was written."""
    return {entry.row_id: entry.place for entry in copy.entries if entry.row_id and entry.answers}
