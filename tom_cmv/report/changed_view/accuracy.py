"""The section on accuracy: each row against chance, and beside three counting rules."""

from collections.abc import Iterator

import numpy as np

from tom_cmv.pair_choice import balance
from tom_cmv.pair_choice.balance import BALANCED
from tom_cmv.report.analysis import TESTS, Analysis
from tom_cmv.report.blocks import Caution, Section, gap_text
from tom_cmv.report.sections.cautions import naming
from tom_cmv.results.comparisons import CHANCE
from tom_cmv.results.figures import BASELINE
from tom_cmv.results.table import Cell, Study

_NOTE = (
    "A pair is asked in both orders, so chance is 0.5. "
    "balanced_accuracy weights the pairs so that length, overlap with the post and style favour "
    "neither reply; the rules show what counting words earns without the weights. ± is half of the "
    f"95% confidence interval. The last column tests balanced_accuracy against chance. {TESTS}"
)
_WEIGHTED_ALONE = "Older than the weights, so weighted from the pairs that it holds"
_UNWEIGHTED = (
    "With no weights, these rows show only plain accuracy, which counting words can earn. Write "
    "their file of scores again from its logs"
)


def accuracy(analysis: Analysis) -> Section:
    """Returns the section on each row's accuracy, beside the rules and tested against chance."""
    results = analysis.results
    means = analysis.drawn({**analysis.means, **results.rules})
    tests = results.of_kind(CHANCE)
    gaps = {test.cell: test.gap for test in tests}
    table = means.table("Accuracy", _NOTE)
    table.header.append("Minus chance, in points")
    for cells, row in zip(table.rows, means.rows, strict=True):
        cells.append(gap_text(gaps.get(Cell(*row))))
    plot = means.plot(
        "accuracy",
        "Each model's accuracy beside the rules",
        "Mean, with its 95% confidence interval. Squares are rules. A line marks chance.",
        lambda *row: row in results.rules,
        {metric: analysis.chance_on(metric) for metric in analysis.metrics},
    )
    data = {
        "baselines": analysis.records(results.rules),
        "against_chance": [*map(results.comparison_record, tests)],
        "smallest_difference": _smallest_lead(analysis),
    }
    return Section("Accuracy of every condition", [table, plot], data)


def _smallest_lead(analysis: Analysis) -> float | None:
    """Returns the minimum detectable lead over chance, on the pairs of the best baseline."""
    best = next(iter(analysis.ranks(BASELINE, BALANCED)), None)
    if not best:
        return None
    is_scored = np.isfinite(analysis.scores[best][BALANCED])
    return balance.smallest_lead(analysis.study.weights[best][is_scored].tolist())


def weight_cautions(study: Study) -> Iterator[Caution]:
    """Yields warnings about runs that have no weights, or weights from their own pairs only."""
    pairs = [
        (cell.model, next(iter(run.items.values())))
        for cell, runs in study.cells.items()
        for run in runs
    ]
    alone = (model for model, pair in pairs if pair["weight"] and not pair["corpus_pairs"])
    yield from naming(_WEIGHTED_ALONE, alone)
    yield from naming(_UNWEIGHTED, (model for model, pair in pairs if not pair["weight"]))
