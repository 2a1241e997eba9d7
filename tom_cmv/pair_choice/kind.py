"""The facts about changed_view that shared code needs."""

from pathlib import Path

from tom_cmv.pair_choice.answers import orders_of
from tom_cmv.pair_choice.weights import corpus_weights
from tom_cmv.prompts.kind import Kind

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
