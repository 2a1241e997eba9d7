"""Checks on each row's answers: how many were whole, empty, cut off or unscored."""

from collections import Counter
from statistics import fmean
from typing import Any

import numpy as np

from tom_cmv.calls.outcome import causes_text
from tom_cmv.five_replies.parsing.lists import REPLIES
from tom_cmv.pair_choice.balance import ACCURACY
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.results.figures import Figures
from tom_cmv.results.table import Cell

Checks = dict[str, Any]


def checks_of(figures: Figures) -> dict[Cell, Checks]:
    """Returns each cell's counts of completions and tokens, and its shares of faulty answers."""
    study = figures.study
    checks = {}
    own_shares = _of_letters if study.kind is CHANGED_VIEW else _of_replies
    scores = study.table.value.where(study.table.metric.isin(list(study.signatures)))
    scored = scores.groupby([study.table.cell, study.table.place, study.table.epoch]).count()
    for number, (cell, answers) in enumerate(study.answers.items()):
        tokens = answers[["tokens_in", "tokens_out"]].dropna()
        causes = Counter(sorted(filter(None, answers.no_answer)))
        checks[cell] = {
            **cell._asdict(),
            "completions": len(answers),
            **own_shares(figures, cell),
            "cut_off": float(answers.cut_off[answers.no_answer == ""].mean()),
            "unscored": float((scored[number] < len(study.metrics_of(cell))).mean()),
            "input_tokens": int(tokens.tokens_in.sum()) if len(tokens) else None,
            "output_tokens": int(tokens.tokens_out.sum()) if len(tokens) else None,
            "unanswered": causes.total(),
            "unanswered_causes": causes_text(causes),
            "incomplete": any(run.is_incomplete for run in study.cells[cell]),
        }
    return checks


def _of_replies(figures: Figures, cell: Cell) -> Checks:
    answers = figures.study.answers[cell]
    replies = answers.answer_code[answers.no_answer == ""].astype(int)
    return {
        "five_replies": float((replies == REPLIES).mean()),
        "no_replies": float((replies == 0).mean()),
    }


def _of_letters(figures: Figures, cell: Cell) -> Checks:
    answers = figures.study.answers[cell]
    letters = answers.answer_code[answers.no_answer == ""]
    scores = zip(figures.study.items.values(), figures.scores[cell].get(ACCURACY, []), strict=False)
    by_length = [(pair["longer_won"], value) for pair, value in scores if np.isfinite(value)]
    longer = [value for longer_won, value in by_length if longer_won is True]
    shorter = [value for longer_won, value in by_length if longer_won is False]
    return {
        "longer_won": fmean(longer) if longer else None,
        "shorter_won": fmean(shorter) if shorter else None,
        "follows_order": float(letters.isin(["AA", "BB"]).mean()),
        "no_letter": fmean(letter == "x" for letter in "".join(letters)),
        "on_letters": float(answers.on_letters.mean()) if answers.on_letters.count() else None,
    }
