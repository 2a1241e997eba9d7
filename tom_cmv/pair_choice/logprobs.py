"""Reads a choice from the probabilities of a model's first token."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from numpy import logaddexp

LETTERS = ("A", "B")
ON_LETTERS = "on_letters"  # This names the probability that the model gave to A and B together.
ON_LETTERS_AT_LEAST = 0.5  # Below this, the model mostly wanted to write something else.
_SPACES = " Ġ▁"  # Tokenizers write a space before a word in any of these ways.


class Odds(NamedTuple):
    """What one call says of the two letters."""

    log_odds: float | None  # These favour A when positive. They are None if it gave no letter.
    on_letters: float

    @property
    def letter(self) -> str | None:
        """Returns the likelier letter, or the first if they tie."""
        if self.log_odds is None:
            return None
        return "A" if self.log_odds >= 0 else "B"


def odds_of(logprobs: Iterable[tuple[str, float]]) -> Odds:
    """Returns the odds of A against B, from the likeliest tokens and their log-probabilities.

    A letter's forms, such as "A" and " A", are added up. A letter that is not among the tokens gets
    the lowest of their probabilities, which is an upper bound on its own.
    """
    possible = [(token, logprob) for token, logprob in logprobs if math.isfinite(logprob)]
    of_letters: dict[str, float] = {}
    for token, logprob in possible:
        if (letter := token.lstrip(_SPACES)) in LETTERS:
            of_letters[letter] = float(logaddexp(of_letters.get(letter, -math.inf), logprob))
    if not of_letters:
        return Odds(None, 0.0)
    bound = min(logprob for _, logprob in possible)
    log_odds = of_letters.get("A", bound) - of_letters.get("B", bound)
    return Odds(log_odds, min(1.0, sum(map(math.exp, of_letters.values()))))


def score_of(log_odds: float) -> float:
    """Returns 1 if the odds favour the winner, 0 if the loser, and a half if they are even."""
    # Rounding must not break a tie, as when a model gives both orders the same probabilities.
    return 0.5 if abs(log_odds) < 1e-9 else float(log_odds > 0)


def probability_of(log_odds: float) -> float:
    """Computes the logistic function, in a form that cannot overflow."""
    return (1 + math.tanh(log_odds / 2)) / 2
