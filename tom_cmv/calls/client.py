"""Asks a model that is not the one being evaluated, and pays for no readable answer twice."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import TypeVar

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import GenerateConfig, Model, ModelOutput, ModelUsage

from tom_cmv.calls.guard import Guard, ProviderError
from tom_cmv.calls.outcome import cause_text, providers_words, was_cut_off, why_no_answer
from tom_cmv.calls.providers import greedy_settings, keep_from_loading_twice, server_of
from tom_cmv.calls.retries import is_retried, outlasting_rate_limit
from tom_cmv.calls.settings import dropped_temperature
from tom_cmv.prompts.final_text import final_text
from tom_cmv.support.cache import DiskCache
from tom_cmv.support.progress import notify_once
from tom_cmv.support.text import well_formed

Reading = TypeVar("Reading")

_WAS_SENT = ["the temperature was sent"]  # This is a key of the cache.


class ModelClient:
    """A model behind a circuit breaker and a disk cache of its readable answers."""

    def __init__(self, model: Model, config: GenerateConfig, identity: str) -> None:
        """Opens the cache for `identity`, which names all but the prompt that affects an answer."""
        self.model = model
        self.guard = Guard(model)
        self.calls = 0
        self.usage = ModelUsage()
        self.has_answered = False  # A readable answer counts, also one from an earlier command.
        self._config = config
        self._cache = DiskCache("scores", identity)
        self._has_seen_a_request = config.temperature is None
        # Whether the last call to this model, by any command, sent it. None if there was no call.
        was_sent = self._cache.get(_WAS_SENT) or b""
        self.sends_temperature = {b"1": True, b"0": False}.get(was_sent)

    def has_answer(self, prompt: str) -> bool:
        """Returns whether the cache holds an answer to the prompt."""
        return self._key(prompt) in self._cache or prompt in self._cache

    async def ask(
        self,
        item: Hashable,
        prompt: str,
        read: Callable[[str], Reading | None],
        reminder: str | None = None,
    ) -> Reading | None:
        """Returns what `read` makes of the answer about an item, or None if it cannot be read.

        With a `reminder` to add to the prompt, an unreadable answer is asked for once more.

        Raises:
            ProviderError: If the model gave no answer, or is no longer asked.
        """
        stored = self._cache.get(self._key(prompt)) or self._cache.get(prompt)
        if stored and (reading := read(final_text(stored.decode()))) is not None:
            self._check_server(prompt)
            self.has_answered = True
            return reading
        reading = None
        is_unreadable = False
        try:
            # A model that refuses the settings, or is too weak, fails from its first item on.
            with self.guard.calling(item, counts_refusals=not self.has_answered):
                reading = await self._ask_anew(prompt, read, reminder)
                if reading is None:
                    is_unreadable = True
                    raise ProviderError("its answer cannot be read, so use a stronger model")
        except ProviderError:
            if not is_unreadable:
                raise
        self.has_answered |= reading is not None
        return reading

    async def _ask_anew(
        self, prompt: str, read: Callable[[str], Reading | None], reminder: str | None
    ) -> Reading | None:
        """Asks with the response schema, if any, and without it if that try fails.

        Some providers refuse a schema, and some models then answer only in their reasoning.
        """
        plain = self._config.model_copy(update={"response_schema": None})
        try:
            output = await self._generate(prompt, self._config)
        except Exception as error:
            if plain == self._config or is_retried(self.model, error):
                raise
            output = await self._generate(prompt, plain)
        reading = self._keep_if_readable(prompt, output, read)
        if reading is None and reminder:
            output = await self._generate(f"{prompt}\n\n{reminder}", plain)
            reading = self._keep_if_readable(prompt, output, read)
        return reading

    def _keep_if_readable(
        self, prompt: str, output: ModelOutput, read: Callable[[str], Reading | None]
    ) -> Reading | None:
        if cause := why_no_answer(output, []):
            raise ProviderError(f"it was stopped by {cause_text(cause)}{providers_words(output)}")
        reading = read(final_text(output.completion, cut_off=was_cut_off(output, {}, [])))
        if reading is not None:
            self._cache.put(self._key(prompt), well_formed(output.completion).encode())
            self._cache.put(["server", prompt], (server_of(self.model) or "").encode())
        return reading

    def _key(self, prompt: str) -> object:
        """Returns the cache key of a prompt, with whether the temperature is sent, if known.

        An answer under the bare prompt has no record of the temperature, and is used in either
        case.
        """
        return prompt if self.sends_temperature is None else [self.sends_temperature, prompt]

    def _check_server(self, prompt: str) -> None:
        """Warns if the cached answer came from another server than the model's present one.

        The answer is still used, since the same server may have restarted on another port.
        """
        earlier = (self._cache.get(["server", prompt]) or b"").decode()
        if earlier and earlier != server_of(self.model):
            notify_once(
                f"Cached answers of {self.model} came from another server, {earlier}, and are "
                "used. If that ran another model, give each its own name and run this again."
            )

    async def _generate(self, prompt: str, config: GenerateConfig) -> ModelOutput:
        keep_from_loading_twice(self.model)
        config = config.merge(greedy_settings(self.model, config.temperature))
        # Our own cache keeps what is readable. Inspect's would also replay what is not.
        call = partial(self.model.generate, prompt, config=config, cache=False)
        output = await outlasting_rate_limit(self.model, call)
        self.calls += 1
        self.usage += output.usage or ModelUsage()
        if not self._has_seen_a_request:
            self._note_temperature()
        return output

    def _note_temperature(self) -> None:
        """Records whether the model is sent the temperature, and warns if it is not.

        Inspect leaves the temperature out for some models, and only the request shows that.
        """
        calls = [e for e in transcript().events if isinstance(e, ModelEvent) and e.call]
        if ours := [e for e in calls if e.model == str(self.model) and e.role == self.model.role]:
            is_sent = not dropped_temperature(ours, self.model.role)
            self.sends_temperature = is_sent
            self._has_seen_a_request = True
            self._cache.put(_WAS_SENT, b"1" if is_sent else b"0")
            if not is_sent:
                notify_once(f"{self.model} is sent no temperature, so it answers at its own.")
