"""The solver of changed_view, which asks about a pair in both orders."""

from collections.abc import Sequence
from copy import copy

from inspect_ai.log import transcript
from inspect_ai.model import ModelOutput
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import collect

from tom_cmv.calls.answering import ask
from tom_cmv.pair_choice.answers import keep_answers
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.prompts.messages import prompts_for, with_prompt
from tom_cmv.prompts.template import load_template


# Inspect's multiple_choice asks once, and would read a letter in a model's thinking as its answer.
@solver
def both_orders(condition: str = "baseline", template: str | None = None) -> Solver:
    """Asks about both orders at once, each in a conversation of its own."""
    loaded = load_template(template, condition, CHANGED_VIEW)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        orders = []
        for prompt in prompts_for(CHANGED_VIEW, condition, loaded, state.metadata):
            order = copy(state)
            order.messages = with_prompt(state.messages, state.input_text, prompt)
            order.output = ModelOutput()
            orders.append(order)
        try:
            await collect(*(ask(order, generate) for order in orders))
        finally:  # A limit can end the sample just after an answer has been paid for.
            _join(state, orders)
        return state

    return solve


def _join(state: TaskState, orders: Sequence[TaskState]) -> None:
    """Keeps the orders' answers in the sample, with one conversation after the other."""
    if outputs := [order.output for order in orders if order.output.choices]:
        state.output = outputs[-1]
    keep_answers(state.metadata, outputs, transcript().events)
    state.messages = [message for order in orders for message in order.messages]
