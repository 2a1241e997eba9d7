"""The pairs' overlap weights (Li, Morgan and Zaslavsky, 2018), and three rules that they defeat.

A logistic regression tells the winner from the loser by their counts, and a pair weighs the
probability that it gives the loser. Under these weights, every column of the regression has a mean
of about zero. So a rule that follows the sign of a count scores a half, if that sign is a column.
"""

import csv
import functools
from collections.abc import Mapping, MutableMapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from tom_cmv.corpus.names import TEST_PAIRS_HASH
from tom_cmv.pair_choice.counts import STYLE, winners_leads
from tom_cmv.prompts.kind import Item

STANDARD_FILE = Path(__file__).with_name("tan2016_weights.csv")


class Rule(NamedTuple):
    """A baseline that picks a reply by comparing one count of the two."""

    name: str
    measure: str
    direction: int  # It is 1 if the rule picks the reply with the higher count, and else -1.


RULES = {
    "rule_longer": Rule("always the longer", "words", 1),
    "rule_post_words": Rule("smaller share of the post's words", "share of words in the post", -1),
    "rule_content_words": Rule(
        "the same without stop words", "share of content words in the post", -1
    ),
}
# A weighted pair has these facts. A rule's score is 1, 0, or a half for a tie. `corpus_pairs` is
# the size of the corpus that was weighted, or None if only the pairs of one stored run were.
FACTS = {"weight": float, "corpus_pairs": int, **dict.fromkeys(RULES, float)}

Facts = dict[str, dict[str, Any]]  # The keys are the pairs' ids.


@cached(LRUCache(4), key=lambda pairs, text_hash: text_hash)
def corpus_weights(pairs: Mapping[str, Item], text_hash: str) -> Facts:
    """Returns the facts of all the pairs of a corpus. Those of tan2016 come with the package."""
    if text_hash.startswith(TEST_PAIRS_HASH):
        return _standard_weights()
    return {key: facts | {"corpus_pairs": len(pairs)} for key, facts in fit_weights(pairs).items()}


def add_missing_weights(pairs: Mapping[str, MutableMapping[str, Any]], text_hash: str) -> None:
    """Gives weights to stored pairs that are older than the weights.

    Pairs of tan2016 get the standard ones, and other pairs are weighted among themselves. A file
    of scores has no text to count, so its pairs are left with no weight.
    """
    if text_hash.startswith(TEST_PAIRS_HASH) and pairs.keys() <= _standard_weights().keys():
        facts = _standard_weights()
    elif all(pair.get("weight") for pair in pairs.values()):
        return
    elif all("winner" in pair for pair in pairs.values()):
        facts = {key: fit | {"corpus_pairs": None} for key, fit in fit_weights(pairs).items()}
    else:
        facts = {key: {"weight": None} for key in pairs}
    for key, pair in pairs.items():
        pair.update(facts[key])


def fit_weights(pairs: Mapping[str, Item]) -> Facts:
    """Returns each pair's weight among these pairs, and the rules' scores on it."""
    leads = {key: winners_leads(pairs[key]) for key in sorted(pairs)}
    weights = _losers_probabilities([_columns(lead) for lead in leads.values()])
    return {
        # Rounding hides the differences between machines, and never gives 0.
        key: {"weight": float(f"{weight:.5g}"), **_rule_scores(lead)}
        for (key, lead), weight in zip(leads.items(), weights, strict=True)
    }


def _columns(leads: Mapping[str, float]) -> list[float]:
    """Returns the leads in all counts, and the signs of the leads in length and overlap."""
    signs = [float(np.sign(lead)) for name, lead in leads.items() if name not in STYLE]
    return [*leads.values(), *signs]


def _losers_probabilities(rows: Sequence[Sequence[float]]) -> list[float]:
    from sklearn.linear_model import LogisticRegression

    leads = np.array(rows)
    root_mean_squares = np.sqrt(np.mean(leads**2, axis=0))
    leads /= np.where(root_mean_squares > 0, root_mean_squares, 1)
    # With both orders and no intercept, the fit has no liking for a side. Its default penalty keeps
    # every weight above 0, even where the counts tell every winner from its loser.
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    model.fit(np.vstack([leads, -leads]), np.repeat([True, False], len(leads)))
    probabilities: list[float] = model.predict_proba(-leads)[:, 1].tolist()
    return probabilities


def _rule_scores(leads: Mapping[str, float]) -> dict[str, float]:
    return {
        key: float(1 + rule.direction * np.sign(leads[rule.measure])) / 2
        for key, rule in RULES.items()
    }


@functools.cache
def _standard_weights() -> Facts:
    rows = list(csv.DictReader(STANDARD_FILE.read_text("utf-8").splitlines()))
    return {
        row["id"]: {name: float(row[name]) for name in ("weight", *RULES)}
        | {"corpus_pairs": len(rows)}
        for row in rows
    }
