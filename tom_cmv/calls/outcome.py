"""How a call to the model ended."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from inspect_ai.event import Event, ModelEvent, SampleLimitEvent
from inspect_ai.log import transcript
from inspect_ai.model import ModelOutput
from inspect_ai.util import current_span_id

STOPPED_BY = "stopped_by"  # An output's metadata may name the cause that stopped it.
_WAS_CUT_OFF = "was_cut_off"  # Logs of formats 1 and 2 may have this key in a sample's metadata.
_CAUSES = {
    "provider_refusal": "the provider's refusal",
    "provider_fault": "a passing fault",
    "content_filter": "the provider's content filter",
    "unknown_reason": "a reason that tom-cmv does not know",
    "context_length": "the model's context length",
    "empty_response": "an empty response",
    "missing_order": "a missing answer to one order",
    "error": "an error",
    "invalidation": "an invalidation",
}


def was_cut_off(output: ModelOutput, metadata: Mapping[str, Any], events: Sequence[Event]) -> bool:
    """Returns whether the answer ended because it reached the token limit or context length."""
    if not output.choices:
        return False
    if metadata.get(_WAS_CUT_OFF):
        return True
    if output.stop_reason != "unknown":
        return output.stop_reason in ("max_tokens", "model_length")
    # Local models give no reason, so compare with the limit that the call really had.
    calls = [event for event in events if isinstance(event, ModelEvent) and not event.role]
    limit = calls[-1].config.max_tokens if calls else None
    return bool(limit and output.usage and output.usage.output_tokens >= limit)


def why_no_answer(output: ModelOutput, events: Sequence[Event]) -> str | None:
    """Returns the cause that kept the model from answering, or None if it answered.

    A refusal that the model wrote itself counts as an answer.
    """
    if not output.choices:
        return limit_reached(events) or "empty_response"
    if cause := (output.metadata or {}).get(STOPPED_BY):
        return str(cause)
    if output.stop_reason == "content_filter":
        return "content_filter"
    # Inspect puts a context-length error in the output's text, and counts no tokens.
    if output.stop_reason == "model_length" and not (output.usage and output.usage.output_tokens):
        return "context_length"
    # A provider that aborts gives a reason that Inspect does not know. Local models never give one.
    calls = [event for event in events if isinstance(event, ModelEvent) and not event.role]
    is_hosted = calls and not calls[-1].model.startswith("hf/")
    if is_hosted and output.stop_reason == "unknown" and not output.completion.strip():
        return "empty_response"
    return None


def limit_reached(events: Sequence[Event]) -> str | None:
    """Returns the limit that ended a sample, as in "token_limit", if one did."""
    limits = [event.type for event in events if isinstance(event, SampleLimitEvent)]
    return f"{limits[-1]}_limit" if limits else None


def providers_words(output: ModelOutput) -> str:
    """Returns what the provider said of an answer that it stopped, in brackets, or else ""."""
    details = output.choices[0].stop_details if output.choices else None
    # Inspect turns a provider's refusal that it recognises into an output with no usage.
    refusal = "" if output.usage else " ".join(output.completion.split())[:500]
    words = output.error or refusal or (details and details.type)
    return f" ({words})" if words else ""


def causes_text(counts: Mapping[str, float]) -> str:
    """Lists counts by cause for a message, as in "3 by an error, 1 by the token limit"."""
    return ", ".join(f"{count:,.0f} by {cause_text(cause)}" for cause, count in counts.items())


def cause_text(cause: str) -> str:
    """Returns a cause in words, as in "the token limit" for "token_limit"."""
    return _CAUSES.get(cause) or f"the {cause.replace('_', ' ')}"


def own_calls() -> list[ModelEvent]:
    """Returns the model calls of the current span, and not those that run beside it."""
    span = current_span_id()
    return [e for e in transcript().events if isinstance(e, ModelEvent) and e.span_id == span]


def paid_output(events: Sequence[Event]) -> ModelOutput | None:
    """Returns the output of the evaluated model's last call, or None if it gave none.

    Inspect checks a token or cost limit after the call, and then drops the answer. This recovers it
    from the events.
    """
    calls = [event for event in events if isinstance(event, ModelEvent) and not event.role]
    is_complete = calls and not calls[-1].pending and not calls[-1].error
    return calls[-1].output if is_complete and calls[-1].output.choices else None


def tokens_of(output: ModelOutput) -> tuple[int, int] | None:
    """Returns a call's input tokens, cached ones included, and its output tokens, if known."""
    if (usage := output.usage) is None:
        return None
    cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
    return usage.input_tokens + cached, usage.output_tokens


def token_columns(calls: Iterable[Sequence[int] | None]) -> dict[str, Any]:
    """Sums the calls' tokens into the `tokens_in` and `tokens_out` columns of the score table.

    The result is empty if no call's tokens are known.
    """
    known = [tokens for tokens in calls if tokens]
    totals = [sum(column) for column in zip(*known, strict=True)]
    return dict(zip(("tokens_in", "tokens_out"), totals, strict=False))
