"""Accuracy that length cannot buy, with standard errors that cluster by post."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from tom_cmv.report.estimator import codes_of, errors_to_show, weighted_mean, weights_of
from tom_cmv.running.kind import LIKELY_READING_GAIN, MORE_ITEMS, Item
from tom_cmv.support.text import counted

BALANCED, ACCURACY, CHANCE = "balanced_accuracy", "accuracy", 0.5
SAME_CHOICE = 0.87
BAND_EDGES = (1.25, 1.5, 2)  # The ratio is that of the longer reply's words to the shorter's.


def words_in(pair: Item) -> tuple[int, int]:
    return len(pair["winner"].split()), len(pair["loser"].split())


def length_facts(pair: Item) -> dict[str, Any]:
    """Both are None where the replies tie in length."""
    winner, loser = words_in(pair)
    if winner == loser:
        return {"length_band": None, "longer_won": None}
    ratio = max(winner, loser) / max(min(winner, loser), 1)
    return {"length_band": bisect_right(BAND_EDGES, ratio), "longer_won": winner > loser}


def length_strata(facts: Sequence[Item]) -> list[tuple[int, bool] | None]:
    """A tie has none, and nor has a pair whose band lacks one of its halves."""
    halves = [(pair["length_band"], pair["longer_won"]) for pair in facts]
    present = set(halves)
    return [
        (band, won) if band is not None and (band, not won) in present else None
        for band, won in halves
    ]


def accuracies(facts: Sequence[Item], scores: Sequence[float]) -> dict[str, float]:
    """The figures that a run shows. One that cannot be computed is NaN."""
    posts = codes_of(pair["post_id"] for pair in facts)
    plain = weighted_mean(scores, posts)
    balanced = weighted_mean(scores, posts, codes_of(length_strata(facts)))
    figures = {
        BALANCED: balanced.value,
        "balanced_stderr": balanced.stderr,
        ACCURACY: plain.value,
        "stderr": plain.stderr,
        "left_out_of_balance": len(scores) - balanced.items,
    }
    return {name: math.nan if value is None else value for name, value in figures.items()}


def smallest_lead(facts: Sequence[Item]) -> float | None:
    """In points from chance, for a model that answers both orders alike, which varies most."""
    error = CHANCE * math.hypot(*weights_of(codes_of(length_strata(facts))))
    return 100 * error * errors_to_show(math.inf) or None


def what_gain_can_show(facts: Sequence[Item]) -> str:
    if (lead := smallest_lead(facts)) is None:
        return ""
    gain = lead / CHANCE * math.sqrt(1 - SAME_CHOICE)
    text = (
        f"A reading gain of {gain:.1f} points would show as often, if the model makes the same "
        f"choice with the post and without on {SAME_CHOICE:.0%} of pairs, as one capable model did."
    )
    return f"{text} {MORE_ITEMS}" if gain > LIKELY_READING_GAIN else text


def what_pairs_can_show(facts: Sequence[Item]) -> str:
    smallest, basis = smallest_lead(facts), counted(len(facts), "pair")
    if smallest is None:
        return f"With {basis}, there are too few to balance them by length. Run more."
    if smallest > 100 * CHANCE:
        return f"With {basis}, even a large lead over chance may well be missed. Run more."
    return (
        f"With {basis}, a balanced accuracy {smallest:.1f} points from chance would show "
        f"four times in five, and so would a gap of {smallest * math.sqrt(2):.1f} points between "
        "two rows, before correction. A smaller one may well be missed."
    )
