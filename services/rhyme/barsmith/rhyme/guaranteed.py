"""The rhymes that the rules define, which the detector reports whatever its networks think."""

import numpy as np

from barsmith.rhyme.phones import VOWELS
from barsmith.rhyme.rules import REACH
from barsmith.rhyme.shipped import Array
from barsmith.rhyme.verses import Batch

_AA, _AH, _AO, _IH = map(VOWELS.index, ("AA", "AH", "AO", "IH"))
_SCHWA = len(VOWELS)
_LONGEST = 16
_LONGEST_LINE = 64
_NEAREST_ALIKE = 3
_ENDS_ALIKE = 8


class Guaranteed:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        vowel, word = batch.syllable["vowel"], batch.word
        reduced = ((vowel == _AH) | (vowel == _IH)) & (batch.syllable["stress"] == 0)
        self._vowel = np.where(reduced, _SCHWA, np.where(vowel == _AO, _AA, vowel))
        self._carries = (word["function"] == 0) & (word["rhyme_syllables"] > 0)
        self._rhyme_start = batch.word_bounds[1:] - word["rhyme_syllables"]
        latest = np.maximum.accumulate(np.where(self._carries, np.arange(len(self._carries)), -1))
        self._last_carrier = latest[batch.line_word_bounds[1:] - 1]
        self.line_rhyme_start = self._rhyme_start[self._last_carrier]
        """Outside the line, if none of its words can carry a rhyme."""

    def links(self) -> tuple[Array, Array]:
        """Pairs of syllables."""
        spans = [self._between_line_ends(), self._within_lines()]
        a, b, length = (np.concatenate(column) for column in zip(*spans, strict=True))
        step = np.arange(length.sum()) - np.repeat(np.cumsum(length) - length, length)
        return np.repeat(a, length) + step, np.repeat(b, length) + step

    def _between_line_ends(self) -> tuple[Array, Array, Array]:
        """A line's rhyme runs from the stress of its last word that can carry one: hit me, with me."""
        batch, word = self._batch, self._batch.word
        last = batch.line_word_bounds[1:] - 1
        carrier, start = self._last_carrier, self.line_rhyme_start
        length = batch.line_bounds[1:] - start
        lines = np.flatnonzero((carrier >= batch.line_word_bounds[:-1]) & (length <= _LONGEST))
        vowels = self._vowel[start[lines]] + (_SCHWA + 1) * length[lines]  # the loop below compares the rest
        vowels = (_SCHWA + 1) * vowels + self._vowel[batch.line_bounds[1:][lines] - 1]
        keys = vowels, vowels ^ word["closing"][last[lines]]
        x, y = np.hstack([_nearest_alike(lines, key, batch.line_verse[lines], _ENDS_ALIKE) for key in keys])
        keep = length[x] == length[y]
        x, y = x[keep], y[keep]
        for step in range(length[y].max(initial=0)):
            offset = np.minimum(step, length[y] - 1)
            keep = self._vowel[start[x] + offset] == self._vowel[start[y] + offset]
            x, y = x[keep], y[keep]
        allowed = self._may_rhyme(carrier[x], carrier[y])
        keep = allowed & ((word["closing"][last[x]] == word["closing"][last[y]]) | (y - x <= REACH["assonance"]))
        # Far apart, a shared vowel is chance, unless neither line has a better answer.
        answered = np.zeros(len(last), bool)
        answered[x[keep]] = answered[y[keep]] = True
        keep |= allowed & ~answered[x] & ~answered[y]
        return self._grown(start[x[keep]], start[y[keep]], length[y[keep]])

    def _within_lines(self) -> tuple[Array, Array, Array]:
        batch = self._batch
        words = np.flatnonzero(self._carries)
        # Inside a line, one shared vowel is too often chance.
        key = np.where(batch.word["rhyme_syllables"] > 1, batch.word["assonance"], batch.word["slant"])[words]
        x, y = _nearest_alike(words, key, batch.word_line[words], _NEAREST_ALIKE)
        keep = self._may_rhyme(x, y) & (self._rhyme_start[y] - self._rhyme_start[x] <= _LONGEST_LINE)
        x, y = x[keep], y[keep]
        return self._rhyme_start[x], self._rhyme_start[y], batch.word["rhyme_syllables"][y]

    def _may_rhyme(self, x: Array, y: Array) -> Array:
        word = self._batch.word
        differ = (word["stem"][x] != word["stem"][y]) & (word["echo"][x] != word["echo"][y])
        return np.asarray(differ & (word["before_r"][x] == word["before_r"][y]))

    def _grown(self, a: Array, b: Array, length: Array) -> tuple[Array, Array, Array]:
        """Takes spans back to the earliest stress from which their vowels and stresses agree."""
        batch = self._batch
        stressed, weak = batch.stress > 0, batch.word["function"][batch.syllable_word] > 0
        room = np.minimum(*(end - batch.line_bounds[batch.syllable_line[end]] for end in (a, b)))
        grown, alive = np.zeros(len(a), int), np.arange(len(a))
        for step in range(1, _LONGEST):
            alive = alive[room[alive] >= step]
            x, y = a[alive] - step, b[alive] - step
            agree = (self._vowel[x] == self._vowel[y]) & ((stressed[x] == stressed[y]) | weak[x] | weak[y])
            alive, x, y = alive[agree], x[agree], y[agree]
            if not len(alive):
                break
            grown[alive[stressed[x] & stressed[y] & ~weak[x] & ~weak[y]]] = step
        return a - grown, b - grown, length + grown


def _nearest_alike(items: Array, key: Array, scope: Array, count: int) -> Array:
    """Two rows: each item below each of the `count` before it that have its key and scope."""
    order = np.lexsort((key, scope))
    items, key, scope = items[order], key[order], scope[order]
    pairs = []
    for gap in range(1, count + 1):
        alike = (key[gap:] == key[:-gap]) & (scope[gap:] == scope[:-gap])
        pairs.append((items[:-gap][alike], items[gap:][alike]))
    return np.hstack(pairs)
