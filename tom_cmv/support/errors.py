"""Errors that the user can fix. Each message names the cause and the fix."""

from collections.abc import Iterator
from contextlib import contextmanager

import click


class TomCmvError(click.ClickException):
    """A click error, which Inspect and our command both print without a traceback."""


class ArgumentError(TomCmvError, ValueError):
    pass


class ModelUnavailableError(TomCmvError):
    pass


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote inside one of ours."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return lines[0].split(". ")[0][:200].rstrip(".:")


@contextmanager
def failing_as(problem: str, fix: str, *kinds: type[Exception]) -> Iterator[None]:
    """Turns errors of these kinds, or else the system's, into one of ours."""
    caught = kinds or (OSError,)
    try:
        yield
    except caught as error:
        cause = getattr(error, "strerror", None) or first_line(error)
        raise TomCmvError(f"{problem} ({cause}). {fix}") from error


def root_cause(error: BaseException) -> BaseException:
    """Inspect wraps a provider's error in others, which say nothing of what went wrong."""
    if isinstance(error, BaseExceptionGroup):
        return root_cause(error.exceptions[0])
    says_nothing = str(error).startswith(("\n", "RetryError[")) or not str(error)
    return root_cause(error.__cause__) if error.__cause__ and says_nothing else error
