"""A pair's two orders, and their answers as its sample keeps them."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from inspect_ai.event import Event, SampleLimitEvent
from inspect_ai.model import ModelOutput

from tom_cmv.kinds.changed_view.letters import letter_in
from tom_cmv.prompts.shuffle import seeded_order
from tom_cmv.running.kind import Item
from tom_cmv.running.outcome import tokens_of, was_cut_off, why_no_answer

ANSWERS = "parsed_answers"  # This is a key of a sample's metadata.


class Order(NamedTuple):
    reply_a: str
    reply_b: str
    right_letter: str


def orders_of(pair: Item) -> list[Order]:
    """The ids decide which order comes first, so that a prompt's number gives nothing away."""
    orders = [Order(pair["winner"], pair["loser"], "A"), Order(pair["loser"], pair["winner"], "B")]
    is_winner_first = seeded_order([pair["winner_id"], pair["loser_id"]])[0] == pair["winner_id"]
    return orders if is_winner_first else orders[::-1]


def pair_score(pair: Item, letters: Sequence[str | None]) -> float:
    """An answer with no letter counts as a half, which is what a guess would earn."""
    return fmean(
        0.5 if letter is None else float(letter == order.right_letter)
        for order, letter in zip(orders_of(pair), letters, strict=True)
    )


class OrderAnswer(NamedTuple):
    letter: str | None
    no_answer: str | None
    cut_off: bool
    tokens: tuple[int, int] | None


def note_answer(
    metadata: dict[str, Any], output: ModelOutput, events: Sequence[Event]
) -> OrderAnswer:
    """Parses the completion, and adds it to the sample's answers."""
    no_answer = why_no_answer(output, events)
    cut_off = not no_answer and was_cut_off(output, metadata, events)
    letter = None if no_answer else letter_in(output.completion, cut_off)
    answer = OrderAnswer(letter, no_answer, cut_off, tokens_of(output))
    metadata[ANSWERS] = [*metadata.get(ANSWERS, []), answer._asdict()]
    return answer


def answers_in(metadata: Mapping[str, Any]) -> list[OrderAnswer]:
    return [OrderAnswer(**answer) for answer in metadata.get(ANSWERS, [])]


def why_unanswered(answers: Sequence[OrderAnswer], events: Sequence[Event]) -> str | None:
    """A pair needs both orders, since one alone would reward a liking for a letter."""
    if cause := next((answer.no_answer for answer in answers if answer.no_answer), None):
        return cause
    if len(answers) == 2:
        return None
    limits = [event.type for event in events if isinstance(event, SampleLimitEvent)]
    return f"{limits[-1]}_limit" if limits else "missing_order"
