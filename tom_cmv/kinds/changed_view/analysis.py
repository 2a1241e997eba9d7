"""The report's sections for changed_view."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import compress
from statistics import fmean
from typing import Any, ClassVar

import numpy as np

from tom_cmv.kinds.changed_view.answers import orders_of
from tom_cmv.kinds.changed_view.balance import (
    ACCURACY,
    BALANCED,
    CHANCE,
    smallest_lead,
    what_pairs_can_show,
)
from tom_cmv.kinds.changed_view.scorers import NO_LETTER_AT_MOST
from tom_cmv.kinds.changed_view.shortcuts import BY_LENGTH, rule_scores
from tom_cmv.logs.table import Cell
from tom_cmv.report.analysis import TESTS
from tom_cmv.report.blocks import Caution, Section, gap_text, in_words, share
from tom_cmv.report.estimator import Estimate, corrected
from tom_cmv.report.plain import PlainAnalysis
from tom_cmv.report.sections.answers import answers_section
from tom_cmv.report.sections.methods import methods
from tom_cmv.running.checks import CUT_OFF_AT_MOST
from tom_cmv.running.kind import Item
from tom_cmv.support.progress import Reporter

MOST_MODELS_KNOW_UP_TO = datetime(2025, 1, 1, tzinfo=UTC)
RULE = "A rule"
_ACCURACY_NOTE = (
    "A pair is asked in both orders and scores the mean of the two, so chance is 0.5. "
    "balanced_accuracy leaves out ties in length, and a band of length that lacks one of its "
    "halves. ± is half of the 95% interval, clustered by post. * marks a lead over chance that "
    "survives Holm's correction over that model's tests. The best length threshold was chosen on "
    "these very pairs, which flatters it."
)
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
    "accuracy is the mean over eight cells: four bands of the replies' ratio in words (under "
    "1.25, 1.5, 2, and beyond), by whether the longer or the shorter won. Epochs were averaged "
    "within a pair. Intervals and paired t-tests cluster by post, with Holm's correction "
    "within each metric, kind of comparison and model. This task is not the paper's."
)


class ChoiceAnalysis(PlainAnalysis):
    terms: ClassVar = {
        BALANCED: "the share of right choices, weighted so that the longer reply wins half the "
        "time in each of four bands of length; chance is 0.5",
        "delta": "the mark that a poster awards to a reply which changed their view",
    }
    method = (
        "A point is 0.01 of accuracy. Rows are compared on the pairs that they share, with errors "
        f"clustered by post. {TESTS}"
    )

    def headline(self) -> Section:
        """Chance and the rules mean nothing for a user's own score, so they speak only of ours."""
        study = self.study
        ours = {cell: s[BALANCED] for cell, s in self.scores.items() if self.scored(cell, BALANCED)}
        answered = sorted({k for v in ours.values() for k in compress(study.items, np.isfinite(v))})
        rules = rule_scores({key: study.items[key] for key in answered}) if answered else {}
        scores: dict[Any, Any] = dict(self.scores)
        for name, by_pair in rules.items():
            scores[RULE, name] = dict.fromkeys((BALANCED, ACCURACY), study.aligned(by_pair))
        means = self.means(scores)
        # Within a band's half, a rule on length never varies, so an interval would mean nothing.
        for rule in (means.rows[RULE, name] for name in BY_LENGTH if name in rules):
            rule[BALANCED] = Estimate(rule[BALANCED].posts, rule[BALANCED].mean)
        chance = np.full(len(study.items), CHANCE)
        tests = [
            self.difference(BALANCED, ours.get(c, chance * np.nan), chance) for c in study.cells
        ]
        families = [cell.model for cell in study.cells]
        leads: dict[Any, Any] = dict(zip(study.cells, corrected(tests, families), strict=True))

        table = means.table("Accuracy", _ACCURACY_NOTE)
        table.header.append("Above chance, in points")
        for row, key in zip(table.rows, means.rows, strict=True):
            row.append(gap_text(leads[key]) if key in leads else "")
        is_ours = self.metrics == [BALANCED, ACCURACY]
        axis = "Mean, with its 95% interval. Squares are rules."
        plot = means.plot(
            "accuracy",
            "Each model's accuracy beside the rules",
            f"{axis} The line is chance." if is_ours else axis,
            lambda group, _: group == RULE,
            CHANCE if is_ours else None,
        )
        answers = [
            f"{c.model}, under {c.condition}: its {BALANCED} is {in_words(leads[c])} chance."
            for c in study.plainest_cells
            if c in ours
        ]
        fewest = min(map(self._pairs_with, ours.values()), key=len, default=[])
        if answered:
            answers.append(what_pairs_can_show(smallest_lead(fewest), len(fewest), len(answered)))
        records = means.records()
        for record in records:
            pairs = self._pairs_with(scores[record["model"], record["condition"]][record["metric"]])
            record |= {"pairs": record["posts"], "pairs_left_out": len(pairs) - record["posts"]}
            record["posts"] = len({pair["post_id"] for pair in pairs})
        data = {
            "scores": [record for record in records if record["model"] != RULE],
            "baselines": [record for record in records if record["model"] == RULE],
            "against_chance": [
                {**cell._asdict(), "metric": BALANCED, **asdict(test)}
                for cell, test in leads.items()
            ],
            "smallest_difference": smallest_lead(fewest),
        }
        return Section("Accuracy of every condition", [table, plot], data, answers=answers)

    def sections(self, reporter: Reporter) -> list[Section]:
        study = self.study
        count = f"{len(study.items):,} pairs of replies to {study.post_count:,}"
        contents = ", in each of which one reply won the poster's delta"
        question = "which reply changed the poster's view, in a call for each order"
        asked = methods(study, count, contents, question, [_SCORING])
        return [*self.comparisons().values(), self._choosing(), asked]

    def meaning_of_lead(self) -> str:
        if self.lead != BALANCED:
            return super().meaning_of_lead()
        return "The right answer is the poster's own, and neither length nor order pays."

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
            lines.append(f"With the winner shown as {order.right_letter}, it {said}.")
        return lines

    def _pairs_with(self, values: Any) -> list[Item]:
        return list(compress(self.study.items.values(), np.isfinite(values)))

    def _choosing(self) -> Section:
        shares = {cell: self._checks(cell) for cell in self.study.cells}
        title = "Length, order and missing answers"
        section = answers_section(self.study, title, _CHOOSING_NOTE, shares, _SHARES)
        section.title = "How the models chose"
        section.answers += [
            f"{row['model']}, under {row['condition']}: its accuracy is doubtful, since "
            f"{share(row['no_letter'])} of its answers give no letter and {share(row['cut_off'])} "
            "of its pairs were cut off."
            for row in section.data["completions"]
            if row["no_letter"] > NO_LETTER_AT_MOST or row["cut_off"] > CUT_OFF_AT_MOST
        ]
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
