"""One Decode stream: its masks, the checks on its requests, and the answers to them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from barsmith.common.arrays import TOKEN_BYTES, Floats, pack_tokens, unpack_flags, unpack_tokens
from barsmith.common.errors import check_range, check_size, invalid
from barsmith.lm.backend import Backend
from barsmith.lm.selection import choose
from barsmith.v1 import lm_pb2

MAX_PREFIX_TOKENS = 2048
_MAX_ROWS = 1024
_MAX_MASK_ID = 4096
_USUAL_MASKS = 48
_MAX_CHOICES = 400_000  # eight bytes each, within a message
_MAX_WALK_LENGTH = 255


@dataclass(frozen=True)
class Step:
    """A checked request."""

    rows: list[lm_pb2.Row]
    prefixes: dict[bytes, int]
    """Each distinct prefix, and its place in the model's answer."""
    query: Any
    walks: list[lm_pb2.Walk]


class Stream:
    def __init__(self, backend: Backend, opening: lm_pb2.DecodeOpen) -> None:
        self._backend = backend
        self._size = len(backend.vocabulary)
        self._widths = np.frombuffer(opening.widths, np.uint8)
        if len(self._widths) not in (0, self._size):
            raise invalid("open.widths", f"must have {self._size:,} entries, not {len(self._widths):,}")
        self._line_break = pack_tokens([backend.line_break])
        self._masks = np.zeros((_USUAL_MASKS, math.ceil(self._size / 8)), np.uint8)
        self._defined = {0}
        self._bias = np.zeros(self._size, np.float32)
        self._session = backend.open(opening.topic)

    def accept(self, request: lm_pb2.DecodeRequest) -> Step:
        check_size("rows", len(request.rows), _MAX_ROWS, "entries")
        check_size("walks", len(request.walks), _MAX_ROWS, "entries")
        for mask in request.masks:
            self._define(mask)
        if request.bias:
            self._set_bias(request.bias)
        rows = list(request.rows)
        for row in rows:
            self._check_row(row)
        check_size("rows", sum(min(row.count or self._size, self._size) for row in rows), _MAX_CHOICES, "choices")
        walks = list(request.walks)
        for walk in walks:
            self._check_walk(walk)
        prefixes = list(dict.fromkeys(row.prefix for row in rows))
        for prefix in prefixes:
            self._check_prefix("rows.prefix", prefix)
        query = self._backend.prepare(self._session, prefixes) if rows else None
        return Step(rows, {prefix: place for place, prefix in enumerate(prefixes)}, query, walks)

    def answer(self, step: Step, log_probs: Floats) -> lm_pb2.DecodeResponse:
        response = lm_pb2.DecodeResponse()
        for row in step.rows:
            allowed = unpack_flags(self._masks[row.mask], self._size)
            allowed[unpack_tokens(row.allowed)] = True
            allowed[unpack_tokens(row.banned)] = False
            chosen = choose(
                log_probs[step.prefixes[row.prefix]],
                allowed,
                self._bias,
                row.count,
                row.temperature,
                row.seed,
            )
            response.rows.add(
                tokens=pack_tokens(chosen.tokens),
                log_probs=chosen.log_probs.astype("<f4").tobytes(),
                log_mass=chosen.log_mass,
            )
        text = b""
        for walk in step.walks:
            text = text if walk.follows_last else walk.prefix
            chain = np.array(walk.masks, np.int32)
            line = self._backend.walk(unpack_tokens(text), chain, walk.min_length, self._masks, self._widths, walk.seed)
            response.walks.append(pack_tokens(line))
            text += response.walks[-1] + self._line_break
        return response

    def _define(self, mask: lm_pb2.Mask) -> None:
        check_range("masks.id", mask.id, 1, _MAX_MASK_ID)
        bits = np.frombuffer(mask.bits, np.uint8)
        if len(bits) != self._masks.shape[1]:
            raise invalid("masks.bits", f"must have {self._masks.shape[1]:,} bytes, not {len(bits):,}")
        if mask.id >= len(self._masks):
            self._masks = np.pad(self._masks, ((0, min(2 * mask.id, _MAX_MASK_ID) + 1 - len(self._masks)), (0, 0)))
        self._masks[mask.id] = bits
        self._defined.add(mask.id)

    def _set_bias(self, packed: bytes) -> None:
        if len(packed) != self._bias.nbytes or not np.isfinite(bias := np.frombuffer(packed, "<f4")).all():
            raise invalid("bias", f"must be {self._size:,} finite float32 values")
        self._bias[:] = bias

    def _check_row(self, row: lm_pb2.Row) -> None:
        if row.mask not in self._defined:
            raise invalid("rows.mask", f"mask {row.mask} has not been defined")
        if not 0 <= row.temperature < math.inf:
            raise invalid("rows.temperature", f"must be 0 or more, not {row.temperature}")
        self._check_tokens("rows.allowed", row.allowed)
        self._check_tokens("rows.banned", row.banned)

    def _check_walk(self, walk: lm_pb2.Walk) -> None:
        masks = list(walk.masks)
        if not len(self._widths):
            raise invalid("open.widths", "is required for walks")
        check_size("walks.masks", len(masks), _MAX_WALK_LENGTH, "entries")
        check_range("walks.min_length", walk.min_length, 1, len(masks))
        if not self._defined.issuperset(masks):
            raise invalid("walks.masks", f"mask {min(set(masks) - self._defined)} has not been defined")
        self._check_prefix("walks.prefix", walk.prefix)

    def _check_prefix(self, field: str, packed: bytes) -> None:
        check_size(field, len(packed) // TOKEN_BYTES, MAX_PREFIX_TOKENS, "tokens")
        self._check_tokens(field, packed)

    def _check_tokens(self, field: str, packed: bytes) -> None:
        if len(packed) % TOKEN_BYTES:
            raise invalid(field, "is not a whole number of int32 values")
        if packed and np.frombuffer(packed, "<u4").max() >= self._size:
            raise invalid(field, f"holds a token outside the vocabulary of {self._size:,}")
