"""What must be true of the rows of a scores.csv, which anyone may have edited."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from tom_cmv.choices.balance import BAND_EDGES
from tom_cmv.choices.scorers import SIGNATURE
from tom_cmv.corpus.records import pair_id
from tom_cmv.logs.kinds import KINDS
from tom_cmv.logs.records import Completion, Run, Scored
from tom_cmv.support.errors import TomCmvError

ROUNDING = 0.006  # A spreadsheet may keep only two decimals.
LATEST_TIME = 10**11
# Our other metrics are shares. BLEURT is a regression, so its bounds are generous ones.
_RANGES = {"bleurt": (-3, 2)} | dict.fromkeys(
    ("bertscore", "bertscore_f1", "beyond_post", "moverscore"), (-1, 1)
)


def impossible(place: str, reason: str) -> TomCmvError:
    return TomCmvError(
        f"{place} cannot be true: {reason}. A spreadsheet may have changed it, so use the file as "
        "`tom-cmv report` wrote it."
    )


def check_row(
    row: Mapping[str, str], facts: Mapping[str, Any], epochs: Sequence[Completion], scored: Scored
) -> None:
    """Raises a ValueError that says what is wrong."""
    needed = ("kind", "model", "condition", "id", "post_id", "content_digest", "epochs")
    if empty := [name for name in needed if not row[name]]:
        raise ValueError(f"its {empty[0]} is empty")
    is_pair, band = row["kind"] == "changed_view", facts["length_band"]
    stem = pair_id(row["post_id"]).rpartition("_")[0]
    numbers = [completion.epoch for completion in epochs]
    fits = {
        "post_id": row["id"].startswith(f"{stem}_") if is_pair else row["id"] == row["post_id"],
        "metric": row["metric"] == scored.signature.metric,
        "epochs": min(numbers) > 0 and len(set(numbers)) == len(numbers),
        "replies": not is_pair or all(c.failed or len(c.replies) == 2 for c in epochs),
        "recited": all(0 <= c.recited <= len(c.replies) for c in epochs),
        "created_utc": 0 <= (facts["created_utc"] or 0) < LATEST_TIME,
        "length_band": band in (None, *range(len(BAND_EDGES) + 1)),
        "longer_won": (band is None) == (facts["longer_won"] is None),
    }
    if wrong := [name for name, is_right in fits.items() if not is_right]:
        raise ValueError(f"its {wrong[0]}, {row[wrong[0]][:40]!r}, does not fit its other cells")
    if scored.value is not None:
        _check_value(row, scored.value, [c.replies for c in epochs if not c.failed])


def _check_value(row: Mapping[str, str], value: float, answers: Sequence[list[str]]) -> None:
    metric = row["metric"]
    is_ours = metric in KINDS[row["kind"]].metrics and "|scorer:" not in row["signature"]
    low, high = _RANGES.get(metric, (0, 1)) if is_ours else (-math.inf, math.inf)
    if not low - ROUNDING < value < high + ROUNDING:
        raise ValueError(f"{metric} cannot be {value:g}")
    if not answers:
        raise ValueError("it has a value, and no answer")
    if is_ours and metric == SIGNATURE.metric:
        # The file does not say which order had the winner as A, so either may have.
        share = fmean(
            float(letter == right) if letter else 0.5
            for letters in answers
            for letter, right in zip(letters, "AB", strict=True)
        )
        if min(abs(value - share), abs(value - (1 - share))) > ROUNDING:
            raise ValueError(f"the letters {row['replies']} cannot earn {value:g}")
    elif is_ours and value and not any(answers):
        raise ValueError(f"no replies cannot earn {value:g}")


def check_posts_agree(runs: Sequence[Run]) -> None:
    """In one corpus, a post has one id and an id has one post. Logs are taken at their word."""
    ids: dict[tuple[Any, ...], set[str]] = {}
    posts: dict[tuple[str, str], tuple[Any, ...]] = {}
    for run in sorted(runs, key=lambda run: not run.has_text):
        corpus = run.corpus["text_hash"]
        for key, post in run.posts.items():
            facts = tuple(post[n] for n in ("content_digest", "length_band", "longer_won"))
            name = post["post_id"]
            known_as = ids.setdefault((corpus, post["content_digest"], post["created_utc"]), {name})
            first_facts = posts.setdefault((corpus, key), facts)
            if run.has_text:
                known_as.add(name)
            elif name not in known_as:
                raise impossible(post["place"], f"{name} has the id {min(known_as)} elsewhere")
            elif facts != first_facts:
                raise impossible(post["place"], f"{key} has another text or length elsewhere")
