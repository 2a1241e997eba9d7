"""Asks a model that is not the one being evaluated, and pays for no readable answer twice."""

from collections.abc import Callable
from typing import TypeVar

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import ContentReasoning, GenerateConfig, Model, ModelOutput, ModelUsage

from tom_cmv.running.faults import Caller, ProviderError, words_of
from tom_cmv.running.final_text import final_text
from tom_cmv.running.outcome import cause_text, was_cut_off, why_no_answer
from tom_cmv.running.providers import greedy_settings, keep_from_loading_twice, server_of
from tom_cmv.running.settings import dropped_temperature
from tom_cmv.support.cache import DiskCache
from tom_cmv.support.progress import notify_once
from tom_cmv.support.text import well_formed

Reading = TypeVar("Reading")

_SCHEMA, _TEMPERATURE = "response_schema", "temperature"  # Some providers refuse these.
_WAS_SENT = ["the temperature was sent"]  # This is a key of the cache.


class UnansweredError(Exception):
    """The provider gave no answer about one item, though it answers other requests."""

    def __init__(self, cause: str, output: ModelOutput) -> None:
        super().__init__(f"stopped by {cause_text(cause)} ({words_of(output)})")
        self.cause = cause


class Asker:
    def __init__(self, model: Model, config: GenerateConfig, identity: str) -> None:
        """`identity` names all that an answer depends on besides its prompt."""
        self.model = model
        self.calls, self.usage = 0, ModelUsage()
        self._config, self._caller = config, Caller(model)
        self._cache = DiskCache("scores", identity)
        self._has_seen_a_request = config.temperature is None
        # As at the last call to this model, by any command. It is None if there was none.
        self.sends_temperature = {b"1": True, b"0": False}.get(self._cache.get(_WAS_SENT) or b"")

    def has_answer(self, prompt: str) -> bool:
        return self._key(prompt) in self._cache or prompt in self._cache

    async def ask(
        self, prompt: str, read: Callable[[str], Reading | None], reminder: str | None = None
    ) -> Reading | None:
        """An answer that `read` cannot read is not kept. With a `reminder` to add to the prompt,
        it is asked for once more."""
        stored = self._cache.get(self._key(prompt)) or self._cache.get(prompt)
        if stored and (reading := read(final_text(stored.decode()))) is not None:
            self._check_server(prompt)
            return reading
        for text in [prompt, f"{prompt}\n\n{reminder}"] if reminder else [prompt]:
            output = await self._generate(text)
            cut_off = was_cut_off(output, {}, [])
            if (reading := read(final_text(output.completion, cut_off=cut_off))) is not None:
                self._cache.put(self._key(prompt), well_formed(output.completion).encode())
                self._cache.put(["server", prompt], (server_of(self.model) or "").encode())
                return reading
            is_silent = not (cut_off or output.completion.strip())
            if is_silent and self._config.response_schema and read(_thinking(output)) is not None:
                self._drop([_SCHEMA], "answers only in its reasoning when it is sent")
        return None

    def _key(self, prompt: str) -> object:
        """An answer under its bare prompt has no record of what was sent, and serves either way."""
        return prompt if self.sends_temperature is None else [self.sends_temperature, prompt]

    def _check_server(self, prompt: str) -> None:
        """A server that came back on another port is the same model, so its answers are used."""
        earlier = (self._cache.get(["server", prompt]) or b"").decode()
        if earlier and earlier != server_of(self.model):
            notify_once(
                f"Cached answers of {self.model} came from another server, {earlier}, and are "
                "used. If that ran another model, give each its own name and run this again."
            )

    async def _generate(self, prompt: str) -> ModelOutput:
        async def attempt() -> ModelOutput:
            greedy = greedy_settings(self.model, self._config.temperature)
            output = await self.model.generate(prompt, config=self._config.merge(greedy))
            self.calls += 1
            self.usage += output.usage or ModelUsage()
            return output

        keep_from_loading_twice(self.model)
        output = await self._caller.call(attempt, self._check)
        if cause := why_no_answer(output, []):
            raise UnansweredError(cause, output)
        if not self._has_seen_a_request:
            self._note_temperature()
        return output

    async def _check(self) -> None:
        """A setting is dropped only if a neutral request is refused with it, is answered without
        it, and is then refused with it again."""
        if (fault := await self._fault_without([])) is None:
            return
        optional = [n for n in (_SCHEMA, _TEMPERATURE) if getattr(self._config, n) is not None]
        choices = [[name] for name in optional] + ([optional] if optional[1:] else [])
        for names in choices if fault.is_refusal else ():
            if await self._fault_without(names) is None:
                if (again := await self._fault_without([])) and again.is_refusal:
                    self._drop(names, "refuses")
                return
        raise fault

    async def _fault_without(self, names: list[str]) -> ProviderError | None:
        try:
            await self._caller.check(self._config.model_copy(update=dict.fromkeys(names)))
        except ProviderError as fault:
            return fault
        return None

    def _drop(self, names: list[str], why: str) -> None:
        self._config = self._config.model_copy(update=dict.fromkeys(names))
        for name in names:
            notify_once(f"{self.model} {why} a {name.replace('_', ' ')}, so it gets none.")

    def _note_temperature(self) -> None:
        """Inspect itself leaves the temperature out for some models, as only the request shows."""
        calls = [e for e in transcript().events if isinstance(e, ModelEvent) and e.call]
        ours = [e for e in calls if e.model == str(self.model) and e.role == self.model.role]
        if self._config.temperature is None or ours:
            is_sent = self._config.temperature is not None and not dropped_temperature(ours)
            self.sends_temperature, self._has_seen_a_request = is_sent, True
            self._cache.put(_WAS_SENT, b"1" if is_sent else b"0")
            if not is_sent:
                notify_once(f"{self.model} is sent no temperature, so it answers at its own.")


def _thinking(output: ModelOutput) -> str:
    parts = output.message.content
    return "\n".join(part.reasoning for part in parts if isinstance(part, ContentReasoning))
