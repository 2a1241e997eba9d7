"""The order of a task's samples, which decides what --limit takes."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from typing import Any

from inspect_ai.dataset import Sample

from tom_cmv.support.errors import TomCmvError

VARIABLE = "TOM_CMV_ORDER"
BY_HASH, BY_ID = "hash", "id"


def order_name() -> str:
    if (name := os.environ.get(VARIABLE) or BY_HASH) not in (BY_HASH, BY_ID):
        raise TomCmvError(f"{VARIABLE} is {name!r}. Unset it, or set it to {BY_ID}.")
    return name


def in_fixed_order(samples: Iterable[Sample]) -> list[Sample]:
    """The first N are a random sample, and a lost post moves no other."""
    if order_name() == BY_ID:
        return sorted(samples, key=lambda sample: str(sample.id))
    return sorted(samples, key=lambda s: hashlib.sha256(f"order:{s.id}".encode()).digest())


def order_of(log_metadata: Mapping[str, Any]) -> str:
    """A retry keeps the first attempt's header, and logs of format 1 went by id."""
    return BY_ID if log_metadata.get("format_version") == 1 else log_metadata.get("order", BY_HASH)


def check_order(first_order: str) -> None:
    if first_order != order_name():
        fix = f"with {VARIABLE}={BY_ID} set" if first_order == BY_ID else f"without {VARIABLE}"
        raise TomCmvError(
            f"This run began with its samples in order of their {first_order}, so its --limit "
            f"would now take other ones. To finish it, run the same command {fix}."
        )
