"""Where models run and in what precision, and what happens when a GPU is full."""

from __future__ import annotations

import functools
import timeit
from typing import TYPE_CHECKING

from tom_cmv.support.errors import ArgumentError
from tom_cmv.support.progress import notify_once

if TYPE_CHECKING:
    import torch
Fast = bool | str | None
ALWAYS = "always"  # This also holds where it is slower, to match scores made elsewhere.
_WORTHWHILE_GAIN = 1.3


def chosen_device(typed: str | None) -> str:
    """The one named, if it is there. Otherwise CUDA or MPS where present."""
    import torch

    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = ["cuda", *present] if torch.cuda.is_available() else []
    present += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    name = "auto" if typed is None else str(typed).lower()
    if name not in ("auto", *present):
        raise ArgumentError(f"There is no device {typed!r} here. Choose from {', '.join(present)}.")
    return present[0] if name == "auto" else name


def is_out_of_memory(error: RuntimeError) -> bool:
    """CUDA's allocator has a class for it; MPS, cuBLAS and a new CUDA context only say so."""
    import torch

    text = str(error).lower()
    return isinstance(error, torch.OutOfMemoryError) or any(
        words in text for words in ("out of memory", "alloc_failed")
    )


def fall_to_cpu(model: torch.nn.Module, device: str) -> None:
    import torch

    model.to("cpu")
    torch.cuda.empty_cache()
    notify_once(
        f"{device} is out of memory, so tom-cmv goes on with the CPU, which is slower. If vLLM "
        "holds the card, lower its gpu_memory_utilization, or run with --no-score and use "
        "`tom-cmv score` afterwards."
    )


def uses_bfloat16(fast: Fast, device: str) -> bool:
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

    if device != "cpu":
        return device.startswith("cuda") and torch.cuda.is_bf16_supported(including_emulation=False)

    # Processors without it emulate it, several times slower, and torch does not say which do.
    def seconds(dtype: torch.dtype) -> float:
        square = torch.ones(512, 512, dtype=dtype)
        return min(timeit.repeat(lambda: torch.nn.functional.linear(square, square), number=1))

    return seconds(torch.float32) > _WORTHWHILE_GAIN * seconds(torch.bfloat16)
