"""Statistics over replies, with a cluster bootstrap, since one post's replies are correlated."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RESAMPLES, CORRELATION_RESAMPLES = 10_000, 1000

Interval = tuple[float, float]
Grouped = Mapping[str, Sequence[float]]  # The keys are post ids.


@dataclass(frozen=True)
class Clustered:
    """An estimate with its 95% cluster-bootstrap interval, and the counts that it rests on."""

    posts: int
    replies: int
    value: float | None = None
    ci: Interval | None = None


def grouped(values: Iterable[tuple[str, float]]) -> Grouped:
    """Groups (post id, value) tuples into a list of values for each post."""
    posts = defaultdict(list)
    for post, value in values:
        posts[post].append(value)
    return dict(posts)


def share_of(values: Grouped) -> Clustered:
    """Computes the mean over all replies, with an interval from resampling posts."""
    if not values:
        return Clustered(0, 0)
    replies, value, drawn = _mean(values, sorted(values))
    return Clustered(len(values), replies, value, _interval(drawn))


def change(values: Grouped, against: Grouped) -> Clustered:
    """Computes the mean of `values` less that of `against`, on the posts that both have.

    The interval is from a paired bootstrap: both sides use the same resamples of posts.
    """
    shared = sorted(values.keys() & against.keys())
    if not shared:
        return Clustered(0, 0)
    replies, value, drawn = _mean(values, shared)
    base_replies, base, drawn_base = _mean(against, shared)
    ci = _interval(drawn - drawn_base)
    return Clustered(len(shared), replies + base_replies, value - base, ci)


def rank_correlation(rows: Sequence[tuple[str, float, float]]) -> Clustered:
    """Computes Spearman's correlation between the two numbers of each row.

    A row starts with its post's id, and the interval is from resampling posts. The correlation is
    undefined if either number never varies.
    """
    posts, post_of = np.unique([row[0] for row in rows], return_inverse=True)
    pairs = np.array([row[1:] for row in rows]).reshape(-1, 2)
    value = _spearman(pairs)
    if value is None:
        return Clustered(len(posts), len(rows))
    times = np.rint(_weights(len(posts))[:CORRELATION_RESAMPLES] * len(posts)).astype(int)
    drawn = [_spearman(pairs.repeat(repeats[post_of], axis=0)) for repeats in times]
    defined = np.array([correlation for correlation in drawn if correlation is not None])
    return Clustered(len(posts), len(rows), value, _interval(defined))


def _spearman(pairs: NDArray[np.float64]) -> float | None:
    from scipy import stats

    if len(pairs) < 2 or not np.ptp(pairs, axis=0).all():
        return None
    return float(np.corrcoef(stats.rankdata(pairs, axis=0).T)[0, 1])


def _mean(values: Grouped, posts: Sequence[str]) -> tuple[int, float, NDArray[np.float64]]:
    """Returns the number of replies, their mean, and the mean in each resample."""
    sums = np.array([sum(values[post]) for post in posts], float)
    counts = np.array([len(values[post]) for post in posts], float)
    weights = _weights(len(posts))
    return (
        int(counts.sum()),
        float(sums.sum() / counts.sum()),
        (weights @ sums) / (weights @ counts),
    )


def _interval(drawn: NDArray[np.float64]) -> Interval | None:
    """Returns the 95% percentile interval of the resampled values.

    It is None where they do not vary, as with one post, since an interval of no width would claim
    certainty.
    """
    if not len(drawn) or np.ptp(drawn) <= 1e-9:
        return None
    low, high = np.quantile(drawn, [0.025, 0.975])
    return float(low), float(high)


@functools.lru_cache(maxsize=2)
def _weights(posts: int) -> NDArray[np.float64]:
    """Returns each post's weight in each resample, so that a bootstrap is one matrix product."""
    rng = np.random.default_rng(0)
    draws = (rng.integers(posts, size=posts) for _ in range(RESAMPLES))
    return np.array([np.bincount(draw, minlength=posts) for draw in draws]) / posts
