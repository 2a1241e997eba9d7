"""The matrix product of a linear layer, by whichever of torch's routes is fastest here.

On x86, torch gives float32 products to Intel's MKL, which uses only part of an AMD processor. Torch
also ships oneDNN, which uses all of it. The routes differ only in rounding.

Importing this module imports torch.
"""

import functools
import timeit
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

Product = Callable[[Tensor, Tensor, Tensor | None], Tensor]

# oneDNN compiles and keeps a kernel for each shape, which took 700 MB when any number of rows was
# allowed. So its rows are padded to a multiple of this.
ROW_BLOCK = 24
TRIAL_ROWS = (48, 144, 432)  # The fastest route depends on the size of the batch.
WORTHWHILE_GAIN = 1.1  # A smaller lead over the default may be noise.
_TRIAL_SHAPE = (3072, 768)  # The encoders' largest weights have this shape.
_TRIAL_ROUNDS = 3


def inner_product(rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Computes a linear layer as oneDNN's inner product."""
    return functional.linear(rows.to_mkldnn(), weight, bias).to_dense()


def convolution(rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Computes a linear layer as oneDNN's pointwise convolution, whose channels are features."""
    images = rows.view(-1, 1, ROW_BLOCK, rows.shape[1]).permute(0, 3, 1, 2)
    # Dilation does nothing to such a kernel, but without it torch keeps small batches for MKL.
    output = functional.conv2d(images, weight[:, :, None, None], bias, dilation=2)
    return output.permute(0, 2, 3, 1).reshape(len(rows), -1)


def by_blocks(product: Product, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Applies a product that needs whole blocks of rows to inputs of any shape."""
    rows = inputs.flatten(end_dim=-2)
    padded = functional.pad(rows, (0, 0, 0, -len(rows) % ROW_BLOCK))
    output = product(padded, weight, bias)[: len(rows)]
    return output.reshape(*inputs.shape[:-1], -1)


ONEDNN_ROUTES: tuple[Product, ...] = (
    partial(by_blocks, inner_product),
    partial(by_blocks, convolution),
)


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Computes `torch.nn.functional.linear` by the fastest route."""
    product: Product = functional.linear
    if weight.is_cpu and weight.dtype == torch.float32:
        rows = inputs.shape[:-1].numel()
        for least_rows, route in fastest_routes(torch.get_num_threads()).items():
            if rows >= least_rows:
                product = route
    return product(inputs, weight, bias)


class FastLinear(torch.nn.Linear):
    """A linear layer that takes the fastest route."""

    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def use_fastest_products(model: torch.nn.Module) -> None:
    """Turns a model's linear layers into `FastLinear` ones, with the same weights."""
    for module in model.modules():
        if type(module) is torch.nn.Linear:
            module.__class__ = FastLinear
    if next(model.parameters()).is_cpu:
        # Time the routes now, before a local model's generation competes for the cores.
        fastest_routes(torch.get_num_threads())


@functools.cache
def fastest_routes(threads: int) -> dict[int, Product]:
    """Times the routes, and returns the fastest for each of `TRIAL_ROWS`.

    `threads` is torch's present number, on which the answer depends. A build without MKL, such as
    any for Arm, has no trial and keeps its default.
    """
    if not (torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()):
        return {}
    chosen: dict[int, Product] = {}
    for rows in TRIAL_ROWS:
        default, *others = _seconds([functional.linear, *ONEDNN_ROUTES], rows, "cpu", torch.float32)
        is_worthwhile = default > WORTHWHILE_GAIN * min(others)
        fastest = ONEDNN_ROUTES[others.index(min(others))]
        chosen[rows] = fastest if is_worthwhile else functional.linear
    return chosen


def multiply_rate(rows: int, device: str = "cpu", dtype: torch.dtype = torch.float32) -> float:
    """Measures the floating-point operations a second that `linear` reaches on so many rows."""
    outputs, inputs = _TRIAL_SHAPE
    (seconds,) = _seconds([linear], rows, device, dtype)
    return 2 * rows * inputs * outputs / seconds


def _seconds(products: list[Product], rows: int, device: str, dtype: torch.dtype) -> list[float]:
    """Returns each product's best time. They take turns, since a shared machine's speed drifts."""
    # Random values would move torch's generator, and with it a seeded model's answers.
    weight = torch.ones(_TRIAL_SHAPE, device=device, dtype=dtype)
    inputs = weight.new_ones(rows, weight.shape[1])

    def time(product: Product) -> float:
        # Reading a value back waits for a GPU to finish.
        return timeit.timeit(lambda: float(product(inputs, weight, None)[0, 0]), number=1)

    rounds = [[time(product) for product in products] for _ in range(_TRIAL_ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]
