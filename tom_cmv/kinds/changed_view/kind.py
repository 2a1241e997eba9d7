"""What changed_view declares."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar

from inspect_ai.log import EvalLog, EvalSample, EvalSpec, HeadlineMetric
from inspect_ai.model import ModelOutput

from tom_cmv.corpus.records import pair_id
from tom_cmv.kinds.changed_view import balance, scorers, weights
from tom_cmv.kinds.changed_view.answers import answers_in, note_answer, orders_of, why_unanswered
from tom_cmv.kinds.changed_view.balance import ACCURACY, BALANCED, CHANCE
from tom_cmv.kinds.changed_view.upgrade import upgrade
from tom_cmv.logs.scorer_list import finished, list_scorer, set_score
from tom_cmv.running.kind import ROUNDING, Item, Kind, Outlook, Step, Wanted
from tom_cmv.running.outcome import token_columns
from tom_cmv.support.progress import Reporter

HEADLINE = HeadlineMetric(metric=BALANCED)


class ChangedView(Kind):
    name = "changed_view"
    version = 3
    title = "Which reply changed the view?"
    unit = "pair"
    table = "pairs"
    content = ("title", "body", "winner", "loser")
    target = "winner_id"
    chance = CHANCE
    template = Path(__file__).with_name("prompt.txt")
    placeholders = ("{reply_a}", "{reply_b}")
    id_prefix = "pair-"
    metrics = (ACCURACY,)
    lead_metrics = (BALANCED,)
    weighted: ClassVar = {BALANCED: ACCURACY}
    checks = "answers"
    item_facts: ClassVar = {"longer_won": bool}
    corpus_facts: ClassVar = weights.FACTS
    reading_metrics = (BALANCED,)
    reading_advice = "To measure that, run `inspect eval tom_cmv/changed_view tom_cmv/no_post`."
    declined = ".*x.*"
    solvers = ("both_orders",)

    def calls(self, item: Item) -> list[Item]:
        return [{**item, **order._asdict()} for order in orders_of(item)]

    def target_of(self, item: Item) -> str:
        return ", ".join(order.right_letter for order in orders_of(item))

    def facts_of(self, item: Item) -> dict[str, Any]:
        return {"longer_won": balance.longer_won(item)}

    def facts_of_corpus(self, items: Mapping[str, Item], text_hash: str) -> Mapping[str, Item]:
        return weights.corpus_weights(items, text_hash)

    def add_corpus_facts(self, items: Mapping[str, dict[str, Any]], text_hash: str) -> None:
        weights.add_missing_weights(items, text_hash)

    def read_answer(self, sample: EvalSample) -> dict[str, Any]:
        answers = answers_in(sample.metadata)
        return token_columns(answer.tokens for answer in answers) | {
            "no_answer": why_unanswered(answers, sample.events) or "",
            "cut_off": any(answer.cut_off for answer in answers),
            "outputs": [answer.letter or "" for answer in answers],
            "brief": "".join(answer.letter or "x" for answer in answers) or "none",
        }

    def cells_that_fit(self, item: Item, answers: Sequence[Item]) -> dict[str, bool]:
        forms = [("[ABx]{1,2}|none" if a["no_answer"] else "[ABx]{2}", a["brief"]) for a in answers]
        return {
            "post_id": answers[0]["item"].startswith(pair_id(item["post_id"])[:-10]),
            "replies": all(re.fullmatch(*form) for form in forms),
            "recited": not any(answer["recited"] for answer in answers),
            "weight": item["weight"] is None or 0 < item["weight"] <= 1,
            "corpus_pairs": item["corpus_pairs"] is None or item["corpus_pairs"] > 0,
            **{rule: item[rule] in (None, 0, 0.5, 1) for rule in weights.RULES},
        }

    def can_earn(self, metric: str, briefs: Sequence[str], value: float) -> bool:
        """The file does not say which order had the winner as A, so either may have."""
        said = [both for letters in briefs for both in zip(letters, "AB", strict=True)]
        share = fmean(CHANCE if letter == "x" else letter == right for letter, right in said)
        return min(abs(value - share), abs(value - (1 - share))) <= ROUNDING

    def note_imported(self, metadata: dict[str, Any], output: ModelOutput) -> None:
        note_answer(metadata, output, [])

    def upgrade(self, log: EvalLog, wanted: Wanted) -> str:
        return upgrade(log, self.version)

    def steps(self, log: EvalLog, wanted: Wanted) -> list[Step]:
        """There is one score, so it is filled in whichever metrics were named for other logs."""
        due = [sample for sample in finished(log) if "winner" not in (sample.scores or {})]

        def run(reporter: Reporter, stage: str) -> None:
            for sample in due:
                set_score(sample, "winner", scorers.winner_score(sample.metadata, sample.events))
            list_scorer(log.eval, "winner", {}, figures=("tom_cmv/pair_accuracies",))

        return [Step(ACCURACY, run)] if due else []

    def update_checks(self, log: EvalLog) -> None:
        for sample in finished(log):
            set_score(sample, "answers", scorers.answers_score(sample.metadata, sample.events))
        list_scorer(log.eval, "answers", {}, figures=("tom_cmv/answer_checks",))
        log.eval.headline_metric = HEADLINE

    def doubts(self, log: EvalLog) -> Iterable[str]:
        return scorers.doubts(log)

    def forecast(self, spec: EvalSpec) -> str:
        pairs = len(spec.dataset.sample_ids or [])
        calls = 2 * pairs * (spec.config.epochs or 1)
        return f"Each of {pairs:,} pairs is asked in both orders: {calls:,} calls a task."

    def outlook(self, items: Sequence[Item], runs: tuple[int, int], wanted: Wanted) -> Outlook:
        sizes = [pair["weight"] for pair in items]
        lines = [balance.what_pairs_can_show(sizes), balance.what_gain_can_show(sizes)]
        lines += balance.rule_lines(items)
        return super().outlook(items, runs, wanted)._replace(what_it_can_show=lines)

    def analysis(self) -> Any:
        from tom_cmv.kinds.changed_view.analysis import ChoiceAnalysis

        return ChoiceAnalysis


CHANGED_VIEW = ChangedView()
