"""Whether the paper's finding holds for each model."""

from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import ABSENT, Section, Table
from tom_cmv.report.five_replies.paper import gains_table
from tom_cmv.results import paper
from tom_cmv.results.figures import BASELINE, COMBINED
from tom_cmv.results.table import Cell
from tom_cmv.statistics import Difference

SINGLE_STATES = ("sentiment", "emotion", "intent")
_HEADER = ["Model", "Finding", "combined is higher on", "lower on", "best of the five on"]
_RULE = (
    "The paper finds that the mental states help, and combined most. That holds if, on each of the "
    "paper's metrics, combined is significantly higher than baseline, and scores more than "
    "sentiment, emotion and intent. It holds in part if combined is higher on some metric, and is "
    "contradicted if combined is only lower. A finding that is not shown may still be true."
)


def add_to(section: Section, analysis: Analysis) -> None:
    """Adds each model's verdict on the paper's finding, and the paper's gains, to the section."""
    rows = []
    for model in analysis.study.models:
        cell = Cell(model, COMBINED)
        gains = _tested_gains(analysis, cell)
        higher = [metric for metric, gap in gains.items() if gap.direction == 1]
        lower = [metric for metric, gap in gains.items() if gap.direction == -1]
        best = [metric for metric in gains if _is_best_of_five(analysis, cell, metric)]
        if not gains:
            verdict = "not tested"
        elif higher:
            verdict = "holds" if higher == best == list(gains) else "holds in part"
        else:
            verdict = "contradicted" if lower else "not shown"
        section.data["findings"].append({"model": model, "verdict": verdict})
        rows.append(
            [model, verdict, *(", ".join(names) or ABSENT for names in (higher, lower, best))]
        )
    if section.blocks:
        table = Table("Does the paper's finding hold?", _HEADER, rows, _RULE, len(_HEADER))
        section.blocks = [table, *section.blocks, gains_table()]


def _tested_gains(analysis: Analysis, cell: Cell) -> dict[str, Difference]:
    gains = (test for test in analysis.results.of_kind(BASELINE) if test.cell == cell)
    return {g.metric: g.gap for g in gains if g.metric in paper.METRICS and g.gap.p is not None}


def _is_best_of_five(analysis: Analysis, cell: Cell, metric: str) -> bool:
    others = [Cell(cell.model, condition) for condition in (BASELINE, *SINGLE_STATES)]
    return all(
        analysis.scored(other, metric) and (analysis.between(cell, other, metric).points or 0) > 0
        for other in others
    )
