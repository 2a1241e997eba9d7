"""What the log of every tom-cmv task says about itself."""

import json
import math
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from inspect_ai.log import EvalSpec

from tom_cmv.running.settings import digest_text

BENCHMARK = "tom-cmv"
LOG_FORMAT_VERSION = 3
FIRST_KIND = "five_replies"  # Logs that name no kind were written when this was the only one.
TEXT, TEMPLATE, VERSION = "the corpus's text", "the template", "the task version"
_OUR_KEYS = (
    *("benchmark", "kind", "format_version", "package_version", "corpus", "order", "template_hash"),
    *("condition", "condition_definition", "metric_signatures", "metrics_left_out"),
)


def log_metadata(kind: str) -> dict[str, Any]:
    return {
        "benchmark": BENCHMARK,
        "kind": kind,
        "format_version": LOG_FORMAT_VERSION,
        "package_version": version("tom-cmv"),
    }


def kind_of(spec: EvalSpec) -> str | None:
    """None for another benchmark's task."""
    about = spec.metadata or {}
    return str(about.get("kind", FIRST_KIND)) if about.get("benchmark") == BENCHMARK else None


def inputs_of(sample_metadata: Mapping[str, Any]) -> dict[str, Any]:
    """What a sample was made from. Samples that differ in any of it must not be pooled."""
    corpus = sample_metadata.get("corpus")
    hashes = corpus if isinstance(corpus, dict) else {}
    return {
        TEXT: hashes.get("text_hash"),
        "the corpus's mental states": hashes.get("states_hash"),
        TEMPLATE: sample_metadata.get("template_hash"),
        "the condition's block or states": sample_metadata.get("condition_digest"),
        VERSION: sample_metadata.get("task_version", 1),
    }


def users_metadata(header: Mapping[str, Any]) -> dict[str, Any]:
    """What --metadata added, as settings. Any value but a label or a step may be a secret."""
    settings: dict[str, Any] = {}
    for key, value in sorted((k, v) for k, v in header.items() if k not in _OUR_KEYS):
        if key == "label":
            settings[key] = str(value)
        elif key == "step" and type(value) in (int, float) and math.isfinite(value):
            settings[key] = value
        else:
            settings[f"metadata.{key}"] = digest_text(
                json.dumps(value, sort_keys=True, default=str)
            )
    return settings
