"""Asks about a pair in both orders."""

from inspect_ai.log import transcript
from inspect_ai.model import ChatMessage, ModelOutput
from inspect_ai.solver import Generate, Solver, TaskState, solver

from tom_cmv.choices.answers import ANSWERS, answers_in, note_answer
from tom_cmv.choices.orders import prompts_of
from tom_cmv.prompts.conditions import CONDITIONS
from tom_cmv.prompts.messages import with_prompt
from tom_cmv.prompts.samples import begin
from tom_cmv.prompts.template import TWO_REPLIES, load_template
from tom_cmv.running.generation import generate_once, running_task
from tom_cmv.running.outcome import WAS_CUT_OFF
from tom_cmv.support.errors import TomCmvError


# Inspect's multiple_choice asks once, and would read a letter in a model's thinking as its answer.
@solver
def both_orders(condition: str = "baseline", template: str | None = None) -> Solver:
    """Each order is a conversation of its own. The log shows the two one after the other."""
    loaded = load_template(template, condition, TWO_REPLIES)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        prompts = prompts_of(state.metadata, loaded, begin(condition, loaded, state.metadata))
        opening, exchanges = list(state.messages), list[ChatMessage]()
        state.metadata[ANSWERS] = []
        for number, prompt in enumerate(prompts, 1):
            state.messages = with_prompt(opening, state.input_text, prompt)
            state.output = ModelOutput()
            try:
                state = await generate_once(state, generate, is_last=number == len(prompts))
            finally:  # A limit can end the sample just after an answer has been paid for.
                if state.output.choices:
                    note_answer(state.metadata, state.output, transcript().events)
                state.metadata.pop(WAS_CUT_OFF, None)
            exchanges += state.messages
            if any(answer.no_answer for answer in answers_in(state.metadata)):
                break  # The pair is unscored whatever the other order gives.
        state.messages = exchanges
        return state

    return solve


@solver
def plan_check() -> Solver:
    """Stops a task whose last calls could not change its score, before any is paid for."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        steps = task.solvers if (task := running_task.get()) else []
        # A solver of the user's own may call both_orders inside, where the plan does not show it.
        if steps[-1:] != ["both_orders"] and {"both_orders", "generate", *CONDITIONS} & set(steps):
            raise TomCmvError(
                "changed_view reads its answers from the task's own solver, both_orders. Make "
                "that the last of your solvers."
            )
        return state

    return solve
