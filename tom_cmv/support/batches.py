"""Feeds rows of token ids to a model, in batches of like length."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from tom_cmv.support.devices import fall_to_cpu, is_out_of_memory

if TYPE_CHECKING:
    import torch
    from transformers import PreTrainedModel

Rows = Sequence[Sequence[int]]

CPU_TOKENS, GPU_TOKENS = 1024, 16384  # The most tokens in a batch, padding included.
CPU_PADDING, GPU_PADDING = 0.04, 0.25  # This share of a batch may be padding.
# Each batch reads all the weights, which takes as long as computing this many tokens. Padding up
# to this amount is therefore cheaper than another batch.
BATCH_COST = 48


def outputs(
    model: PreTrainedModel, rows: Rows, segments: Rows | None = None
) -> Iterator[tuple[int, torch.Tensor]]:
    """Yields each row's index and the model's first output for it: hidden states, or logits."""
    import torch

    def forward(batch: list[int]) -> torch.Tensor:
        with torch.inference_mode():
            output: torch.Tensor = model(**model_inputs(model, batch, rows, segments))[0]
        return output

    return in_batches(model, rows, forward)


def in_batches(
    model: PreTrainedModel,
    rows: Rows,
    compute: Callable[[list[int]], torch.Tensor],
    most_tokens: int | None = None,
) -> Iterator[tuple[int, torch.Tensor]]:
    """Calls `compute` on batches of indices of `rows`, and yields each index with its result.

    When memory runs out the batches halve, and when one row is too much the model moves to the CPU.
    """
    waiting = batches_of_like_length(rows, model, most_tokens)
    while waiting:
        batch = waiting.pop()
        try:
            output = compute(batch).float().cpu()
        except RuntimeError as error:
            if not is_out_of_memory(error) or (len(batch) == 1 and model.device.type == "cpu"):
                raise
        else:
            yield from zip(batch, output, strict=True)
            continue
        # This is outside the except block, so that the traceback's tensors have been freed.
        if len(batch) == 1:
            fall_to_cpu(model, str(model.device))
        waiting = [half for whole in (*waiting, batch) for half in _halves(whole)]


def batches_of_like_length(
    rows: Rows, model: PreTrainedModel, most_tokens: int | None = None
) -> list[list[int]]:
    """Groups the indices of `rows` by length, so that little of a batch is padding."""
    on_cpu = model.device.type == "cpu"
    limit, padding = (CPU_TOKENS, CPU_PADDING) if on_cpu else (GPU_TOKENS, GPU_PADDING)
    limit = most_tokens or limit
    batches: list[list[int]] = []
    tokens = 0
    for index in sorted(range(len(rows)), key=lambda i: -len(rows[i])):
        tokens += len(rows[index])
        size = limit + 1  # With no batch yet, this starts one.
        if batches:
            # The padded size with this row added. A batch's first row is its longest.
            size = len(rows[batches[-1][0]]) * (len(batches[-1]) + 1)
        if size > limit or size - tokens > max(size * padding, BATCH_COST):
            batches.append([])
            tokens = len(rows[index])
        batches[-1].append(index)
    return batches


def model_inputs(
    model: PreTrainedModel, batch: list[int], rows: Rows, segments: Rows | None = None
) -> dict[str, torch.Tensor]:
    """Returns the model's keyword arguments for the rows in `batch`, padded and on its device."""
    import torch

    def padded(values: Rows, filler: int = 0) -> torch.Tensor:
        width = max(map(len, values))
        filled = [list(row) + [filler] * (width - len(row)) for row in values]
        return torch.tensor(filled, device=model.device)

    inputs = {
        "input_ids": padded([rows[i] for i in batch], model.config.pad_token_id or 0),
        "attention_mask": padded([[1] * len(rows[i]) for i in batch]),
    }
    if segments:
        inputs["token_type_ids"] = padded([segments[i] for i in batch])
    return inputs


def _halves(batch: list[int]) -> list[list[int]]:
    middle = len(batch) // 2
    return [half for half in (batch[:middle], batch[middle:]) if half]
