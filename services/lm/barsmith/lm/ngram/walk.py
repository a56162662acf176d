"""Sampling a whole line under a chain of masks, beside the trie."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from barsmith.common.arrays import Octets, Tokens
from barsmith.lm.ngram.query import advance, child, inner_loop, probability, state_after
from barsmith.lm.ngram.trie import LINE_BREAK, Trie
from barsmith.lm.randomness import uniform

_CANDIDATE_LINES = 3
# Scoring a mask's tokens one by one beats rejection if they are this few, or after so many failed draws.
_FEW_TOKENS = 500
_MAX_DRAWS = 1000


@inner_loop
def _next(generator: NDArray[np.uint64]) -> float:
    """`generator` is a seed and a counter."""
    generator[1] += np.uint64(1)
    return uniform(generator[0], generator[1])


@inner_loop
def _fits(token: int, mask: Octets, widths: Octets, room: int) -> bool:
    return bool((mask[token >> 3] >> (token & 7)) & 1 and 0 < widths[token] <= room)


@inner_loop
def _draw(trie: Trie, state: Tokens, generator: NDArray[np.uint64]) -> int:
    """A token from the unmasked distribution, in logarithmic time."""
    for context in state[::-1]:
        if context >= 0:
            low, high = trie.first_child[context], trie.first_child[context + 1] - 1
            point = _next(generator)
            if low <= high and point < trie.cumulative[high]:
                while low < high:
                    middle = (low + high) >> 1
                    low, high = (low, middle) if point < trie.cumulative[middle] else (middle + 1, high)
                return int(trie.token[low])
    return LINE_BREAK  # rounding left a sliver unassigned


@njit(cache=True)
def _members(mask: Octets, widths: Octets, room: int, limit: int) -> Tokens:
    """The first `limit` tokens that fit."""
    tokens, count = np.empty(limit, np.int32), 0
    for byte in range(len(mask)):
        if mask[byte]:
            for token in range(8 * byte, min(8 * byte + 8, len(widths))):
                if _fits(token, mask, widths, room):
                    tokens[count] = token
                    count += 1
                    if count == limit:
                        return tokens
    return tokens[:count]


@njit(cache=True)
def _sample_among(trie: Trie, state: Tokens, tokens: Tokens, generator: NDArray[np.uint64], out: Tokens) -> None:
    totals, total = np.empty(len(tokens)), 0.0
    for index, token in enumerate(tokens):
        total += probability(trie, state, token)
        totals[index] = total
    for index in range(len(out)):
        out[index] = tokens[np.searchsorted(totals, _next(generator) * total)] if len(tokens) else -1


@inner_loop
def _sample_by_rejection(
    trie: Trie, state: Tokens, mask: Octets, widths: Octets, room: int, generator: NDArray[np.uint64], out: Tokens
) -> bool:
    found = 0
    for _ in range(_MAX_DRAWS):
        out[found] = _draw(trie, state, generator)
        found += _fits(out[found], mask, widths, room)
        if found == len(out):
            return True
    return False


@inner_loop
def _better_attested(trie: Trie, state: Tokens, first: int, second: int) -> int:
    """`first`, unless only `second` was seen after the last word, or after the last two."""
    for context in state[1:3]:
        if child(trie, context, first) < 0:
            return second if child(trie, context, second) >= 0 else first
    return first


@njit(cache=True, nogil=True)
def walk(
    trie: Trie, prefix: Tokens, chain: Tokens, min_length: int, masks: Octets, widths: Octets, seed: np.uint64
) -> Tokens:
    """Samples a few lines to their full length, and cuts one where the model would have ended it.

    Each cut is weighted by the chance of a line break there and not sooner, so lines start where real ones do.
    After the first, each token is the better attested of two samples: a plain one backs off to nonsense too often.
    """
    generator = np.array([seed, 0], np.uint64)
    start = state_after(trie, prefix)
    firsts, pair = np.empty(_CANDIDATE_LINES, np.int32), np.empty(2, np.int32)
    mask, room = masks[chain[0]], len(chain)
    few = _members(mask, widths, room, _FEW_TOKENS)
    if len(few) < _FEW_TOKENS:
        _sample_among(trie, start, few, generator, firsts)
    elif not _sample_by_rejection(trie, start, mask, widths, room, generator, firsts):
        _sample_among(trie, start, _members(mask, widths, room, len(widths)), generator, firsts)

    tokens = np.empty(len(chain), np.int32)
    line, total = tokens[:0].copy(), 0.0
    for first in firsts:
        state, token, position, count, unbroken = start.copy(), int(first), 0, 0, 1.0
        while token >= 0:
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
            if position == len(chain):
                break
            mask, room = masks[chain[position]], len(chain) - position
            if not _sample_by_rejection(trie, state, mask, widths, room, generator, pair):
                _sample_among(trie, state, _members(mask, widths, room, len(widths)), generator, pair)
            token = _better_attested(trie, state, pair[0], pair[1]) if pair[0] >= 0 else -1
    return line
