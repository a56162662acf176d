"""Every random choice has a seed of its own, so a verse does not depend on what is written beside it."""

import struct
from hashlib import blake2b


def derive_seed(verse_seed: int, *place: int) -> int:
    key = struct.pack(f"<{1 + len(place)}q", verse_seed, *place)
    return int.from_bytes(blake2b(key, digest_size=8).digest(), "little")
