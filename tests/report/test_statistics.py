import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tom_cmv.kinds.five_replies.matching import one_to_one
from tom_cmv.kinds.five_replies import paper
from tom_cmv.report.statistics import difference, estimate, holm, welch_p
from tom_cmv.report.views import against_four, each_against_the_others


def test_holm_is_stepwise_monotone_and_skips_missing_tests():
    assert holm([0.01, 0.04, None, 0.03, 0.005]) == pytest.approx([0.03, 0.06, None, 0.06, 0.02])
    assert holm([0.9, 0.8]) == [1.0, 1.0]


def test_intervals_agree_with_scipy_on_the_shared_posts():
    chance = np.random.default_rng(1)
    base = chance.normal(0.3, 0.05, 60)
    better = base + chance.normal(0.02, 0.03, 60)
    gap = difference({**dict(enumerate(better)), 99: 5.0}, dict(enumerate(base)))
    assert gap.posts == 60
    assert gap.p == pytest.approx(stats.ttest_rel(better, base).pvalue)
    for ours, statistic in (
        (gap.points_ci, lambda a, b: 100 * (a - b).mean()),
        (gap.percent_ci, lambda a, b: 100 * (a.mean() / b.mean() - 1)),
    ):
        theirs = stats.bootstrap((better, base), statistic, paired=True, method="percentile", rng=2)
        assert ours == pytest.approx(tuple(theirs.confidence_interval), rel=0.04)
    mean = estimate(dict(enumerate(base)))
    assert (mean.ci_low, mean.ci_high) == pytest.approx(
        tuple(stats.ttest_1samp(base, 0).confidence_interval())
    )


def test_what_cannot_be_tested_gets_no_figure():
    assert difference({"a": 0.2}, {"b": 0.1}).points is None
    assert difference({"a": 0.2}, {"a": 0.1}).p is None
    assert difference({"a": 0.2, "b": 0.3}, {"a": 0.1, "b": 0.2}).p is None
    assert difference({"a": 0.2, "b": 0.3}, {"a": 0.2, "b": 0.3}).p == 1
    assert difference({"a": 0.2, "b": 0.3}, {"a": 0.0, "b": 0.0}).percent is None
    assert difference({"a": 0.2, "b": 0.3}, {"a": 0.0, "b": 0.1}).percent_ci is None
    assert estimate({"a": 0.2}).ci_low is None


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


def test_welchs_test_is_scipys():
    one, other = [0.0, 0.2, 0.2, 0.6], [0.4, 1.0, 0.2, 0.8, 0.8, 1.0, 0.0]
    assert welch_p(one, other) == pytest.approx(stats.ttest_ind(one, other, equal_var=False).pvalue)
