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
    log_odds_of_winner,
    orders_of,
    pair_score,
    why_unanswered,
)
from tom_cmv.pair_choice.balance import BALANCED, accuracies
from tom_cmv.pair_choice.logprobs import (
    ON_LETTERS,
    ON_LETTERS_AT_LEAST,
    Odds,
    probability_of,
    score_of,
)
from tom_cmv.pair_choice.weights import add_missing_weights
from tom_cmv.prompts.kind import Item
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import notify_once

HEADLINE = HeadlineMetric(metric=BALANCED)
SIGNATURE = Signature.of("accuracy", orders=2, no_letter=0.5, v=1)
NO_LETTER_AT_MOST = 0.1  # Above this share, scores are called doubtful.
PROBABILITY = "probability"  # Under this key, a score's metadata has the winner's probability.
_WANTS_TO_WRITE = (
    f"The model gives A and B under {ON_LETTERS_AT_LEAST:.0%} of its first token's probability, so "
    "its score may say little. If it thinks before it answers, turn that off, or leave out "
    "answer=logprobs. An hf model with no chat template does better on the bare prompt: "
    """-M chat_template='"{{ messages[-1].content }}"'"""
)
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
    """The shares of answers with no letter and cut off, and any probability on the letters."""

    def compute(scores: list[SampleScore]) -> Value:
        no_letter = [1 - sample.score.as_float() / 2 for sample in answered(scores)]
        figures = {"no_letter": fmean(no_letter)} if no_letter else {}
        details = [sample.score.metadata or {} for sample in answered(scores)]
        if on_letters := [detail[ON_LETTERS] for detail in details if ON_LETTERS in detail]:
            figures[ON_LETTERS] = fmean(on_letters)
            if figures[ON_LETTERS] < ON_LETTERS_AT_LEAST:
                notify_once(_WANTS_TO_WRITE)
        return figures | run_checks(scores)

    return compute


@scorer(metrics=[pair_accuracies()])
def winner() -> Scorer:
    """The share of a pair's two orders in which the model picked the reply that won the delta.

    Under answer=logprobs, it is 1 or 0 by the orders' mean log-odds, or a half if those are even.
    """

    async def score(state: TaskState, target: Target) -> Score:
        given = answers_of(state, transcript().events)
        is_last_output = any(answer.completion == state.output.completion for answer in given)
        if state.output.choices and not is_last_output:
            raise TomCmvError(
                "changed_view reads its answers from the task's own solver. Make that the "
                "last of your solvers."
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
    """Returns a pair's accuracy score, from its letters or else its odds, with an explanation."""
    if cause := why_unanswered(given, events):
        return unanswered_score(cause, SIGNATURE, "".join({answer.words for answer in given}))
    if odds := [answer.odds for answer in given if answer.odds]:
        return _score_by_odds(pair, odds)
    letters = [answer.letter for answer in given]
    lines = []
    for number, (order, letter) in enumerate(zip(orders_of(pair), letters, strict=True), 1):
        said = f"chose {letter}." if letter else "gave no letter, which counts as a half."
        lines.append(
            f"Order {number}: the delta went to {order.right_letter}, and the model {said}"
        )
    return Score(
        value=pair_score(pair, letters),
        answer=", ".join(letter or "none" for letter in letters),
        explanation="\n\n".join(lines),
        metadata={"signature": str(SIGNATURE)},
    )


def _score_by_odds(pair: Item, odds: Sequence[Odds]) -> Score:
    right_letters = [order.right_letter for order in orders_of(pair)]
    log_odds = log_odds_of_winner(pair, odds)
    lines = []
    for number, (right_letter, order) in enumerate(zip(right_letters, odds, strict=True), 1):
        said = "gave neither letter, so the pair counts as a half"
        if order.log_odds is not None:
            said = f"gave A a probability of {probability_of(order.log_odds):.3f} against B"
        lines.append(f"Order {number}: the delta went to {right_letter}, and the model {said}.")
    lines.append(f"Over both orders, the winner has {probability_of(log_odds):.3f}.")
    return Score(
        value=score_of(log_odds),
        answer=", ".join(order.letter or "none" for order in odds),
        explanation="\n\n".join(lines),
        metadata={"signature": str(SIGNATURE), PROBABILITY: probability_of(log_odds)},
    )


def answers_score(pair: Item, given: Sequence[OrderAnswer], events: Sequence[Event]) -> Score:
    """Returns the number of a pair's answers that give a letter, with notes on how they ended."""
    notes = {
        NO_ANSWER: why_unanswered(given, events),
        TEMPERATURE_DROPPED: pair.get(TEMPERATURE_DROPPED) or dropped_temperature(events),
    }
    details: dict[str, object] = {"cut_off": sum(answer.cut_off for answer in given) / 2}
    if on_letters := [answer.odds.on_letters for answer in given if answer.odds]:
        details[ON_LETTERS] = fmean(on_letters)
    return Score(
        value=sum(answer.letter is not None for answer in given),
        metadata=details | {key: note for key, note in notes.items() if note},
    )
