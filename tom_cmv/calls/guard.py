"""Stops asking a model once it has failed on many items in a row."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

import anyio
import click
from inspect_ai.model import Model
from inspect_ai.util import LimitExceededError

from tom_cmv.calls.retries import is_retried, is_wrong_key
from tom_cmv.support.errors import root_cause
from tom_cmv.support.progress import printable
from tom_cmv.support.text import well_formed

FAILURES_IN_A_ROW = 8


class ProviderError(click.ClickException):
    """A model gave no usable answer.

    It is not a TomCmvError, since reports quote those and a provider's message may hold secrets.
    """


class UnusableAnswerError(ProviderError):
    """The model answered, in a way that suggests that none of its answers can be used."""


class Guard:
    """A circuit breaker for the calls to one model."""

    def __init__(self, model: Model) -> None:
        self.has_stopped = False
        self.last_cause = ""  # The provider's message, which may hold an address or a key.
        self._model = model
        self._failed_items: set[Hashable] = set()
        self._under_way: set[anyio.CancelScope] = set()

    @contextmanager
    def calling(self, item: Hashable, counts_refusals: bool = False) -> Iterator[None]:
        """Surrounds the calls about an item, and turns their error into a ProviderError.

        After too many failures in a row it raises at once, unless the item is one that failed and
        is being retried. By default only a wrong key, an unusable answer and errors that Inspect
        retries count. A refusal comes back sooner than an answer, and a retry starts with the
        refused items, so many in a row are no sign of an outage.
        """
        if self._is_open and item not in self._failed_items:
            raise self._refusal()
        with anyio.CancelScope() as scope:
            self._under_way.add(scope)
            try:
                yield
            except LimitExceededError:
                raise
            except Exception as error:
                self._note_failure(item, error, counts_refusals)
                raise ProviderError(f"{self._model} gave no answer: {self.last_cause}") from None
            finally:
                self._under_way.remove(scope)
        if scope.cancelled_caught:
            raise self._refusal()
        self._failed_items.clear()

    @property
    def _is_open(self) -> bool:
        return len(self._failed_items) >= FAILURES_IN_A_ROW

    def _note_failure(self, item: Hashable, error: Exception, counts_refusals: bool) -> None:
        cause = root_cause(error)
        is_outage = is_retried(self._model, error)
        is_lasting = isinstance(error, UnusableAnswerError) or is_wrong_key(self._model, error)
        if counts_refusals or is_outage or is_lasting:
            self._failed_items.add(item)
        words = " ".join(str(cause).split())[:500] or type(cause).__name__
        self.last_cause = printable(well_formed(words))
        if self._is_open and is_outage:
            # In an outage, each call that is waiting would go through all of its retries too.
            for scope in self._under_way:
                scope.cancel()

    def _refusal(self) -> ProviderError:
        self.has_stopped = True
        return ProviderError(
            f"{self._model} is no longer asked, since it failed on {FAILURES_IN_A_ROW} items in a "
            f"row: {self.last_cause}"
        )
