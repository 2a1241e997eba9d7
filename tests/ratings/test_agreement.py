import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from tom_cmv.ratings.agreement import agreement as agreement_by_post


def agreement(pairs):
    return agreement_by_post([(str(post), *pair) for post, pair in enumerate(pairs)])


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), min_size=1, max_size=40))
def test_kappa_is_scikit_learns(pairs):
    assume(len({value for pair in pairs for value in pair}) > 1)
    assert agreement(pairs).kappa == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))


def test_alpha_on_krippendorffs_binary_example():
    """Example A of "Computing Krippendorff's Alpha-Reliability" (2011)."""
    pairs = list(zip(map(int, "0100000010"), map(int, "1110010000"), strict=True))
    assert agreement(pairs).alpha == pytest.approx(0.095, abs=5e-4)
    assert agreement(pairs).overlap == 0.6


def test_ordinal_alpha_is_the_krippendorff_packages():
    pairs = list(zip(map(int, "123321412551"), map(int, "123322413435"), strict=True))
    assert agreement(pairs).alpha == pytest.approx(0.54646776)


def test_with_one_answer_throughout_both_are_undefined():
    agreed = agreement([(1, 1)] * 4)
    assert (agreed.overlap, agreed.kappa, agreed.alpha) == (1, None, None)


def test_with_an_item_a_post_the_interval_is_the_exact_binomial_one():
    assert agreement([(1, 1), (0, 0)]).overlap_ci == pytest.approx((0.025**0.5, 1))
    agreed = agreement([(1, 1), (0, 0)] * 40 + [(1, 0), (0, 1)] * 10)
    low, high = stats.binomtest(80, 100).proportion_ci()
    assert agreed.overlap_ci == pytest.approx((low, high), abs=0.001)
    assert agreed.kappa_ci == pytest.approx((2 * low - 1, 2 * high - 1), abs=0.002)


@pytest.mark.parametrize(("posts", "yes"), [(3, 0.5), (10, 0.5), (40, 0.5), (40, 0.85)])
def test_the_interval_covers_the_true_kappa_when_some_posts_are_harder(posts, yes):
    """On a hard post, two raters answer independently. So kappa is the share of easy posts."""
    chance, covered = np.random.default_rng(0), []
    for _ in range(200):
        answers = []
        for post in range(posts):
            said = (chance.random((5, 2)) < yes).tolist()
            is_easy = chance.random() < 0.6
            answers += [(str(post), a, a if is_easy else b) for a, b in said]
        low, high = agreement_by_post(answers).kappa_ci
        covered.append(low <= 0.6 <= high)
    assert np.mean(covered) >= 0.92
