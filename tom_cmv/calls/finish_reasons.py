"""Reads a provider's own word for why an answer ended."""

import re
import traceback
from collections.abc import Mapping

from inspect_ai.model import ModelCall, StopReason

_FIELDS = ("finish_reason", "finishReason", "stop_reason", "stopReason")
# These are Inspect's words for why a model stopped, and the providers' words for each.
_WORDS: dict[StopReason, str] = {
    "stop": "stop stopped end end_turn end_of_text stop_sequence stop_word eos eos_token "
    "complete completed finish finished done stop_criteria_met",
    "max_tokens": "max_tokens length max_length max_output_tokens",
    "model_length": "model_length model_context_window_exceeded",
    "tool_calls": "tool_calls tool_use function_call",
}
_FILTER = re.compile("filter|refus|safety|recitation|block|prohibit|guardrail|moderat|sensitive")


def stop_reason_of(word: str) -> StopReason:
    """Returns Inspect's word for the provider's, or "unknown" if we do not know it."""
    # An enum is written with the name of its class, as in FinishReason.STOP.
    letters = re.sub(r"^\w+reason\.|[^a-z]", "", word.lower())
    for reason, words in _WORDS.items():
        if letters in words.replace("_", "").split():
            return reason
    return "content_filter" if _FILTER.search(letters) else "unknown"


def finish_reason_in(response: object) -> str:
    """Returns the finish reason in a provider's raw response, or "" if it gives none."""
    if not isinstance(response, Mapping):
        return ""
    for choice in response.get("choices") or response.get("candidates") or [response]:
        for field in _FIELDS:
            if isinstance(choice, Mapping) and isinstance(word := choice.get(field), str):
                return word
    return ""


def finish_reason_behind(error: Exception) -> str:
    """Returns the finish reason of a response that Inspect failed to read, or else "".

    The transcript has only the error then, so the call is looked for in the traceback.
    """
    for frame, _ in traceback.walk_tb(error.__traceback__):
        for value in frame.f_locals.values():
            if isinstance(value, ModelCall) and (word := finish_reason_in(value.response)):
                return word
    return ""
