"""Arrays as they travel in `bytes` fields: packed, little-endian."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Tokens: TypeAlias = NDArray[np.int32]
Floats: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]
Octets: TypeAlias = NDArray[np.uint8]

TOKEN_BYTES = 4


def pack_tokens(tokens: ArrayLike) -> bytes:
    return np.asarray(tokens, "<i4").tobytes()


def unpack_tokens(packed: bytes) -> Tokens:
    return np.frombuffer(packed, "<i4")


def pack_flags(flags: Flags) -> bytes:
    return np.packbits(flags, bitorder="little").tobytes()


def unpack_flags(packed: bytes | Octets, count: int) -> Flags:
    return np.unpackbits(np.frombuffer(packed, np.uint8), count=count, bitorder="little").view(np.bool_)
