"""Errors that the user can fix. Each message names the cause and the fix."""

from collections.abc import Iterator
from contextlib import contextmanager

import click


class TomCmvError(click.ClickException):
    """A click error, which Inspect and our command both print without a traceback."""


class ArgumentError(TomCmvError, ValueError):
    """An argument or option has a value that cannot be used."""


class ModelUnavailableError(TomCmvError):
    """A pretrained model cannot be loaded, or is unfit for its job."""


def first_line(error: BaseException) -> str:
    """Returns the first sentence of a library's error, short enough to quote inside one of ours."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return lines[0].split(". ")[0][:200].rstrip(".:")


@contextmanager
def failing_as(problem: str, fix: str, *kinds: type[Exception]) -> Iterator[None]:
    """Turns errors of these kinds, by default OSError, into a TomCmvError that names the fix."""
    caught = kinds or (OSError,)
    try:
        yield
    except caught as error:
        cause = getattr(error, "strerror", None) or first_line(error)
        raise TomCmvError(f"{problem} ({cause}). {fix}") from error


def root_cause(error: BaseException) -> BaseException:
    """Returns the first error of a chain. Those that wrap it often say nothing of its cause."""
    if isinstance(error, BaseExceptionGroup):
        return root_cause(error.exceptions[0])
    return root_cause(error.__cause__) if error.__cause__ else error
