"""Paired tests between conditions, between models and against chance, corrected in families."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from tom_cmv.prompts.conditions import (
    CONTRASTS,
    WITHHOLDING,
    Contrast,
    in_table_order,
    plain_name_of,
)
from tom_cmv.results.figures import BASELINE, RANKED_FROM, Figures
from tom_cmv.results.table import Cell
from tom_cmv.statistics import Difference, corrected

CHANCE = "chance"


class Comparison(NamedTuple):
    """A paired test of one cell against another, or against chance, on one metric."""

    kind: str
    cell: Cell
    against: Cell
    metric: str
    gap: Difference  # This is the cell's score minus the other's.
    details: Mapping[str, Any] = {}  # A kind may have more columns.


def corrected_within(
    comparisons: Sequence[Comparison], family_of: Callable[[Comparison], Hashable]
) -> list[Comparison]:
    """Applies Holm's correction within each metric and family."""
    families = [(comparison.metric, family_of(comparison)) for comparison in comparisons]
    gaps = corrected([comparison.gap for comparison in comparisons], families)
    return [c._replace(gap=gap) for c, gap in zip(comparisons, gaps, strict=True)]


def corrected_by_model(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Applies Holm's correction within each model, so that adding a model changes no other.

    Tests on few items form a second family, so that a small trial changes nothing for the full
    runs.
    """
    largest: Counter[tuple[str, str]] = Counter()
    for test in comparisons:
        key = test.cell.model, test.metric
        largest[key] = max(largest[key], test.gap.items)

    def family_of(test: Comparison) -> tuple[str, bool]:
        model = test.cell.model
        return model, test.gap.items >= RANKED_FROM * largest[model, test.metric]

    return corrected_within(comparisons, family_of)


def family_between(figures: Figures, comparison: Comparison) -> tuple[str, ...]:
    """Returns the key of the family within which a test between two models is corrected.

    The tests between one condition's full rows are one family. Each small row's tests are another,
    so that it changes nothing for the rest.
    """
    cell, against = comparison.cell, comparison.against
    full = figures.full_cells(cell.condition, comparison.metric)
    for row in (cell, against):
        if row not in full:
            return cell.condition, row.model
    return (cell.condition,)


def against_chance(figures: Figures) -> list[Comparison]:
    """Tests each cell's weighted scores against chance.

    The unweighted metric is not tested, since counting words beats chance on it.
    """
    chance = figures.scoring.chance or 0
    tests = []
    for cell, scores in figures.scores.items():
        for metric in figures.scoring.weighted:
            if not figures.scored(cell, metric):
                continue
            low, high = figures.bounds(metric)
            bounds = low - chance, high - chance
            gap = figures.gap(metric, scores[metric] - chance, [cell], bounds)
            tests.append(Comparison(CHANCE, cell, Cell(CHANCE, cell.condition), metric, gap))
    return corrected_by_model(tests)


def between_conditions(figures: Figures) -> list[Comparison]:
    """Tests each model's conditions against its baseline, and then the pairs in CONTRASTS."""
    gains = _within_models(figures, BASELINE, lambda a, b: b == BASELINE and a not in WITHHOLDING)
    return gains + [test for declared in CONTRASTS for test in _contrast(figures, declared)]


def _contrast(figures: Figures, declared: Contrast) -> list[Comparison]:
    def is_wanted(condition: str, against: str) -> bool:
        is_declared = plain_name_of(condition) == declared.condition
        return is_declared and plain_name_of(against) in declared.against

    return _within_models(figures, declared.family, is_wanted)


def _within_models(
    figures: Figures, kind: str, is_wanted: Callable[[str, str], bool]
) -> list[Comparison]:
    pairs = [
        (cell, against)
        for cell in figures.study.cells
        for against in figures.study.cells_of(cell.model).values()
        if cell != against and is_wanted(cell.condition, against.condition)
    ]
    return corrected_by_model(_tested(figures, kind, pairs))


def between_models(figures: Figures, against: str | None) -> list[Comparison]:
    """Tests every two models under each condition, or else each model against the named one."""
    cells = figures.study.cells
    pairs = [
        (b, a) if a.model == against else (a, b)
        for condition in in_table_order(cell.condition for cell in cells)
        for a, b in combinations([cell for cell in cells if cell.condition == condition], 2)
        if against in (None, a.model, b.model)
    ]
    tests = _tested(figures, "models", pairs)
    return corrected_within(tests, lambda test: family_between(figures, test))


def _tested(figures: Figures, kind: str, pairs: Sequence[tuple[Cell, Cell]]) -> list[Comparison]:
    return [
        Comparison(kind, cell, against, metric, figures.between(cell, against, metric))
        for cell, against in pairs
        for metric in figures.metrics
        if figures.scored(cell, metric) and figures.scored(against, metric)
    ]
