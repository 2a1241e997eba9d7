"""Has a model do many jobs at once, outside an Inspect run."""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import anyio
import yaml
from inspect_ai.model import GenerateConfig, Model, get_model
from inspect_ai.util import collect

from tom_cmv.calls.client import ModelClient
from tom_cmv.calls.guard import ProviderError
from tom_cmv.calls.retries import MAX_RETRIES
from tom_cmv.support.errors import TomCmvError, first_line
from tom_cmv.support.progress import Reporter, logger

JOBS_AT_ONCE = 32  # Inspect's own limit on connections holds within this.

Job = TypeVar("Job")
Result = TypeVar("Result")


def load_model(typed: str, role: str = "grader") -> Model:
    """Loads a model by its name, or from "{model: NAME, SETTING: VALUE}" as --model-role takes it.

    A hosted model is made anew, since its client belongs to one event loop. A local one is reused,
    so that its weights are loaded once.
    """
    try:
        settings = yaml.safe_load(typed) if typed.startswith("{") else {"model": typed}
        name = settings.pop("model")
        config = GenerateConfig.model_validate({"max_retries": MAX_RETRIES} | settings)
        return get_model(name, config=config, memoize=name.startswith("hf/"))
    except Exception as error:
        install = re.search(r"pip install [^[\n]+", str(error))  # Inspect names what is missing.
        if install:
            fix = f"Run `{install[0]}`."
        else:
            fix = "Name it as PROVIDER/MODEL, and set its API key."
        cause = first_line(error).removeprefix("[bold]ERROR[/bold]: ")
        raise TomCmvError(f"Cannot use the {role} {typed} ({cause}). {fix}") from error


def run_jobs(
    client: ModelClient,
    do: Callable[[Job], Awaitable[Result]],
    jobs: Sequence[tuple[str, Job]],
    reporter: Reporter,
    stage: str,
    has_earlier_answers: bool = False,
) -> list[Result | ProviderError]:
    """Does the named jobs, and returns for each its result or the error that left it unanswered.

    Raises:
        ProviderError: If the guard stopped the calls, or if the model has answered nothing, now or
            earlier.
    """
    results: dict[int, Result | ProviderError] = {}
    waiting = enumerate(jobs)
    guard = client.guard
    client.has_answered |= has_earlier_answers

    async def work() -> None:
        while not guard.has_stopped and (numbered := next(waiting, None)):
            index, (name, job) = numbered
            try:
                results[index] = await do(job)
            except ProviderError as error:
                results[index] = error
                if not guard.has_stopped:
                    logger.warning(f"{name}: {error.message}")
            reporter.progress(stage, len(results), len(jobs))

    async def everything() -> None:
        try:
            await collect(*(work() for _ in range(JOBS_AT_ONCE)))
        finally:
            await client.model.api.aclose()

    anyio.run(everything)
    if client.calls:
        reporter.notice(
            f"{stage}: {client.calls:,} calls to {client.model}, with "
            f"{client.usage.input_tokens:,} tokens in and {client.usage.output_tokens:,} out."
        )
    if guard.has_stopped or (guard.last_cause and not client.has_answered):
        raise ProviderError(
            f"{client.model} failed on every item that it was last asked about: "
            f"{guard.last_cause}\nCheck its name, API key, credit and settings, and run this "
            "again. Its readable answers are cached."
        )
    if failures := sum(isinstance(result, ProviderError) for result in results.values()):
        reporter.notice(
            f"{stage}: {client.model} gave no answer for {failures:,} of {len(jobs):,}."
        )
    return [results[index] for index in range(len(jobs))]
