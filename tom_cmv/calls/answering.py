"""Asks the model that is being evaluated, and accepts only an answer that did not break off."""

from collections.abc import Callable
from itertools import count
from weakref import WeakKeyDictionary

from inspect_ai.event import ModelEvent
from inspect_ai.model import CachePolicy, GenerateConfigArgs, ModelOutput, StopDetails, get_model
from inspect_ai.solver import Generate, TaskState
from inspect_ai.util import LimitExceededError, span

from tom_cmv.calls.finish_reasons import finish_reason_behind, finish_reason_in, stop_reason_of
from tom_cmv.calls.guard import Guard, ProviderError
from tom_cmv.calls.outcome import own_calls, paid_output
from tom_cmv.calls.providers import greedy_settings, is_hosted
from tom_cmv.calls.retries import outlasting_rate_limit
from tom_cmv.support.cache import DiskCache

TRIES = 2  # An answer that broke off is asked for once more.

# Inspect makes a `generate` for each attempt at a task, so a retry starts with a new guard.
_guards: WeakKeyDictionary[Generate, Guard] = WeakKeyDictionary()


async def ask(
    state: TaskState,
    generate: Generate,
    config: GenerateConfigArgs | None = None,
    check: Callable[[ModelOutput], None] | None = None,
) -> TaskState:
    """Generates as `generate` does, and records why the answer ended.

    `config` is added to the task's. `check` gets the output, and may raise an UnusableAnswerError.

    Raises:
        ProviderError: With the provider's words, if the call failed or broke off twice.
    """
    guard = _guards.setdefault(generate, Guard(get_model()))
    # The span separates this call's events from those of concurrent calls.
    async with span("answer"):
        with guard.calling(state.sample_id):
            await _generate_whole_answer(state, generate, config or {})
            if check:
                check(state.output)
    return state


async def _generate_whole_answer(
    state: TaskState, generate: Generate, given: GenerateConfigArgs
) -> None:
    model = get_model()
    question = list(state.messages)
    config: GenerateConfigArgs = given | greedy_settings(model, model.config.temperature)
    tries = 0
    for attempt in count(1):
        earlier_calls = len(own_calls())
        try:
            await outlasting_rate_limit(model, lambda: generate(state, **config))
        except LimitExceededError:
            # Inspect checks a token or cost limit after the call, and then drops its answer.
            calls = own_calls()[earlier_calls:]
            if (paid := paid_output(calls)) and _accept(paid, calls[-1]):
                state.output = paid
                state.messages = [*question, paid.message]
            raise
        except Exception as error:
            # Gemini's filter sends a choice with no message, on which Inspect fails.
            word = finish_reason_behind(error)
            if stop_reason_of(word) != "content_filter":
                raise
            state.output = ModelOutput.from_content(
                str(model), "", "content_filter", stop_details=StopDetails(type=word)
            )
            return
        calls = own_calls()[earlier_calls:]
        if not calls or _accept(state.output, calls[-1]):
            return
        state.messages = list(question)
        state.output = ModelOutput()
        if calls[-1].cache != "read":
            tries += 1
        if tries == TRIES:
            reason = _finish_reason(calls[-1]) or "none"
            raise ProviderError(f"its answer broke off twice, with the finish reason {reason!r}")
        if cache := calls[-1].config.cache:
            # Inspect's cache now holds the broken answer, so the next one needs another key.
            policy = cache if isinstance(cache, CachePolicy) else CachePolicy()
            scopes = policy.scopes | {"attempt": str(attempt + 1)}
            config["cache"] = policy.model_copy(update={"scopes": scopes})


def _accept(output: ModelOutput, call: ModelEvent) -> bool:
    """Returns whether the answer is final, and if so writes its finish reason into it.

    Inspect's "unknown" may stand for a normal end, a filter, or a failure half way.
    """
    if output.stop_reason != "unknown":
        return True
    # A cached answer comes without the provider's response, so its reason is kept beside it.
    reasons = DiskCache("scores", "finish reasons")
    key = [output.message.id, output.completion]
    if call.cache != "read":
        word = _finish_reason(call)
    elif (kept := reasons.get(key)) is not None:
        word = kept.decode()
    else:
        return False
    choice = output.choices[0]
    if word:
        choice.stop_reason = stop_reason_of(word)
        choice.stop_details = StopDetails(type=word)
        is_final = choice.stop_reason != "unknown"
    else:
        is_final = bool(output.completion.strip()) or not is_hosted(get_model())
    if is_final and call.cache == "write" and choice.stop_reason != "content_filter":
        reasons.put(key, word.encode(errors="replace"))
    return is_final


def _finish_reason(call: ModelEvent) -> str:
    return finish_reason_in(call.call and call.call.response)
