import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tom_cmv.five_replies.matrices import against_four, each_against_the_others, one_to_one
from tom_cmv.results import paper
from tom_cmv.statistics import codes_of, difference, estimate, holm


def test_holm_is_stepwise_monotone_and_skips_missing_tests():
    assert holm([0.01, 0.04, None, 0.03, 0.005]) == pytest.approx([0.03, 0.06, None, 0.06, 0.02])
    assert holm([0.9, 0.8]) == [1.0, 1.0]


def test_intervals_agree_with_scipy_on_the_shared_posts():
    chance = np.random.default_rng(1)
    base = chance.normal(0.3, 0.05, 60)
    better = base + chance.normal(0.02, 0.03, 60)
    gap, paired = difference([*better, 5.0], [*base, np.nan]), stats.ttest_rel(better, base)
    assert gap.items == 60 and gap.p == pytest.approx(paired.pvalue)
    assert gap.t_ci == pytest.approx(100 * np.array(paired.confidence_interval()))
    mean, interval = estimate(base), stats.ttest_1samp(base, 0).confidence_interval()
    assert (mean.ci_low, mean.ci_high) == pytest.approx(tuple(interval))


def test_what_cannot_be_tested_gets_no_figure():
    assert difference([0.2, np.nan], [np.nan, 0.1]).points is None
    assert difference([0.2], [0.1]).p is None
    assert estimate([0.2]).ci_low is None
    assert estimate([0.2, 0.4], codes_of("aa")).ci_low is None


def test_scores_that_all_agree_get_the_exact_binomial_interval():
    exact = stats.binomtest(20, 20).proportion_ci()
    assert estimate([1.0] * 20).ci_low == pytest.approx(exact.low)
    assert difference([0.2, 0.3], [0.2, 0.3]).p == 1
    assert difference([0.2, 0.3], [0.1, 0.2]).p > 0.05


@pytest.mark.parametrize(
    ("posts", "reads", "at_least"),
    [
        (15, 0.1, 0.93),
        (15, 1, 0.91),
        (40, 0.1, 0.92),
        (40, 1, 0.93),
        (300, 0.1, 0.93),
        (300, 1, 0.93),
    ],
)
def test_the_balanced_interval_has_width_and_covers_the_truth(posts, reads, at_least):
    """The model reads a share of the posts, 65% of those rightly, and else takes one letter."""
    chance, truth, covered = np.random.default_rng(0), 0.5 + 0.15 * reads, []
    while len(covered) < 1000:
        clusters = np.repeat(range(posts), chance.choice([1, 1, 1, 2, 3], posts))
        by_post = np.where(chance.random(posts) < reads, chance.random(posts) < 0.65, 0.5)
        mean = estimate(by_post[clusters], clusters, chance.beta(2, 3, len(clusters)))
        if mean.ci_low is not None:
            assert mean.ci_high - mean.ci_low > 0.001
            covered.append(mean.ci_low <= truth <= mean.ci_high)
    assert at_least <= np.mean(covered) and (posts < 300 or np.mean(covered) < 0.97)


@given(st.lists(st.lists(st.floats(0, 1), min_size=5, max_size=5), min_size=1, max_size=5))
def test_one_to_one_is_the_best_assignment_over_five(matrix):
    best = max(
        sum(row[column] for row, column in zip(matrix, columns, strict=True))
        for columns in itertools.permutations(range(5), len(matrix))
    )
    assert one_to_one("abcde"[: len(matrix)], matrix) == pytest.approx(best / 5)


def test_one_to_one_pays_once_for_a_repeat_and_nothing_under_zero():
    row = [0.9, 0.5, 0.5, 0.5, 0.5]
    assert one_to_one(["Same.", "same", " SAME! "], [row] * 3) == pytest.approx(0.9 / 5)
    assert one_to_one(["Good", "Bad"], [row, [-0.2] * 5]) == pytest.approx(0.9 / 5)
    assert one_to_one([], []) == 0


def test_leaving_one_reference_out():
    assert against_four([[0.9, 0.4, 0, 0, 0]]) == pytest.approx((4 * 0.9 + 0.4) / 5)
    assert each_against_the_others([[1, 0.2, 0.1], [0.2, 1, 0.5], [0.1, 0.5, 1]]) == pytest.approx(
        0.4
    )


def test_the_papers_table_7_is_its_tables_4_and_6_in_points():
    for model, gains in paper.GAINS.items():
        scores = paper.SCORES[model]
        points = 100 * (np.array(scores["combined"]) - scores["baseline"])
        assert gains == pytest.approx(points, abs=0.1)
