"""A layer's matrix product, from int8 weights, in the way that suits the machine.

Each row's result is the same whatever other rows come with it, so a seed does not depend on the batch.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from numba import njit
from safetensors import safe_open
from torch import Tensor

from barsmith.common.arrays import Floats, Octets

Linear: TypeAlias = Callable[[Tensor], Tensor]

_ZERO_POINT = 128  # oneDNN's fast kernels take unsigned inputs
_ROWS_IN_A_BLOCK = 32


class Quantised(NamedTuple):
    """The product is (inputs * smoothing) @ (weight * scale[:, None]).T."""

    weight: Tensor
    scale: Tensor
    smoothing: Tensor


def quantise(weight: Tensor, input_peaks: Tensor) -> Quantised:
    """SmoothQuant with alpha 0.5: inputs with outliers are scaled down, and their weights up. Uses up `weight`."""
    smoothing = (weight.norm(torch.inf, dim=0).clamp(min=1e-5) / input_peaks.clamp(min=1e-5)).sqrt()
    scale = weight.div_(smoothing).norm(torch.inf, dim=1).clamp(min=1e-12) / 127
    return Quantised(weight.div_(scale[:, None]).round_().to(torch.int8), scale, smoothing)


def read_tensor(file: Path, name: str) -> Tensor:
    """Maps the file anew each time, so that the pages of a tensor that has been used up leave memory."""
    with safe_open(file, "pt") as tensors:
        tensor: Tensor = tensors.get_tensor(name)
    return tensor


def has_int8_instructions() -> bool:
    """Without them, oneDNN's int8 products are slow and can saturate."""
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_vnni") or features.get("avx_vnni"))


class Int8Linear:
    """Integer sums are exact, so their order does not matter."""

    def __init__(self, layer: Quantised) -> None:
        self._packed = torch.ops.onednn.qlinear_prepack(layer.weight, [_ROWS_IN_A_BLOCK, layer.weight.shape[1]])
        self._scale, self._smoothing = layer.scale.clone(), layer.smoothing.numpy().copy()
        self._no_offsets = torch.zeros(1, dtype=torch.long)

    def __call__(self, inputs: Tensor) -> Tensor:
        rounded, row_scales = _round_rows(inputs.contiguous().numpy(), self._smoothing)
        products: Tensor = torch.ops.onednn.qlinear_pointwise.default(
            torch.from_numpy(rounded),
            *(1.0, _ZERO_POINT),
            *(self._packed, self._scale, self._no_offsets, None),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        return products.mul_(torch.from_numpy(row_scales))


class FloatLinear:
    """Libraries pick their order of summing by the number of rows, so this always gives them the same number."""

    def __init__(self, layer: Quantised, device: torch.device) -> None:
        weight, scale, smoothing = (tensor.to(device) for tensor in layer)
        weight = weight.float().mul_(scale[:, None]).mul_(smoothing)
        self._product: Linear
        if device.type == "cpu" and torch.cpu.get_capabilities().get("avx2"):  # packed once, not at every step
            packed = torch.ops.mkldnn._reorder_linear_weight(weight, _ROWS_IN_A_BLOCK)
            self._product = lambda block: torch.ops.mkldnn._linear_pointwise(block, packed, None, "none", [], "")
        else:
            self._product = lambda block: block @ weight.T

    def __call__(self, inputs: Tensor) -> Tensor:
        padded = torch.nn.functional.pad(inputs, (0, 0, 0, -len(inputs) % _ROWS_IN_A_BLOCK))
        return torch.cat([self._product(block) for block in padded.split(_ROWS_IN_A_BLOCK)])[: len(inputs)]


@njit(cache=True, nogil=True)
def _round_rows(inputs: Floats, smoothing: Floats) -> tuple[Octets, Floats]:
    rounded = np.empty(inputs.shape, np.uint8)
    scales = np.empty((len(inputs), 1), np.float32)
    smoothed = np.empty(len(smoothing), np.float32)
    bits = smoothed.view(np.int32)
    peak = np.empty(1, np.float32)
    for row in range(len(inputs)):
        for column in range(len(smoothed)):
            smoothed[column] = inputs[row, column] * smoothing[column]
        highest = np.int32(1 << 24)  # a tiny float. Magnitudes order as their bits do, and that vectorises.
        for column in range(len(bits)):
            highest = max(highest, np.int32(bits[column] & 0x7FFFFFFF))
        peak.view(np.int32)[0] = highest
        scales[row, 0] = peak[0] / np.float32(127)
        factor = np.float32(1) / scales[row, 0]
        for column in range(len(smoothed)):
            rounded[row, column] = np.int32(smoothed[column] * factor + np.float32(_ZERO_POINT + 0.5))
    return rounded, scales
