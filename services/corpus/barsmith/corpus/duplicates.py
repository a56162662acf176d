"""Finding the verses that are alike, in time that grows with their number and not with its square."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from barsmith.common.runs import Hashes, run_hashes
from barsmith.corpus.words import as_words, distinct

Pairs: TypeAlias = list[tuple[int, int]]

_SKETCH = 48
_SHARED_BY_CANDIDATES = 2
_SHARED_BY_OVERLAPS = 16
# A trigram that many sketches hold pairs each with the next few only. Copies of one verse still form a chain.
_NEIGHBOURS = 6
_TEXTS_AT_ONCE = 10_000
_TEXT_BITS = np.uint64(24)
_TEXT_MASK = np.uint64(2**24 - 1)
_COMPARED_CHARACTERS = 20_000


def similar_pairs(texts: Sequence[str], ratio: float) -> tuple[Pairs, Pairs]:
    """The pairs (earlier, later) more alike than `ratio`, and the others that share many trigrams."""
    alike: Pairs = []
    overlapping: Pairs = []
    pairs, shared = _candidates(_sketches(texts))
    for pair, count in zip(pairs.tolist(), shared.tolist(), strict=True):
        earlier, later = divmod(pair, 2**24)
        if are_alike(texts[earlier][:_COMPARED_CHARACTERS], texts[later][:_COMPARED_CHARACTERS], ratio):
            alike.append((earlier, later))
        elif count >= _SHARED_BY_OVERLAPS:
            overlapping.append((earlier, later))
    return alike, overlapping


def are_alike(a: str, b: str, ratio: float) -> bool:
    """By characters or by words. This ratio uses the best alignment, so it is never below difflib's."""
    by_characters = Indel.normalized_similarity(a, b, score_cutoff=ratio - 0.2)
    return by_characters > ratio or (by_characters > 0 and Indel.normalized_similarity(a.split(), b.split()) > ratio)


def _sketches(texts: Sequence[str]) -> Hashes:
    """Bottom-k MinHash: each text's least trigram hashes, as 40 bits above the text's number, in order."""
    sketches = [np.empty(0, np.uint64)]
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        words = as_words(texts[start : start + _TEXTS_AT_ONCE])
        hashes = run_hashes(words.hashes(), words.texts, 3) >> _TEXT_BITS
        owners = words.texts[2:][words.texts[2:] == words.texts[:-2]].astype(np.uint64) + np.uint64(start)
        entries = distinct(owners << np.uint64(40) | hashes)
        owners = entries >> np.uint64(40)
        is_least = np.ones(len(entries), bool)
        is_least[_SKETCH:] = owners[_SKETCH:] != owners[:-_SKETCH]
        sketches.append((entries << _TEXT_BITS | owners)[is_least])
    return np.sort(np.concatenate(sketches))


def _candidates(sketches: Hashes) -> tuple[Hashes, NDArray[np.intp]]:
    hashes, owners = sketches >> _TEXT_BITS, sketches & _TEXT_MASK
    pairs = []
    for step in range(1, _NEIGHBOURS + 1):
        places = np.flatnonzero(hashes[step:] == hashes[:-step])
        pairs.append(owners[places] << _TEXT_BITS | owners[places + step])
    found, shared = np.unique(np.concatenate(pairs), return_counts=True)
    return found[shared >= _SHARED_BY_CANDIDATES], shared[shared >= _SHARED_BY_CANDIDATES]
