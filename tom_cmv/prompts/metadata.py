"""What a log and its samples say about how they were made.

--metadata can replace any key of a log's header, so each sample has all that a report needs.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from tom_cmv.support.errors import TomCmvError

BENCHMARK = "tom-cmv"
LOG_FORMAT_VERSION = 3


def versions() -> dict[str, Any]:
    """Returns the metadata that records the versions of the log format and of this package."""
    return {"format_version": LOG_FORMAT_VERSION, "package_version": version("tom-cmv")}


def inputs_of(sample_metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Returns what a sample was made from. Samples that differ in it must not be pooled."""
    corpus = sample_metadata.get("corpus")
    hashes = corpus if isinstance(corpus, dict) else {}
    return {
        "text_hash": hashes.get("text_hash"),
        "states_hash": hashes.get("states_hash"),
        "template_hash": sample_metadata.get("template_hash"),
        "condition_digest": sample_metadata.get("condition_digest"),
        "task_version": sample_metadata.get("task_version", 1),
    }


def row_metadata(label: object, step: object) -> dict[str, Any]:
    """Returns the header's keys for `-T label` and `-T step`, which name a row of the report."""
    metadata: dict[str, Any] = {} if label is None else {"label": str(label)}
    if step is None:
        return metadata
    if (number := step_number(step)) is None:
        raise TomCmvError(f"The step {step!r} is not a number. For a name, use -T label=NAME.")
    return metadata | {"step": number}


def step_number(step: object) -> float | None:
    """Returns a checkpoint's step, or None if it is no number. Inspect passes 1e3 as a string."""
    with suppress(ValueError):
        if math.isfinite(number := float(str(step))):
            return int(number) if number.is_integer() else number
    return None
