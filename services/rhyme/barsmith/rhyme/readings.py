"""Chooses among a word's pronunciations: live, wind and again are read in the way that rhymes."""

import numpy as np

from barsmith.rhyme.rules import REACH
from barsmith.rhyme.shipped import Array

_NEARBY_WORDS = 16


def choose_readings(first: Array, table: Array, has_alternative: Array, verse: Array, line_bounds: Array) -> Array:
    """Each word's row of `table`: the first that rhymes with a line end, or else with a nearby word.

    `first` has each word's likeliest row, which its alternatives follow.
    """
    words = np.flatnonzero(has_alternative[first])
    ends = line_bounds[1:] - 1
    lines = np.searchsorted(ends, words)
    at_end = ends[lines] == words

    def support(rows: Array, chosen: Array, others: Array, key: str) -> Array:
        own, partner = rows[chosen, None], first[others]
        agrees = (table[key][partner] == table[key][own]) & (table["stem"][partner] != table["stem"][own])
        agrees &= (table["function"][partner] == 0) & (verse[others] == verse[words[chosen], None])
        return np.asarray(agrees.any(1))

    near = _around(words, _NEARBY_WORDS, len(first))
    near_ends = {kind: ends[_around(lines[at_end], reach, len(ends))] for kind, reach in REACH.items()}
    readings, rows = first.copy(), first[words]
    best, alive = np.full(len(words), -1), np.ones(len(words), bool)
    while alive.any():
        score = np.zeros(len(words), int)
        score[alive] = support(rows, alive, near[alive], "slant")
        for kind, others in near_ends.items():
            score[at_end] = np.maximum(score[at_end], 2 * support(rows, at_end, others, kind))
        better = alive & (score > best)
        readings[words[better]] = rows[better]
        best[better] = score[better]
        alive &= has_alternative[rows]
        rows = rows + alive
    return readings


def _around(items: Array, reach: int, size: int) -> Array:
    return np.asarray((items[:, None] + np.arange(-reach, reach + 1)).clip(0, size - 1))
