"""The pairs of syllables that might rhyme, and what the detector's two networks are told of each."""

import numpy as np

from barsmith.rhyme.phones import VOWELS
from barsmith.rhyme.shipped import Array
from barsmith.rhyme.sound_scores import DISTANCES, WINDOW, SoundScores, nearest_pairs
from barsmith.rhyme.verses import Batch

_MOST_PARTNERS, _MOST_REPEATS = 14, 4
_PROMISING = -0.5
_SCHWA = VOWELS.index("AH")


def candidates(batch: Batch, scores: SoundScores) -> tuple[Array, Array]:
    """Pairs (a, b) with a before b, in another word of its verse, sorted by b and then by nearness."""
    in_verse = batch.position - np.searchsorted(batch.syllable_verse, batch.syllable_verse)
    into_word = batch.position - batch.word_bounds[batch.syllable_word]
    room, in_word = (np.minimum(column, WINDOW).astype(np.int16)[:, None] for column in (in_verse, into_word))
    identity = batch.word["identity"][batch.syllable_word]
    earlier, later = [np.zeros(0, np.intp)], [np.zeros(0, np.intp)]
    for block, band in scores.bands():
        support = np.maximum(band, 0)
        # A poor match is still heard between good ones, and an unstressed one only after a good one.
        promise = band[1:-1] + np.float32(0.6) * (support[:-2] + support[2:])
        passes = (promise > _PROMISING) & (room[block] >= DISTANCES) & (in_word[block] < DISTANCES)
        a, b, rank = nearest_pairs(block, passes, _MOST_PARTNERS)
        keep = (rank < _MOST_REPEATS) | (identity[a] != identity[b])
        earlier.append(a[keep])
        later.append(b[keep])
    return np.concatenate(earlier), np.concatenate(later)


class Features:
    def __init__(self, batch: Batch, scores: SoundScores) -> None:
        self._batch, self._scores = batch, scores
        word, line = batch.syllable_word, batch.syllable_line
        self._to_word_end = batch.word_bounds[word + 1] - 1 - batch.position
        self._to_line_end = batch.line_bounds[line + 1] - 1 - batch.position
        self._from_line_start = batch.position - batch.line_bounds[line]
        self._vowel = np.where(batch.syllable["vowel"] == VOWELS.index("AO"), 0, batch.syllable["vowel"])
        self._of_word = {name: batch.word[name][word] for name in ("identity", "stem", "perfect", "slant")}
        self._starts_rhyme = self._to_word_end + 1 == batch.word["rhyme_syllables"][word]
        self.syllables = self._describe_syllables()

    def _describe_syllables(self) -> Array:
        """[syllable, feature]"""
        batch, word = self._batch, self._batch.syllable_word
        ends_line = np.zeros(len(batch.word_line), bool)
        ends_line[batch.line_word_bounds[1:] - 1] = True
        starts_line = np.roll(ends_line, 1)
        traits = np.array(
            [
                batch.word["function"],
                batch.word["dangling"],
                np.maximum(batch.word["commonness"], 30) / 15 - 3,
                batch.word["ends_lines"] / 15,
                batch.word["starts_lines"] / 15,
            ],
            np.float32,
        )
        stressed = batch.stress > 0
        in_line = self._to_line_end > 0
        columns = [
            *traits[:, word],
            *(np.roll(traits, -1, 1) * ~ends_line)[:, word],
            *(np.roll(traits[[0, 3]], 1, 1) * ~starts_line)[:, word],
            batch.stress == 1,
            batch.stress == 2,
            np.roll(stressed, -1) & in_line,
            np.roll(stressed, 1) & (self._from_line_start > 0),
            self._starts_rhyme,
            self._to_word_end < batch.word["rhyme_syllables"][word],
            self._to_word_end == 0,
            self._to_word_end == 1,
            batch.word["syllables"][word] == 1,
            ends_line[word],
            starts_line[word],
            *(self._to_line_end == n for n in range(3)),
            np.minimum(self._to_line_end, 10) / 5,
            np.minimum(self._from_line_start, 10) / 5,
            np.minimum(np.diff(batch.line_bounds), 20)[batch.syllable_line] / 10,
            batch.syllable["coda"] == 0,
            (self._vowel == _SCHWA) & (batch.syllable["stress"] == 0),
        ]
        return np.array(columns, np.float32).T

    def pairs(self, a: Array, b: Array) -> Array:
        """[pair, feature]"""
        batch, scores, identity = self._batch, self._scores, self._of_word["identity"]
        to_end, from_start = self._to_line_end, self._from_line_start
        distance, lines_apart = b - a, batch.syllable_line[b] - batch.syllable_line[a]
        ahead, behind = np.minimum(to_end[a], to_end[b]), np.minimum(from_start[a], from_start[b])

        def same(column: Array, step: int = 0) -> Array:
            return np.asarray(column.take(a + step, mode="clip") == column.take(b + step, mode="clip"))

        columns = [
            scores.nuclei(a, b) / 3,
            scores.codas(a, b) / 2,
            same(self._vowel),
            same(batch.syllable["coda"]),
        ]
        for step in (-2, -1, 1, 2):
            exists = (ahead >= step) & (behind >= -step) & (distance > abs(step))
            columns += [
                np.maximum(scores(a + step, b + step), -2) / 3 * exists,
                same(self._vowel, step) & exists,
            ]
            if abs(step) == 1:
                columns.append(same(identity, step) & exists)
        starts_rhymes = self._starts_rhyme[a] & self._starts_rhyme[b]
        columns += [
            same(batch.syllable["onset"]),
            same(identity),
            same(self._of_word["stem"]),
            same(self._of_word["perfect"]),
            same(self._of_word["slant"]),
            starts_rhymes,
            same(self._to_word_end),
            same(to_end),
            same(to_end) & (ahead < 3),
            np.minimum(np.abs(from_start[a] - from_start[b]), 6) / 3,
            lines_apart == 0,
            lines_apart == 1,
            np.minimum(lines_apart, 4) / 2,
            distance == 1,
            distance == 2,
            np.log(distance, dtype=np.float32) - 2,
            distance / 24,
        ]
        return np.array(columns, np.float32).T


class Context:
    """What the first network made of a pair's neighbours: rhymes come in runs, and in chains."""

    def __init__(self, batch: Batch, a: Array, b: Array, chances: Array) -> None:
        size = len(batch.position)
        self._keys, self._chances = b * (WINDOW + 1) + b - a, chances
        tables = []
        for end in (a, b):
            best = np.zeros(size, np.float32)
            np.maximum.at(best, end, chances)
            tables += [best, np.log1p(np.bincount(end, chances, size))]
        best = np.maximum(tables[0], tables[2])
        same_line = np.diff(batch.syllable_line) == 0
        tables += [np.append(best[1:] * same_line, 0), np.append(0, best[:-1] * same_line)]
        line_end = batch.line_bounds[batch.syllable_line + 1] - 1
        tables.append(
            np.maximum(best[line_end], best[np.maximum(line_end - 1, batch.line_bounds[batch.syllable_line])])
        )
        self.syllables = np.array(tables, np.float32).T
        self._strongest = np.arange(size)
        strong = chances >= best[b]
        self._strongest[b[strong]] = a[strong]
        strong = chances >= best[a]
        self._strongest[a[strong]] = b[strong]

    def chance(self, a: Array, b: Array) -> Array:
        distance = np.abs(b - a)
        keys = np.maximum(a, b) * (WINDOW + 1) + distance
        found = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.asarray(self._chances[found] * ((self._keys[found] == keys) & (distance <= WINDOW)))

    def pairs(self, a: Array, b: Array) -> Array:
        own = self.chance(a, b)
        columns = [own, np.log(own) / 3, *(self.chance(a + step, b + step) for step in (-2, -1, 1, 2))]
        columns += [self.chance(self._strongest[a], b), self.chance(a, self._strongest[b])]
        return np.array(columns, np.float32).T
