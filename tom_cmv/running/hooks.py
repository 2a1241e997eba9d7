"""What happens around a task: a forecast, admitting and saving samples, and warnings."""

import functools
from collections.abc import Iterable

import anyio
from inspect_ai.hooks import (
    Hooks,
    SampleAttemptEnd,
    SampleEnd,
    SampleInit,
    SampleScoring,
    TaskEnd,
    TaskStart,
    hooks,
)
from inspect_ai.log import EvalSpec

from tom_cmv.running.admission import Gate
from tom_cmv.running.generation import RunningTask, running_task
from tom_cmv.running.kind import Kind
from tom_cmv.running.metadata import kind_of
from tom_cmv.running.other_solvers import (
    has_other_solvers,
    keep_solved_sample,
    name_of,
    solving_steps,
)
from tom_cmv.running.resuming import FirstInputs
from tom_cmv.running.retrying import mark_for_retry
from tom_cmv.running.saved_completions import SavedCompletions
from tom_cmv.running.scoring_queue import start_scoring_clock
from tom_cmv.support.progress import logger, notify_once


@functools.cache
def watch(kind: Kind) -> None:
    """Call this while building a task. Inspect announces every hook, so one that was registered
    on import would show in the evals of other benchmarks too."""

    @hooks(name=f"{kind.name}_checks", description="Times, safeguards and checks tom-cmv's tasks.")
    class AroundTasks(Hooks):
        def __init__(self) -> None:
            self._running: dict[str, RunningTask] = {}

        async def on_task_start(self, data: TaskStart) -> None:
            if kind_of(data.spec) == kind.name:
                spec = data.spec
                config = spec.model_generate_config.merge(data.plan.config)
                self._running[data.eval_id] = RunningTask(
                    SavedCompletions(spec.task_id),
                    Gate(spec, config),
                    FirstInputs(spec),
                    config,
                    spec.config.time_limit,
                    [name_of(step) for step in solving_steps(data.plan)],
                    has_other_solvers(data.plan),
                )
                if forecast := await anyio.to_thread.run_sync(kind.forecast, data.spec):
                    notify_once(forecast)

        async def on_sample_init(self, data: SampleInit) -> None:
            if task := self._running.get(data.eval_id):
                running_task.set(task)
                await task.gate.admit(data.sample_id)

        # A sample frees its place at the first of these, if its solver has not done so.
        async def on_sample_scoring(self, data: SampleScoring) -> None:
            if task := self._running.get(data.eval_id):
                start_scoring_clock(task.time_limit)
                keep_solved_sample(task, data.sample_id)
            self._release(data.eval_id, data.sample_id)

        async def on_sample_attempt_end(self, data: SampleAttemptEnd) -> None:
            self._release(data.eval_id, data.sample_id)

        async def on_sample_end(self, data: SampleEnd) -> None:
            self._release(data.eval_id, data.sample_id)

        def _release(self, eval_id: str, sample_uuid: str) -> None:
            if task := self._running.get(eval_id):
                task.gate.release(sample_uuid)
                task.first_states.pop(sample_uuid, None)

        async def on_task_end(self, data: TaskEnd) -> None:
            if (task := self._running.pop(data.eval_id, None)) is None:
                return
            if warning := warning_of(data.log.eval, kind.doubts(data.log)):
                logger.warning(warning)
            if not await mark_for_retry(data.log.location) and data.log.status == "success":
                task.saved.forget()


def warning_of(spec: EvalSpec, doubts: Iterable[str]) -> str:
    text = " ".join(doubts)
    return text and f"Doubtful scores for {spec.task} on {spec.model}: {text}"
