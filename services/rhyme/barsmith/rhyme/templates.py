"""Shapes for the generator to fill: the flow of one verse, and the thesis's templates of line pairs."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from barsmith.rhyme import hirjee
from barsmith.rhyme.phones import stresses_of
from barsmith.rhyme.shipped import Array
from barsmith.rhyme.verses import Batch

_LONGEST_RUN = 6
_MOST_WORDS = 128  # in a pair of lines

Pattern = tuple[tuple[int, ...], tuple[int, ...]]
"""For each word of two lines, the number of its rhyme, or 0."""


class Template(NamedTuple):
    rhymes: Pattern
    stresses: list[str]
    """For each word of both lines."""
    pairs: int


class Run(NamedTuple):
    start: int
    syllables: int
    group: int


def stress_marks(batch: Batch) -> str:
    """A character for each syllable of the batch: 1, 0, or x for either."""
    return "".join(np.where(batch.is_weak, "x", np.where(batch.stress > 0, "1", "0")).tolist())


def rhyme_runs(batch: Batch, family: Array) -> list[Run]:
    """In a batch of one verse, the runs from a stress on whose families recur. Longer runs are taken first."""
    left, line = family.tolist(), batch.syllable_line.tolist()
    starts = np.flatnonzero((family > 0) & (batch.stress > 0)).tolist()
    found: list[tuple[int, tuple[int, ...]]] = []
    for size in range(_LONGEST_RUN, 0, -1):
        places = defaultdict(list)
        for start in starts:
            key = tuple(left[start : start + size])
            # A run that comes back to its first family is a shorter one, twice: cat hat.
            if len(set(key) - {0}) == size and line[start] == line[start + size - 1]:
                places[key].append(start)
        for key, group in places.items():
            free = [start for start in group if all(left[start : start + size])]
            for start in free if len(free) > 1 else ():
                left[start : start + size] = [0] * size
                found.append((start, key))
    numbers: dict[tuple[int, ...], int] = {}
    return [Run(start, len(key), numbers.setdefault(key, len(numbers) + 1)) for start, key in sorted(found)]


class TemplateCollector:
    def __init__(self, seed: int) -> None:
        self._chance = random.Random(seed)
        self._counts: Counter[Pattern] = Counter()
        self._stresses: dict[Pattern, list[str]] = {}

    def add(self, batch: Batch) -> None:
        readings = batch.tokens.reading[batch.word_token]
        for pattern, words in _patterns(batch):
            self._counts[pattern] += 1
            if self._chance.randrange(self._counts[pattern]) == 0:  # each pair so far is as likely to be kept
                sounds = (batch.tokens.readings[reading].sounds for reading in readings[words])
                self._stresses[pattern] = [stresses_of(word).replace("2", "1") for word in sounds]

    def templates(self) -> list[Template]:
        """Commonest first."""
        recurring = ((pattern, pairs) for pattern, pairs in self._counts.most_common() if pairs > 1)
        return [Template(pattern, self._stresses[pattern], pairs) for pattern, pairs in recurring]


def _patterns(batch: Batch) -> Iterator[tuple[Pattern, slice]]:
    """Of each two adjacent lines whose last words rhyme, by Hirjee and Brown's detector as in the thesis."""
    a, b, length = hirjee.find_rhymes(batch)
    word, word_line, line_words = (
        batch.syllable_word,
        batch.word_line.tolist(),
        batch.line_word_bounds.tolist(),
    )
    words_a, words_b = word[a + length - 1] - word[a] + 1, word[b + length - 1] - word[b] + 1
    keep = (words_a == words_b) & (word[a] != word[b])
    links: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
    for x, y, words in zip(word[a][keep].tolist(), word[b][keep].tolist(), words_a[keep].tolist(), strict=True):
        links[word_line[x], word_line[y]] += [(x + step, y + step) for step in range(words)]
    for first, second in [lines for lines in links if lines[0] != lines[1]]:
        start, middle, end = line_words[first : second + 2]
        if end - start > _MOST_WORDS:
            continue
        groups: dict[int, list[int]] = {}
        for x, y in (*links[first, first], *links[first, second], *links[second, second]):
            larger, smaller = sorted((groups.setdefault(x, [x]), groups.setdefault(y, [y])), key=len)[::-1]
            if larger is not smaller:
                larger += smaller
                groups.update(dict.fromkeys(smaller, larger))
        if middle - 1 in groups and groups[middle - 1] is groups.get(end - 1):
            numbers: dict[int, int] = {}
            pattern = tuple(
                numbers.setdefault(groups[at][0], len(numbers) + 1) if at in groups else 0 for at in range(start, end)
            )
            yield (pattern[: middle - start], pattern[middle - start :]), slice(start, end)
