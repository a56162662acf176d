"""The forward pass of the Llama architecture, over trees of prefixes."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from barsmith.lm.pretrained.attention import Attention, DenseAttention, SparseAttention
from barsmith.lm.pretrained.linear import Linear
from barsmith.lm.pretrained.prefix_tree import Feed
from barsmith.lm.pretrained.shape import Shape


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

    def new_attention(self) -> Attention:
        device = self._embeddings.device
        return SparseAttention(self.shape) if device.type == "cpu" else DenseAttention(self.shape, device)

    @torch.inference_mode()
    def logits(self, feeds: Sequence[tuple[Attention, Feed]]) -> Tensor:
        """The logits at each feed's outputs. The streams share the products, and attend apart."""
        sizes = [len(feed.tokens) for _, feed in feeds]
        outputs: list[int] = []
        for index, (attention, feed) in enumerate(feeds):
            attention.begin(feed)
            outputs += (feed.outputs + sum(sizes[:index])).tolist()
        hidden = self._embeddings[np.concatenate([feed.tokens for _, feed in feeds]).tolist()].float()
        positions = torch.tensor(np.concatenate([feed.positions for _, feed in feeds]), device=hidden.device)
        angles = positions[:, None, None] * self._frequencies
        rotation = torch.complex(angles.cos(), angles.sin())

        for layer, (attend, merge, expand, contract) in enumerate(self._layers):
            # Each rotary pair is stored side by side. In float32, a product's rounding would depend on its place.
            heads = attend(self._normalise(hidden)).view(len(hidden), -1, self.shape.head_size).double()
            heads.view(torch.complex128)[:, : -self.shape.key_heads].mul_(rotation)
            attended = [attention(layer, rows) for (attention, _), rows in zip(feeds, heads.split(sizes), strict=True)]
            hidden += merge(torch.cat(attended).flatten(1))
            gate, value = expand(self._normalise(hidden)).chunk(2, dim=1)
            # SiLU, spelt out: torch's own rounds differently at the end of each thread's share.
            hidden += contract(value.mul(gate).div_(gate.neg().exp_().add_(1)))
        return self._head(self._normalise(hidden[outputs]))

    def _normalise(self, hidden: Tensor) -> Tensor:
        return functional.rms_norm(hidden, hidden.shape[1:], eps=self.shape.norm_epsilon)
