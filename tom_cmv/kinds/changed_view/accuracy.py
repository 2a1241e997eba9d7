"""The report's section on accuracy: each model against chance, and against the best shortcut."""

from collections import defaultdict
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from tom_cmv.kinds.changed_view import balance
from tom_cmv.kinds.changed_view.balance import ACCURACY, BALANCED, CHANCE
from tom_cmv.kinds.changed_view.shortcuts import BEST, RULES, longer_score
from tom_cmv.logs.table import Cell, Values
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Column, Section, gap_text, in_words
from tom_cmv.report.estimator import Difference, corrected
from tom_cmv.support.text import listed

RULE = "A rule"
_NOTE = (
    "A pair is asked in both orders and scores the mean of the two, so chance is 0.5. "
    "balanced_accuracy leaves out ties in length, and a band of length that lacks one of its "
    "halves, so it may rest on fewer pairs. ± is half of the 95% interval, clustered by post. The "
    "last two columns are paired tests of balanced_accuracy on that row's pairs, and * marks a "
    "difference, either way, that survives Holm's correction over that model's rows."
)
_VERDICTS = {1: "Ahead of {}", 0: "Not measurably ahead of {}", -1: "Behind {}"}


def accuracy(analysis: Analysis) -> Section:
    """Chance and the rules mean nothing for a user's own score, so they speak only of ours."""
    study, section = analysis.study, Section("Accuracy of every condition")
    ours = {c: s[BALANCED] for c, s in analysis.scores.items() if analysis.scored(c, BALANCED)}
    rules, best = _rules(analysis, section)
    rows: dict[Any, Any] = analysis.scores | _on_each_models_pairs(analysis, rules, ours)
    means, table_of_rules = analysis.means(rows), rows.keys() - study.cells.keys()
    for row in (row for row in table_of_rules if row[1] == RULES["rule_longer"]):
        # The balance fixes its score, so an interval would mean nothing.
        fixed = replace(means.rows[row][BALANCED], stderr=None, ci_low=None, ci_high=None)
        means.rows[row][BALANCED] = fixed
    chance = _tests(analysis, ours, np.full(len(study.items), CHANCE))
    shortcut = _tests(analysis, ours, rules[best])
    table = means.table("Accuracy", f"{_NOTE} The best shortcut is {best}.")
    table.header.extend(["Minus chance, in points", "Minus the best shortcut"])
    for cells, row in zip(table.rows, means.rows, strict=True):
        cells.extend(gap_text(tests.get(Cell(*row))) for tests in (chance, shortcut))
    line = CHANCE if analysis.metrics == [BALANCED, ACCURACY] else None
    axis = (
        f"Mean, with its 95% interval. Squares are rules.{' The line is chance.' if line else ''}"
    )
    description = "Each model's accuracy beside the rules"
    plot = means.plot("accuracy", description, axis, lambda *row: row in table_of_rules, line)
    section.blocks += [table, plot]

    section.data = {"scores": [], "baselines": []}
    for record in means.records():
        row = record["model"], record["condition"]
        record["pairs_left_out"] = (
            int(np.isfinite(rows[row][record["metric"]]).sum()) - record["pairs"]
        )
        section.data["baselines" if row in table_of_rules else "scores"].append(record)
    for name, tests in (("chance", chance), ("shortcut", shortcut)):
        section.data[f"against_{name}"] = [
            {**cell._asdict(), "metric": BALANCED, **analysis.record(test)}
            for cell, test in tests.items()
        ]
    shared = list(compress(study.items.values(), analysis.ranking.shared))
    section.data |= {"best_shortcut": best, "smallest_difference": balance.smallest_lead(shared)}
    if analysis.lead == BALANCED:
        shown = {c.model: c for c in ours if c.condition == analysis.ranked_condition}
        section.summary += [
            f"{c.model}, under {c.condition}: its {BALANCED} is {in_words(chance[c])} chance, and "
            f"{in_words(shortcut[c])} the best shortcut."
            for c in shown.values()
        ]
        section.summary.append(balance.what_pairs_can_show(shared))
        gaps = {model: shortcut[cell] for model, cell in shown.items()}
        section.columns = [Column("Minus the best shortcut", gaps)]
        name = f"the best shortcut ({best})"
        verdicts = {model: _VERDICTS[gap.direction].format(name) for model, gap in gaps.items()}
        verdicts |= {m: f"Not tested against {name}" for m, gap in gaps.items() if gap.p is None}
        section.answers[:0] = analysis.said_once(verdicts)
    return section


def _rules(analysis: Analysis, section: Section) -> tuple[dict[str, Values], str]:
    """Each rule's scores, and the best rule."""
    pairs = [{**p, "rule_longer": longer_score(p)} for p in analysis.study.items.values()]
    scores = {name: np.array([p.get(key) for p in pairs], float) for key, name in RULES.items()}
    scores = {name: values for name, values in scores.items() if np.isfinite(values).any()}
    stored = [pair[BEST] for pair in pairs if pair.get(BEST)]
    if len(stored) < len(pairs):
        text = "Some runs are older than the shortcuts, so not every rule is known on their pairs."
        section.answers, section.blocks = (
            [text],
            [f"{text} A new run on the whole corpus adds them."],
        )
    if stored:
        return scores, RULES[stored[0]]
    scores = {name: values for name, values in scores.items() if np.isfinite(values).all()}
    return scores, max(scores, key=lambda name: analysis.estimate(BALANCED, scores[name]).mean or 0)


def _on_each_models_pairs(
    analysis: Analysis, rules: dict[str, Values], ours: dict[Cell, Values]
) -> dict[tuple[str, str], dict[str, Values]]:
    """Models that ran the same pairs share their rows of rules."""
    models = defaultdict(list)
    for cell in (cell for cell in analysis.study.plainest_cells if cell in ours):
        models[np.isfinite(ours[cell]).tobytes()].append(cell.model)
    rows = {}
    for pairs, names in models.items():
        label = RULE if len(models) == 1 else f"{RULE}, on the pairs of {listed(names)}"
        for name, values in rules.items():
            scores = np.where(np.frombuffer(pairs, bool), values, np.nan)
            rows[label, name] = dict.fromkeys((BALANCED, ACCURACY), scores)
    return rows


def _tests(analysis: Analysis, ours: dict[Cell, Values], against: Values) -> dict[Cell, Difference]:
    tests = [analysis.difference(BALANCED, values, against) for values in ours.values()]
    return dict(zip(ours, corrected(tests, [cell.model for cell in ours]), strict=True))
