"""Figures over replies, with intervals that resample whole posts, whose replies are alike."""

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
    posts: int
    replies: int
    value: float | None = None
    ci: Interval | None = None


def grouped(values: Iterable[tuple[str, float]]) -> Grouped:
    posts = defaultdict(list)
    for post, value in values:
        posts[post].append(value)
    return dict(posts)


def share_of(values: Grouped) -> Clustered:
    if not values:
        return Clustered(0, 0)
    replies, value, drawn = _mean(values, sorted(values))
    return Clustered(len(values), replies, value, _interval(drawn))


def change(values: Grouped, against: Grouped) -> Clustered:
    """On the posts that both have."""
    shared = sorted(values.keys() & against.keys())
    if not shared:
        return Clustered(0, 0)
    (replies, value, drawn), (more, base, drawn_base) = (
        _mean(s, shared) for s in (values, against)
    )
    return Clustered(len(shared), replies + more, value - base, _interval(drawn - drawn_base))


def rank_correlation(rows: Sequence[tuple[str, float, float]]) -> Clustered:
    """Spearman's, between each row's two numbers. It is undefined if either never varies."""
    posts, post_of = np.unique([row[0] for row in rows], return_inverse=True)
    pairs = np.array([row[1:] for row in rows]).reshape(-1, 2)
    value = _spearman(pairs)
    if value is None:
        return Clustered(len(posts), len(rows))
    times = np.rint(_weights(len(posts))[:CORRELATION_RESAMPLES] * len(posts)).astype(int)
    drawn = [_spearman(pairs.repeat(repeats[post_of], axis=0)) for repeats in times]
    return Clustered(
        len(posts), len(rows), value, _interval(np.array([d for d in drawn if d is not None]))
    )


def _spearman(pairs: NDArray[np.float64]) -> float | None:
    from scipy import stats

    if len(pairs) < 2 or not np.ptp(pairs, axis=0).all():
        return None
    return float(np.corrcoef(stats.rankdata(pairs, axis=0).T)[0, 1])


def _mean(values: Grouped, posts: Sequence[str]) -> tuple[int, float, NDArray[np.float64]]:
    sums, counts = (np.array([size(values[post]) for post in posts], float) for size in (sum, len))
    weights = _weights(len(posts))
    return (
        int(counts.sum()),
        float(sums.sum() / counts.sum()),
        (weights @ sums) / (weights @ counts),
    )


def _interval(drawn: NDArray[np.float64]) -> Interval | None:
    """None where resampling moves nothing, as with one post: no width would claim certainty."""
    if not len(drawn) or np.ptp(drawn) <= 1e-9:
        return None
    low, high = np.quantile(drawn, [0.025, 0.975])
    return float(low), float(high)


@functools.lru_cache(maxsize=2)
def _weights(posts: int) -> NDArray[np.float64]:
    """Each post's weight in each resample, so that a bootstrap is one product."""
    chance = np.random.default_rng(0)
    draws = (chance.integers(posts, size=posts) for _ in range(RESAMPLES))
    return np.array([np.bincount(draw, minlength=posts) for draw in draws]) / posts
