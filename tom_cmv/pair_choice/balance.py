"""Balanced accuracy, and the smallest effects that a set of weighted pairs can show."""

import math
from collections.abc import Iterator, Sequence

from tom_cmv.pair_choice.weights import RULES
from tom_cmv.prompts.conditions import LIKELY_READING_GAIN, MORE_ITEMS
from tom_cmv.prompts.kind import Item
from tom_cmv.statistics import (
    codes_of,
    effective_size,
    estimate,
    mde_multiplier,
    weighted_mean,
)
from tom_cmv.support.text import counted

BALANCED = "balanced_accuracy"
ACCURACY = "accuracy"
CHANCE = 0.5
# The share of pairs on which one capable model made the same choice with the post and without.
SAME_CHOICE = 0.87


def longer_won(pair: Item) -> bool | None:
    """Returns whether the winner has more words than the loser, or None if they tie."""
    winner, loser = len(pair["winner"].split()), len(pair["loser"].split())
    return None if winner == loser else winner > loser


def accuracies(pairs: Sequence[Item], scores: Sequence[float]) -> dict[str, float]:
    """Returns both accuracies with errors clustered by post. An undefined figure is NaN."""
    posts = codes_of(pair["post_id"] for pair in pairs)
    weights = [pair["weight"] for pair in pairs]
    balanced = weighted_mean(scores, posts, weights)
    plain = weighted_mean(scores, posts)
    figures = {
        BALANCED: balanced.value,
        "stderr": balanced.stderr,  # Inspect takes this key for the error of the headline.
        ACCURACY: plain.value,
        "plain_stderr": plain.stderr,
        "effective_pairs": effective_size(weights),
        "balanced_stderr": balanced.stderr,
    }
    return {name: math.nan if value is None else value for name, value in figures.items()}


def smallest_lead(weights: Sequence[float]) -> float:
    """Returns the minimum detectable lead over chance, in points.

    It assumes a model that answers both orders alike, since its score varies most.
    """
    return 100 * mde_multiplier(math.inf) * CHANCE / math.sqrt(effective_size(weights))


def what_pairs_can_show(weights: Sequence[float]) -> str:
    """Describes the smallest lead over chance, and gap between rows, that the pairs can show."""
    smallest = smallest_lead(weights)
    basis = f"{counted(len(weights), 'pair')} ({effective_size(weights):,.0f} effective)"
    if smallest > 100 * CHANCE:
        return f"With {basis}, even a large lead over chance may well be missed. Run more."
    return (
        f"With {basis}, a balanced accuracy {smallest:.1f} points from chance would show "
        f"four times in five, and so would a gap of {smallest * math.sqrt(2):.1f} points between "
        "two rows, before correction. A smaller one may well be missed."
    )


def what_gain_can_show(weights: Sequence[float]) -> str:
    """Describes the smallest gain from reading the post that the pairs can show."""
    if (lead := smallest_lead(weights)) > 100 * CHANCE:
        return "The same holds for a reading gain."
    gain = lead / CHANCE * math.sqrt(1 - SAME_CHOICE)
    text = (
        f"A reading gain of {gain:.1f} points would show as often, if the model makes the same "
        f"choice with the post and without on {SAME_CHOICE:.0%} of pairs, as one capable model did."
    )
    return f"{text} {MORE_ITEMS}" if gain > LIKELY_READING_GAIN else text


def rule_lines(pairs: Sequence[Item]) -> Iterator[str]:
    """Yields a heading, and a line with both accuracies for each rule that counts words."""
    yield "Rules that only count words score, in balanced accuracy and in plain accuracy:"
    weights = [pair["weight"] for pair in pairs]
    for key, rule in RULES.items():
        scores = [pair[key] for pair in pairs]
        balanced, plain = estimate(scores, weights=weights), estimate(scores)
        yield f"  {rule.name}: {balanced.mean:.3f} and {plain.mean:.3f}"
