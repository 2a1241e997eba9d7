"""Weighted means with cluster-robust standard errors, and the tests that rest on them."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

ALPHA = 0.05
POWER = 0.8
GROUP_AT_LEAST = 30  # Smaller groups' standard errors are too noisy for Welch's ANOVA.
MARGIN = 2  # The equivalence margin, in points. An interval inside it means no real difference.
UNBOUNDED = -math.inf, math.inf
_NOISE = 1e-9  # Scores that differ by less are the same.

Codes = NDArray[np.intp]
Interval = tuple[float, float]


class Mean(NamedTuple):
    """A weighted mean of `items` scores, with its standard error."""

    items: int = 0
    value: float | None = None
    stderr: float | None = None  # It is None with a single cluster.
    degrees_of_freedom: float = 0


@dataclass(frozen=True)
class Estimate:
    """A mean with its standard error and 95% confidence interval."""

    items: int
    mean: float | None = None
    stderr: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    posts: int | None = None  # The number of clusters that its items fall into.


@dataclass(frozen=True)
class Difference:
    """A paired t-test of one set of scores against another, on the items that they share."""

    items: int
    points: float | None = None  # This is 100 times the mean difference.
    percent: float | None = None
    t: float | None = None
    p: float | None = None
    t_ci: Interval | None = None  # The 95% interval in points, uncorrected like p.
    degrees_of_freedom: float | None = None
    p_family: float | None = None  # It is corrected within the test's family.
    detectable_points: float | None = None  # The least gap that p_family finds with 80% power.
    posts: int | None = None
    stderr: float | None = None  # In points.

    @property
    def direction(self) -> int:
        """1 or -1 if it is significant after correction within its family, else 0."""
        if self.p_family is None or self.points is None or self.p_family > ALPHA:
            return 0
        return 1 if self.points > 0 else -1

    @property
    def verdict(self) -> str:
        """The result in words: "higher", "lower", "no real difference" or "unclear"."""
        if self.direction:
            return "higher" if self.direction > 0 else "lower"
        if self.t_ci and max(map(abs, self.t_ci)) < MARGIN:
            return "no real difference"
        return "unclear"

    def reversed(self) -> "Difference":
        """Returns the same test, with the two sides swapped."""
        return replace(
            self,
            points=self.points and -self.points,
            percent=None,
            t=self.t and -self.t,
            t_ci=self.t_ci and (-self.t_ci[1], -self.t_ci[0]),
        )


def codes_of(labels: Iterable[Hashable]) -> Codes:
    """Numbers the labels, so that equal ones get the same number."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.intp)


def effective_size(weights: ArrayLike) -> float:
    """Returns Kish's effective sample size: how many equal weights would be as precise."""
    values = np.asarray(weights, float)
    return float(values.sum() ** 2 / (values**2).sum()) if values.size else 0.0


def weighted_mean(
    scores: ArrayLike,
    clusters: Codes | None = None,
    weights: ArrayLike | None = None,
    reach: float = 1,
) -> Mean:
    """Computes the weighted mean of the scores, with its CR1 cluster-robust standard error.

    A NaN is left out. By default every score weighs the same, and is a cluster of its own. If all
    scores agree, the error allows for an unseen one that lies `reach` times the mean away, or a
    whole 1 if that is more.
    """
    values = np.asarray(scores, float)
    kept = ~np.isnan(values)
    if not kept.any():
        return Mean()
    clusters = np.flatnonzero(kept) if clusters is None else clusters[kept]
    values = values[kept]
    sizes = np.ones(len(values)) if weights is None else np.asarray(weights, float)[kept]
    mean = float(np.average(values, weights=sizes))
    shares = sizes / sizes.sum()
    totals = np.bincount(clusters, shares * (values - mean))
    variances = np.bincount(clusters, shares**2)
    cluster_count = int(np.count_nonzero(variances))
    if cluster_count < 2:
        return Mean(len(values), mean)
    # If a few clusters carry most of the weight, the degrees of freedom must reflect only those.
    freedom = max(round(effective_size(variances), 9) - 1, 1)
    error = math.sqrt(cluster_count / (cluster_count - 1) * (totals**2).sum())
    if error < _NOISE:
        # No score differs, so take the Clopper-Pearson upper bound on the share that could.
        unseen = 1 - (ALPHA / 2) ** (1 / (freedom + 1))
        error = unseen * max(1, reach * abs(mean)) / t_quantile(freedom, 1 - ALPHA / 2)
    return Mean(len(values), mean, error, freedom)


def estimate(
    scores: ArrayLike,
    clusters: Codes | None = None,
    weights: ArrayLike | None = None,
    bounds: Interval = UNBOUNDED,
) -> Estimate:
    """Computes the mean and Student's 95% interval, which is cut at the scores' `bounds`."""
    items, mean, error, freedom = weighted_mean(scores, clusters, weights)
    if mean is None or error is None:
        return Estimate(items, mean)
    return Estimate(items, mean, error, *_interval(mean, error, freedom, bounds))


def difference(
    scores: ArrayLike,
    against: ArrayLike,
    clusters: Codes | None = None,
    weights: ArrayLike | None = None,
    bounds: Interval = UNBOUNDED,
) -> Difference:
    """Runs a paired t-test of `scores` minus `against`, with a cluster-robust standard error.

    Its interval is cut at `bounds`, the lowest and highest possible difference.
    """
    gaps = np.subtract(scores, against)
    # An unseen gap could be as large as the mean gap but of opposite sign, so twice as far away.
    items, mean, error, freedom = weighted_mean(gaps, clusters, weights, reach=2)
    if mean is None or error is None:
        return Difference(items, None if mean is None else 100 * mean)
    t = mean / error
    low, high = _interval(mean, error, freedom, bounds)
    return Difference(
        items,
        points=100 * mean,
        t=t,
        p=two_sided_p(t, freedom),
        t_ci=(100 * low, 100 * high),
        degrees_of_freedom=freedom,
        stderr=100 * error,
    )


def _interval(mean: float, error: float, freedom: float, bounds: Interval) -> Interval:
    margin = t_quantile(freedom, 1 - ALPHA / 2) * error
    # Rounding can put a mean just outside the bounds.
    lowest, highest = min(bounds[0], mean), max(bounds[1], mean)
    return max(mean - margin, lowest), min(mean + margin, highest)


def equal_means_p(means: Iterable[Mean], at_least: int = GROUP_AT_LEAST) -> float | None:
    """Returns the p-value of Welch's ANOVA, which tests whether independent groups differ.

    Groups with fewer than `at_least` items, or no standard error, are left out. If fewer than two
    remain, it returns None.
    """
    from scipy.special import fdtrc

    usable = [mean for mean in means if mean.stderr and mean.items >= at_least]
    groups = len(usable)
    if groups < 2:
        return None
    rows = [(mean.value, mean.stderr, mean.degrees_of_freedom) for mean in usable]
    values, errors, freedoms = np.array(rows, float).T
    shares = errors**-2 / (errors**-2).sum()
    correction = ((1 - shares) ** 2 / freedoms).sum() / (groups**2 - 1)
    between_groups = (((values - shares @ values) / errors) ** 2).sum() / (groups - 1)
    f_statistic = between_groups / (1 + 2 * (groups - 2) * correction)
    return float(fdtrc(groups - 1, 1 / (3 * correction), f_statistic))


def t_quantile(degrees_of_freedom: float, probability: float) -> float:
    """Returns the value below which Student's t distribution has this probability."""
    from scipy.special import stdtrit  # scipy.stats takes a second to import.

    return float(stdtrit(degrees_of_freedom, probability))


def two_sided_p(t: float, degrees_of_freedom: float) -> float:
    """Returns the probability of a t statistic at least this far from zero, by Student's t."""
    from scipy.special import stdtr

    return float(2 * stdtr(degrees_of_freedom, -abs(t)))


def mde_multiplier(degrees_of_freedom: float, tests: int = 1) -> float:
    """Returns the minimum detectable effect, in standard errors.

    A true gap of that size is found with 80% power after Bonferroni's correction for `tests` tests,
    which is the strictest step of Holm's.
    """
    return sum(t_quantile(degrees_of_freedom, p) for p in (1 - ALPHA / tests / 2, POWER))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjusts p-values by Holm's step-down correction.

    None stands for a test that could not be made. It stays None, and does not count as a test.
    """
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, index) in enumerate(ranked):
        adjusted[index] = highest = min(1.0, max(highest, p * (len(ranked) - rank)))
    return adjusted


def corrected(tests: Sequence[Difference], families: Sequence[Hashable]) -> list[Difference]:
    """Returns the tests with `p_family` and `detectable_points`, by Holm's correction.

    `families` names each test's family, within which it is corrected. A statement about one model
    has that model's tests as its family, so that adding a second model does not change it.
    """
    results = list(tests)
    for family in set(families):
        members = [i for i, name in enumerate(families) if name == family and tests[i].t_ci]
        for index, p in zip(members, holm([tests[i].p for i in members]), strict=True):
            error = tests[index].stderr or 0
            freedom = tests[index].degrees_of_freedom or 0
            detectable = error * mde_multiplier(freedom, len(members))
            results[index] = replace(tests[index], p_family=p, detectable_points=detectable)
    return results
