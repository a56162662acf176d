"""How well two syllables rhyme, as log-odds that scripts/estimate-rhyme-scores estimated from real lyrics."""

from collections.abc import Iterator

import numpy as np

from barsmith.rhyme.shipped import Array, read_arrays
from barsmith.rhyme.verses import Batch

WINDOW = 48
"""How many syllables back an inner rhyme is looked for."""

_TABLES = read_arrays("sound-scores.npz")
VOWEL_SCORES, CODA_SCORES = _TABLES["vowels"], _TABLES["codas"]
# By vowel and whether it is stressed.
_NUCLEI = np.kron(VOWEL_SCORES, np.ones((2, 2), np.float32)) + np.tile(_TABLES["stresses"], VOWEL_SCORES.shape)
_BLOCK = 4096
DISTANCES = np.arange(1, WINDOW + 1, dtype=np.int16)


class SoundScores:
    """The score of syllables `a` and `b` is the sum of those of their vowels, their stresses and their codas."""

    def __init__(self, batch: Batch) -> None:
        self._nucleus = (2 * batch.syllable["vowel"] + (batch.stress > 0)).astype(np.intp)
        self._coda = batch.syllable["coda"].astype(np.intp)

    def __call__(self, a: Array, b: Array) -> Array:
        return np.asarray(self.nuclei(a, b) + self.codas(a, b))

    def nuclei(self, a: Array, b: Array) -> Array:
        return _look_up(_NUCLEI, self._nucleus, a, b)

    def codas(self, a: Array, b: Array) -> Array:
        return _look_up(CODA_SCORES, self._coda, a, b)

    def bands(self) -> Iterator[tuple[Array, Array]]:
        """Blocks of syllables, and their scores with those before: [row + 1, distance - 1].

        The first and last rows of scores are those of the block's neighbours.
        """
        size = len(self._coda)
        views = [
            np.lib.stride_tricks.sliding_window_view(np.pad(column, (WINDOW + 1, 1)), WINDOW + 1)[:, ::-1]
            for column in (self._nucleus, self._coda)
        ]
        for start in range(0, size, _BLOCK):
            nuclei, codas = (view[start : start + _BLOCK + 2] for view in views)
            scores = _NUCLEI.take(nuclei[:, :1] * len(_NUCLEI) + nuclei[:, 1:])
            scores += CODA_SCORES.take(codas[:, :1] * len(CODA_SCORES) + codas[:, 1:])
            yield np.arange(start, min(start + _BLOCK, size)), scores


def nearest_pairs(block: Array, passes: Array, most: int) -> tuple[Array, Array, Array]:
    """Of a band's pairs that pass, each syllable's `most` nearest: a, b, and how many of b's are nearer."""
    row, column = np.divmod(np.flatnonzero(passes), WINDOW)
    rank = np.arange(len(row)) - np.searchsorted(row, np.arange(len(block)))[row]
    keep = rank < most
    return (block[row] - column - 1)[keep], block[row[keep]], rank[keep]


def _look_up(table: Array, column: Array, a: Array, b: Array) -> Array:
    return np.asarray(table.take(column.take(a, mode="clip") * len(table) + column.take(b, mode="clip")))
