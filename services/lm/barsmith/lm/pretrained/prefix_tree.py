"""Which prefixes of a stream have been through the model, and which slots of the attention cache hold them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from barsmith.common.arrays import TOKEN_BYTES, Flags, Tokens, unpack_tokens
from barsmith.common.errors import invalid

MAX_DISTINCT_TOKENS = 4096
# A search comes back to branches that it has put aside.
_IDLE_STEPS_KEPT = 8
_PATH_PADDING = 3  # attention reads four places at a time


@dataclass(frozen=True)
class Feed:
    """Tokens to run."""

    tokens: Tokens
    positions: Tokens
    paths: Tokens
    """For each token, the slots of its ancestors and then its own, repeated to the end of the row."""
    outputs: Tokens
    """For each prefix, which of `tokens` is its last."""

    @property
    def slots_in_use(self) -> int:
        return int(self.paths.max()) + 1


class PrefixTree:
    def __init__(self, prompt: bytes) -> None:
        self._prompt = prompt
        self._capacity = len(prompt) // TOKEN_BYTES + MAX_DISTINCT_TOKENS
        self._paths: dict[bytes, Tokens] = {}
        """By packed tokens: the slot of each."""
        self._held: dict[int, bytes] = {}
        self._idle = np.full(self._capacity, _IDLE_STEPS_KEPT + 1)

    def feed(self, prefixes: Sequence[bytes]) -> Feed:
        """Gives slots to what is new in `prefixes`. The caller must then fill them."""
        texts = [self._prompt + prefix for prefix in prefixes]
        fresh: set[bytes] = set()
        reused = np.zeros(self._capacity, np.bool_)
        for text in texts:
            while text and text not in self._paths and text not in fresh:
                fresh.add(text)
                text = text[:-TOKEN_BYTES]
            if text in self._paths:
                reused[self._paths[text]] = True
            if len(fresh) + np.count_nonzero(reused) > self._capacity:
                raise invalid("rows", f"hold more than {MAX_DISTINCT_TOKENS:,} distinct tokens")

        for text, slot in zip(sorted(fresh), self._make_room(reused, len(fresh)), strict=True):  # parents first
            self._paths[text] = np.append(self._paths.get(text[:-TOKEN_BYTES], np.empty(0, np.int32)), np.int32(slot))
            self._held[slot], self._idle[slot] = text, 0

        # A known prefix's last token runs again: its logits are not kept.
        rows = {text: row for row, text in enumerate(sorted(fresh.union(texts)))}
        positions = np.array([len(text) // TOKEN_BYTES - 1 for text in rows], np.int32)
        paths = np.empty((len(rows), positions.max() + 1 + _PATH_PADDING), np.int32)
        for row, path in zip(paths, map(self._paths.__getitem__, rows), strict=True):
            row[: len(path)], row[len(path) :] = path, path[-1]
        tokens = unpack_tokens(b"".join(text[-TOKEN_BYTES:] for text in rows))
        return Feed(tokens, positions, paths, np.array([rows[text] for text in texts], np.int32))

    def _make_room(self, reused: Flags, wanted: int) -> list[int]:
        """Forgets idle branches, and returns the lowest free slots. No child outlives its parent."""
        self._idle = np.where(reused, 0, self._idle + 1)
        if np.count_nonzero(self._idle > _IDLE_STEPS_KEPT) < wanted:
            self._idle[~reused] = _IDLE_STEPS_KEPT + 1
        is_free = self._idle > _IDLE_STEPS_KEPT
        for slot in [slot for slot in self._held if is_free[slot]]:
            del self._paths[self._held.pop(slot)]
        free: list[int] = np.flatnonzero(is_free)[:wanted].tolist()
        return free
