"""The section on whether the models did what was asked."""

from collections.abc import Mapping

from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import ABSENT, Section, Table, share

_TOKENS = {"input_tokens": "Tokens in", "output_tokens": "Tokens out"}


def answers_section(
    analysis: Analysis, title: str, note: str, headings: Mapping[str, str]
) -> Section:
    """Returns the section on each row's completions: their checks, tokens and stopped answers.

    `headings` gives the column heading for each of the task's own checks.
    """
    checks = list(analysis.results.checks.values())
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
    stopped = [
        [c["model"], c["condition"], c["unanswered_causes"]] for c in checks if c["unanswered"]
    ]
    if stopped:
        header = ["Model", "Condition", "Stopped"]
        section.blocks.append(Table("Answers that were stopped", header, stopped, labels=3))
    return section
