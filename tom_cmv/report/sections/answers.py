"""Whether the models did what was asked: the checks that every kind of task has."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tom_cmv.logs.table import Cell, Study
from tom_cmv.report.blocks import ABSENT, Table, share
from tom_cmv.running.outcome import causes_text

SHARES = {"cut_off": "Cut off", "unscored": "Unscored"}
_TOKENS = {"input_tokens": "Tokens in", "output_tokens": "Tokens out"}


def checks_of(study: Study, own_checks: Mapping[Cell, Mapping[str, Any]]) -> list[dict[str, Any]]:
    """A record for each cell, with its kind's own checks in the middle."""
    table = study.table
    scores = table[table.metric.isin(list(study.signatures))].groupby(["cell", "place", "epoch"])
    scored = scores.value.count()
    records = []
    for number, (cell, answers) in enumerate(study.answers.items()):
        tokens = answers[["tokens_in", "tokens_out"]].dropna()
        metrics = len(study.metrics_of(cell))
        whole = int((scored[number] == metrics).sum()) if metrics else len(answers)
        records.append(
            {
                **cell._asdict(),
                "completions": len(answers),
                **own_checks[cell],
                "cut_off": float(answers.cut_off[answers.no_answer == ""].mean()),
                "unscored": (len(answers) - whole) / len(answers),
                "input_tokens": int(tokens.tokens_in.sum()) if len(tokens) else None,
                "output_tokens": int(tokens.tokens_out.sum()) if len(tokens) else None,
                "unanswered": int((answers.no_answer != "").sum()),
                "unanswered_causes": _causes(study, [cell]),
            }
        )
    return records


def checks_tables(
    title: str, note: str, checks: Sequence[Mapping[str, Any]], own_shares: Mapping[str, str]
) -> list[Table]:
    """`own_shares` has the heading of each of the kind's own checks."""
    shares = {**own_shares, **SHARES}
    rows = [
        [
            row["model"],
            row["condition"],
            f"{row['completions']:,}",
            *(share(row[key]) for key in shares),
            *(ABSENT if row[key] is None else f"{row[key]:,}" for key in _TOKENS),
        ]
        for row in checks
    ]
    header = ["Model", "Condition", "Completions", *shares.values(), *_TOKENS.values()]
    tables = [Table(title, header, rows, note)]
    if rows := [
        [r["model"], r["condition"], r["unanswered_causes"]] for r in checks if r["unanswered"]
    ]:
        tables.append(Table("Answers that were stopped", [*header[:2], "Stopped"], rows, labels=3))
    return tables


def stopped_answers(study: Study) -> list[str]:
    return [
        f"{model}: some answers were stopped, and are left out of the means: {causes}."
        for model in study.models
        if (causes := _causes(study, study.cells_of(model).values()))
    ]


def _causes(study: Study, cells: Iterable[Cell]) -> str:
    causes = Counter(cause for cell in cells for cause in study.answers[cell].no_answer if cause)
    return causes_text(dict(sorted(causes.items())))
