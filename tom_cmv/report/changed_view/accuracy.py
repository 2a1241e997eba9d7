"""The report's section on accuracy: each model against chance, and beside three counting rules."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from tom_cmv.pair_choice import balance
from tom_cmv.pair_choice.balance import ACCURACY, BALANCED, CHANCE
from tom_cmv.pair_choice.weights import RULES
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Caution, Column, Section, gap_text, in_words
from tom_cmv.results.table import Cell, Study
from tom_cmv.statistics import Difference, Estimate, corrected
from tom_cmv.support.text import listed

RULE = "A rule"
_NOTE = (
    "A pair is asked in both orders and scores the mean of the two, so chance is 0.5. "
    "balanced_accuracy weights the pairs so that length, overlap with the post and style favour "
    "neither reply; the rules show what counting words earns without the weights. ± is half of the "
    "95% interval, clustered by post. * marks a difference from chance that survives Holm's "
    "correction over that model's rows."
)
_VERDICTS = {1: "Ahead of chance", 0: "Not measurably ahead of chance", -1: "Behind chance"}


def accuracy(analysis: Analysis) -> Section:
    section, rules = Section("Accuracy of every condition"), _rule_rows(analysis)
    means = analysis.means(analysis.scores)
    means = means._replace(rows={**means.rows, **rules})
    tests = _against_chance(analysis)
    table = means.table("Accuracy", _NOTE)
    table.header.append("Minus chance, in points")
    for cells, row in zip(table.rows, means.rows, strict=True):
        cells.append(gap_text(tests.get(Cell(*row))))
    # Chance means nothing for a user's own score.
    line = CHANCE if set(analysis.metrics) <= {BALANCED, ACCURACY} else None
    axis = (
        f"Mean, with its 95% interval. Squares are rules.{' The line is chance.' if line else ''}"
    )
    description = "Each model's accuracy beside the rules"
    plot = means.plot("accuracy", description, axis, lambda *row: row in rules, line)
    section.blocks = [table, plot]
    section.cautions = list(_cautions(analysis.study))

    section.data = {"scores": [], "baselines": [], "smallest_difference": None}
    for record in means.records():
        is_rule = (record["model"], record["condition"]) in rules
        section.data["baselines" if is_rule else "scores"].append(record)
    section.data["against_chance"] = [
        {**cell._asdict(), "metric": BALANCED, **analysis.record(test)}
        for cell, test in tests.items()
    ]
    if analysis.lead == BALANCED:
        _add_findings(section, analysis, tests)
    return section


def _add_findings(section: Section, analysis: Analysis, tests: dict[Cell, Difference]) -> None:
    gaps = {c.model: gap for c, gap in tests.items() if c.condition == analysis.ranked_condition}
    section.columns = [Column("Minus chance", gaps)]
    section.summary = [
        f"{model}, under {analysis.ranked_condition}: its {BALANCED} is {in_words(gap)} chance."
        for model, gap in gaps.items()
    ]
    verdicts = {
        model: "Not tested against chance" if gap.p is None else _VERDICTS[gap.direction]
        for model, gap in gaps.items()
    }
    section.answers = analysis.said_once(verdicts)
    if ranked := list(analysis.ranking.ranks):
        weights = analysis.study.shared_weights(ranked)[analysis.ranking.shared].tolist()
        section.data["smallest_difference"] = balance.smallest_lead(weights)
        section.summary.append(balance.what_pairs_can_show(weights))


def _against_chance(analysis: Analysis) -> dict[Cell, Difference]:
    cells = [cell for cell in analysis.study.cells if analysis.scored(cell, BALANCED)]
    tests = [analysis.gap(BALANCED, analysis.scores[c][BALANCED] - CHANCE, [c]) for c in cells]
    return dict(zip(cells, corrected(tests, [cell.model for cell in cells]), strict=True))


def _rule_rows(analysis: Analysis) -> dict[tuple[str, str], dict[str, Estimate]]:
    """Scores the rules on each model's pairs. Models with the same pairs and weights share rows."""
    study, alike = analysis.study, defaultdict(list)
    for cell in study.plainest_cells:
        if analysis.scored(cell, ACCURACY):
            is_scored = np.isfinite(analysis.scores[cell][ACCURACY])
            alike[is_scored.tobytes(), study.weights[cell][is_scored].tobytes()].append(cell)
    rows = {}
    for cells in alike.values():
        own = analysis.scores[cells[0]]
        models = listed(cell.model for cell in cells)
        label = RULE if len(alike) == 1 else f"{RULE}, on the pairs of {models}"
        for key, rule in RULES.items():
            scores = np.array([pair.get(key) for pair in study.items.values()], float)
            if np.isnan(scores[np.isfinite(own[ACCURACY])]).any():
                continue  # An older file of scores does not know this rule.
            rows[label, rule.name] = {
                metric: analysis.estimate(
                    metric, np.where(np.isnan(own[metric]), np.nan, scores), cells
                )
                for metric in (BALANCED, ACCURACY)
                if metric in own
            }
    return rows


def _cautions(study: Study) -> Iterator[Caution]:
    unweighted, weighted_alone = dict[str, None](), dict[str, None]()
    for cell, runs in study.cells.items():
        for pair in (next(iter(run.items.values())) for run in runs):
            if not pair["weight"]:
                unweighted[cell.model] = None
            elif not pair["corpus_pairs"]:
                weighted_alone[cell.model] = None
    if weighted_alone:
        yield Caution(
            "These rows come from runs that are older than the weights, so each is weighted from "
            f"the pairs that it holds, and not from its whole corpus: {listed(weighted_alone)}."
        )
    if unweighted:
        yield Caution(
            "These rows come from a file of scores with no weights, so they show only plain "
            f"accuracy, which counting words can earn: {listed(unweighted)}. For {BALANCED}, write "
            "the file again from its logs."
        )
