"""The report's sections for changed_view."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from tom_cmv.pair_choice.answers import orders_of
from tom_cmv.pair_choice.balance import BALANCED
from tom_cmv.pair_choice.scorers import NO_LETTER_AT_MOST
from tom_cmv.prompts.kind import Item
from tom_cmv.report.analysis import Analysis
from tom_cmv.report.blocks import Caution, Section
from tom_cmv.report.changed_view.accuracy import accuracy, weight_cautions
from tom_cmv.report.changed_view.first_screen import first_screen
from tom_cmv.report.changed_view.people import THESE_RATERS, cells_of_people, people_section
from tom_cmv.report.first_screen import FirstScreen
from tom_cmv.report.sections.answers import answers_section
from tom_cmv.report.sections.differences import comparing_sections
from tom_cmv.report.sections.methods import methods
from tom_cmv.results.completions import Checks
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
_SCORING = (
    "A pair scored the mean of its two orders, and an answer with no letter a half. Balanced "
    "accuracy is the mean under overlap weights (Li, Morgan and Zaslavsky, 2018), from a logistic "
    "regression on the replies' length, overlap with the post and style. This task is not the "
    "paper's."
)


class ChoiceAnalysis(Analysis):
    title = "Which reply changed the view?"
    terms: ClassVar = {
        BALANCED: "the share of right choices, with the pairs weighted so that length, overlap "
        "with the post and style favour neither reply; chance is 0.5",
        "delta": "the mark that a poster awards to a reply which changed their view",
    }

    @cached_property
    def first_screen(self) -> FirstScreen:
        return first_screen(self.results, self.against)

    def lacks_answers(self, checks: Checks) -> bool:
        return bool(checks["no_letter"] > NO_LETTER_AT_MOST)

    def cautions(self) -> Iterator[Caution]:
        yield from weight_cautions(self.study)
        if cells_of_people(self.study):
            yield Caution(THESE_RATERS)

    def sections(self, reporter: Reporter) -> list[Section]:
        contents = ". In each pair, one reply won the poster's delta and the other did not"
        question = "which reply changed the poster's view, in a call for each order"
        title = "Length, order and missing answers"
        choosing = answers_section(self, title, _CHOOSING_NOTE, _SHARES)
        return [
            accuracy(self),
            *comparing_sections(self).values(),
            people_section(self.study),
            replace(choosing, title="How the models chose"),
            methods(self, contents, question, [_SCORING]),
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
        return sorted(lines)
