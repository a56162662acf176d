"""Normalised texts as arrays, one entry to a word."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from barsmith.common.runs import Hashes, word_hashes

_TEXTS_AT_ONCE = 2000
_LINE_END, _TEXT_END = "|", "#"


class Words(NamedTuple):
    ids: NDArray[np.int32]
    lines: NDArray[np.int32]
    """The line that each word is in, counted through all the texts."""
    texts: NDArray[np.int32]
    vocabulary: list[str]

    def hashes(self) -> Hashes:
        return word_hashes(self.vocabulary)[self.ids]


def as_words(texts: Sequence[str]) -> Words:
    numbers: defaultdict[str, int] = defaultdict(count().__next__, {_LINE_END: -1, _TEXT_END: -2})
    batches = [np.empty(0, np.int32)]
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        joined = f" {_TEXT_END} ".join([*texts[start : start + _TEXTS_AT_ONCE], ""])
        tokens = joined.replace("\n", f" {_LINE_END} ").split()
        batches.append(np.fromiter(map(numbers.__getitem__, tokens), np.int32, len(tokens)))
    ids = np.concatenate(batches)
    is_word = ids >= 0
    lines, numbered = (np.cumsum(ends, dtype=np.int32)[is_word] for ends in (~is_word, ids == -2))
    return Words(ids[is_word], lines, numbered, list(numbers)[2:])


def distinct(hashes: Hashes) -> Hashes:
    """Ascending; sorts `hashes` in place. Many times faster than np.unique, which uses a hash table."""
    hashes.sort()
    is_first = np.ones(len(hashes), bool)
    is_first[1:] = hashes[1:] != hashes[:-1]
    return hashes[is_first]
