"""How far two raters agree. A coefficient that is undefined is None."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.special import betaincinv, stdtrit  # scipy.stats takes a second to import.

from tom_cmv.ratings.resampling import Interval, grouped

Pairs = Sequence[tuple[int, int]]

MEANINGS = {
    "Overlap": "the share of items on which two raters gave the same answer",
    "Cohen's kappa": "overlap beyond what chance would give; 0 is chance, and 1 is full agreement",
    "Krippendorff's alpha": "like kappa, but it needs no fixed pair of raters, and on a longer "
    "scale a near miss costs less",
}
INTERVALS = (
    "Brackets hold 95% intervals, which allow for the likeness of one post's items. Kappa and "
    "alpha are undefined when every answer is the same."
)


@dataclass(frozen=True)
class Agreement:
    """The agreement between two raters over some items, with 95% intervals."""

    replies: int
    overlap: float | None = None
    kappa: float | None = None
    alpha: float | None = None
    overlap_ci: Interval | None = None
    kappa_ci: Interval | None = None

    @property
    def figures(self) -> list[str]:
        """The number of items, kappa and the overlap, formatted for a table."""
        kappa = _shown("z.3f", self.kappa, self.kappa_ci)
        return [f"{self.replies:,}", kappa, _shown(".1%", self.overlap, self.overlap_ci)]


def _shown(form: str, value: float | None, ci: Interval | None) -> str:
    return "undefined" if ci is None else f"{value:{form}} [{ci[0]:{form}}, {ci[1]:{form}}]"


def agreement(answers: Sequence[tuple[str, int, int]]) -> Agreement:
    """Computes the overlap, Cohen's kappa and Krippendorff's alpha of two raters.

    Each of `answers` is a post's id, and the two raters' answers about one of its items.
    """
    pairs = [(a, b) for _, a, b in answers]
    if not pairs:
        return Agreement(0)
    matches_by_post = grouped((post, a == b) for post, a, b in answers)
    overlap, overlap_ci = _overlap(list(matches_by_post.values()))
    first, second = (Counter(side) for side in zip(*pairs, strict=True))
    by_chance = sum(first[value] * second[value] for value in first) / len(pairs) ** 2
    if by_chance == 1:  # Every answer is the same.
        return Agreement(len(pairs), overlap, overlap_ci=overlap_ci)

    def as_kappa(share: float) -> float:
        return max(-1, (share - by_chance) / (1 - by_chance))

    # Kappa is unweighted. Its interval is the overlap's, rescaled to kappa, as in Cohen (1960).
    kappa_ci = (as_kappa(overlap_ci[0]), as_kappa(overlap_ci[1]))
    alpha = _krippendorffs_alpha(pairs)
    return Agreement(len(pairs), overlap, as_kappa(overlap), alpha, overlap_ci, kappa_ci)


def _overlap(posts: Sequence[Sequence[float]]) -> tuple[float, Interval]:
    """Returns the share of equal answers, with Korn and Graubard's 95% interval.

    That is the Clopper-Pearson interval at the effective sample size, with posts as clusters. A
    bootstrap would give an interval of no width when a few answers are all equal.
    """
    equal = np.array([sum(post) for post in posts])
    counts = np.array([len(post) for post in posts])
    total = counts.sum()
    share = float(equal.sum() / total)
    variance = ((equal - share * counts) ** 2).sum() / total**2
    if variance > 1e-12:
        effective_size = min(total, share * (1 - share) / variance * (len(posts) - 1) / len(posts))
        effective_size *= (stdtrit(total - 1, 0.975) / stdtrit(len(posts) - 1, 0.975)) ** 2
    else:
        # The design effect cannot be estimated, so each post counts as one item.
        effective_size = float(len(posts))
    hits, misses = share * effective_size, (1 - share) * effective_size
    low = float(betaincinv(hits, misses + 1, 0.025)) if hits else 0.0
    high = float(betaincinv(hits + 1, misses, 0.975)) if misses else 1.0
    return share, (low, high)


def _krippendorffs_alpha(pairs: Pairs) -> float | None:
    """Computes Krippendorff's ordinal alpha, which for two values equals the nominal one.

    The distance between two values is the squared difference of their mid-ranks.
    """
    counts = Counter(value for pair in pairs for value in pair)
    ranks = {}
    for value, count in counts.items():
        below = sum(n for other, n in counts.items() if other < value)
        ranks[value] = below + count / 2
    total = counts.total()
    observed = fmean((ranks[a] - ranks[b]) ** 2 for a, b in pairs)
    expected = sum(
        counts[a] * counts[b] * (ranks[a] - ranks[b]) ** 2 for a in counts for b in counts
    ) / (total * (total - 1))
    return 1 - observed / expected if expected else None
