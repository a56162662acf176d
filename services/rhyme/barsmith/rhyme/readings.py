"""Chooses among a word's pronunciations: live, wind and again are read in the way that rhymes."""

import numpy as np

from barsmith.rhyme.rules import REACH
from barsmith.rhyme.shipped import Array

_NEARBY_WORDS = 16
_CHUNK = 10_000


def choose_readings(first: Array, table: Array, has_alternative: Array, verse: Array, line_bounds: Array) -> Array:
    """Each word's row of `table`: the first that rhymes with a line end, or else with a nearby word.

    `first` has each word's likeliest row, which its alternatives follow.
    """
    readings, ends = first.copy(), line_bounds[1:] - 1

    def support(rows: Array, words: Array, others: Array, key: str) -> Array:
        own, partner = rows[:, None], first[others]
        agrees = (table[key][partner] == table[key][own]) & (table["stem"][partner] != table["stem"][own])
        agrees &= (table["function"][partner] == 0) & (verse[others] == verse[words, None])
        return np.asarray(agrees.any(1))

    def merit(rows: Array, words: Array) -> Array:
        score = support(rows, words, _around(words, _NEARBY_WORDS, len(first)), "slant").astype(int)
        lines = np.searchsorted(ends, words)
        last = np.flatnonzero(ends[lines] == words)
        for kind, reach in REACH.items():
            score[last[support(rows[last], words[last], ends[_around(lines[last], reach, len(ends))], kind)]] = 2
        return score

    # A line end keeps its likeliest reading if that makes a slant rhyme with another, however far away.
    _, sound, lines_with = np.unique(table["slant"][first[ends]] ^ verse[ends], return_inverse=True, return_counts=True)
    _, word, repeats = np.unique(table["stem"][first[ends]] ^ verse[ends], return_inverse=True, return_counts=True)
    undecided = np.setdiff1d(np.flatnonzero(has_alternative[first]), ends[lines_with[sound] > repeats[word]])
    for start in range(0, len(undecided), _CHUNK):
        words = undecided[start : start + _CHUNK]
        rows, best = first[words], merit(first[words], words)
        while (more := has_alternative[rows]).any():
            words, rows, best = words[more], rows[more] + 1, best[more]
            score = merit(rows, words)
            readings[words[score > best]] = rows[score > best]
            best = np.maximum(best, score)
    return readings


def _around(items: Array, reach: int, size: int) -> Array:
    return np.asarray((items[:, None] + np.arange(-reach, reach + 1)).clip(0, size - 1))
