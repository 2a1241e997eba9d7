"""Rules that pick a reply without reading it, to show what an accuracy is worth."""

import re
from collections.abc import Mapping

import numpy as np

from tom_cmv.kinds.changed_view.balance import length_strata, words_in
from tom_cmv.report.estimator import codes_of, weights_of
from tom_cmv.running.kind import Item

LONGER, THRESHOLD = BY_LENGTH = ("always the longer", "the best length threshold")


def rule_scores(pairs: Mapping[str, Item]) -> dict[str, dict[str, float]]:
    """For each rule, its score on each pair. A tie counts as a half. A pair from a file of scores
    has no text, so only the first rule can be tried on it."""
    longer = {
        key: 0.5 if p["longer_won"] is None else float(p["longer_won"]) for key, p in pairs.items()
    }
    if not (pairs := {key: pair for key, pair in pairs.items() if "winner" in pair}):
        return {LONGER: longer}
    return {
        LONGER: longer,
        THRESHOLD: _best_threshold(pairs),
        "fewer words in common with the post": {
            key: float(1 + np.sign(_in_common(pair, "loser") - _in_common(pair, "winner"))) / 2
            for key, pair in pairs.items()
        },
    }


def _in_common(pair: Item, side: str) -> int:
    post, reply = (
        set(re.findall(r"\w+", text.lower()))
        for text in (f"{pair['title']} {pair['body']}", pair[side])
    )
    return len(post & reply)


def _best_threshold(pairs: Mapping[str, Item]) -> dict[str, float]:
    """It takes the longer reply on one side of a ratio of lengths, and the shorter on the other.
    The ratio and the side are those with the best balanced accuracy on these very pairs."""
    ratio = np.divide(*np.maximum([*map(words_in, pairs.values())], 1).T)
    gap, longer_won = np.abs(np.log(ratio)).round(9), np.sign(ratio - 1)
    votes = longer_won * weights_of(codes_of(length_strata([*pairs.values()])))
    thresholds, place = np.unique(gap, return_inverse=True)
    below = np.concatenate([[0], np.cumsum(np.bincount(place, votes))])[:-1]
    gains = votes.sum() - 2 * below  # These are the gains of taking the longer from each one up.
    best = int(np.abs(gains).argmax())
    takes_longer = np.where(gap >= thresholds[best], 1, -1) * (1 if gains[best] >= 0 else -1)
    return dict(zip(pairs, map(float, (1 + takes_longer * longer_won) / 2), strict=True))
