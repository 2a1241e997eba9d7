"""Other readings than max-mapping of a matrix of replies against references."""

import functools
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from tom_cmv.five_replies.parsing.lists import REPLIES

Matrix = Sequence[Sequence[float]]


def one_to_one(replies: Sequence[str], matrix: Matrix) -> float:
    """Returns the score of the best one-to-one assignment of replies to references.

    The sum is divided by five, so a repeated or missing reply earns nothing. A negative match
    counts as 0.
    """
    from scipy.optimize import linear_sum_assignment

    if not replies:
        return 0.0
    rows = np.array([matrix[index] for index in _first_of_each(tuple(replies))])
    matched = rows[linear_sum_assignment(rows, maximize=True)]
    return float(matched.clip(min=0).sum() / REPLIES)


@functools.lru_cache(maxsize=1)  # Each metric in turn asks about the same replies.
def _first_of_each(replies: tuple[str, ...]) -> list[int]:
    bare = ["".join(filter(str.isalnum, reply.casefold())) or reply for reply in replies]
    return [index for index, text in enumerate(bare) if text not in bare[:index]]


def against_four(matrix: Matrix) -> float:
    """Returns the max-mapped score, averaged over the ways of leaving one reference out."""
    # A reply keeps its best match, but for the one time that this is the reference left out.
    ranked = map(sorted, matrix)
    means = [(row[-1] * (len(row) - 1) + row[-2]) / len(row) for row in ranked]
    return fmean(means) if means else 0.0


def each_against_the_others(matrix: Matrix) -> float:
    """Returns the mean of each reference's best match among the other references.

    `matrix` scores the references against themselves.
    """
    return fmean(max([*row[:itself], *row[itself + 1 :]]) for itself, row in enumerate(matrix))
