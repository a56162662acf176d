"""The forward pass of the Llama architecture, over trees of prefixes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from barsmith.lm.pretrained.linear import Linear
from barsmith.lm.pretrained.prefix_tree import Feed

_SLOTS_PER_GROWTH = 256


@dataclass(frozen=True)
class Shape:
    layers: int
    heads: int
    key_heads: int
    head_size: int
    rope_theta: float
    norm_epsilon: float

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> "Shape":
        return cls(
            layers=config["num_hidden_layers"],
            heads=config["num_attention_heads"],
            key_heads=config["num_key_value_heads"],
            head_size=config["hidden_size"] // config["num_attention_heads"],
            rope_theta=config.get("rope_parameters", config)["rope_theta"],
            norm_epsilon=config["rms_norm_eps"],
        )


class Cache:
    """The keys and values of one stream: for each layer, [2 * key heads, slots, head size].

    Attention runs in float64. Its sums depend on the order of the slots, and in float32 the next rounding to
    int8 would magnify that noise into different samples.
    """

    def __init__(self, shape: Shape, device: torch.device) -> None:
        empty = torch.zeros(2 * shape.key_heads, 0, shape.head_size, dtype=torch.float64, device=device)
        self.layers = [empty] * shape.layers

    def reserve(self, slots: int) -> None:
        if (missing := slots - self.layers[0].shape[1]) > 0:
            for index, layer in enumerate(self.layers):
                self.layers[index] = functional.pad(layer, (0, 0, 0, missing + -missing % _SLOTS_PER_GROWTH))


class _Stream(NamedTuple):
    cache: Cache
    rows: slice
    slots: Tensor
    bias: Tensor


class Llama:
    """Each norm's weight has been folded into the product that follows it."""

    def __init__(self, shape: Shape, embeddings: Tensor, linear: Callable[[str], Linear]) -> None:
        self.shape = shape
        self._embeddings = embeddings
        self._layers = [
            [linear(f"{index}.{part}") for part in ("attend", "merge", "expand", "contract")]
            for index in range(shape.layers)
        ]
        self._head = linear("head")
        steps = torch.arange(0, shape.head_size, 2, dtype=torch.float64, device=embeddings.device)
        self._frequencies = shape.rope_theta ** (-steps / shape.head_size)

    def new_cache(self) -> Cache:
        return Cache(self.shape, self._embeddings.device)

    @torch.inference_mode()
    def logits(self, feeds: Sequence[tuple[Cache, Feed]]) -> Tensor:
        """The logits at each feed's outputs. The streams share the products, and attend apart."""
        streams: list[_Stream] = []
        outputs: list[int] = []
        for cache, feed in feeds:
            start = streams[-1].rows.stop if streams else 0
            streams.append(self._stream(cache, feed, start))
            outputs += (start + output for output in feed.outputs)
        hidden = self._embeddings[[token for _, feed in feeds for token in feed.tokens]].float()
        positions = torch.tensor([place for _, feed in feeds for place in feed.positions], device=hidden.device)
        angles = positions[:, None] * self._frequencies
        rotation = torch.complex(angles.cos(), angles.sin())

        for index, (attend, merge, expand, contract) in enumerate(self._layers):
            heads = attend(self._normalise(hidden)).view(len(hidden), -1, self.shape.head_size).transpose(0, 1)
            heads = heads.to(torch.float64, memory_format=torch.contiguous_format)
            # The queries and keys are stored with each rotary pair side by side.
            torch.view_as_complex(heads[: -self.shape.key_heads].unflatten(2, (-1, 2))).mul_(rotation)
            attended = torch.empty(len(hidden), self.shape.heads, self.shape.head_size, device=hidden.device)
            for stream in streams:
                attended[stream.rows] = self._attend(heads[:, stream.rows], stream, index).transpose(0, 1)
            hidden += merge(attended.flatten(1))
            gate, value = expand(self._normalise(hidden)).chunk(2, dim=1)
            # SiLU, spelt out: torch's own rounds differently at the end of each thread's share.
            hidden += contract(value.mul(gate).div_(gate.neg().exp_().add_(1)))
        return self._head(self._normalise(hidden[outputs]))

    def _stream(self, cache: Cache, feed: Feed, start: int) -> _Stream:
        device = self._embeddings.device
        cache.reserve(feed.sees.shape[1])
        bias = torch.where(torch.from_numpy(feed.sees).to(device), 0.0, -torch.inf).double()
        bias = bias.repeat(self.shape.heads // self.shape.key_heads, 1)
        return _Stream(cache, slice(start, start + len(feed.tokens)), torch.tensor(feed.slots, device=device), bias)

    def _attend(self, heads: Tensor, stream: _Stream, layer: int) -> Tensor:
        queries, keys_and_values = heads[: self.shape.heads], heads[self.shape.heads :]
        cache = stream.cache.layers[layer].index_copy_(1, stream.slots, keys_and_values)
        keys, values = cache[:, : stream.bias.shape[1]].chunk(2)
        # The queries that share a key head become rows of one product.
        grouped = queries.reshape(self.shape.key_heads, -1, self.shape.head_size)
        scores = torch.baddbmm(stream.bias, grouped, keys.mT, alpha=self.shape.head_size**-0.5)
        return scores.softmax(2).bmm(values).view(queries.shape)

    def _normalise(self, hidden: Tensor) -> Tensor:
        return functional.rms_norm(hidden, hidden.shape[1:], eps=self.shape.norm_epsilon)
