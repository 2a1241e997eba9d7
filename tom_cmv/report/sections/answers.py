"""Whether the models did what was asked: the checks that every kind of task has."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tom_cmv.calls.outcome import causes_text
from tom_cmv.report.blocks import ABSENT, Section, Table, share
from tom_cmv.results.table import Cell, Study
from tom_cmv.support.text import some_names

_TOKENS = {"input_tokens": "Tokens in", "output_tokens": "Tokens out"}


def answers_section(
    study: Study, title: str, note: str, shares: Mapping[Cell, Any], headings: Mapping[str, str]
) -> Section:
    """`shares` are the kind's own checks of each cell, and `headings` their names in the table."""
    checks = [*_checks(study, shares)]
    headings = {**headings, "cut_off": "Cut off", "unscored": "Unscored"}
    rows = [
        [
            row["model"],
            row["condition"],
            f"{row['completions']:,}",
            *(share(row[key]) for key in headings),
            *(ABSENT if row[key] is None else f"{row[key]:,}" for key in _TOKENS),
        ]
        for row in checks
    ]
    header = ["Model", "Condition", "Completions", *headings.values(), *_TOKENS.values()]
    section = Section("Completions", [Table(title, header, rows, note)], {"completions": checks})
    if rows := [[*cell, causes] for cell in study.cells if (causes := _causes(study, [cell]))]:
        header = ["Model", "Condition", "Stopped"]
        section.blocks.append(Table("Answers that were stopped", header, rows, labels=3))
    section.summary = [
        f"{model}: some answers were stopped, and are left out of the means: {causes}."
        for model in study.models
        if (causes := _causes(study, study.cells_of(model).values()))
    ]
    return section


def doubts_once(section: Section, study: Study) -> list[str]:
    """For the first screen, of a section whose findings each start with a model's name."""
    models = [
        m
        for m in study.models
        if any(text.startswith((f"{m}:", f"{m},")) for text in section.summary)
    ]
    text = "Some answers are missing, cut off or unscored, so see “{}” before you quote: {}."
    return [text.format(section.title, some_names(models))] if models else []


def _checks(study: Study, shares: Mapping[Cell, Any]) -> Iterator[dict[str, Any]]:
    scores = study.table.value.where(study.table.metric.isin(list(study.signatures)))
    scored = scores.groupby([study.table.cell, study.table.place, study.table.epoch]).count()
    for number, (cell, answers) in enumerate(study.answers.items()):
        tokens = answers[["tokens_in", "tokens_out"]].dropna()
        yield {
            **cell._asdict(),
            "completions": len(answers),
            **shares.get(cell, {}),
            "cut_off": float(answers.cut_off[answers.no_answer == ""].mean()),
            "unscored": float((scored[number] < len(study.metrics_of(cell))).mean()),
            "input_tokens": int(tokens.tokens_in.sum()) if len(tokens) else None,
            "output_tokens": int(tokens.tokens_out.sum()) if len(tokens) else None,
            "unanswered": int((answers.no_answer != "").sum()),
            "unanswered_causes": _causes(study, [cell]),
        }


def _causes(study: Study, cells: Iterable[Cell]) -> str:
    causes = Counter(cause for cell in cells for cause in study.answers[cell].no_answer if cause)
    return causes_text(dict(sorted(causes.items())))
