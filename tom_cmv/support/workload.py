"""What running an encoder costs, known before it is downloaded."""

import functools
import json
import timeit
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tom_cmv.support.checkpoints import DISTILBERT, MPNET, ROBERTA, Checkpoint
from tom_cmv.support.devices import Fast, chosen_device, is_out_of_memory, uses_bfloat16

TOKENS_PER_WORD = 1.35  # This is typical of English prose.
_TRIAL_TOKENS = 128  # A text is about this long.


class Size(NamedTuple):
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
    checkpoint: Checkpoint
    max_tokens: int
    device: str | None
    fast: Fast = None
    last_layer: int | None = None  # A metric may stop before the model does.

    @property
    def layers(self) -> int:
        return self.last_layer or (size_of(self.checkpoint) or BERT_BASE).layers

    @property
    def is_fast(self) -> bool:
        return uses_bfloat16(self.fast, chosen_device(self.device))

    def seconds(self, lengths: Iterable[int]) -> list[float]:
        """For texts of these lengths, in words."""
        width = (size_of(self.checkpoint) or BERT_BASE).width
        pace = self.layers * _layer_pace(width, chosen_device(self.device), self.is_fast)
        return [min(words * TOKENS_PER_WORD, self.max_tokens) * pace for words in lengths]


def size_of(checkpoint: Checkpoint) -> Size | None:
    """None for a model that we do not know, and that is not here."""
    if checkpoint.source in SIZES:
        return SIZES[checkpoint.source]
    if folder := Path(checkpoint.source) if checkpoint.is_folder else checkpoint.download_folder:
        with suppress(OSError, ValueError, KeyError):
            config = json.loads((folder / "config.json").read_bytes())
            return Size(config["num_hidden_layers"], config["hidden_size"])
    return None


@functools.cache
def _layer_pace(width: int, device: str, is_fast: bool) -> float:
    """The seconds that a token takes in one layer, from a layer with made-up weights."""
    import torch

    dtype = torch.bfloat16 if is_fast else None
    try:
        # Random weights would move torch's generator, and with it a seeded model's answers.
        layer = torch.nn.TransformerEncoderLayer(
            width, 1, 4 * width, batch_first=True, device="meta", dtype=dtype
        ).to_empty(device=device)
        for weights in layer.parameters():
            torch.nn.init.constant_(weights, 1 / width)
        texts = torch.ones(
            4 if device == "cpu" else 64, _TRIAL_TOKENS, width, device=device, dtype=dtype
        )
        with torch.inference_mode():
            # Reading a value back waits for a GPU to finish.
            trials = timeit.repeat(lambda: float(layer.eval()(texts).sum()), number=1, repeat=5)
    except RuntimeError as error:
        if device == "cpu" or not is_out_of_memory(error):
            raise
        return _layer_pace(width, "cpu", is_fast)  # Scoring will move there too.
    return median(trials) / (len(texts) * _TRIAL_TOKENS)
