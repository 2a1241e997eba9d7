"""The solver of changed_view, which asks about a pair in both orders."""

from collections.abc import Sequence
from copy import copy

from inspect_ai.log import transcript
from inspect_ai.model import GenerateConfigArgs, ModelOutput, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import collect

from tom_cmv.calls.answering import ask
from tom_cmv.calls.guard import UnusableAnswerError
from tom_cmv.calls.outcome import why_no_answer
from tom_cmv.calls.providers import local_device
from tom_cmv.pair_choice.answers import ANSWER, LOGPROBS, TEXT, first_tokens, keep_answers
from tom_cmv.pair_choice.kind import kind_for
from tom_cmv.pair_choice.logprobs import LETTERS
from tom_cmv.prompts.messages import prompts_for, with_prompt
from tom_cmv.prompts.template import load_template
from tom_cmv.support.progress import notify_once


# Inspect's multiple_choice asks once, and would read a letter in a model's thinking as its answer.
@solver
def both_orders(condition: str = "baseline", template: str | None = None) -> Solver:
    """Asks about both orders at once, each in a conversation of its own."""
    return _in_both_orders(condition, template, TEXT)


@solver
def both_orders_logprobs(condition: str = "baseline", template: str | None = None) -> Solver:
    """Asks about both orders, and keeps the probabilities of A and B as the first token."""
    return _in_both_orders(condition, template, LOGPROBS)


def _in_both_orders(condition: str, template: str | None, answer: str) -> Solver:
    kind = kind_for(answer)
    loaded = load_template(template, condition, kind)
    ask_order = _ask_for_logprobs if answer == LOGPROBS else ask

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.metadata[ANSWER] = answer
        orders = []
        for prompt in prompts_for(kind, condition, loaded, state.metadata):
            order = copy(state)
            order.messages = with_prompt(state.messages, state.input_text, prompt)
            order.output = ModelOutput()
            orders.append(order)
        try:
            await collect(*(ask_order(order, generate) for order in orders))
        finally:  # A limit can end the sample just after an answer has been paid for.
            _join(state, orders)
        return state

    return solve


async def _ask_for_logprobs(state: TaskState, generate: Generate) -> TaskState:
    model = get_model()
    config = GenerateConfigArgs()
    device = local_device(model)
    if device == "cpu" and not model.config.max_connections:
        # max_connections sets the batch size. On a CPU, padding costs more than batching saves,
        # but a pair's two orders are equally long and need no padding.
        config["max_connections"] = 2
    precision = model.model_args.get("dtype") or model.model_args.get("torch_dtype")
    if device and "float32" not in str(precision):
        notify_once(
            "In half precision, rounding can decide the pairs that a model is unsure of. For a "
            "small or weak model, give -M dtype=float32."
        )
    return await ask(state, generate, config, _check_has_logprobs)


def _check_has_logprobs(output: ModelOutput) -> None:
    if why_no_answer(output, []):
        return
    logprobs = output.choices[0].logprobs
    has_ended_at_once = logprobs and output.stop_reason == "stop" and not output.completion
    if len(first_tokens(output)) < len(LETTERS) and not has_ended_at_once:
        raise UnusableAnswerError(
            "it returns no probabilities for its likeliest tokens, which answer=logprobs needs. "
            "Leave out that option, or use a provider that returns top_logprobs, such as hf or vllm"
        )


def _join(state: TaskState, orders: Sequence[TaskState]) -> None:
    """Keeps the orders' answers in the sample, with one conversation after the other."""
    if outputs := [order.output for order in orders if order.output.choices]:
        state.output = outputs[-1]
    keep_answers(state.metadata, outputs, transcript().events)
    state.messages = [message for order in orders for message in order.messages]
