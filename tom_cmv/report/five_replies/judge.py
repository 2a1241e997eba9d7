"""A model judge's verdicts, checked against the raters where there are any."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from tom_cmv.five_replies.catalogue import SIDE_METRICS
from tom_cmv.ratings.agreement import INTERVALS, Agreement, agreement
from tom_cmv.ratings.collecting import Collection
from tom_cmv.report.analysis import TESTS, Analysis
from tom_cmv.report.blocks import Caution, Section, Table, gap_text, with_margin
from tom_cmv.results.table import Cell, details_of
from tom_cmv.statistics import corrected

_HEADER = ["Model", "Condition", "Posts", "Verdicts", "Unreadable", "Unscored completions"]
_NOTE = (
    "A post scores the share of yes among its readable verdicts, or 0 without replies; ± is half "
    "of the 95% confidence interval. The gain is over baseline."
)
_KAPPA = (
    "Ratings are read as adequate or not. Set the first row beside the last: the middle one leaves "
    f"out the hard cases. {INTERVALS}"
)


def model_judge(analysis: Analysis) -> Section:
    """Returns the section on each judge's verdicts and their agreement with the raters.

    Different judges' verdicts are never pooled.
    """
    study = analysis.study
    section = Section("A model as judge", [], {"judges": []})
    for column, signature in study.all_signatures.items():
        if signature.metric not in SIDE_METRICS:
            continue
        judged = study.table[study.table.metric == column]
        grader = str(signature.grader)
        checks = _against_raters(judged, analysis.ratings)
        standing = f"This is a model's opinion ({grader}), not checked against people."
        if check := next(iter(checks.values()), None):
            standing = (
                f"This is a model's opinion ({grader}). Its kappa against the raters is "
                f"{check.figures[1]}, over {check.replies:,} ratings."
            )
        if any(run.model == grader and column in run.signatures for run in study.runs):
            standing += " It judged its own replies, and may favour them."
        rows, records = _verdicts(analysis, column, judged)
        title = f"Share of replies that {grader} judged correct"
        header = ["Share", "Gain, in points"]
        note = f"{standing} Signature: {signature}. {_NOTE} {TESTS}"
        section.blocks += [Caution(standing), Table(title, _HEADER + header, rows, note)]
        if checks:
            rows = [[name, *check.figures] for name, check in checks.items()]
            header = ["Between", "Pairs", "Cohen's kappa", "Overlap"]
            section.blocks.append(Table(f"{grader} against the raters", header, rows, _KAPPA, 1))
        raters = [{"of": name, **asdict(check)} for name, check in checks.items()]
        about = {"signature": str(signature), "standing": standing}
        section.data["judges"].append(about | {"scores": records, "against_raters": raters})
    return section


def _verdicts(
    analysis: Analysis, column: str, judged: pd.DataFrame
) -> tuple[list[list[str]], list[dict[str, Any]]]:
    """Returns one judge's table rows and records: each cell's counts, mean and gain."""
    study = analysis.study
    values = {cell: v[column] for cell, v in study.values(rows=judged).items() if column in v}
    baselines = {cell: Cell(cell.model, "baseline") for cell in values}
    others = {cell: base for cell, base in baselines.items() if base != cell and base in values}
    tests = [analysis.difference(column, values[c], values[base]) for c, base in others.items()]
    gains = dict(zip(others, corrected(tests, [cell.model for cell in others]), strict=True))
    rows, records = [], []
    for cell, scored in study.by_cell(judged).items():
        verdicts = [v for row in scored.itertuples() for v in details_of(row).get("verdicts", [])]
        mean = analysis.estimate(column, values[cell])
        gain = gains.get(cell)
        unscored = len(study.answers[cell]) - int(scored.value.count())
        counts = {
            "verdicts": len(verdicts),
            "unreadable": verdicts.count(None),
            "unscored": unscored,
        }
        figures = [f"{number:,}" for number in (mean.items, *counts.values())]
        rows.append([*cell, *figures, with_margin(mean), gap_text(gain)])
        records.append(
            cell._asdict()
            | analysis.record(mean)
            | counts
            | {"gain": analysis.record(gain) if gain else None}
        )
    return rows, records


def _against_raters(
    judged: pd.DataFrame, collections: Sequence[Collection]
) -> dict[str, Agreement]:
    """Returns the agreement between the judge and the raters, on the replies that both assessed."""
    verdicts = {
        (row.condition, row.item, reply): verdict
        for row in judged.itertuples()
        for reply, verdict in zip(row.outputs, details_of(row).get("verdicts", []), strict=False)
        if verdict is not None
    }
    # Each entry is a post's id and two opinions on one reply.
    judge_and_rater: list[tuple[str, int, int]] = []
    judge_and_both: list[tuple[str, int, int]] = []
    two_raters: list[tuple[str, int, int]] = []
    for ratings in collections:
        for item, values in ratings.rated:
            key = (item.condition, item.post_id, item.text)
            if key not in verdicts:
                continue
            verdict = verdicts[key]
            adequate = [value >= ratings.plan.scale.adequate_from for value in values.values()]
            judge_and_rater += [(item.post_id, verdict, opinion) for opinion in adequate]
            if len(adequate) == 2:
                first, second = adequate
                two_raters.append((item.post_id, first, second))
                if first == second:
                    judge_and_both.append((item.post_id, verdict, first))
    if not judge_and_rater:
        return {}
    return {
        "the judge and each rater": agreement(judge_and_rater),
        "the judge and both raters, where they agree": agreement(judge_and_both),
        "the two raters, on the same replies": agreement(two_raters),
    }
