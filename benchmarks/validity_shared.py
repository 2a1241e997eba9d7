"""What the checks against people share: reading their files, and scoring five replies a case."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tom_cmv.five_replies.case_scoring import CaseScorer
from tom_cmv.five_replies.completion import Discussion
from tom_cmv.prompts.shuffle import seeded_order
from tom_cmv.statistics import Interval
from tom_cmv.support.errors import TomCmvError, first_line
from tom_cmv.support.progress import Reporter

REPLIES_A_CASE = 5

Scorers = Mapping[str, CaseScorer]
MatrixRows = dict[str, Sequence[float]]  # By a reply's id, its score against each reference.


class Pack(NamedTuple):
    ids: Sequence[str]  # There is one for each of the case's replies.
    case: Discussion


def read_records(path: Path, *fields: str) -> list[dict[str, Any]]:
    fix = "Name the folder that holds counterfire/ and argkp/, and check that this file is whole."
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            is_csv = path.suffix == ".csv"
            rows = csv.DictReader(file) if is_csv else map(json.loads, filter(str.strip, file))
            records = list(rows)
    except (OSError, ValueError, csv.Error) as error:
        raise TomCmvError(f"Cannot read {path} ({first_line(error)}). {fix}") from error
    if not records:
        raise TomCmvError(f"{path} has no records. {fix}")
    for number, record in enumerate(records, 1):
        if missing := [field for field in fields if record.get(field) in (None, "", [])]:
            raise TomCmvError(f"Record {number} of {path} has no {missing[0]}. {fix}")
    return records


def check_known(values: Iterable[str], known: Iterable[str], what: str, folder: Path) -> None:
    if unknown := set(values) - set(known):
        raise TomCmvError(
            f"{folder} has the unknown {what} {min(unknown)!r}. Use whole files of one release."
        )


def packed(replies: Mapping[str, str], against: Discussion) -> list[Pack]:
    """Splits the replies into packs of up to five, each to be scored against the same discussion.

    The order is seeded, so that a reply's neighbours tell a grader nothing of its label.
    """
    order = seeded_order(replies, "packs")
    fives = (order[i : i + REPLIES_A_CASE] for i in range(0, len(order), REPLIES_A_CASE))
    return [Pack(ids, against._replace(replies=[replies[key] for key in ids])) for ids in fives]


def matrix_rows(
    scorer: CaseScorer, packs: Sequence[Pack], reporter: Reporter, stage: str
) -> MatrixRows:
    """Scores the packs, and returns each reply's row of the score matrix.

    A reply with no readable verdict is left out, since a 0 would pass for a verdict.
    """
    results = scorer.score([pack.case for pack in packs], reporter, stage)
    rows: MatrixRows = {}
    for pack, result in zip(packs, results, strict=True):
        if result.matrix:
            rows |= zip(pack.ids, result.matrix, strict=True)
    if unscored := sum(not result.matrix for result in results):
        reporter.notice(f"{stage}: {unscored} of {len(packs)} calls gave no readable answer.")
    return rows


def shown(value: float | None, interval: Interval | None = None, form: str = "z.2f") -> str:
    if value is None:
        return "undefined"
    ends = f" ({interval[0]:{form}} to {interval[1]:{form}})" if interval else ""
    return f"{value:{form}}{ends}"
