"""Interpolated Kneser-Ney estimation, with one discount per order."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from barsmith.common.arrays import Tokens
from barsmith.lm.ngram.trie import LINE_BREAK, MARKERS, VERSE_END, VERSE_START, Trie

# For a corpus too small to have n-grams seen once and twice, from which a discount is estimated.
_FALLBACK_DISCOUNT = 0.75


class _Level(NamedTuple):
    """The distinct n-grams of one length, sorted. Indices count from the start of the level below."""

    parent: Tokens
    suffix: Tokens
    token: Tokens
    occurrences: Tokens


def encode(verses: Iterable[Sequence[str]]) -> tuple[Tokens, list[str]]:
    """One stream of tokens, with the lines in order and each read right to left; and its vocabulary."""
    ids = defaultdict(count(len(MARKERS)).__next__, {marker: id for id, marker in enumerate(MARKERS)})
    tokens: list[int] = []
    for lines in verses:
        tokens.append(VERSE_START)
        for line in lines:
            tokens.extend(map(ids.__getitem__, reversed(line.split())))
            tokens.append(LINE_BREAK)
        tokens.append(VERSE_END)
    return np.array(tokens, np.int32), list(ids)


def estimate(tokens: Tokens, vocabulary_size: int, order: int, on_level: Callable[[int], None]) -> Trie:
    levels = _count(tokens, vocabulary_size, order, on_level)
    starts = np.cumsum([0, 1, *(len(level.token) for level in levels)], dtype=np.int32)
    share, cumulative = np.zeros((2, starts[-1]), np.float32)
    first_child, backoff = np.full(starts[-2] + 1, starts[-1], np.int32), np.ones(starts[-2], np.float32)
    opens_verse = levels[0].token == VERSE_START
    for length, level in enumerate(levels, 1):
        nodes, parents = slice(*starts[length : length + 2]), slice(*starts[length - 1 : length + 1])
        counts = level.occurrences
        if length > 1:
            opens_verse = opens_verse[level.parent]
        if length < order:  # below the top, count the distinct tokens seen before it, where there can be any
            continuations = np.bincount(levels[length].suffix, minlength=len(counts))
            counts = np.where(opens_verse, counts * (length > 1), continuations)

        parent_count = parents.stop - parents.start
        totals = np.bincount(level.parent, counts, parent_count)
        children = np.bincount(level.parent, minlength=parent_count)
        shares = np.maximum(counts - _discount(counts), 0) / totals[level.parent]
        left_over = 1 - np.bincount(level.parent, shares, parent_count)
        if length == 1:  # nothing is shorter: what is left is spread over every token that can be written
            shares += left_over * ~opens_verse / (vocabulary_size - 1)
            left_over[:] = 0

        first = np.cumsum(children) - children
        running = np.cumsum(shares)
        share[nodes], cumulative[nodes] = shares, running - (running - shares)[first[level.parent]]
        first_child[parents], backoff[parents] = nodes.start + first, left_over
    token = np.concatenate([np.zeros(1, np.int32), *(level.token for level in levels)])
    return Trie(starts, token, share, cumulative, first_child, backoff)


def _count(tokens: Tokens, vocabulary_size: int, order: int, on_level: Callable[[int], None]) -> list[_Level]:
    root = np.zeros(vocabulary_size, np.int32)
    occurrences = np.bincount(tokens, minlength=vocabulary_size).astype(np.int32)
    levels = [_Level(root, root, np.arange(vocabulary_size, dtype=np.int32), occurrences)]
    gram_at = tokens  # the index, in the last level, of the n-gram that starts at each place
    places = np.arange(len(tokens))
    for length in range(2, order + 1):
        on_level(length - 1)
        places = places[tokens[places + length - 2] != VERSE_END]
        keys = gram_at[places].astype(np.int64) * vocabulary_size + tokens[places + length - 1]
        grams, index, counts = np.unique(keys, return_inverse=True, return_counts=True)
        suffix = np.empty(len(grams), np.int32)
        suffix[index] = gram_at[places + 1]
        parent, token = np.divmod(grams, vocabulary_size)
        levels.append(_Level(parent.astype(np.int32), suffix, token.astype(np.int32), counts.astype(np.int32)))
        gram_at = np.zeros_like(tokens)
        gram_at[places] = index
    return levels


def _discount(counts: Tokens) -> float:
    once, twice = np.count_nonzero(counts == 1), np.count_nonzero(counts == 2)
    return float(once / (once + 2 * twice)) if once and twice else _FALLBACK_DISCOUNT
