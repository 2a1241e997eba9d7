"""The `replies` scorer: did the model write five replies, and was it or any text cut short?"""

from collections import Counter
from statistics import fmean
from typing import TYPE_CHECKING, Any

from inspect_ai.scorer import Metric, SampleScore, Score, Value, metric

from tom_cmv.calls.checks import (
    NO_ANSWER,
    UNSCORED,
    answered,
    number_in,
    run_checks,
    signature_in,
)
from tom_cmv.calls.outcome import cause_text, providers_words
from tom_cmv.calls.settings import TEMPERATURE_DROPPED, dropped_temperature
from tom_cmv.five_replies.parsing.lists import REPLIES

if TYPE_CHECKING:
    from tom_cmv.five_replies.completion import AnsweredSample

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
        figures = {"five_replies": fmean(has_five)} if has_five else {}
        figures.update(run_checks(scores))
        if unreadable:
            figures[UNREADABLE] = sum(unreadable)
        for name, count in truncated.items():
            figures[f"{name}_truncated"] = count
        return figures

    return compute


def replies_score(sample: "AnsweredSample") -> Score:
    """Returns a sample's number of replies as a score, with notes on what went wrong."""
    truncated = {}
    verdicts = []
    for name, score in sample.scores.items():
        details = score.metadata or {}
        signature = signature_in(score)
        if signature and signature.get("max_tokens") and "matrix" in details:
            truncated[name] = details["truncated_replies"] + details["truncated_references"]
        if "verdicts" in details:
            verdicts.append(details["verdicts"])
    notes: dict[str, Any] = {}
    if verdicts:
        notes[UNREADABLE] = sum(each.count(None) for each in verdicts)
    explanation = f"{len(sample.replies)} of {REPLIES} replies found."
    unscored = [
        name for name, s in sample.scores.items() if signature_in(s) and number_in(s) is None
    ]
    if sample.no_answer:
        notes[NO_ANSWER] = sample.no_answer
        words = providers_words(sample.output)
        explanation = f"The answer was stopped by {cause_text(sample.no_answer)}{words}."
    elif unscored:
        notes[UNSCORED] = unscored
    if sample.is_cut_off:
        explanation += " The completion was cut off at the token limit."
    if sample.metadata.get(TEMPERATURE_DROPPED) or dropped_temperature(sample.events):
        notes[TEMPERATURE_DROPPED] = True
        explanation += " The temperature was not sent, so the model ran at its own."
    return Score(
        value=len(sample.replies),
        explanation=explanation,
        metadata={"cut_off": sample.is_cut_off, "truncated_texts": truncated, **notes},
    )
