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
    replies: int
    overlap: float | None = None
    kappa: float | None = None
    alpha: float | None = None
    overlap_ci: Interval | None = None
    kappa_ci: Interval | None = None

    @property
    def figures(self) -> list[str]:
        """The count, kappa and overlap, as text."""
        kappa = _shown("z.3f", self.kappa, self.kappa_ci)
        return [f"{self.replies:,}", kappa, _shown(".1%", self.overlap, self.overlap_ci)]


def _shown(form: str, value: float | None, ci: Interval | None) -> str:
    return "undefined" if ci is None else f"{value:{form}} [{ci[0]:{form}}, {ci[1]:{form}}]"


def agreement(answers: Sequence[tuple[str, int, int]]) -> Agreement:
    """Each of `answers` is a post's id, and two raters' answers about one of its items."""
    if not (pairs := [(a, b) for _, a, b in answers]):
        return Agreement(0)
    overlap, ends = _overlap(list(grouped((post, a == b) for post, a, b in answers).values()))
    first, second = (Counter(side) for side in zip(*pairs, strict=True))
    by_chance = sum(first[value] * second[value] for value in first) / len(pairs) ** 2
    if by_chance == 1:  # Every answer is the same.
        return Agreement(len(pairs), overlap, overlap_ci=ends)
    # Kappa is unweighted. Its interval is the overlap's on its own scale, as in Cohen (1960).
    kappa, low, high = (max(-1, (o - by_chance) / (1 - by_chance)) for o in (overlap, *ends))
    return Agreement(len(pairs), overlap, kappa, _krippendorffs_alpha(pairs), ends, (low, high))


def _overlap(posts: Sequence[Sequence[float]]) -> tuple[float, Interval]:
    """With Korn and Graubard's interval. Resampling would call a few equal answers certain."""
    equal, counts = (np.array([size(post) for post in posts]) for size in (sum, len))
    total, size = counts.sum(), float(len(posts))
    share = float(equal.sum() / total)
    # Where the posts do not show how alike their items are, each counts as one item.
    if (spread := ((equal - share * counts) ** 2).sum() / total**2) > 1e-12:
        size = min(total, share * (1 - share) / spread * (len(posts) - 1) / len(posts))
        size *= (stdtrit(total - 1, 0.975) / stdtrit(len(posts) - 1, 0.975)) ** 2
    hits, misses = share * size, (1 - share) * size
    low = float(betaincinv(hits, misses + 1, 0.025)) if hits else 0.0
    high = float(betaincinv(hits + 1, misses, 0.975)) if misses else 1.0
    return share, (low, high)


def _krippendorffs_alpha(pairs: Pairs) -> float | None:
    """Ordinal, which for two values is nominal. Its distances are those between mid-ranks."""
    counts = Counter(value for pair in pairs for value in pair)
    ranks = {v: sum(n for other, n in counts.items() if other < v) + counts[v] / 2 for v in counts}
    total = counts.total()
    observed = fmean((ranks[a] - ranks[b]) ** 2 for a, b in pairs)
    expected = sum(
        counts[a] * counts[b] * (ranks[a] - ranks[b]) ** 2 for a in counts for b in counts
    ) / (total * (total - 1))
    return 1 - observed / expected if expected else None
