"""The one estimator: a weighted mean whose error clusters, and the tests that rest on it."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

ALPHA = 0.05
POWER = 0.8
GROUP_AT_LEAST = 30  # The errors of smaller groups are too unsteady for a test between many.
_NOISE = 1e-9  # Scores that differ by less are the same.

Codes = NDArray[np.intp]
Interval = tuple[float, float]


class Mean(NamedTuple):
    items: int = 0
    value: float | None = None
    stderr: float | None = None  # It is None with a single cluster.
    degrees_of_freedom: float = 0


@dataclass(frozen=True)
class Estimate:
    items: int
    mean: float | None = None
    stderr: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    posts: int | None = None  # These are the clusters that its items fall into.


@dataclass(frozen=True)
class Difference:
    """Of one set of scores from another, on the items that they share."""

    items: int
    points: float | None = None  # This is 100 times the mean difference.
    percent: float | None = None
    t: float | None = None
    p: float | None = None
    t_ci: Interval | None = None  # This interval, in points, goes with p.
    degrees_of_freedom: float | None = None
    p_family: float | None = None  # It is corrected within the test's family.
    detectable_points: float | None = None  # So large a gap survives that four times in five.
    posts: int | None = None

    @property
    def direction(self) -> int:
        """1 or -1 if it is significant after correction within its family, else 0."""
        if self.p_family is None or self.points is None or self.p_family > ALPHA:
            return 0
        return 1 if self.points > 0 else -1


def codes_of(labels: Iterable[Hashable | None]) -> Codes:
    """Equal labels get one number, and None gets -1."""
    numbers: dict[Hashable | None, int] = {None: -1}
    return np.array([numbers.setdefault(label, len(numbers) - 1) for label in labels], np.intp)


def weights_of(strata: Codes) -> NDArray[np.float64]:
    """Every stratum weighs the same, and -1 weighs nothing."""
    sizes = np.bincount(strata + 1, minlength=1)
    return np.where(
        strata < 0, 0, 1 / (sizes[strata + 1] * max(int(np.count_nonzero(sizes[1:])), 1))
    )


def weighted_mean(
    scores: ArrayLike, clusters: Codes | None = None, strata: Codes | None = None, reach: float = 1
) -> Mean:
    """A NaN is left out. By default every score weighs the same, and is a cluster of its own.

    An unseen score could lie `reach` times the mean away, or a whole 1 if that is more.
    """
    values = np.asarray(scores, float)
    groups = np.zeros(len(values), np.intp) if strata is None else strata
    if not (kept := ~np.isnan(values) & (groups >= 0)).any():
        return Mean()
    clusters = np.flatnonzero(kept) if clusters is None else clusters[kept]
    values, groups = values[kept], groups[kept]
    weights, sizes = weights_of(groups), np.bincount(groups)[groups]
    group_means = np.bincount(groups, values)[groups] / sizes
    mean = float(group_means[np.unique(groups, return_index=True)[1]].mean())
    residuals = values - mean
    if strata is not None:
        # A stratum's own mean fits it too well, and a lone item's would hide all of its error.
        within = (values - group_means) * np.sqrt(sizes / np.maximum(sizes - 1, 1))
        residuals = np.where(sizes > 1, within, residuals)
    totals, shares = np.bincount(clusters, weights * residuals), np.bincount(clusters, weights**2)
    if (count := int(np.count_nonzero(shares))) < 2:
        return Mean(len(values), mean)
    # Where a few clusters carry most of the weight, they are all that the error rests on.
    freedom = max(round(float(shares.sum() ** 2 / (shares**2).sum()), 9) - 1, 1)
    error = math.sqrt(count / (count - 1) * (totals**2).sum())
    if error < _NOISE:
        # All agree, but this share of others could differ and still have gone unseen by luck.
        unseen = 1 - (ALPHA / 2) ** (1 / (freedom + 1))
        error = unseen * max(1, reach * abs(mean)) / t_quantile(freedom, 1 - ALPHA / 2)
    return Mean(len(values), mean, error, freedom)


def estimate(
    scores: ArrayLike, clusters: Codes | None = None, strata: Codes | None = None
) -> Estimate:
    """The mean, with Student's 95% interval."""
    items, mean, error, freedom = weighted_mean(scores, clusters, strata)
    if mean is None or error is None:
        return Estimate(items, mean)
    margin = t_quantile(freedom, 1 - ALPHA / 2) * error
    return Estimate(items, mean, error, mean - margin, mean + margin)


def difference(
    scores: ArrayLike,
    against: ArrayLike,
    clusters: Codes | None = None,
    strata: Codes | None = None,
) -> Difference:
    """A paired t-test. An unseen gap could be as large as the mean one, and the other way."""
    gaps = np.subtract(scores, against)
    items, mean, error, freedom = weighted_mean(gaps, clusters, strata, reach=2)
    if mean is None or error is None:
        return Difference(items, None if mean is None else 100 * mean)
    t, margin = mean / error, t_quantile(freedom, 1 - ALPHA / 2) * error
    interval = 100 * (mean - margin), 100 * (mean + margin)
    return Difference(items, 100 * mean, None, t, two_sided_p(t, freedom), interval, freedom)


def equal_means_p(means: Iterable[Mean], at_least: int = GROUP_AT_LEAST) -> float | None:
    """Welch's test of whether independent groups differ, over those that are large enough."""
    from scipy.special import fdtrc

    known = np.array([m[1:] for m in means if m.stderr and m.items >= at_least], float)
    if (groups := len(known)) < 2:
        return None
    values, errors, freedoms = known.T
    shares = errors**-2 / (errors**-2).sum()
    doubt = ((1 - shares) ** 2 / freedoms).sum() / (groups**2 - 1)
    spread = (((values - shares @ values) / errors) ** 2).sum() / (groups - 1)
    return float(fdtrc(groups - 1, 1 / (3 * doubt), spread / (1 + 2 * (groups - 2) * doubt)))


def t_quantile(degrees_of_freedom: float, probability: float) -> float:
    from scipy.special import stdtrit  # scipy.stats takes a second to import.

    return float(stdtrit(degrees_of_freedom, probability))


def two_sided_p(t: float, degrees_of_freedom: float) -> float:
    from scipy.special import stdtr

    return float(2 * stdtr(degrees_of_freedom, -abs(t)))


def errors_to_show(degrees_of_freedom: float, tests: int = 1) -> float:
    """A true gap of so many standard errors survives the correction four times in five."""
    return sum(t_quantile(degrees_of_freedom, p) for p in (1 - ALPHA / tests / 2, POWER))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's adjusted p-values. A test that could not be made does not count."""
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, index) in enumerate(ranked):
        adjusted[index] = highest = min(1.0, max(highest, p * (len(ranked) - rank)))
    return adjusted


def corrected(tests: Sequence[Difference], families: Sequence[Hashable]) -> list[Difference]:
    """`families` names each test's family. A statement about one model has that model's tests as
    its family, so that adding a second model does not change it."""
    results = list(tests)
    for family in set(families):
        members = [i for i, name in enumerate(families) if name == family and tests[i].t_ci]
        for index, p in zip(members, holm([tests[i].p for i in members]), strict=True):
            (low, high), freedom = tests[index].t_ci or (0, 0), tests[index].degrees_of_freedom or 0
            error = (high - low) / 2 / t_quantile(freedom, 1 - ALPHA / 2)
            detectable = error * errors_to_show(freedom, len(members))
            results[index] = replace(tests[index], p_family=p, detectable_points=detectable)
    return results
