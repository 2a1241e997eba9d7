"""The fast mode: bfloat16, where the hardware has it."""

import functools
import timeit

from tom_cmv.support.errors import ArgumentError
from tom_cmv.support.notices import notify_once

Fast = bool | str | None
ALWAYS = "always"  # This also holds where it is slower, to match scores made elsewhere.
_WORTHWHILE_GAIN = 1.3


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
