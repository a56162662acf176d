"""Sampling a whole line under a chain of masks, beside the trie."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from barsmith.common.arrays import Octets, Tokens
from barsmith.lm.ngram.query import advance, probability, state_after
from barsmith.lm.ngram.trie import LINE_BREAK, Trie
from barsmith.lm.randomness import uniform

_CANDIDATE_LINES = 4
# A failed draw costs about a five-hundredth of a scan.
_DRAWS_BEFORE_SCANNING = 64


@njit(cache=True, inline="always")
def _next(generator: NDArray[np.uint64]) -> float:
    """`generator` is a seed and a counter."""
    generator[1] += np.uint64(1)
    return uniform(generator[0], generator[1])


@njit(cache=True, inline="always")
def _fits(token: int, mask: Octets, widths: Octets, room: int) -> bool:
    return bool((mask[token >> 3] >> (token & 7)) & 1 and 0 < widths[token] <= room)


@njit(cache=True)
def _draw(trie: Trie, state: Tokens, generator: NDArray[np.uint64]) -> int:
    """A token from the unmasked distribution, in logarithmic time."""
    for context in state[::-1]:
        if context < 0:
            continue
        start, end = trie.first_child[context], trie.first_child[context + 1]
        point = np.float32(_next(generator))
        if start < end and point < trie.cumulative[end - 1]:
            return int(trie.token[start + np.searchsorted(trie.cumulative[start:end], point, side="right")])
    return LINE_BREAK  # rounding left a sliver unassigned


@njit(cache=True)
def _scan(trie: Trie, state: Tokens, mask: Octets, widths: Octets, room: int, point: float) -> int:
    """The token at `point` of the masked distribution, or -1 if that is empty."""
    target = np.inf
    for _ in range(2):  # the first pass finds the total
        total, weight = 0.0, 1.0
        for context in state[:0:-1]:
            if context >= 0:
                for node in range(trie.first_child[context], trie.first_child[context + 1]):
                    if _fits(trie.token[node], mask, widths, room):
                        total += weight * trie.share[node]
                        if total > target:
                            return int(trie.token[node])
                weight *= trie.backoff[context]
        for byte in range(len(mask)):
            if mask[byte]:
                for token in range(8 * byte, min(8 * byte + 8, len(widths))):
                    if _fits(token, mask, widths, room):
                        total += weight * trie.share[1 + token]
                        if total > target:
                            return token
        target = point * total
    return -1


@njit(cache=True)
def _sample(
    trie: Trie, state: Tokens, mask: Octets, widths: Octets, room: int, generator: NDArray[np.uint64]
) -> int:
    """An exact sample of the masked distribution: by rejection while that is cheap."""
    for _ in range(_DRAWS_BEFORE_SCANNING):
        token = _draw(trie, state, generator)
        if _fits(token, mask, widths, room):
            return token
    return _scan(trie, state, mask, widths, room, _next(generator))


@njit(cache=True, nogil=True)
def walk(
    trie: Trie, prefix: Tokens, chain: Tokens, min_length: int, masks: Octets, widths: Octets, seed: np.uint64
) -> Tokens:
    """Samples a few lines to their full length, and cuts one where the model would have ended it.

    Each cut is weighted by the chance of a line break there and not sooner, so lines start where real ones do.
    """
    generator = np.array([seed, 0], np.uint64)
    start = state_after(trie, prefix)
    tokens = np.empty(len(chain), np.int32)
    line, total = tokens[:0].copy(), 0.0
    for _ in range(_CANDIDATE_LINES):
        state, position, count, unbroken = start.copy(), 0, 0, 1.0
        while position < len(chain):
            token = _sample(trie, state, masks[chain[position]], widths, len(chain) - position, generator)
            if token < 0:
                break
            advance(trie, state, token)
            tokens[count] = token
            count += 1
            position += widths[token]
            breaks = probability(trie, state, LINE_BREAK)
            if position >= min_length:
                total += unbroken * breaks
                if _next(generator) * total <= unbroken * breaks:
                    line = tokens[:count].copy()
            unbroken *= 1 - breaks
    return line
