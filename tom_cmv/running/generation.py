"""Asks the model for a sample's answer, unless an earlier attempt has paid for it."""

import functools
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import GenerateConfig, Model, ModelOutput, get_model
from inspect_ai.solver import Generate, TaskState

from tom_cmv.running.admission import Gate
from tom_cmv.running.faults import Caller, words_of
from tom_cmv.running.metadata import inputs_of
from tom_cmv.running.outcome import PASSING, cause_text, paid_output, why_no_answer
from tom_cmv.running.providers import SERVER, greedy_settings, keep_from_loading_twice, server_of
from tom_cmv.running.resuming import FirstInputs
from tom_cmv.running.retrying import ASK_AGAIN
from tom_cmv.running.saved_completions import SavedCompletions, keep, restore
from tom_cmv.running.settings import TEMPERATURE_DROPPED, dropped_temperature
from tom_cmv.support.progress import logger


@dataclass(frozen=True)
class RunningTask:
    """The state of one task, from its start to its end."""

    saved: SavedCompletions
    gate: Gate
    first_inputs: FirstInputs
    config: GenerateConfig
    time_limit: int | None
    solvers: list[str]
    has_other_solvers: bool  # If so, calls are made that do not pass through `generate_once`.
    first_states: dict[str, TaskState] = field(default_factory=dict)  # The keys are samples' uuids.
    caller_of: Callable[[Model], Caller] = field(default_factory=lambda: functools.cache(Caller))


# Each sample has its own value. It is None where our solver runs in somebody else's task.
running_task: ContextVar[RunningTask | None] = ContextVar("tom_cmv_running_task", default=None)


async def generate_once(state: TaskState, generate: Generate, is_last: bool = True) -> TaskState:
    """After its last call, a sample gives up its place to the next."""
    keep_from_loading_twice(get_model())
    if (task := running_task.get()) is None:
        return await generate(state)
    task.first_inputs.check(inputs_of(state.metadata))
    path = task.saved.path_for(state)
    if not restore(state, path):
        earlier_output = state.output
        try:
            await _answer(state, generate, task)
        finally:
            if state.output is not earlier_output and state.output.choices:
                note_how_it_was_made(state)
                task.first_inputs.record(inputs_of(state.metadata))
                if cause := why_no_answer(state.output, transcript().events):
                    logger.warning(
                        f"{state.sample_id}: stopped by {cause_text(cause)} "
                        f"({words_of(state.output)})."
                    )
                if cause in PASSING:
                    state.metadata[ASK_AGAIN] = True
                else:
                    keep(state, path)
    if is_last:
        task.gate.release(state.uuid)
    return state


async def _answer(state: TaskState, generate: Generate, task: RunningTask) -> None:
    """Leaves the answer in the state, or else an output that says why there is none."""
    caller, earlier_events = task.caller_of(get_model()), len(transcript().events)
    asked, earlier_output = list(state.messages), state.output

    async def attempt() -> ModelOutput:
        state.messages = list(asked)
        greedy = greedy_settings(caller.model, task.config.temperature)
        return (await generate(state, **greedy)).output

    async def check() -> None:
        calls = [event for event in transcript().events if isinstance(event, ModelEvent)]
        await caller.check(calls[-1].config if calls else task.config)

    try:
        state.output = await caller.call(attempt, check)
    except BaseException:  # A limit may have ended the sample just after its call.
        paid = paid_output(transcript().events[earlier_events:])
        state.output = paid if paid and not caller.has_failed(paid) else earlier_output
        raise
    finally:
        if state.output is not earlier_output and state.messages[-1] != state.output.message:
            state.messages = [*asked, state.output.message]


def note_how_it_was_made(state: TaskState) -> None:
    if dropped_temperature(transcript().events):
        state.metadata[TEMPERATURE_DROPPED] = True
    if server := server_of(get_model()):
        state.metadata[SERVER] = server
