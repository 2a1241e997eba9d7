"""Where models run and in what precision, and what happens when a GPU is full."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from tom_cmv.support.errors import ArgumentError, first_line
from tom_cmv.support.progress import notify_once

if TYPE_CHECKING:
    import torch
Fast = bool | str | None
ALWAYS = "always"  # Uses bfloat16 even where it is slower, to match scores made elsewhere.
_WORTHWHILE_GAIN = 1.3
_TRIAL_ROWS = 144


def chosen_device(typed: str | None) -> str:
    """Returns the device that was named, or else a GPU that works, or else the CPU."""
    import torch

    cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = ["cuda", *cards] if torch.cuda.is_available() else []
    if torch.backends.mps.is_available():
        present.append("mps")
    present.append("cpu")
    name = "auto" if typed is None else str(typed).lower()
    if name not in ("auto", *present):
        raise ArgumentError(f"There is no device {typed!r} here. Choose from {', '.join(present)}.")
    device = present[0] if name == "auto" else name
    if device == "cpu" or not (failure := _failure_on(device)):
        return device
    problem = f"This build of PyTorch cannot compute on {device} ({failure})"
    if name != "auto":
        raise ArgumentError(f"{problem}. Install one that supports it, or choose the device cpu.")
    notify_once(f"{problem}, so tom-cmv uses the CPU, which is slower.")
    return "cpu"


@functools.cache
def _failure_on(device: str) -> str | None:
    """Tries a small computation, since torch lists old cards for which it has no kernels."""
    import torch

    try:
        ones = torch.ones(8, 8, device=device)
        total = float((ones @ ones).softmax(1).sum())
    except (RuntimeError, AssertionError) as error:  # Torch raises either.
        # A card that is only out of memory still works, and `fall_to_cpu` handles that later.
        return None if is_out_of_memory(error) else first_line(error)
    return None if abs(total - len(ones)) < 0.01 else "a small test gave a wrong result"


def is_out_of_memory(error: Exception) -> bool:
    """Returns whether an error from torch means that the device is out of memory.

    CUDA's allocator raises a class of its own. MPS, cuBLAS and a new CUDA context say so only in
    the message.
    """
    import torch

    text = str(error).lower()
    return isinstance(error, torch.OutOfMemoryError) or any(
        words in text for words in ("out of memory", "alloc_failed")
    )


def fall_to_cpu(model: torch.nn.Module, device: str) -> None:
    """Moves a model from a full `device` to the CPU, frees its GPU memory and warns the user."""
    import torch

    model.to("cpu")
    torch.cuda.empty_cache()
    notify_once(
        f"{device} is out of memory, so tom-cmv goes on with the CPU, which is slower. If vLLM "
        "holds the card, lower its gpu_memory_utilization, or do this work after it has stopped."
    )


def uses_bfloat16(fast: Fast, device: str) -> bool:
    """Returns whether to use bfloat16: if `fast` is "always", or true on a device that gains."""
    if fast not in (None, False, True, ALWAYS):
        raise ArgumentError(f"fast is {fast!r}. Set it to true, false or {ALWAYS}.")
    if fast and fast != ALWAYS and not _has_bfloat16(device):
        notify_once(
            f"This {device} has no fast bfloat16, so scores are computed in full precision."
        )
        return False
    return bool(fast)


@functools.cache
def _has_bfloat16(device: str) -> bool:
    import torch

    from tom_cmv.support.products import multiply_rate

    if device != "cpu":
        return device.startswith("cuda") and torch.cuda.is_bf16_supported(including_emulation=False)

    # Some processors emulate bfloat16, several times slower. Torch does not say which, so time it.
    in_float32 = multiply_rate(_TRIAL_ROWS, device, torch.float32)
    return multiply_rate(_TRIAL_ROWS, device, torch.bfloat16) > _WORTHWHILE_GAIN * in_float32
