"""The reading gain: baseline, minus the same run with the post withheld."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from tom_cmv.prompts.conditions import WITHHOLDING
from tom_cmv.results.comparisons import (
    Comparison,
    corrected_by_model,
    corrected_within,
    family_between,
)
from tom_cmv.results.figures import BASELINE, Figures
from tom_cmv.results.table import Cell, Values

WHOLE, ANSWERED, BETWEEN_MODELS = "reading", "reading_answered", "reading_models"


class Arms(NamedTuple):
    """One model's scores with the post and without, where it answered."""

    baseline: Cell
    control: Cell
    metric: str
    with_post: Values
    without: Values

    @property
    def cells(self) -> list[Cell]:
        """The two cells that are compared, baseline first."""
        return [self.baseline, self.control]

    @property
    def gains(self) -> Values:
        """Each item's score with the post, minus its score without."""
        return self.with_post - self.without


def arms_of(figures: Figures) -> list[Arms]:
    """Pairs each control that withholds the post with its model's baseline, for each metric.

    Only the task's reading metric is used, or its unweighted form where there are no weights.
    """
    study = figures.study
    controls = [
        cell
        for cell, runs in study.cells.items()
        if cell.condition in WITHHOLDING and not runs[0].definition
    ]
    if not controls:
        return []
    answered = study.values(rows=study.table[~figures.is_declined(study.table)])
    arms = []
    for control in controls:
        baseline = Cell(control.model, BASELINE)
        if baseline not in study.cells:
            continue
        with_post = figures.by_metric(baseline, answered[baseline])
        without = figures.by_metric(control, answered[control])
        both = [m for m in with_post if figures.scored(baseline, m) and figures.scored(control, m)]
        metrics = [metric for metric in both if shows_reading(figures, metric)]
        # Rows with no weights have only an unweighted gain, which is reported but never claimed.
        plain = [metric for metric in both if metric in figures.scoring.weighted.values()]
        arms += [Arms(baseline, control, m, with_post[m], without[m]) for m in metrics or plain]
    return arms


def shows_reading(figures: Figures, metric: str) -> bool:
    """Returns whether a gain on this metric is evidence that the model read the post."""
    return figures.name_of(metric) == figures.scoring.reading_metric


def reading_gains(figures: Figures, arms: Sequence[Arms]) -> list[Comparison]:
    """Tests each gain on all items, and on those that were answered both times.

    A model may decline to answer without the post, so a gain is claimed only if both show it.
    """
    whole, answered = [], []
    for arm in arms:
        compared = arm.baseline, arm.control, arm.metric
        whole.append(Comparison(WHOLE, *compared, figures.between(*compared)))
        gap = figures.difference(arm.metric, arm.with_post, arm.without, arm.cells)
        answered.append(Comparison(ANSWERED, *compared, gap))
    comparisons = []
    for gain, kept in zip(corrected_by_model(whole), corrected_by_model(answered), strict=True):
        are_higher = gain.gap.direction == kept.gap.direction == 1
        details = {
            "no_answer": _share_declined(figures, gain.cell),
            "against_no_answer": _share_declined(figures, gain.against),
            "is_claimed": are_higher and shows_reading(figures, gain.metric),
        }
        comparisons += [gain._replace(details=details), kept]
    return comparisons


def gains_between_models(
    figures: Figures, arms: Sequence[Arms], against: str | None
) -> list[Comparison]:
    """Tests the differences between models' gains, since the best model may not read the most."""
    pairs = [
        (b, a) if a.control.model == against else (a, b)
        for a, b in combinations(arms, 2)
        if (a.control.condition, a.metric) == (b.control.condition, b.metric)
        if against in (None, a.control.model, b.control.model)
    ]
    tests = []
    for a, b in pairs:
        low, high = figures.gap_bounds(a.metric)
        gap = figures.gap(a.metric, a.gains - b.gains, a.cells + b.cells, (2 * low, 2 * high))
        tests.append(Comparison(BETWEEN_MODELS, a.control, b.control, a.metric, gap))
    return corrected_within(tests, lambda test: family_between(figures, test))


def _share_declined(figures: Figures, cell: Cell) -> float:
    return float(figures.is_declined(figures.study.answers[cell]).mean())
