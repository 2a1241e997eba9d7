"""Gives a user's solvers the resuming that ours have, by keeping each sample once it is solved."""

import json
import re
from contextlib import suppress
from typing import Any

from inspect_ai.log import EvalPlan, EvalPlanStep, transcript
from inspect_ai.model import ChatMessage, ModelOutput
from inspect_ai.solver import Generate, Solver, TaskState, solver
from pydantic import JsonValue, TypeAdapter

from tom_cmv.running.generation import RunningTask, note_how_it_was_made, running_task
from tom_cmv.running.metadata import TEMPLATE, inputs_of
from tom_cmv.running.outcome import WAS_CUT_OFF, paid_output, was_cut_off
from tom_cmv.running.retrying import ASK_AGAIN
from tom_cmv.support.whole_files import replace_all

_SETUP = ("tom_cmv/resume", "tom_cmv/grader_check", "tom_cmv/plan_check")
_SOLVED = TypeAdapter(
    tuple[ModelOutput, list[ChatMessage], dict[str, JsonValue], dict[str, JsonValue]]
)


def solving_steps(plan: EvalPlan) -> list[EvalPlanStep]:
    return [step for step in (*plan.steps, plan.finish) if step and step.solver not in _SETUP]


def name_of(step: EvalPlanStep) -> str:
    return re.split("[/@]", step.solver)[-1]


def has_other_solvers(plan: EvalPlan) -> bool:
    steps = solving_steps(plan)
    return len(steps) != 1 or not steps[0].solver.startswith("tom_cmv/")


@solver
def resume() -> Solver:
    """Ends a sample at once if an earlier attempt at this task solved it."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if (task := running_task.get()) is None or not task.has_other_solvers:
            return state
        task.first_inputs.check(_task_inputs(state))
        task.first_states[state.uuid] = state
        with suppress(OSError, ValueError):
            solved = _SOLVED.validate_json(task.saved.solved_path(state).read_bytes())
            state.output, state.messages, state.metadata, stored = solved
            for key, value in stored.items():
                state.store.set(key, value)
            state.completed = True
            transcript().info("This sample is from an earlier attempt.", source="tom-cmv")
        return state

    return solve


def keep_solved_sample(task: RunningTask, sample_uuid: str) -> None:
    """For a hook, which is not given the state. A solver may have returned another object than
    the one that `resume` saw, so that one is kept only if it holds the last answer."""
    state, paid = task.first_states.pop(sample_uuid, None), paid_output(transcript().events)
    if state and paid and state.output.completion == paid.completion:
        keep_solved(state)


def keep_solved(state: TaskState) -> None:
    """Our scorers call this too, since they are given the true state."""
    task = running_task.get()
    if task is None or not task.has_other_solvers or not state.output.choices:
        return
    if state.metadata.get(ASK_AGAIN):
        return
    path = task.saved.solved_path(state)
    note_how_it_was_made(state)
    cut_off = was_cut_off(state.output, state.metadata, transcript().events)
    task.first_inputs.record(_task_inputs(state))
    # A sample that holds more than JSON can is solved again.
    with suppress(OSError, TypeError, ValueError):
        solved = [
            state.output.model_dump(mode="json"),
            [message.model_dump(mode="json") for message in state.messages],
            state.metadata | {WAS_CUT_OFF: cut_off},
            dict(state.store.items()),
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_all({path: json.dumps(solved).encode()})


def _task_inputs(state: TaskState) -> dict[str, Any]:
    """A solver's own template is not known before that solver runs, so it is left out."""
    return {name: v for name, v in inputs_of(state.metadata).items() if name != TEMPLATE}
