"""The report's sections for changed_view."""

from collections.abc import Iterator
from datetime import UTC, datetime
from statistics import fmean
from typing import Any, ClassVar

import numpy as np

from tom_cmv.calls.checks import CUT_OFF_AT_MOST
from tom_cmv.pair_choice.answers import orders_of
from tom_cmv.pair_choice.balance import ACCURACY, BALANCED, CHANCE
from tom_cmv.pair_choice.scorers import NO_LETTER_AT_MOST
from tom_cmv.prompts.kind import Item
from tom_cmv.report.analysis import TESTS, Analysis
from tom_cmv.report.blocks import Caution, Section, share
from tom_cmv.report.changed_view.accuracy import accuracy
from tom_cmv.report.changed_view.people import people_section
from tom_cmv.report.sections.answers import answers_section, doubts_once
from tom_cmv.report.sections.differences import comparing_sections
from tom_cmv.report.sections.methods import methods
from tom_cmv.results.table import Cell
from tom_cmv.support.progress import Reporter

MOST_MODELS_KNOW_UP_TO = datetime(2025, 1, 1, tzinfo=UTC)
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
    chance = CHANCE
    lead_metrics = reading_metrics = (BALANCED,)
    weighted: ClassVar = {BALANCED: ACCURACY}
    reading_advice = "To measure that, run `inspect eval tom_cmv/changed_view tom_cmv/no_post`."
    declined = ".*x.*"
    terms: ClassVar = {
        BALANCED: "the share of right choices, with the pairs weighted so that length, overlap "
        "with the post and style favour neither reply; chance is 0.5",
        "delta": "the mark that a poster awards to a reply which changed their view",
    }
    method = (
        "A point is 0.01 of accuracy. Rows are compared on the pairs that they share, with errors "
        f"clustered by post. {TESTS}"
    )

    def headline(self) -> Section:
        return accuracy(self)

    def sections(self, reporter: Reporter) -> list[Section]:
        contents = ". In each pair, one reply won the poster's delta and the other did not"
        question = "which reply changed the poster's view, in a call for each order"
        asked = methods(self, contents, question, [_SCORING])
        return [
            *comparing_sections(self).values(),
            people_section(self.study),
            self._choosing(),
            asked,
        ]

    def meaning_of_lead(self) -> str:
        if self.lead == ACCURACY:
            return "This is plain accuracy, on which counting words does better than chance."
        if self.lead != BALANCED:
            return super().meaning_of_lead()
        return "The right answer is the poster's own, and chance is 0.5."

    def cautions(self) -> Iterator[Caution]:
        times = [pair["created_utc"] for pair in self.study.items.values()]
        if old := sum(time is None or time < MOST_MODELS_KNOW_UP_TO.timestamp() for time in times):
            yield Caution(
                f"{old:,} of the {len(times):,} pairs are undated or from before "
                f"{MOST_MODELS_KNOW_UP_TO.year}, and so older than most models, which may have "
                "seen who won the delta. Build later ones with `tom-cmv build --after DATE`."
            )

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

    def _choosing(self) -> Section:
        shares = {cell: self._checks(cell) for cell in self.study.cells}
        title = "Length, order and missing answers"
        section = answers_section(self.study, title, _CHOOSING_NOTE, shares, _SHARES)
        section.title = "How the models chose"
        section.summary += [
            f"{row['model']}, under {row['condition']}: its accuracy is doubtful, since "
            f"{share(row['no_letter'])} of its answers give no letter and {share(row['cut_off'])} "
            "of its pairs were cut off."
            for row in section.data["completions"]
            if row["no_letter"] > NO_LETTER_AT_MOST or row["cut_off"] > CUT_OFF_AT_MOST
        ]
        section.blocks[:0], section.answers = section.summary, doubts_once(section, self.study)
        return section

    def _checks(self, cell: Cell) -> dict[str, Any]:
        answers = self.study.answers[cell]
        letters = answers.brief[answers.no_answer == ""]
        scores = zip(self.study.items.values(), self.scores[cell].get(ACCURACY, []), strict=False)
        by_length = [(pair["longer_won"], value) for pair, value in scores if np.isfinite(value)]
        longer, shorter = ([v for won, v in by_length if won is way] for way in (True, False))
        return {
            "longer_won": fmean(longer) if longer else None,
            "shorter_won": fmean(shorter) if shorter else None,
            "follows_order": float(letters.isin(["AA", "BB"]).mean()),
            "no_letter": fmean(letter == "x" for letter in "".join(letters)),
        }
