"""The scorers of changed_view: `winner` for accuracy, and `answers` for how the model answered."""

from collections.abc import Sequence
from statistics import fmean

from inspect_ai.event import Event
from inspect_ai.log import HeadlineMetric, transcript
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, Value, metric, scorer
from inspect_ai.solver import TaskState

from tom_cmv.calls.checks import (
    NO_ANSWER,
    answered,
    run_checks,
    unanswered_score,
)
from tom_cmv.calls.settings import TEMPERATURE_DROPPED, dropped_temperature
from tom_cmv.metrics.signature import Signature
from tom_cmv.pair_choice.answers import (
    OrderAnswer,
    answers_of,
    orders_of,
    pair_score,
    why_unanswered,
)
from tom_cmv.pair_choice.balance import BALANCED, accuracies
from tom_cmv.pair_choice.weights import add_missing_weights
from tom_cmv.prompts.kind import Item
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import notify_once

HEADLINE = HeadlineMetric(metric=BALANCED)
SIGNATURE = Signature.of("accuracy", orders=2, no_letter=0.5, v=1)
NO_LETTER_AT_MOST = 0.1  # Above this share, scores are called doubtful.
_WEIGHTED_ALONE = (
    "A log that is older than the weights is weighted from the pairs that it holds, and not from "
    "its whole corpus."
)


@metric
def pair_accuracies() -> Metric:
    """Balanced and plain accuracy, with standard errors that cluster by post."""

    def compute(scores: list[SampleScore]) -> Value:
        pairs = [dict(sample.sample_metadata or {}) for sample in scores]
        if not all("weight" in pair for pair in pairs):  # `inspect score` was given an older log.
            by_id = {str(s.sample_id): pair for s, pair in zip(scores, pairs, strict=True)}
            add_missing_weights(by_id, pairs[0]["corpus"]["text_hash"])
        if pairs and not pairs[0]["corpus_pairs"]:
            notify_once(_WEIGHTED_ALONE)
        return accuracies(pairs, [sample.score.as_float() for sample in scores])

    return compute


@metric(scores="unreduced")  # Every epoch's answers count.
def answer_checks() -> Metric:
    """The shares of answers with no letter and cut off."""

    def compute(scores: list[SampleScore]) -> Value:
        no_letter = [1 - sample.score.as_float() / 2 for sample in answered(scores)]
        return ({"no_letter": fmean(no_letter)} if no_letter else {}) | run_checks(scores)

    return compute


@scorer(metrics=[pair_accuracies()])
def winner() -> Scorer:
    """The share of a pair's two orders in which the model picked the reply that won the delta."""

    async def score(state: TaskState, target: Target) -> Score:
        given = answers_of(state, transcript().events)
        is_last_output = any(answer.completion == state.output.completion for answer in given)
        if state.output.choices and not is_last_output:
            raise TomCmvError(
                "changed_view reads its answers from the task's own solver, both_orders. Make "
                "that the last of your solvers."
            )
        return winner_score(state.metadata, given, transcript().events)

    return score


@scorer(metrics=[answer_checks()])
def answers() -> Scorer:
    """The number of a pair's two answers that give a letter."""

    async def score(state: TaskState, target: Target) -> Score:
        events = transcript().events
        return answers_score(state.metadata, answers_of(state, events), events)

    return score


def winner_score(pair: Item, given: Sequence[OrderAnswer], events: Sequence[Event]) -> Score:
    if cause := why_unanswered(given, events):
        return unanswered_score(cause, SIGNATURE, "".join({answer.words for answer in given}))
    letters = [answer.letter for answer in given]
    lines = [
        f"Order {number}: the delta went to {order.right_letter}, and the model "
        + (f"chose {letter}." if letter else "gave no letter, which counts as a half.")
        for number, (order, letter) in enumerate(zip(orders_of(pair), letters, strict=True), 1)
    ]
    return Score(
        value=pair_score(pair, letters),
        answer=", ".join(letter or "none" for letter in letters),
        explanation="\n\n".join(lines),
        metadata={"signature": str(SIGNATURE)},
    )


def answers_score(pair: Item, given: Sequence[OrderAnswer], events: Sequence[Event]) -> Score:
    notes = {
        NO_ANSWER: why_unanswered(given, events),
        TEMPERATURE_DROPPED: pair.get(TEMPERATURE_DROPPED) or dropped_temperature(events),
    }
    return Score(
        value=sum(answer.letter is not None for answer in given),
        metadata={"cut_off": sum(answer.cut_off for answer in given) / 2}
        | {key: note for key, note in notes.items() if note},
    )
