"""How often a call is retried. Inspect does the retrying, and would go on for ever by itself."""

import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from inspect_ai.model import Model, RetryDecision

from tom_cmv.calls.outcome import own_calls

MAX_RETRIES = 5  # Inspect's waits double from 3 seconds, so these take about 100 in all.

Result = TypeVar("Result")

_last_answers: dict[str, float] = {}  # For each model, this is when it last answered any task.


def is_retried(model: Model, error: Exception) -> bool | RetryDecision:
    """Returns whether Inspect retries this kind of error, such as a 429 or a 500."""
    return model.api.should_retry(_unwrapped(error))


def is_wrong_key(model: Model, error: Exception) -> bool:
    """Returns whether the error, or the one that it wraps, is an authentication failure."""
    return model.api.is_auth_failure(error) or model.api.is_auth_failure(_unwrapped(error))


def _unwrapped(error: Exception) -> Exception:
    """Returns the provider's own error, which Inspect may have wrapped."""
    return error.__cause__ if isinstance(error.__cause__, Exception) else error


async def outlasting_rate_limit(model: Model, call: Callable[[], Awaitable[Result]]) -> Result:
    """Makes the call, and repeats it while it is rate-limited and other calls get through.

    Under a limit of calls a minute, new calls can use up the quota while this one waits between its
    retries. The error is raised if no other call was answered meanwhile, as with spent credit, or
    if the user has set the number of retries.
    """
    while True:
        start = time.monotonic()
        try:
            result = await call()
        except Exception as error:
            decision = is_retried(model, error)
            is_limited = isinstance(decision, RetryDecision) and decision.kind == "rate_limit"
            has_lost_turn = is_limited and _last_answers.get(str(model), 0) > start
            if not (has_lost_turn and own_calls()[-1].config.max_retries == MAX_RETRIES):
                raise
        else:
            _last_answers[str(model)] = time.monotonic()
            return result
