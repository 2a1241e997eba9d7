"""The solvers that ask for five replies: one for each condition, under the condition's name."""

from collections.abc import Callable

from inspect_ai.solver import Generate, Solver, TaskState, solver

from tom_cmv.calls.answering import ask
from tom_cmv.five_replies.kind import FIVE_REPLIES
from tom_cmv.prompts.conditions import CONDITIONS
from tom_cmv.prompts.messages import prompts_for, with_prompt
from tom_cmv.prompts.template import load_template


def condition_solver(condition: str, template_file: str | None) -> Solver:
    """Returns a solver that fills the template under a condition, and asks the model."""
    template = load_template(template_file, condition, FIVE_REPLIES)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        (prompt,) = prompts_for(FIVE_REPLIES, condition, template, state.metadata)
        state.messages = with_prompt(state.messages, state.input_text, prompt)
        return await ask(state, generate)

    return solve


@solver
def custom(condition: str, template: str | None = None) -> Solver:
    """Asks for five replies, with the block that the task has put in each sample."""
    return condition_solver(condition, template)


def _registered(condition: str) -> Callable[[str | None], Solver]:
    @solver(name=condition)
    def make(template: str | None = None) -> Solver:
        return condition_solver(condition, template)

    return make


SOLVERS = {
    condition: _registered(condition)
    for condition in CONDITIONS
    if "posts" in CONDITIONS[condition].tables
}
