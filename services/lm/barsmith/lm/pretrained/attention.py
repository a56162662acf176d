"""Attention over one stream's tree of prefixes, with its cache of keys and values.

A token's result must not depend on its slot or on the other tokens of its step: the next rounding to int8 would
magnify the least noise into a different sample.
"""

from typing import Any, Protocol

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from barsmith.common.arrays import Floats, Tokens
from barsmith.lm.pretrained.prefix_tree import Feed
from barsmith.lm.pretrained.shape import Shape

_SLOTS_PER_GROWTH = 256


class Attention(Protocol):
    def begin(self, feed: Feed) -> None:
        """Starts a step."""

    def __call__(self, layer: int, heads: Tensor) -> Tensor:
        """From [tokens, query, key and value heads, size] in float64 to [tokens, query heads, size] in float32."""


def _grow(layers: list[Tensor], slots: int) -> None:
    """Each layer is [key and value heads, slots, size]."""
    if (missing := slots - layers[0].shape[1]) > 0:
        for index, layer in enumerate(layers):
            layers[index] = functional.pad(layer, (0, 0, 0, missing + -missing % _SLOTS_PER_GROWTH))


class DenseAttention:
    """For a GPU: every token against every slot, under a mask. Float64 leaves the noise far below rounding."""

    def __init__(self, shape: Shape, device: torch.device) -> None:
        self._shape, self._device = shape, device
        empty = torch.zeros(2 * shape.key_heads, 0, shape.head_size, dtype=torch.float64, device=device)
        self._layers = [empty] * shape.layers

    def begin(self, feed: Feed) -> None:
        _grow(self._layers, feed.slots_in_use)
        paths = torch.from_numpy(feed.paths).to(self._device, torch.long)
        self._slots = paths[:, -1]
        bias = torch.full((len(paths), feed.slots_in_use), -torch.inf, dtype=torch.float64, device=self._device)
        self._bias = bias.scatter_(1, paths, 0).repeat(self._shape.heads // self._shape.key_heads, 1)

    def __call__(self, layer: int, heads: Tensor) -> Tensor:
        shape = self._shape
        queries, keys_and_values = heads.transpose(0, 1).split([shape.heads, 2 * shape.key_heads])
        cache = self._layers[layer].index_copy_(1, self._slots, keys_and_values)
        keys, values = cache[:, : self._bias.shape[1]].chunk(2)
        grouped = queries.reshape(shape.key_heads, -1, shape.head_size)  # those that share a key head
        scores = torch.baddbmm(self._bias, grouped, keys.mT, alpha=shape.head_size**-0.5)
        return scores.softmax(2).bmm(values).view(queries.shape).transpose(0, 1).float()


class SparseAttention:
    """For a CPU: each token against its own ancestors only, always in the order of their positions."""

    def __init__(self, shape: Shape) -> None:
        self._layers = [torch.zeros(2 * shape.key_heads, 0, shape.head_size)] * shape.layers
        # A tuple's length is part of its type, so these sizes are constants to the compiler.
        self._sizes = (0,) * shape.head_size, (0,) * (shape.heads // shape.key_heads)

    def begin(self, feed: Feed) -> None:
        _grow(self._layers, feed.slots_in_use)
        self._feed = feed

    def __call__(self, layer: int, heads: Tensor) -> Tensor:
        feed, cache = self._feed, self._layers[layer].numpy()
        return torch.from_numpy(_attend(heads.float().numpy(), cache, feed.paths, feed.positions, *self._sizes))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _attend(
    heads: Floats, cache: Floats, paths: Tokens, positions: Tokens, head: tuple[int, ...], group: tuple[int, ...]
) -> Floats:
    size, sharing, key_heads = len(head), len(group), len(cache) // 2
    out = np.zeros((len(heads), key_heads * sharing, size), np.float32)
    for row in range(len(heads)):
        for part in range(len(cache)):
            for i in range(size):
                cache[part, paths[row, positions[row]], i] = heads[row, key_heads * sharing + part, i]

    weights = np.empty((sharing, paths.shape[1]), np.float32)
    scratch = np.empty(paths.shape[1], np.int32)
    for key_head in range(key_heads):
        keys, values = cache[key_head], cache[key_heads + key_head]
        for row in range(len(heads)):
            path, length = paths[row].view(np.uint32), positions[row] + 1
            queries, sums = heads[row, key_head * sharing :], out[row, key_head * sharing :]
            for place in range(0, length, 4):  # four at a time, to load and store a quarter as often
                a, b, c, d = _four(path, place)
                for query in range(sharing):
                    wa = wb = wc = wd = np.float32(0)
                    for i in range(size):
                        q = queries[query, i]
                        wa, wb, wc, wd = (
                            wa + q * keys[a, i],
                            wb + q * keys[b, i],
                            wc + q * keys[c, i],
                            wd + q * keys[d, i],
                        )
                    weights[query, place], weights[query, place + 1] = wa, wb
                    weights[query, place + 2], weights[query, place + 3] = wc, wd
            for query in range(sharing):
                _softmax(weights[query, :length], np.float32(size**-0.5), scratch)
                weights[query, length : length + 3] = 0
            for place in range(0, length, 4):
                a, b, c, d = _four(path, place)
                for query in range(sharing):
                    wa, wb, wc, wd = _four(weights[query], place)
                    for i in range(size):
                        sums[query, i] += wa * values[a, i] + wb * values[b, i] + wc * values[c, i] + wd * values[d, i]
    return out


@njit(cache=True, inline="always")
def _four(items: NDArray[Any], start: int) -> tuple[Any, Any, Any, Any]:
    return items[start], items[start + 1], items[start + 2], items[start + 3]


@njit(cache=True, fastmath=True, error_model="numpy")
def _softmax(scores: Floats, scale: np.float32, scratch: Tokens) -> None:
    """In place. The exponential is spelt out as 2^whole * 2^fraction, because the library's does not vectorise."""
    best = scores[0]
    for place in range(len(scores)):
        best = max(best, scores[place])
    for place in range(len(scores)):
        power = max((scores[place] - best) * scale * np.float32(1.442695041), np.float32(-100))
        whole = np.rint(power)
        x = (power - whole) * np.float32(0.693147181)
        series = np.float32(1)
        for term in range(6, 0, -1):
            series = np.float32(1) + series * x / np.float32(term)
        scores[place], scratch[place] = series, (np.int32(whole) + 127) << 23
    powers, total = scratch.view(np.float32), np.float32(0)
    for place in range(len(scores)):
        scores[place] *= powers[place]
        total += scores[place]
    for place in range(len(scores)):
        scores[place] /= total
