"""Back-off that honours a service's headers, with a bounded number of tries."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import TypeVar

import tenacity

from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter

T = TypeVar("T")

LONGEST_WAIT = 900  # If a service asks us to wait more seconds than this, the build stops.
_NOTICEABLE_WAIT = 4
_RESUME = (
    "No corpus was written, and what was fetched is kept: run the same command later to resume."
)


@dataclass(frozen=True)
class Pace:
    """How often a service is asked, and how long and how many times a request is tried."""

    interval: float = 0.5  # Requests are this many seconds apart.
    first_wait: float = 1.0  # The wait doubles with each try.
    tries: int = 8
    timeout: float = 60.0


class TransientError(Exception):
    """A failure that is worth another try. `wait` is the seconds that the service asked for."""

    def __init__(self, cause: str, wait: float = 0.0) -> None:
        super().__init__(cause)
        self.wait = wait


class RequestError(TomCmvError):
    """A request failed for good. The fault may lie with the service, or with what was asked for."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"{cause}. {advice}")
        self.cause = cause


def user_agent() -> str:
    """Returns the User-Agent that names this tool and its version to a service."""
    return f"python:tom-cmv:{version('tom-cmv')} (research benchmark, arXiv 2406.05659)"


def wait_asked(headers: Mapping[str, str], throttled: bool) -> float:
    """Returns how many seconds a response's headers ask us to wait, or 0.

    A header may hold seconds, a Unix time or a date. The rate limit's reset counts only if
    `throttled` is set.
    """
    names = ("retry-after", "x-ratelimit-reset") if throttled else ("retry-after",)
    for value in filter(None, map(headers.get, names)):
        try:
            is_date = value[0].isalpha()
            seconds = parsedate_to_datetime(value).timestamp() if is_date else float(value)
        except ValueError:
            continue
        if math.isfinite(seconds):
            if seconds > 1e9:  # This is a Unix time, not a duration.
                seconds -= time.time()
            return max(0.0, seconds)
    return 0.0


def again_if_empty(ask: Callable[[], list[T]]) -> list[T]:
    """Calls `ask`, and once more if the result is empty, since that may be a passing fault."""
    return ask() or ask()


def with_retries(attempt: Callable[[], T], service: str, pace: Pace, reporter: Reporter) -> T:
    """Calls `attempt`, and retries it with exponential back-off after each TransientError.

    It raises RequestError when the tries run out, and a plain TomCmvError if the service asks for a
    wait longer than `LONGEST_WAIT`.
    """

    def fault(state: tenacity.RetryCallState) -> TransientError:
        error = state.outcome.exception() if state.outcome else None
        assert isinstance(error, TransientError)
        return error

    def announce(state: tenacity.RetryCallState) -> None:
        if state.upcoming_sleep >= _NOTICEABLE_WAIT:
            reporter.notice(
                f"{service}: {fault(state)}. Trying again in {state.upcoming_sleep:.0f} s."
            )

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(TransientError),
        stop=lambda state: state.attempt_number >= pace.tries or fault(state).wait > LONGEST_WAIT,
        wait=lambda state: max(
            fault(state).wait, pace.first_wait * 2 ** (state.attempt_number - 1)
        ),
        before_sleep=announce,
        reraise=True,
    )
    try:
        return retrying(attempt)
    except TransientError as error:
        cause = f"{service} is not answering properly ({error})"
        if error.wait > LONGEST_WAIT:  # The wait applies to every request, so none is tried.
            raise TomCmvError(f"{cause}. {_RESUME}") from error
        raise RequestError(cause, _RESUME) from error
