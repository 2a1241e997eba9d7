"""A model's generation settings: those that we choose, and those that tell two runs apart."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from inspect_ai.event import Event, ModelEvent
from inspect_ai.model import GenerateConfig, Model, get_model, get_model_info

from tom_cmv.calls.providers import fewest_tokens
from tom_cmv.calls.retries import MAX_RETRIES
from tom_cmv.support.progress import notify_once
from tom_cmv.support.text import digest_text

TEMPERATURE = 0.5
TOP_LOGPROBS = 20  # This is the most that OpenAI and vLLM return.
ROOM_TO_THINK = 16_384  # In tokens.
TEMPERATURE_DROPPED = "temperature_dropped"  # This is a key of a sample's metadata.
# These names mark the reasoning models that Inspect's database lacks.
_THINKS = re.compile(r"\br1\b|qwq|qwen3|think|reason|gpt-oss|magistral", re.I)
# A task fails once this share of its samples have raised an error. One in ten does not end it.
FAIL_ON_ERROR = 0.15
# These fields of GenerateConfig change what a model writes. Any other, such as one that Inspect
# adds later, splits no row of a report and changes no grader's signature.
_SETTINGS = {
    *("system_message", "max_tokens", "temperature", "top_p", "top_k", "seed", "stop_seqs"),
    *("best_of", "num_choices", "frequency_penalty", "presence_penalty", "logit_bias"),
    *("logprobs", "top_logprobs", "prompt_logprobs", "response_schema", "modalities"),
    *("parallel_tool_calls", "internal_tools", "max_tool_output"),
    *("fallback_models", "fail_on_refusal", "verbosity", "effort", "extra_body"),
    *("reasoning_effort", "reasoning_mode", "reasoning_tokens"),
    *("reasoning_summary", "reasoning_history"),
}
# These arguments of a model change how it is reached, not what it writes. Some are secret.
# Examples: "client_timeout", "device_map" and "api_key".
_NOT_A_SETTING = re.compile(
    r"""
    max_retries | .*timeout | .*connections      # how calls are made
    | cache | cache_prompt | batch | batch_size  # caching and batching
    | device | device_map                        # where a local model runs
    | host | port | base_url                     # the server's address
    | custom_outputs                             # a mock model's answers
    | .*headers
    | (.*_)? (key|token|secret|password)         # credentials
    """,
    re.I | re.X,
)
# The values of these are shown. Any other may be a secret, so it is shown as a digest.
_HARMLESS = {
    *_SETTINGS - {"system_message"},
    *("chat_template_kwargs", "do_sample", "dtype", "enable_thinking", "generated", "min_p"),
    *("gpu_memory_utilization", "max_model_len", "quantization", "reasoning", "repetition_penalty"),
    *("responses_api", "revision", "tensor_parallel_size", "torch_dtype", "trust_remote_code"),
}


def model_being_evaluated() -> Model | None:
    """Returns the model being evaluated, or None if a task is built in Python before its eval."""
    try:
        return get_model()
    except ValueError:
        return None


def task_config(model: Model | None) -> GenerateConfig:
    """Returns our default generation settings, which whatever the user sets overrides."""
    limit = room_to_think(model) if model else None
    return GenerateConfig(temperature=TEMPERATURE, max_tokens=limit, max_retries=MAX_RETRIES)


def first_token_config(model: Model | None) -> GenerateConfig:
    """Returns our defaults for a task that reads only the first token's probabilities."""
    return GenerateConfig(
        max_tokens=fewest_tokens(model) if model else 1,
        logprobs=True,
        top_logprobs=TOP_LOGPROBS,
        temperature=1.0,  # Some servers give the probabilities after the temperature.
        max_retries=MAX_RETRIES,
    )


def continues_on_fail(model: Model | None) -> bool:
    """Returns whether a task should go on after too many errors, as it does in batch mode.

    A batch is paid for as a whole, so stopping early would only lose its unscored answers.
    """
    return bool(model and model.config.batch)


def room_to_think(model: Model) -> int | None:
    """Returns a higher token limit for a reasoning model, or None if no change is called for.

    Several providers default to 2,048 tokens, which a reasoning model spends on thinking. A limit
    that the user set is kept.
    """
    default = model.api.max_tokens_for_config(model.config) or model.api.max_tokens()
    if model.config.max_tokens or default is None or default >= ROOM_TO_THINK:
        return None
    info = get_model_info(model)
    is_asked_to_think = model.config.reasoning_effort not in (None, "none")
    if not ((info and info.reasoning) or is_asked_to_think or _THINKS.search(model.name)):
        return None
    bounds: list[int | None] = [ROOM_TO_THINK]
    if info:
        bounds.append(info.output_tokens)
        if info.context_length:
            bounds.append(info.context_length // 2)
    limit = min(bound for bound in bounds if bound)
    if limit <= default:
        return None
    notify_once(
        f"{model} seems to be a reasoning model, so it may write {limit:,} tokens, not its "
        f"provider's {default:,}. --max-tokens sets another limit."
    )
    return limit


def dropped_temperature(events: Sequence[Event], role: str | None = None) -> bool:
    """Returns whether Inspect left the temperature out of its request to the model in this role.

    Inspect keeps the request of a sample's first few calls only, so the last one kept decides.
    """
    for event in reversed(events):
        if isinstance(event, ModelEvent) and event.call and event.role == role:
            is_mock = event.model.startswith("mockllm/")
            is_asked = event.config.temperature is not None and not is_mock
            return is_asked and not _has_temperature(event.call.request)
    return False


def _has_temperature(request: object) -> bool:
    """Returns whether a request sets a temperature, which some providers put in a nested object."""
    return isinstance(request, dict) and (
        request.get("temperature") is not None or any(map(_has_temperature, request.values()))
    )


def settings_of(config: GenerateConfig, model_args: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the settings that affect what a model writes, with possible secrets as digests."""
    given = config.model_dump(mode="json", include=_SETTINGS, exclude_none=True) | dict(model_args)
    return {
        key: _shown(key, given[key]) for key in sorted(given) if not _NOT_A_SETTING.fullmatch(key)
    }


def _shown(key: str, value: Any) -> Any:
    """Returns a setting's value if it is known to be harmless, and otherwise its digest.

    A harmless setting, such as `extra_body`, can hold others that are not.
    """
    if isinstance(value, dict):
        value = {str(inner): _shown(str(inner), value[inner]) for inner in sorted(value, key=str)}
    holds_others = isinstance(value, list) and any(isinstance(v, dict | list) for v in value)
    if key in _HARMLESS and not holds_others:
        return value
    return digest_text(json.dumps(value, sort_keys=True, default=str))


def settings_text(settings: Mapping[str, Any]) -> str:
    """Formats settings on one line, as in "max_tokens=100, temperature=0.5"."""
    parts = []
    for key, value in settings.items():
        text = value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)
        parts.append(f"{key}={text}")
    return ", ".join(parts)
