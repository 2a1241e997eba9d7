"""Has a model do many jobs at once, outside an Inspect run."""

import re
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import anyio
from inspect_ai.model import GenerateConfig, Model, get_model
from inspect_ai.util import collect

from tom_cmv.running.asking import Asker, UnansweredError
from tom_cmv.running.faults import ProviderError
from tom_cmv.running.outcome import causes_text
from tom_cmv.support.errors import TomCmvError, first_line
from tom_cmv.support.progress import Reporter, logger

JOBS_AT_ONCE = 32  # Inspect's own limit on connections holds within this.
RETRIES = 5  # Inspect's default is to try for ever.

Job = TypeVar("Job")
Result = TypeVar("Result")


def load_model(name: str, role: str = "grader") -> Model:
    """A hosted model is made anew, since its client belongs to one event loop. A local one has
    weights, which are loaded once."""
    try:
        return get_model(
            name, config=GenerateConfig(max_retries=RETRIES), memoize=name.startswith("hf/")
        )
    except Exception as error:
        install = re.search(r"pip install [^[\n]+", str(error))  # Inspect names what is missing.
        fix = "Name it as PROVIDER/MODEL, and set its API key."
        cause = first_line(error).removeprefix("[bold]ERROR[/bold]: ")
        raise TomCmvError(
            f"Cannot use the {role} {name} ({cause}). "
            + (f"Run `{install[0]}`." if install else fix)
        ) from error


def run_jobs(
    asker: Asker,
    do: Callable[[Job], Awaitable[Result]],
    jobs: Sequence[tuple[str, Job]],
    reporter: Reporter,
    stage: str,
) -> list[Result | UnansweredError]:
    """Each job has a name. One that gets no answer gives its error. Any other failure stops all."""
    results: dict[int, Result | UnansweredError] = {}
    errors: list[Exception] = []
    waiting = enumerate(jobs)

    async def work() -> None:
        # After a failure no job starts, but those under way finish, since they are paid for.
        while not errors and (numbered := next(waiting, None)):
            index, (name, job) = numbered
            try:
                results[index] = await do(job)
            except UnansweredError as error:
                logger.warning(f"{name}: {asker.model} was {error}.")
                results[index] = error
            except Exception as error:
                errors.append(error)
            reporter.progress(stage, len(results), len(jobs))

    async def everything() -> None:
        try:
            await collect(*(work() for _ in range(JOBS_AT_ONCE)))
        finally:
            await asker.model.api.aclose()

    anyio.run(everything)
    if errors:
        is_explained = isinstance(errors[0], ProviderError)
        raise errors[0] if is_explained else ProviderError(asker.model, errors[0])
    if asker.calls:
        reporter.notice(
            f"{stage}: {asker.calls:,} calls to {asker.model}, with {asker.usage.input_tokens:,} "
            f"tokens in and {asker.usage.output_tokens:,} out."
        )
    if causes := Counter(r.cause for r in results.values() if isinstance(r, UnansweredError)):
        reporter.notice(f"{stage}: some of the {len(jobs):,} were stopped: {causes_text(causes)}.")
    return [results[index] for index in range(len(jobs))]
