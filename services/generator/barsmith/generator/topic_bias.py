"""Keeping a verse on its topic. A small model forgets the topic as the verse grows, but knows its words at the
start: they are the ones that it finds likelier when it has been told the topic than when it has not."""

from collections.abc import Sequence

import numpy as np

from barsmith.common.arrays import Floats, unpack_tokens
from barsmith.generator.decoder import Decoder
from barsmith.v1 import lm_pb2

OPENINGS = ("The", "My", "I", "I got the", "Out here with the")

# In nats. Any prompt moves most words by up to _NOISE.
_NOISE = 1.5
_STRENGTH = 0.6
_MOST = 2.0


class TopicGauge:
    def __init__(self, openings: Sequence[bytes], mask: bytes, token_count: int) -> None:
        """`openings` are the tokens of OPENINGS. Only the tokens of `mask` are ever favoured."""
        self._openings, self._mask = openings, mask
        self._without_topic = np.zeros(token_count, np.float32)

    async def calibrate(self, without_topic: Decoder) -> None:
        self._without_topic = await self._after_openings(without_topic)

    async def bias(self, with_topic: Decoder) -> Floats:
        gain = await self._after_openings(with_topic) - self._without_topic
        bias: Floats = np.clip(_STRENGTH * (gain - _NOISE), 0, _MOST)
        return bias

    async def _after_openings(self, decoder: Decoder) -> Floats:
        mean = np.zeros_like(self._without_topic)
        for prefix in self._openings:  # a whole distribution each, so one to a message
            row = lm_pb2.Row(prefix=prefix, mask=decoder.mask(self._mask, bytes))
            [answer] = (await decoder.step(rows=[row])).rows
            mean[unpack_tokens(answer.tokens)] += np.frombuffer(answer.log_probs, "<f4") / len(self._openings)
        return mean
