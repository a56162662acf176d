"""Which prefixes of a stream have been through the model, and which slots of the attention cache hold them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from barsmith.common.arrays import TOKEN_BYTES, Flags, unpack_tokens
from barsmith.common.errors import invalid

MAX_DISTINCT_TOKENS = 4096
# A search comes back to branches that it has put aside, but every kept slot slows attention.
_IDLE_STEPS_KEPT = 3


@dataclass(frozen=True)
class Feed:
    """Tokens to run, each after its ancestors."""

    tokens: list[int]
    positions: list[int]
    slots: list[int]
    sees: Flags
    """[tokens, slots in use]: each token's ancestors, and itself."""
    outputs: list[int]
    """For each prefix, which of `tokens` is its last."""


class PrefixTree:
    def __init__(self, prompt: bytes) -> None:
        self._prompt = prompt
        self._slots: dict[bytes, int] = {}
        self._sees = np.zeros((0, 0), np.bool_)
        self._idle = np.zeros(0, np.int64)

    def feed(self, prefixes: Sequence[bytes]) -> Feed:
        """Gives slots to what is new in `prefixes`. The caller must then fill them."""
        paths = [self._prompt + prefix for prefix in prefixes]
        fresh: set[bytes] = set()
        reused = np.zeros(len(self._idle), np.bool_)
        for path in paths:
            while path and path not in self._slots and path not in fresh:
                fresh.add(path)
                path = path[:-TOKEN_BYTES]
            if path in self._slots:
                reused |= self._sees[self._slots[path]]
            needed = len(fresh) + np.count_nonzero(reused) - len(self._prompt) // TOKEN_BYTES
            if needed > MAX_DISTINCT_TOKENS:
                raise invalid("rows", f"hold more than {MAX_DISTINCT_TOKENS:,} distinct tokens")

        free = self._make_room(reused, len(fresh))
        for path, slot in zip(sorted(fresh), free, strict=True):  # sorted, so parents come first
            parent = self._slots.get(path[:-TOKEN_BYTES])
            self._sees[slot] = False if parent is None else self._sees[parent]
            self._sees[slot, slot] = True
            self._slots[path], self._idle[slot] = slot, 0

        # A known prefix's last token runs again: its logits are not kept.
        rows = {path: row for row, path in enumerate(sorted(fresh.union(paths)))}
        slots = [self._slots[path] for path in rows]
        return Feed(
            tokens=unpack_tokens(b"".join(path[-TOKEN_BYTES:] for path in rows)).tolist(),
            positions=[len(path) // TOKEN_BYTES - 1 for path in rows],
            slots=slots,
            sees=self._sees[slots, : np.flatnonzero(self._idle == 0)[-1] + 1],
            outputs=[rows[path] for path in paths],
        )

    def _make_room(self, reused: Flags, count: int) -> list[int]:
        """Forgets idle branches, and returns the lowest `count` free slots. No child outlives its parent."""
        self._idle = np.where(reused, 0, self._idle + 1)
        if np.count_nonzero(self._idle <= _IDLE_STEPS_KEPT) + count > MAX_DISTINCT_TOKENS:
            self._idle[~reused] = _IDLE_STEPS_KEPT + 1
        kept = (self._idle <= _IDLE_STEPS_KEPT).tolist()
        self._slots = {path: slot for path, slot in self._slots.items() if kept[slot]}
        if (missing := len(self._slots) + count - len(self._idle)) > 0:
            self._sees = np.pad(self._sees, (0, missing))
            self._idle = np.pad(self._idle, (0, missing), constant_values=_IDLE_STEPS_KEPT + 1)
        free: list[int] = np.flatnonzero(self._idle > _IDLE_STEPS_KEPT)[:count].tolist()
        return free
