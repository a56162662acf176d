"""Probabilities from the trie.

A state holds the node of the last k tokens for each k below the order, or -1 if they were never seen together.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import njit

from barsmith.common.arrays import Floats, Tokens
from barsmith.lm.ngram.trie import VERSE_START, Trie

F = TypeVar("F", bound=Callable[..., Any])


def inner_loop(function: F) -> F:
    """Compiles a function that allocates nothing. Counting references to arrays would take most of its time."""
    compiled: F = njit(cache=True, _nrt=False)(function)  # type: ignore[call-overload]
    return compiled


@inner_loop
def child(trie: Trie, node: int, token: int) -> int:
    if node <= 0:
        return 1 + token if node == 0 else -1
    low, end = trie.first_child[node], trie.first_child[node + 1]
    high = end
    while low < high:
        middle = (low + high) >> 1
        if trie.token[middle] < token:
            low = middle + 1
        else:
            high = middle
    return int(low) if low < end and trie.token[low] == token else -1


@inner_loop
def advance(trie: Trie, state: Tokens, token: int) -> None:
    for length in range(len(state) - 1, 0, -1):
        state[length] = child(trie, state[length - 1], token)


@njit(cache=True, nogil=True)
def state_after(trie: Trie, prefix: Tokens) -> Tokens:
    state = np.full(len(trie.levels) - 2, -1, np.int32)
    state[0], state[1] = 0, 1 + VERSE_START
    for token in prefix[-len(state) :]:
        advance(trie, state, token)
    return state


@inner_loop
def probability(trie: Trie, state: Tokens, token: int) -> float:
    total = 0.0
    for context in state:
        if context >= 0:
            node = child(trie, context, token)
            total = total * trie.backoff[context] + (trie.share[node] if node >= 0 else 0.0)
    return total


@njit(cache=True, nogil=True)
def distribution(trie: Trie, state: Tokens, out: Floats) -> None:
    """Adds the probability of every token to `out`."""
    weight = 1.0
    for context in state[::-1]:
        if context >= 0:
            for node in range(trie.first_child[context], trie.first_child[context + 1]):
                out[trie.token[node]] += weight * trie.share[node]
            weight *= trie.backoff[context]


@njit(cache=True, nogil=True)
def probabilities_in_turn(trie: Trie, tokens: Tokens) -> Floats:
    state = state_after(trie, tokens[:0])
    out = np.empty(len(tokens), np.float32)
    for place, token in enumerate(tokens):
        out[place] = probability(trie, state, token)
        advance(trie, state, token)
    return out


@njit(cache=True, nogil=True)
def probabilities_of_last(trie: Trie, grams: Tokens) -> Floats:
    """For each row, the probability of its last token after the others, with nothing known before them."""
    state = np.zeros(grams.shape[1], np.int32)
    out = np.empty(len(grams), np.float32)
    for row, gram in enumerate(grams):
        if row == 0 or (gram[:-1] != grams[row - 1, :-1]).any():
            state[1:] = -1
            for token in gram[:-1]:
                advance(trie, state, token)
        out[row] = probability(trie, state, gram[-1])
    return out
