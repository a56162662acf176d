"""An n-gram model behind the contract."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from barsmith.common.arrays import Floats, Octets, Tokens, unpack_tokens
from barsmith.common.text import split_words
from barsmith.lm.backend import Backend
from barsmith.lm.ngram import query, trie
from barsmith.lm.ngram.walk import walk


class NgramModel(Backend):
    line_break = trie.LINE_BREAK
    unknown = trie.UNKNOWN

    def __init__(self, folder: Path) -> None:
        self._trie, self.vocabulary = trie.load(folder)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: id for id, word in enumerate(self.vocabulary)}

    def spell(self, texts: Sequence[str]) -> list[list[int]]:
        return [[self._ids.get(word, trie.UNKNOWN) for word in reversed(split_words(text))] for text in texts]

    def next_log_probs(self, queries: Sequence[Sequence[bytes]]) -> list[Floats]:
        answers = [np.zeros((len(prefixes), len(self.vocabulary)), np.float32) for prefixes in queries]
        for prefixes, rows in zip(queries, answers, strict=True):
            for prefix, row in zip(prefixes, rows, strict=True):
                query.distribution(self._trie, query.state_after(self._trie, unpack_tokens(prefix)), row)
        return [_log(rows) for rows in answers]

    def token_log_probs(self, tokens: Tokens, topic: str) -> Floats:
        return _log(query.probabilities_in_turn(self._trie, tokens))

    def walk(self, prefix: Tokens, chain: Tokens, min_length: int, masks: Octets, widths: Octets, seed: int) -> Tokens:
        return walk(self._trie, prefix, chain, min_length, masks, widths, np.uint64(seed))

    def export(self) -> Iterator[bytes]:
        from barsmith.lm.ngram.arpa import arpa_pieces

        return arpa_pieces(self._trie, self.vocabulary)


def _log(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore"):  # the start marker's is 0
        return np.log(probabilities, out=probabilities)
