"""Tells a provider's trouble with one item from a fault that would hit every item.

Its wording cannot tell them apart. Whether it still answers a short neutral request can.
"""

import json
import re
from collections.abc import Awaitable, Callable

import anyio
import click
from inspect_ai.model import ChatMessageUser, GenerateConfig, Model, ModelOutput

from tom_cmv.running.outcome import FAULT, REFUSAL, STOPPED_BY, why_no_answer
from tom_cmv.running.providers import is_hosted
from tom_cmv.support.errors import root_cause
from tom_cmv.support.progress import printable
from tom_cmv.support.text import well_formed

NEUTRAL_REQUEST = "Reply with the word OK."
FAULTS_IN_A_ROW = 20  # A server may answer short requests and break off every long one.
_WRONG_KEY = 401
_ABOUT_THE_ACCOUNT = (402, 429)  # A short request may get past these where no item does.
_ACCOUNT_FAULTS = 3  # So many in a row stop a run. One may be an item too large for the account.
_RATE_LIMIT_WAITS = (2, 10, 30)  # In seconds.
_BROKEN_OFF = re.compile(r'"error": [{"]|reason": "\w*(error|abort|fail|cancel|resource)', re.I)

Failure = Exception | ModelOutput


class ProviderError(click.ClickException):
    """It is no TomCmvError, since a report quotes those and a provider's words are not to share."""

    def __init__(self, model: Model, failure: Failure) -> None:
        super().__init__(
            f"{model} failed, and no single post is the cause ({words_of(failure)}). Check its "
            "name, API key, credit and settings, and run this again: its answers so far are kept."
        )
        self.is_refusal = _is_refusal(failure)


class Caller:
    """Calls one model for many items."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._names_its_stops = is_hosted(model)  # Some servers have their own words for a stop.
        self._faults_in_a_row = 0
        self._checking = anyio.Lock()
        self._fault: ProviderError | None = None

    async def call(
        self, attempt: Callable[[], Awaitable[ModelOutput]], check: Callable[[], Awaitable[None]]
    ) -> ModelOutput:
        """The answer, or an output that says why this item has none. `check` is to raise if the
        provider fails a neutral request too."""
        first = last = await self._outcome(attempt)
        if self.has_failed(first):
            await self._in_turn(check)
        if self.has_failed(first):  # The check may have shown that this is how its answers end.
            last = await self._outcome(attempt)
        if isinstance(last, ModelOutput) and not self.has_failed(last):
            self._faults_in_a_row = 0
            return last
        if _is_refusal(first) and _is_refusal(last):
            return last if isinstance(last, ModelOutput) else self._no_answer(REFUSAL, last)
        self._faults_in_a_row += 1
        most = _ACCOUNT_FAULTS if _status_of(last) in _ABOUT_THE_ACCOUNT else FAULTS_IN_A_ROW
        if self._faults_in_a_row >= most:
            self._faults_in_a_row = 0
            raise ProviderError(self.model, last)
        is_empty = isinstance(last, ModelOutput) and not last.completion.strip()
        return self._no_answer("empty_response" if is_empty else FAULT, last)

    async def _in_turn(self, check: Callable[[], Awaitable[None]]) -> None:
        """A fault that one check finds stands for those that are waiting."""
        earlier = self._fault
        async with self._checking:
            if self._fault and self._fault is not earlier:
                raise self._fault
            try:
                await check()
            except ProviderError as fault:
                self._fault = fault
                raise

    def has_failed(self, outcome: Failure) -> bool:
        if isinstance(outcome, Exception) or not outcome.choices or _is_refusal(outcome):
            return True
        is_blank = is_hosted(self.model) and not outcome.completion.strip()
        return outcome.stop_reason == "unknown" and (self._names_its_stops or is_blank)

    async def check(self, config: GenerateConfig) -> None:
        """Raises unless the provider answers a neutral request with these settings."""
        for wait in (0, *_RATE_LIMIT_WAITS):
            await anyio.sleep(wait)
            outcome, response = await self._ask_neutrally(config)
            if _status_of(outcome) != 429:
                break
        if isinstance(outcome, Exception) or not outcome.choices or _is_refusal(outcome):
            raise ProviderError(self.model, outcome)
        if outcome.stop_reason == "unknown":
            if _BROKEN_OFF.search(json.dumps(response, default=str)):
                raise ProviderError(self.model, outcome)
            self._names_its_stops = False

    async def _ask_neutrally(self, config: GenerateConfig) -> tuple[Failure, object]:
        """Through `generate` it could come from a cache, or queue behind every waiting item."""
        api = self.model.api
        limit = config.max_tokens or api.max_tokens_for_config(config) or api.max_tokens()
        config = config.model_copy(update={"max_tokens": limit, "batch": None})
        try:
            result = await api.generate(
                [ChatMessageUser(content=NEUTRAL_REQUEST)], [], "none", config
            )
        except Exception as error:
            return error, None
        return (result[0], result[1].response) if isinstance(result, tuple) else (result, None)

    async def _outcome(self, attempt: Callable[[], Awaitable[ModelOutput]]) -> Failure:
        try:
            return await attempt()
        except Exception as error:
            if (status := _status_of(error)) == _WRONG_KEY:
                raise ProviderError(self.model, error) from error
            # Inspect ends a sample with errors of its own, as at a limit.
            is_inspects = type(root_cause(error)).__module__.startswith("inspect_ai.")
            if status is None and (is_inspects or not is_hosted(self.model)):
                raise
            return error

    def _no_answer(self, cause: str, failure: Failure) -> ModelOutput:
        output = ModelOutput.from_content(str(self.model), "", "unknown", error=words_of(failure))
        output.metadata = {STOPPED_BY: cause}
        return output


def words_of(failure: Failure) -> str:
    """They may hold an address, a key or a post, so they are only for logs and the terminal."""
    if isinstance(failure, Exception):
        cause = root_cause(failure)
        words = str(getattr(cause, "message", None) or cause) or type(cause).__name__
    elif _is_refusal(failure):
        words = failure.completion
    else:
        words = failure.error or "its answer broke off"
    return printable(well_formed(" ".join(words.split())[:500]))


def _is_refusal(failure: Failure) -> bool:
    """Inspect makes an output with no tokens of a refusal whose wording it knows."""
    if isinstance(failure, ModelOutput):
        is_stopped = why_no_answer(failure, []) in ("content_filter", "context_length")
        return is_stopped and not failure.usage
    refusals = set(range(400, 500)) - {408, 409, _WRONG_KEY, *_ABOUT_THE_ACCOUNT}
    return _status_of(failure) in refusals


def _status_of(failure: Failure) -> int | None:
    """OpenRouter's and Bedrock's errors keep theirs in a dictionary."""
    if isinstance(failure, ModelOutput):
        return None
    cause = root_cause(failure)
    places = [getattr(cause, name, None) for name in ("status_code", "code")]
    if isinstance(body := getattr(cause, "response", None), dict):
        places += [body.get("code"), body.get("ResponseMetadata", {}).get("HTTPStatusCode")]
    return next((status for status in places if isinstance(status, int)), None)
