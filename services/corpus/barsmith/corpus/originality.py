"""How much of a text was written before: an index of a corpus's training verses."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from barsmith.common.runs import RUN_WORDS, Hashes, contains, run_hashes
from barsmith.corpus.words import Words, as_words, distinct

_SHORTEST_RUN = 3
_WORD_BYTES = 4


class Run(NamedTuple):
    words: list[str]
    verse: int


class Finding(NamedTuple):
    trigrams: int
    copied_trigrams: int
    lines: int
    copied_lines: int
    longest: Run | None


class Index:
    """Each part is built when it is first needed."""

    def __init__(self, verses: Sequence[str]) -> None:
        self._words = as_words(verses)

    @cached_property
    def six_word_runs(self) -> Hashes:
        return distinct(run_hashes(self._words.hashes(), self._words.lines))

    @cached_property
    def _trigrams(self) -> Hashes:
        return distinct(run_hashes(self._words.hashes(), self._words.lines, 3))

    @cached_property
    def _suffixes(self) -> "_Suffixes":
        return _Suffixes(self._words)

    def check(self, texts: Sequence[str]) -> list[Finding]:
        """`texts` are normalised."""
        words = as_words(texts)
        hashes = words.hashes()

        def per_text(places: NDArray[np.intp]) -> list[int]:
            return list(np.bincount(words.texts[places], minlength=len(texts)).tolist())

        def one_per_line(places: NDArray[np.intp]) -> NDArray[np.intp]:
            return places[np.diff(words.lines[places], prepend=-1) > 0]

        def starts(length: int) -> NDArray[np.intp]:
            return np.flatnonzero(words.lines[length - 1 :] == words.lines[: 1 - length])

        copied = starts(3)[contains(self._trigrams, run_hashes(hashes, words.lines, 3))]
        runs = starts(RUN_WORDS)[contains(self.six_word_runs, run_hashes(hashes, words.lines))]
        places = (starts(3), copied, one_per_line(np.arange(len(hashes))), one_per_line(runs))
        longest = self._suffixes.longest_runs(words, len(texts))
        return [Finding(*row) for row in zip(*map(per_text, places), longest, strict=True)]


class _Suffixes:
    """A suffix array over the verses' words."""

    def __init__(self, words: Words) -> None:
        self._numbers = {word: number for number, word in enumerate(words.vocabulary)}
        self._trigrams = distinct(run_hashes(words.hashes(), words.texts, _SHORTEST_RUN))
        # Each verse ends in a word of its own, so that no run goes on into the next.
        ends = np.flatnonzero(np.diff(words.texts, append=-1)) + 1
        ids = np.insert(words.ids, ends, len(words.vocabulary) + np.arange(len(ends)))
        self._ends = ends + np.arange(len(ends))
        self._order = _sorted_suffixes(ids).data
        self._text = ids.astype(">u4").tobytes()  # big-endian: bytes then compare as the words do

    def longest_runs(self, words: Words, count: int) -> list[Run | None]:
        numbers = np.array([self._numbers.get(word, 2**32 - 1) for word in words.vocabulary], ">u4")
        query = numbers[words.ids].tobytes()
        known = contains(self._trigrams, run_hashes(words.hashes(), length=_SHORTEST_RUN))
        known &= words.texts[_SHORTEST_RUN - 1 :] == words.texts[: 1 - _SHORTEST_RUN]
        # A run can only lie within a stretch of known trigrams. The longest, taken first, rules out most.
        starts, stops = np.flatnonzero(np.diff(known, prepend=False, append=False)).reshape(-1, 2).T
        order = np.argsort(starts - stops, kind="stable")
        stretches = np.stack([words.texts[starts], starts, stops + _SHORTEST_RUN - 1])[:, order].T.tolist()
        best = [(0, _SHORTEST_RUN - 1, -1)] * count
        for text, start, stop in stretches:
            while start + (length := best[text][1] + 1) <= stop:
                place = self._find(query[_WORD_BYTES * start : _WORD_BYTES * (start + length)])
                if place < 0:
                    start += 1
                else:
                    best[text] = (start, length, place)
        return [
            Run([words.vocabulary[i] for i in words.ids[at : at + size]], int(self._ends.searchsorted(place)))
            if place >= 0
            else None
            for at, size, place in best
        ]

    def _find(self, run: bytes) -> int:
        text, size = self._text, len(run)
        rank = bisect_left(self._order, run, key=lambda at: text[_WORD_BYTES * at : _WORD_BYTES * at + size])
        is_there = rank < len(self._order) and text.startswith(run, _WORD_BYTES * self._order[rank])
        return self._order[rank] if is_there else -1


def _sorted_suffixes(ids: NDArray[np.int32]) -> NDArray[np.int32]:
    """Prefix doubling, sorting again only the suffixes that are still tied. The last id must be unique."""
    order = np.arange(len(ids), dtype=np.int32)
    ranks, tied, depth = ids.copy(), order.copy(), 1
    while len(tied):
        suffixes = order[tied]
        keys = ranks[suffixes].astype(np.int64) << 32
        keys |= ranks.take(suffixes + depth, mode="clip")
        suffixes = order[tied] = suffixes[keys.argsort()]
        keys.sort()
        is_first = np.ones(len(keys) + 1, bool)
        is_first[1:-1] = keys[1:] != keys[:-1]
        ranks[suffixes] = np.maximum.accumulate(tied * is_first[:-1])
        tied, depth = tied[~(is_first[:-1] & is_first[1:])], 2 * depth
    return order
