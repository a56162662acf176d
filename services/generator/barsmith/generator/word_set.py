"""Sets of a vocabulary's words, as the bits of one integer: an operation on 60,000 takes microseconds."""

from collections.abc import Iterable, Mapping

from barsmith.common.arrays import Flags, pack_flags


def bits_of(flags: Flags) -> int:
    return int.from_bytes(pack_flags(flags), "little")


class WordSet:
    """The words that may stand somewhere. It is compared by identity, so caches can be keyed on it cheaply."""

    __slots__ = ("__weakref__", "_by_length", "_narrowed", "bits", "lengths")

    def __init__(self, bits: int, by_length: Mapping[int, int]) -> None:
        """`by_length` holds the vocabulary's words by their number of syllables."""
        self.bits = bits
        self.lengths = frozenset(length for length, words in by_length.items() if bits & words)
        self._by_length = by_length
        self._narrowed: dict[frozenset[int], WordSet] = {}

    def __contains__(self, word: int) -> bool:
        return bool(self.bits >> word & 1)

    def of_lengths(self, lengths: frozenset[int]) -> "WordSet":
        if self.lengths <= lengths:
            return self
        if lengths not in self._narrowed:
            bits = self.bits & sum(self._by_length[length] for length in lengths & self.lengths)
            self._narrowed[lengths] = WordSet(bits, self._by_length)
        return self._narrowed[lengths]

    def union(self, others: Iterable["WordSet"]) -> "WordSet":
        bits = self.bits
        for other in others:
            bits |= other.bits
        return self if bits == self.bits else WordSet(bits, self._by_length)

    def packed(self, vocabulary_size: int) -> bytes:
        return self.bits.to_bytes((vocabulary_size + 7) // 8, "little")
