"""What the five-replies task declares."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from inspect_ai.log import EvalLog, EvalSample, EvalSpec

from tom_cmv.kinds.five_replies import checks, outlook, rescoring
from tom_cmv.kinds.five_replies.catalogue import EVERY_METRIC, LEAD_METRICS
from tom_cmv.kinds.five_replies.completion import AnsweredSample
from tom_cmv.kinds.five_replies.matrices import one_to_one
from tom_cmv.kinds.five_replies.parsing.stated_states import stated_states
from tom_cmv.kinds.five_replies.reciting import recited_replies
from tom_cmv.kinds.five_replies.upgrade import upgrade
from tom_cmv.prompts.conditions import OUR_NAMES, asks_for_states
from tom_cmv.running.kind import ROUNDING, Item, Kind, Outlook, Step, Wanted
from tom_cmv.running.outcome import token_columns, tokens_of


class FiveReplies(Kind):
    name = "five_replies"
    version = 2
    title = "Five replies."
    unit = "post"
    table = "posts"
    content = ("title", "body", "references")
    target = "references"
    template = Path(__file__).with_name("prompt.txt")
    id_prefix = ""
    answer_tokens = 450
    metrics = EVERY_METRIC
    lead_metrics = LEAD_METRICS
    side_metrics = ("reasoning_correctness",)
    checks = "replies"
    reading_metrics = ("same_point",)
    reading_advice = (
        "To measure that, run `inspect eval tom_cmv/baseline tom_cmv/title_only`, then `tom-cmv "
        "score LOGS --grader MODEL`."
    )
    solvers = (*OUR_NAMES, "custom")
    is_rated = True

    def read_answer(self, sample: EvalSample) -> dict[str, Any]:
        answered = AnsweredSample.in_log(sample)
        has_states = asks_for_states(sample.metadata.get("condition"))
        return token_columns([tokens_of(answered.output)]) | {
            "no_answer": answered.no_answer or "",
            "cut_off": answered.is_cut_off,
            "outputs": answered.replies,
            "brief": str(len(answered.replies)),
            "recited": recited_replies(answered.discussion),
            "words": [len(reply.split()) for reply in answered.replies],
            "stated": stated_states(answered.output.completion) if has_states else None,
        }

    def read_matrix(self, answer: Mapping[str, Any], matrix: list[list[float]]) -> dict[str, float]:
        return {"one_to_one": one_to_one(answer["outputs"], matrix)}

    def cells_that_fit(self, item: Item, answers: Sequence[Item]) -> dict[str, bool]:
        are_counts = all(re.fullmatch("[0-5]", answer["brief"]) for answer in answers)
        return {
            "post_id": answers[0]["item"] == item["post_id"],
            "replies": are_counts,
            "recited": are_counts and all(0 <= a["recited"] <= int(a["brief"]) for a in answers),
        }

    def can_earn(self, metric: str, briefs: Sequence[str], value: float) -> bool:
        low, high = (-1, 1) if metric.endswith(("score", "score_f1")) else (0, 1)
        if metric == "bleurt":  # It is a regression, so its bounds are generous ones.
            low, high = -3, 2
        return low - ROUNDING < value < high + ROUNDING and (set(briefs) != {"0"} or not value)

    def task_name(self, condition: str) -> str:
        return condition

    def upgrade(self, log: EvalLog, wanted: Wanted) -> str:
        return upgrade(log, wanted, self.version)

    def steps(self, log: EvalLog, wanted: Wanted) -> list[Step]:
        return rescoring.steps(log, wanted)

    def update_checks(self, log: EvalLog) -> None:
        rescoring.update_checks(log)

    def doubts(self, log: EvalLog) -> Iterable[str]:
        return checks.doubts(log)

    def forecast(self, spec: EvalSpec) -> str:
        return outlook.forecast(spec)

    def outlook(self, items: Sequence[Item], runs: tuple[int, int], wanted: Wanted) -> Outlook:
        return outlook.outlook(items, *runs, wanted)

    def analysis(self) -> Any:
        from tom_cmv.kinds.five_replies.analysis import ReplyAnalysis

        return ReplyAnalysis


FIVE_REPLIES = FiveReplies()
