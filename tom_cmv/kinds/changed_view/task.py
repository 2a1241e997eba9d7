"""The Inspect task of changed_view, and its solver, which asks about a pair in both orders."""

from inspect_ai import Task
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessage, ModelOutput
from inspect_ai.solver import Generate, Solver, TaskState, solver

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.kinds.changed_view.answers import ANSWERS, answers_in, note_answer
from tom_cmv.kinds.changed_view.kind import CHANGED_VIEW, HEADLINE
from tom_cmv.kinds.changed_view.scorers import answers, winner
from tom_cmv.prompts.conditions import CONDITIONS
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.prompts.messages import prompts_for, with_prompt
from tom_cmv.prompts.samples import questions_of
from tom_cmv.prompts.template import load_template
from tom_cmv.running.generation import generate_once, running_task
from tom_cmv.running.outcome import WAS_CUT_OFF
from tom_cmv.support.errors import TomCmvError


# Inspect's multiple_choice asks once, and would read a letter in a model's thinking as its answer.
@solver
def both_orders(condition: str = "baseline", template: str | None = None) -> Solver:
    """Each order is a conversation of its own. The log shows the two one after the other."""
    loaded = load_template(template, condition, CHANGED_VIEW)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        prompts = prompts_for(CHANGED_VIEW, condition, loaded, state.metadata)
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


def requested_condition(
    condition: str | None, name: str | None, block: str | None, states: str | None
) -> ConditionRequest:
    if name is None and block is None and condition != "custom":
        return ConditionRequest(str(condition or "baseline").strip().lower(), states=states)
    if condition not in (None, "baseline", "custom"):  # The default takes a block too.
        raise TomCmvError("Give either a condition, or a name and a block for one of your own.")
    return ConditionRequest.custom(name, block, states)


def choice_task(request: ConditionRequest, dataset: str | None, template: str | None) -> Task:
    """Everything that can be wrong with the input shows here, before the first model call."""
    questions = questions_of(CHANGED_VIEW, open_corpus(dataset, "pairs"), request, template)
    return questions.task(
        dataset,
        [plan_check()],
        solver=both_orders(request.name, template),
        scorer=[winner(), answers()],
        headline_metric=HEADLINE,
    )
