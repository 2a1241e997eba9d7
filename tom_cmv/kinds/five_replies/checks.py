"""The `replies` scorer: did the model write five replies, and was it or any text cut short?"""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from inspect_ai.log import EvalLog
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, Value, metric, scorer
from inspect_ai.solver import TaskState

from tom_cmv.kinds.five_replies.completion import AnsweredSample
from tom_cmv.kinds.five_replies.parsing.lists import REPLIES
from tom_cmv.running.outcome import cause_text
from tom_cmv.running.scores import (
    NO_ANSWER,
    UNSCORED,
    answered,
    figures_of,
    number_in,
    run_checks,
    run_doubts,
    signature_in,
)
from tom_cmv.running.settings import TEMPERATURE_DROPPED

FIVE_REPLIES_AT_LEAST = 0.9  # Below this share, scores are called doubtful.
UNREADABLE = "unreadable_verdicts"


@metric(scores="unreduced")  # Every epoch's completion counts.
def reply_checks() -> Metric:
    """The shares with five replies and cut off, and how many texts each encoder truncated."""

    def compute(scores: list[SampleScore]) -> Value:
        if not scores:
            return {}
        details = [sample.score.metadata or {} for sample in scores]
        truncated: Counter[str] = Counter()
        for detail in details:
            truncated.update(detail["truncated_texts"])
        unreadable = [detail[UNREADABLE] for detail in details if UNREADABLE in detail]
        has_five = [sample.score.value == REPLIES for sample in answered(scores)]
        return {
            **({"five_replies": fmean(has_five)} if has_five else {}),
            **run_checks(scores),
            **({UNREADABLE: sum(unreadable)} if unreadable else {}),
            **{f"{name}_truncated": count for name, count in truncated.items()},
        }

    return compute


@scorer(metrics=[reply_checks()])
def replies() -> Scorer:
    """The number of usable replies. It goes last, since it reads the other scores."""

    async def score(state: TaskState, target: Target) -> Score:
        return replies_score(AnsweredSample.in_run(state, target))

    return score


def replies_score(sample: AnsweredSample) -> Score:
    truncated, verdicts = {}, []
    for name, score in sample.scores.items():
        details, signature = score.metadata or {}, signature_in(score)
        if signature and signature.get("max_tokens") and "matrix" in details:
            truncated[name] = details["truncated_replies"] + details["truncated_references"]
        if "verdicts" in details:
            verdicts.append(details["verdicts"])
    notes: dict[str, Any] = (
        {UNREADABLE: sum(each.count(None) for each in verdicts)} if verdicts else {}
    )
    explanation = f"{len(sample.replies)} of {REPLIES} replies found."
    unscored = [
        name for name, s in sample.scores.items() if signature_in(s) and number_in(s) is None
    ]
    if sample.no_answer:
        notes[NO_ANSWER] = sample.no_answer
        words = f" ({sample.output.error})" if sample.output.error else ""
        explanation = f"The answer was stopped by {cause_text(sample.no_answer)}{words}."
    elif unscored:
        notes[UNSCORED] = unscored
    if sample.is_cut_off:
        explanation += " The completion was cut off at the token limit."
    if sample.metadata.get(TEMPERATURE_DROPPED):
        notes[TEMPERATURE_DROPPED] = True
        explanation += " The temperature was not sent, so the model ran at its own."
    return Score(
        value=len(sample.replies),
        explanation=explanation,
        metadata={"cut_off": sample.is_cut_off, "truncated_texts": truncated, **notes},
    )


def doubts(log: EvalLog) -> Iterator[str]:
    """The reasons not to take this log's means at face value."""
    figures = figures_of(log, "replies")
    if figures.get("five_replies", 1) < FIVE_REPLIES_AT_LEAST:
        yield (
            f"{figures['five_replies']:.0%} of completions had five replies, and one with none "
            "scores 0. Read some in `inspect view`."
        )
    yield from run_doubts(figures)
    if unreadable := figures.get(UNREADABLE):
        yield f"{unreadable:.0f} of the judge's verdicts cannot be read, and are left out."
