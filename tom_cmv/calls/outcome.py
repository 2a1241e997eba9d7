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
    """What kept the model from answering, if anything did. A refusal of its own is an answer."""
    if not output.choices:
        return limit_reached(events) or "empty_response"
    if cause := (output.metadata or {}).get(STOPPED_BY):
        return str(cause)
    if output.stop_reason == "content_filter":
        return "content_filter"
    # A provider's error stands as the output's text, with no tokens counted.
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
    # Where Inspect knows a provider's refusal, it makes an output of it, with no tokens counted.
    refusal = "" if output.usage else " ".join(output.completion.split())[:500]
    words = output.error or refusal or (details and details.type)
    return f" ({words})" if words else ""


def causes_text(counts: Mapping[str, float]) -> str:
    return ", ".join(f"{count:,.0f} by {cause_text(cause)}" for cause, count in counts.items())


def cause_text(cause: str) -> str:
    return _CAUSES.get(cause) or f"the {cause.replace('_', ' ')}"


def own_calls() -> list[ModelEvent]:
    """Returns the model calls of the current span, and not those that run beside it."""
    span = current_span_id()
    return [e for e in transcript().events if isinstance(e, ModelEvent) and e.span_id == span]


def paid_output(events: Sequence[Event]) -> ModelOutput | None:
    """Inspect checks a token or cost limit after the call, and then drops the answer."""
    calls = [event for event in events if isinstance(event, ModelEvent) and not event.role]
    is_complete = calls and not calls[-1].pending and not calls[-1].error
    return calls[-1].output if is_complete and calls[-1].output.choices else None


def tokens_of(output: ModelOutput) -> tuple[int, int] | None:
    """Those read, and those written."""
    if (usage := output.usage) is None:
        return None
    cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
    return usage.input_tokens + cached, usage.output_tokens


def token_columns(calls: Iterable[Sequence[int] | None]) -> dict[str, Any]:
    """For the table of scores. It is empty if no call's tokens are known."""
    totals = map(sum, zip(*filter(None, calls), strict=True))
    return dict(zip(("tokens_in", "tokens_out"), totals, strict=False))
