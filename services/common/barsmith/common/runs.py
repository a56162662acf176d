"""Hashes of runs of words: what a corpus gives a model version, and the generator checks lines against.

A run's hash is the sum of its words' hashes times WEIGHTS, modulo 2**64, so a search can build it a word
at a time in either direction, and try a whole vocabulary in the missing place with one multiplication.
"""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Hashes: TypeAlias = NDArray[np.uint64]

RUN_WORDS = 6
_BASE = 0x9E3779B97F4A7C15
WEIGHTS: Hashes = np.array([pow(_BASE, power, 2**64) for power in reversed(range(RUN_WORDS))], np.uint64)
"""By place in the run, in reading order."""


def word_hashes(words: Iterable[str]) -> Hashes:
    """`words` are as `text.split_words` gives them."""
    return np.frombuffer(b"".join(blake2b(word.encode(), digest_size=8).digest() for word in words), "<u8")


def run_hashes(words: Hashes, lines: NDArray[Any] | None = None, length: int = RUN_WORDS) -> Hashes:
    """The hash of every `length` words in a row along the last axis, in order.

    `lines` gives the line number of each word of a flat text; runs that cross lines are then left out.
    """
    count = max(words.shape[-1] - length + 1, 0)
    runs = words[..., :count].copy()
    for place in range(1, length):
        runs *= np.uint64(_BASE)
        runs += words[..., place : place + count]
    return runs if lines is None else runs[lines[:count] == lines[length - 1 :]]


def contains(known: Hashes, runs: Hashes) -> NDArray[np.bool_]:
    """Which of `runs` are in the ascending array `known`."""
    if not len(known):
        return np.zeros(runs.shape, bool)
    found: NDArray[np.bool_] = known.take(known.searchsorted(runs), mode="clip") == runs
    return found
