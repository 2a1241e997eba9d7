"""Rules that pick a reply without understanding it, to show what an accuracy is worth.

A rule that learns is cross-validated by post over the whole corpus, so its answer to a pair does
not depend on which pairs a model ran.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tom_cmv.kinds.changed_view.balance import length_facts, length_strata, words_in
from tom_cmv.prompts.shuffle import seeded_order
from tom_cmv.report.blocks import with_margin
from tom_cmv.report.estimator import codes_of, estimate, weighted_mean, weights_of
from tom_cmv.running.kind import Item

FOLDS = 10
# A pair keeps each rule's score under the rule's key: 1, 0, or a half for a tie.
RULES = {
    "rule_longer": "always the longer",
    "rule_threshold": "the best length threshold",
    "rule_overlap": "fewer words in common with the post",
    "rule_style": "style alone",
}
BEST = "best_rule"  # This is the key of the rule that does best on the whole corpus.
# These ten were chosen before their score was known.
_STYLE = {
    "words": r"\S+",
    "links": r"https?://",
    "emphasis": r"\*+[^\s*][^*\n]*\*+",
    "quotations": r"(?m)^[ \t]*>",
    "questions": r"\?+",
    "digits": r"\d+",
    "first person": r"(?i)\b(?:i|me|my|mine|myself)\b",
    "first person plural": r"(?i)\b(?:we|us|our|ours|ourselves)\b",
    "second person": r"(?i)\b(?:you|your|yours|yourself)\b",
    "articles": r"(?i)\b(?:a|an|the)\b",
}

Numbers = NDArray[np.float64]
# From the winners' leads in some features, and their weights, it learns to judge other leads.
Learner = Callable[[Numbers, Numbers, Numbers], Numbers]


def longer_score(facts: Item) -> float:
    return 0.5 if facts["longer_won"] is None else float(facts["longer_won"])


def overlap_score(pair: Item) -> float:
    texts = f"{pair['title']} {pair['body']}", pair["winner"], pair["loser"]
    post, winner, loser = (set(re.findall(r"\w+", text.lower())) for text in texts)
    return float(1 + np.sign(len(post & loser) - len(post & winner))) / 2


def corpus_facts(pairs: Sequence[Item]) -> list[dict[str, Any]]:
    lengths = [*map(length_facts, pairs)]
    ratios = np.log(np.divide(*np.maximum([*map(words_in, pairs)], 1).T)).round(9)
    styles = np.array([_style(pair["winner"]) - _style(pair["loser"]) for pair in pairs])
    scores = {
        "rule_longer": [*map(longer_score, lengths)],
        "rule_threshold": _cross_validated(_threshold, ratios, pairs, lengths),
        "rule_overlap": [*map(overlap_score, pairs)],
        "rule_style": _cross_validated(_regression, styles, pairs, lengths),
    }
    strata = codes_of(length_strata(lengths))
    best = max(scores, key=lambda rule: weighted_mean(scores[rule], None, strata).value or 0)
    return [{rule: scores[rule][n] for rule in RULES} | {BEST: best} for n in range(len(pairs))]


def scores_on(pairs: Sequence[Item]) -> Iterator[str]:
    yield "The shortcuts score, in balanced accuracy ± half of its 95% interval, and in accuracy:"
    posts, strata = codes_of(p["post_id"] for p in pairs), codes_of(length_strata(pairs))
    for rule, name in RULES.items():
        scores = [pair[rule] for pair in pairs]
        balanced = estimate(scores, posts, strata)
        shown = with_margin(replace(balanced, ci_high=None) if rule == "rule_longer" else balanced)
        best = " (the best on the whole corpus)" if rule == pairs[0][BEST] else ""
        yield f"  {name}: {shown}, and {np.mean(scores):.3f}{best}"


def _style(reply: str) -> Numbers:
    return np.array([math.log1p(len(re.findall(mark, reply))) for mark in _STYLE.values()])


def _cross_validated(
    learn: Learner, leads: Numbers, pairs: Sequence[Item], lengths: Sequence[Item]
) -> list[float]:
    posts = seeded_order({pair["post_id"] for pair in pairs}, "folds")
    fold_of = {post: place % FOLDS for place, post in enumerate(posts)}
    folds, verdicts = np.array([fold_of[pair["post_id"]] for pair in pairs]), np.zeros(len(pairs))
    for fold in np.unique(folds):
        others = np.flatnonzero(folds != fold)
        weights = weights_of(codes_of(length_strata([lengths[n] for n in others.tolist()])))
        if weights.any():
            verdicts[folds == fold] = learn(leads[others], weights, leads[folds == fold])
    return [float(1 + sign) / 2 for sign in np.sign(verdicts.round(9))]


def _threshold(ratios: Numbers, weights: Numbers, unseen: Numbers) -> Numbers:
    """It takes the longer reply on one side of a ratio of lengths, and the shorter on the other."""
    votes = np.sign(ratios) * weights
    thresholds, place = np.unique(np.abs(ratios), return_inverse=True)
    below = np.concatenate([[0], np.cumsum(np.bincount(place, votes))])[:-1]
    gains = (votes.sum() - 2 * below).round(9)  # Of taking the longer from each threshold up.
    best = int(np.abs(gains).argmax())
    verdicts: Numbers = np.where(np.abs(unseen) >= thresholds[best], unseen, -unseen) * gains[best]
    return verdicts


def _regression(leads: Numbers, weights: Numbers, unseen: Numbers) -> Numbers:
    """It sees each pair both ways round and has no intercept, so it has no liking for a side."""
    from sklearn.linear_model import LogisticRegression

    scale = np.sqrt((leads**2).mean(axis=0)).clip(min=1e-9)
    both_ways, has_won = np.vstack([leads, -leads]) / scale, np.repeat([1, 0], len(leads))
    model = LogisticRegression(fit_intercept=False)
    model.fit(both_ways, has_won, sample_weight=np.tile(weights, 2) * len(leads) / 2)
    verdicts: Numbers = model.decision_function(unseen / scale)
    return verdicts
