"""The facts about changed_view that shared code needs."""

from dataclasses import replace
from pathlib import Path

from tom_cmv.pair_choice.answers import LOGPROBS, TEXT, orders_of
from tom_cmv.pair_choice.weights import corpus_weights
from tom_cmv.prompts.kind import Kind
from tom_cmv.support.errors import ArgumentError

CHANGED_VIEW = Kind(
    name="changed_view",
    version=3,
    unit="pair",
    table="pairs",
    template=Path(__file__).with_name("prompt.txt"),
    target=lambda pair: ", ".join(order.right_letter for order in orders_of(pair)),
    placeholders=("{reply_a}", "{reply_b}"),
    calls=lambda pair: [{**pair, **order._asdict()} for order in orders_of(pair)],
    corpus_facts=corpus_weights,
)
# An answer that is read from the first token needs a prompt that asks for the letter alone.
BY_ANSWER = {
    TEXT: CHANGED_VIEW,
    LOGPROBS: replace(CHANGED_VIEW, template=Path(__file__).with_name("letter_prompt.txt")),
}


def kind_for(answer: object) -> Kind:
    """Returns changed_view with the prompt for this way of answering."""
    if not isinstance(answer, str) or answer not in BY_ANSWER:
        raise ArgumentError(f"answer is {answer!r}. Set it to {TEXT} or {LOGPROBS}.")
    return BY_ANSWER[answer]
