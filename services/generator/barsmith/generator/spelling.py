"""The bridge between the engine's words and a model's tokens: a trie of every way to spell each word."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from barsmith.common.arrays import Flags, Tokens, pack_flags, unpack_flags
from barsmith.generator.word_set import WordSet


class Node(NamedTuple):
    """The spellings from `start` up to `stop` share their first `depth` tokens."""

    start: int
    stop: int
    depth: int


class Spelling(NamedTuple):
    word: int
    text: str
    """As printed, with its leading space if it has one."""


class SpellingTrie:
    """The spellings are sorted, so a node is a range of them."""

    def __init__(
        self,
        spellings: Sequence[Spelling],
        lengths: Tokens,
        tokens: Tokens,
        word_count: int,
        token_count: int,
    ) -> None:
        """`lengths` and `tokens` are the spellings as SpellResponse holds them."""
        table = np.full((len(spellings), lengths.max() + 1), -1, np.int32)
        table[np.arange(table.shape[1]) < lengths[:, None]] = tokens
        order = np.lexsort(table.T[::-1])
        self._columns = np.ascontiguousarray(table[order].T)
        self._spellings = [spellings[index] for index in order.tolist()]
        self._words = np.array([spelling.word for spelling in self._spellings])
        self._word_count, self._token_count = word_count, token_count
        self._first_tokens: WeakKeyDictionary[WordSet, bytes] = WeakKeyDictionary()
        self._members: WeakKeyDictionary[WordSet, Flags] = WeakKeyDictionary()
        self.root = Node(0, len(spellings), 0)

    def first_tokens(self, words: WordSet) -> bytes:
        """The mask of the tokens that start one of `words`."""
        if words not in self._first_tokens:
            self._first_tokens[words] = self._mask(self._columns[0, self._flags(words)[self._words]])
        return self._first_tokens[words]

    def whole_words(self) -> bytes:
        """The mask of the tokens that are a word by themselves."""
        return self._mask(self._columns[0, self._columns[1] < 0])

    def next_tokens(self, node: Node, words: WordSet) -> Tokens:
        """The tokens that lead on from `node` to one of `words`, with repeats."""
        tokens = self._columns[node.depth, node.start : node.stop]
        onward: Tokens = tokens[(tokens >= 0) & self._flags(words)[self._words[node.start : node.stop]]]
        return onward

    def child(self, node: Node, token: int) -> Node:
        column = self._columns[node.depth].data
        start = bisect_left(column, token, node.start, node.stop)
        return Node(start, bisect_left(column, token + 1, start, node.stop), node.depth + 1)

    def spelt(self, node: Node, words: WordSet) -> Spelling | None:
        """The one of `words` that ends at `node`, if any does."""
        spelling = self._spellings[node.start]
        return spelling if self._columns[node.depth, node.start] < 0 and spelling.word in words else None

    def _mask(self, tokens: Tokens) -> bytes:
        flags = np.zeros(self._token_count, np.bool_)
        flags[tokens] = True
        return pack_flags(flags)

    def _flags(self, words: WordSet) -> Flags:
        if words not in self._members:
            self._members[words] = unpack_flags(words.packed(self._word_count), self._word_count)
        return self._members[words]
