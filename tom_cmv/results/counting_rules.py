"""The scores of the rules that only count words, on the pairs that the models ran on."""

from collections import defaultdict

import numpy as np

from tom_cmv.pair_choice.balance import ACCURACY, BALANCED
from tom_cmv.pair_choice.weights import RULES
from tom_cmv.results.figures import Figures, Grid
from tom_cmv.support.text import listed

RULE = "A rule"


def rule_means(figures: Figures) -> Grid:
    """Scores the rules on each model's pairs. Models with the same pairs and weights share rows."""
    study = figures.study
    alike = defaultdict(list)
    for cell in study.plainest_cells:
        if figures.scored(cell, ACCURACY):
            is_scored = np.isfinite(figures.scores[cell][ACCURACY])
            alike[is_scored.tobytes(), study.weights[cell][is_scored].tobytes()].append(cell)
    rows = {}
    for cells in alike.values():
        own = figures.scores[cells[0]]
        models = listed(cell.model for cell in cells)
        label = RULE if len(alike) == 1 else f"{RULE}, on the pairs of {models}"
        for key, rule in RULES.items():
            scores = np.array([pair.get(key) for pair in study.items.values()], float)
            if np.isnan(scores[np.isfinite(own[ACCURACY])]).any():
                continue  # An older file of scores does not know this rule.
            rows[label, rule.name] = {
                metric: figures.estimate(
                    metric, np.where(np.isnan(own[metric]), np.nan, scores), cells
                )
                for metric in (BALANCED, ACCURACY)
                if metric in own
            }
    return rows
