"""The report's sections for changed_view."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from tom_cmv.pair_choice.answers import orders_of
from tom_cmv.pair_choice.balance import BALANCED
from tom_cmv.pair_choice.logprobs import ON_LETTERS, ON_LETTERS_AT_LEAST
from tom_cmv.pair_choice.scorers import NO_LETTER_AT_MOST
from tom_cmv.prompts.kind import Item
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Caution, Section
from tom_cmv.report.changed_view.accuracy import accuracy, weight_cautions
from tom_cmv.report.changed_view.first_screen import first_screen
from tom_cmv.report.changed_view.people import THESE_RATERS, cells_of_people, people_section
from tom_cmv.report.first_screen import FirstScreen
from tom_cmv.report.sections.answers import answers_section
from tom_cmv.report.sections.cautions import naming
from tom_cmv.report.sections.differences import comparing_sections
from tom_cmv.report.sections.methods import methods
from tom_cmv.results.completions import Checks
from tom_cmv.results.table import Cell
from tom_cmv.support.progress import Reporter

_SHARES = {
    "longer_won": "Right where the longer won",
    "shorter_won": "Right where the shorter won",
    "follows_order": "Same letter twice",
    "no_letter": "No letter",
}
_CHOOSING_NOTE = (
    "A model that gives the same letter to both orders is following the order and not the "
    "replies, and earns a half for that pair. So does an answer with no letter. A pair is cut off "
    "if either answer was, and unscored if either was stopped. Every epoch counts."
)
_BY_TEXT = (
    "With written answers, a pair scored the mean of its two orders, and an answer with no letter "
    "a half."
)
_WEIGHTING = (
    "Balanced accuracy is the mean under overlap weights (Li, Morgan and Zaslavsky, 2018), from a "
    "logistic regression on the replies' length, overlap with the post and style. This task is not "
    "the paper's."
)
_BY_LOGPROBS = (
    "Under answer=logprobs the model wrote one token, and a pair scored 1 or 0 by the mean "
    "log-odds of A against B over its two orders, or a half for a tie or a missing letter."
)
_LOGPROBS_NOTE = (
    " Under answer=logprobs, the letter is the likelier one, and a liking for either cancels "
    "between the orders."
)
_OFF_THE_LETTERS = f"Under {ON_LETTERS_AT_LEAST:.0%} of the first token's probability is on A and B"


class ChoiceAnalysis(Analysis):
    """The analysis of a study in which models choose the reply that changed the view."""

    title = "Which reply changed the view?"
    terms: ClassVar = {
        BALANCED: "the share of right choices, with the pairs weighted so that length, overlap "
        "with the post and style favour neither reply; chance is 0.5",
        "delta": "the mark that a poster awards to a reply which changed their view",
    }

    @cached_property
    def first_screen(self) -> FirstScreen:
        return first_screen(self.results, self.against)

    @cached_property
    def _on_letters(self) -> dict[Cell, float]:
        """The mean probability on the two letters, for each cell that answered by logprobs."""
        shares = {cell: checks[ON_LETTERS] for cell, checks in self.results.checks.items()}
        return {cell: share for cell, share in shares.items() if share is not None}

    def lacks_answers(self, checks: Checks) -> bool:
        return bool(checks["no_letter"] > NO_LETTER_AT_MOST)

    def cautions(self) -> Iterator[Caution]:
        yield from weight_cautions(self.study)
        low = (cell for cell, share in self._on_letters.items() if share < ON_LETTERS_AT_LEAST)
        yield from naming(_OFF_THE_LETTERS, (cell.model for cell in low))
        if cells_of_people(self.study):
            yield Caution(THESE_RATERS)

    def sections(self, reporter: Reporter) -> list[Section]:
        contents = ". In each pair, one reply won the poster's delta and the other did not"
        question = "which reply changed the poster's view, in a call for each order"
        title = "Length, order and missing answers"
        note = _CHOOSING_NOTE
        shares = _SHARES
        scoring = [_BY_TEXT] if self.study.cells.keys() - self._on_letters.keys() else []
        if self._on_letters:
            note += _LOGPROBS_NOTE
            shares = _SHARES | {ON_LETTERS: "Probability on A and B"}
            scoring.append(_BY_LOGPROBS)
        choosing = answers_section(self, title, note, shares)
        return [
            accuracy(self),
            *comparing_sections(self).values(),
            people_section(self.study),
            replace(choosing, title="How the models chose"),
            methods(self, contents, question, [*scoring, _WEIGHTING]),
        ]

    def shown_item(self, item: Item) -> dict[str, list[str]]:
        return {
            "The reply that won the delta": [item["winner"]],
            "The other reply": [item["loser"]],
        }

    def shown_answer(self, item: Item, row: Any) -> list[str]:
        lines = []
        for order, letter in zip(orders_of(item), row.outputs, strict=False):
            outcome = "the winner" if letter == order.right_letter else "the other reply"
            said = f"chose {letter}, {outcome}" if letter else "gave no letter"
            lines.append(f"Winner as {order.right_letter}: {said}")
        lines.sort()
        if not math.isnan(row.probability):
            lines.append(f"The winner's probability over both orders: {row.probability:.3f}")
        return lines
