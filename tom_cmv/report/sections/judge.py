"""A model judge's verdicts, checked against the raters where there are any."""

from dataclasses import asdict
from typing import Any

from tom_cmv.logs.naming import shown_model
from tom_cmv.logs.records import Completion, Scored
from tom_cmv.logs.studies import Cell, Study
from tom_cmv.metrics.signature import Signature
from tom_cmv.ratings.agreement import Agreement, agreement
from tom_cmv.ratings.collecting import Collection
from tom_cmv.replies.judge.correctness import ReasoningCorrectness
from tom_cmv.report.comparisons import described
from tom_cmv.report.document import Block, Caution, Section, Table, coefficient, with_margin
from tom_cmv.report.measures import PostMeasures
from tom_cmv.report.sections.ratings import kappa_figures
from tom_cmv.report.statistics import corrected, difference, estimate, mean_by_post

ByCell = dict[Cell, list[tuple[Completion, Scored]]]


def model_judge(study: Study, ratings: Collection | None) -> Section:
    """Each judge by itself: their verdicts are never pooled."""
    judges: dict[Signature, ByCell] = {}
    for cell in study.cells:
        for completion in cell.completions:
            for scored in completion.scores.values():
                if scored.signature.metric == ReasoningCorrectness.name:
                    cells = judges.setdefault(scored.signature, {})
                    cells.setdefault(cell, []).append((completion, scored))
    blocks: list[Block] = []
    data = []
    for signature, cells in judges.items():
        grader = str(signature.grader)
        checks = _against_raters(cells, ratings) if ratings else {}
        standing = _standing(grader, checks)
        if any(run.model == shown_model(grader) for cell in cells for run in cell.runs):
            standing += " It judged its own replies, and may favour them."
        table, records = _verdicts(cells, grader, f"{standing} Signature: {signature}.")
        blocks += [Caution(standing), table, *([_checks_table(grader, checks)] if checks else [])]
        data.append(
            {
                "signature": str(signature),
                "standing": standing,
                "scores": records,
                "against_raters": [{"of": name, **asdict(check)} for name, check in checks.items()],
            }
        )
    return Section("A model as judge", blocks, {"judges": data})


def _verdicts(cells: ByCell, grader: str, note: str) -> tuple[Table, list[dict[str, Any]]]:
    values = {
        cell: mean_by_post(
            (c.post_id, scored.value) for c, scored in judged if scored.value is not None
        )
        for cell, judged in cells.items()
    }
    baselines = {cell.model: cell for cell in cells if cell.condition == "baseline"}
    others = [cell for cell in cells if baselines.get(cell.model, cell) is not cell]
    family = corrected(
        [difference(values[c], values[baselines[c.model]]) for c in others],
        [c.model for c in others],
    )
    gains = dict(zip(others, family, strict=True))
    rows, records = [], []
    for cell, judged in cells.items():
        verdicts = [verdict for _, scored in judged for verdict in scored.verdicts or []]
        share, gain = estimate(values[cell]), gains.get(cell)
        counts = {
            "verdicts": len(verdicts),
            "unreadable": verdicts.count(None),
            "unscored": len(cell.completions)
            - sum(scored.value is not None for _, scored in judged),
        }
        figures = [f"{number:,}" for number in (share.posts, *counts.values())]
        rows.append(
            [cell.model, cell.condition, *figures, with_margin(share), described(gain, False)]
        )
        about = {"model": cell.model, "condition": cell.condition}
        records.append(about | asdict(share) | counts | {"gain": gain and asdict(gain)})
    header = ["Model", "Condition", "Posts", "Verdicts", "Unreadable", "Unscored completions"]
    table = Table(
        f"Share of replies that {grader} judged correct",
        [*header, "Share", "Gain, in points"],
        rows,
        f"{note} A post scores the share of yes among its readable verdicts, or 0 without "
        f"replies; ± is half of the 95% interval. The gain is over baseline. {PostMeasures.method}",
    )
    return table, records


def _against_raters(cells: ByCell, ratings: Collection) -> dict[str, Agreement]:
    verdicts = {
        (cell.condition, completion.post_id, reply): verdict
        for cell, judged in cells.items()
        for completion, scored in judged
        for reply, verdict in zip(completion.replies, scored.verdicts or [], strict=False)
        if verdict is not None
    }
    lowest = ratings.plan.scale.adequate_from
    shared = [
        (verdicts[key], [value >= lowest for value in values.values()])
        for item, values in ratings.rated
        if (key := (item.condition, item.post_id, item.text)) in verdicts
    ]
    twice = [(verdict, said) for verdict, said in shared if len(said) == 2]
    pairs = {
        "the judge and each rater": [(verdict, one) for verdict, said in shared for one in said],
        "the judge and both raters, where they agree": [(v, a) for v, (a, b) in twice if a == b],
        "the two raters, on the same replies": [(a, b) for _, (a, b) in twice],
    }
    return {name: agreement(answers) for name, answers in pairs.items()} if shared else {}


def _standing(grader: str, checks: dict[str, Agreement]) -> str:
    if not checks:
        return f"This is a model's opinion ({grader}), not checked against people."
    check = next(iter(checks.values()))
    return (
        f"This is a model's opinion ({grader}). Its kappa against the raters is "
        f"{coefficient(check.kappa)}, over {check.replies:,} ratings."
    )


def _checks_table(grader: str, checks: dict[str, Agreement]) -> Table:
    return Table(
        f"{grader} against the raters",
        ["Between", "Pairs", "Cohen's kappa", "Overlap"],
        [[name, *kappa_figures(check)] for name, check in checks.items()],
        "Ratings are read as adequate or not. Set the first row beside the last: the middle one "
        "leaves out the hard cases. Kappa is undefined when every answer is the same.",
        labels=1,
    )
