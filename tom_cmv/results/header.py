"""Tells our own keys in a log's header from those that --metadata added or replaced."""

import json
import re
from typing import Any

from inspect_ai.log import EvalSpec

from tom_cmv.prompts.metadata import BENCHMARK, step_number
from tom_cmv.support.text import digest_text

# A user may give any of these keys too. A value is ours if it has the form that we write.
_OUR_TABLES = ("condition_definition", "metric_signatures", "metrics_left_out")
_OUR_WORDS = {
    "benchmark": BENCHMARK,
    "kind": "five_replies|changed_view",
    "format_version": r"\d+",
    "package_version": r"\d+\.\d+\.\d+.*",
    "order": "hash|id",
    "template_hash": "[0-9a-f]{64}",
    "condition": ".*",  # A user names a condition of their own with it.
}


def our_metadata(spec: EvalSpec) -> dict[str, Any]:
    """Returns the entries of the header's metadata that have our keys and our form of value."""
    return {key: value for key, value in (spec.metadata or {}).items() if _is_ours(key, value)}


def users_metadata(spec: EvalSpec) -> dict[str, Any]:
    """Returns the metadata that the user added, as settings of the run.

    Any value but a label or a step may be a secret, so it is replaced by its digest.
    """
    settings: dict[str, Any] = {}
    for key, value in sorted((spec.metadata or {}).items()):
        if key == "label":
            settings[key] = str(value)
        elif key == "step" and (step := step_number(value)) is not None:
            settings[key] = step
        elif not _is_ours(key, value):
            text = json.dumps(value, sort_keys=True, default=str)
            settings[f"metadata.{key}"] = digest_text(text)
    return settings


def _is_ours(key: str, value: object) -> bool:
    if key == "corpus":
        return isinstance(value, dict) and "text_hash" in value
    if key in _OUR_TABLES:
        return isinstance(value, dict)
    return key in _OUR_WORDS and bool(re.fullmatch(_OUR_WORDS[key], str(value)))
