"""What running an encoder costs, known before it is downloaded."""

import functools
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tom_cmv.support.batches import CPU_TOKENS, GPU_TOKENS
from tom_cmv.support.checkpoints import DISTILBERT, MPNET, ROBERTA, Checkpoint
from tom_cmv.support.devices import Fast, chosen_device, is_out_of_memory, uses_bfloat16

TOKENS_PER_WORD = 1.35  # This is typical of English prose.
# The encoders reach about this share of the rate of a bare product. benchmarks/peers.py shows it.
SHARE_OF_RATE = 0.8


class Size(NamedTuple):
    """A transformer's depth and width, and the size of its download if that is known."""

    layers: int
    width: int
    megabytes: int | None = None


BERT_BASE = Size(12, 768)
# BLEURT's are from Pu et al. 2021 (arXiv 2110.06341), at four bytes a weight.
SIZES = {
    MPNET.source: Size(12, 768, 440),
    ROBERTA.source: Size(12, 768, 500),
    DISTILBERT.source: Size(6, 768, 270),
    "lucadiliello/BLEURT-20-D3": Size(3, 640, 120),
    "lucadiliello/BLEURT-20-D6": Size(6, 640, 180),
    "lucadiliello/BLEURT-20-D12": Size(12, 1024, 670),
    "lucadiliello/BLEURT-20": Size(32, 1152, 2320),
}


class Workload(NamedTuple):
    """A model and the way that it will be run, from which its running time is estimated."""

    checkpoint: Checkpoint
    max_tokens: int
    device: str | None
    fast: Fast = None
    last_layer: int | None = None  # A metric may stop before the model does.

    @property
    def layers(self) -> int:
        """The number of layers that are run. An unknown model is taken to be BERT-base."""
        return self.last_layer or (size_of(self.checkpoint) or BERT_BASE).layers

    @property
    def is_fast(self) -> bool:
        """Whether the model is to run in bfloat16."""
        return uses_bfloat16(self.fast, chosen_device(self.device))

    def seconds(self, lengths: Iterable[int]) -> list[float]:
        """Estimates the time that each text takes, from its length in words."""
        width = (size_of(self.checkpoint) or BERT_BASE).width
        rate = SHARE_OF_RATE * _multiply_rate(chosen_device(self.device), self.is_fast)
        tokens = (min(words * TOKENS_PER_WORD, self.max_tokens) for words in lengths)
        return [self.layers * layer_operations(count, width) / rate for count in tokens]


def layer_operations(tokens: float, width: int) -> float:
    """Counts the floating-point operations of one transformer layer on one text."""
    in_linear_layers = 24 * tokens * width**2
    in_attention = 4 * tokens**2 * width
    return in_linear_layers + in_attention


def size_of(checkpoint: Checkpoint) -> Size | None:
    """Returns a model's size from `SIZES` or its local config.json, or None if neither has it."""
    if checkpoint.source in SIZES:
        return SIZES[checkpoint.source]
    folder = Path(checkpoint.source) if checkpoint.is_folder else checkpoint.download_folder
    if folder:
        with suppress(OSError, ValueError, KeyError):
            config = json.loads((folder / "config.json").read_bytes())
            return Size(config["num_hidden_layers"], config["hidden_size"])
    return None


@functools.cache
def _multiply_rate(device: str, is_fast: bool) -> float:
    import torch

    from tom_cmv.support.products import multiply_rate

    rows = CPU_TOKENS if device == "cpu" else GPU_TOKENS
    try:
        return multiply_rate(rows, device, torch.bfloat16 if is_fast else torch.float32)
    except RuntimeError as error:
        if device == "cpu" or not is_out_of_memory(error):
            raise
        return _multiply_rate("cpu", is_fast)  # Scoring will move there too.
