"""The steps that both tasks run before and after their solver."""

from inspect_ai.log import transcript
from inspect_ai.model import get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver

from tom_cmv.calls.providers import SERVER, keep_from_loading_twice, server_of
from tom_cmv.calls.settings import TEMPERATURE_DROPPED, dropped_temperature


@solver
def inputs(text_hash: str, states_hash: str, template_hash: str, condition_digest: str) -> Solver:
    """Puts the hashes of a task's inputs into its plan, and prepares the model.

    `eval-set` tells tasks apart by their plans, so it never resumes a log with other inputs.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        keep_from_loading_twice(get_model())
        return state

    return solve


async def note_provider(state: TaskState) -> None:
    """Records in a sample which server answered, and whether it got the temperature."""
    if dropped_temperature(transcript().events):
        state.metadata[TEMPERATURE_DROPPED] = True
    if server := server_of(get_model()):
        state.metadata[SERVER] = server
