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
    """Each judge by itself: their verdicts are never pooled."""
    study, section = analysis.study, Section("A model as judge", [], {"judges": []})
    for column, signature in study.all_signatures.items():
        if signature.metric not in SIDE_METRICS:
            continue
        judged, grader = study.table[study.table.metric == column], str(signature.grader)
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
        title, header = (
            f"Share of replies that {grader} judged correct",
            ["Share", "Gain, in points"],
        )
        note = f"{standing} Signature: {signature}. {_NOTE} {TESTS}"
        section.blocks += [Caution(standing), Table(title, _HEADER + header, rows, note)]
        if rows := [[name, *check.figures] for name, check in checks.items()]:
            header = ["Between", "Pairs", "Cohen's kappa", "Overlap"]
            section.blocks.append(Table(f"{grader} against the raters", header, rows, _KAPPA, 1))
        raters = [{"of": name, **asdict(check)} for name, check in checks.items()]
        about = {"signature": str(signature), "standing": standing}
        section.data["judges"].append(about | {"scores": records, "against_raters": raters})
    return section


def _verdicts(
    analysis: Analysis, column: str, judged: pd.DataFrame
) -> tuple[list[list[str]], list[dict[str, Any]]]:
    study = analysis.study
    values = {cell: v[column] for cell, v in study.values(rows=judged).items() if column in v}
    baselines = {cell: Cell(cell.model, "baseline") for cell in values}
    others = {cell: base for cell, base in baselines.items() if base != cell and base in values}
    tests = [analysis.difference(column, values[c], values[base]) for c, base in others.items()]
    gains = dict(zip(others, corrected(tests, [cell.model for cell in others]), strict=True))
    rows, records = [], []
    for cell, scored in study.by_cell(judged).items():
        verdicts = [v for row in scored.itertuples() for v in details_of(row).get("verdicts", [])]
        mean, gain = analysis.estimate(column, values[cell]), gains.get(cell)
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
            | {"gain": gain and analysis.record(gain)}
        )
    return rows, records


def _against_raters(
    judged: pd.DataFrame, collections: Sequence[Collection]
) -> dict[str, Agreement]:
    verdicts = {
        (row.condition, row.item, reply): verdict
        for row in judged.itertuples()
        for reply, verdict in zip(row.outputs, details_of(row).get("verdicts", []), strict=False)
        if verdict is not None
    }
    shared = [
        (
            item.post_id,
            verdicts[key],
            [v >= ratings.plan.scale.adequate_from for v in values.values()],
        )
        for ratings in collections
        for item, values in ratings.rated
        if (key := (item.condition, item.post_id, item.text)) in verdicts
    ]
    twice = [(p, v, said[0], said[1]) for p, v, said in shared if len(said) == 2]
    pairs: dict[str, list[tuple[str, int, int]]] = {
        "the judge and each rater": [(p, v, one) for p, v, said in shared for one in said],
        "the judge and both raters, where they agree": [
            (p, v, a) for p, v, a, b in twice if a == b
        ],
        "the two raters, on the same replies": [(p, a, b) for p, _, a, b in twice],
    }
    return {name: agreement(answers) for name, answers in pairs.items()} if shared else {}
