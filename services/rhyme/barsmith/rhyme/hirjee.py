"""Hirjee and Brown's rhyme detector and style features (2010), kept apart from our own detector so that
their figures stay comparable."""

from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from barsmith.rhyme.shipped import Array
from barsmith.rhyme.sound_scores import DISTANCES, WINDOW, SoundScores, nearest_pairs
from barsmith.rhyme.verses import Batch, ratio

_ANCHOR, _MEAN, _ALONE = 1.0, 2.7, 3.6
_END_SYLLABLES, _END_LENIENCE = 3, 0.4
_JUMPS = (2, 3)
_EVEN = 0.85
_MOST_ANCHORS = 8  # only a chant has more


class Spans(NamedTuple):
    """Rhymes between the `length` syllables from `a` and those from `b`, sorted by b."""

    a: Array
    b: Array
    length: Array


def find_rhymes(batch: Batch) -> Spans:
    scores, line = SoundScores(batch), batch.syllable_line
    stressed = batch.stress > 0
    to_end = batch.line_bounds[line + 1] - batch.position  # counting the syllable itself
    grown = (_grow(a, b, scores, line, stressed, to_end) for a, b in _anchors(batch, scores))
    return _select(grown, line.tolist())


def _grow(a: Array, b: Array, scores: SoundScores, line: Array, stressed: Array, to_end: Array) -> Spans:
    at_ends = (line[a] != line[b]) & (to_end[a] == to_end[b]) & (to_end[b] <= _END_SYLLABLES)
    keep = stressed[a] | stressed[b] | (at_ends & (to_end[b] == 1))
    a, b, at_ends = a[keep], b[keep], at_ends[keep]
    room = np.minimum(np.minimum(to_end[a], to_end[b]), b - a)
    own = scores(a, b)
    length, total = np.ones(len(a), int), own.copy()
    # A strong pair reaches over weak syllables to the next strong one.
    running = own.copy()
    for step in range(1, max(_JUMPS) + 1):
        score = scores(a + step, b + step)
        running += score
        if step in _JUMPS:
            there = stressed.take(a + step, mode="clip") & stressed.take(b + step, mode="clip")
            jumps = (room > step) & (np.minimum(own, score) >= _ALONE) & (there | stressed[a] & stressed[b])
            length[jumps], total[jumps] = step + 1, running[jumps]
    needed = np.where(at_ends, _END_LENIENCE * _MEAN, _MEAN)
    alive = np.arange(len(a))
    while len(alive := alive[length[alive] < room[alive]]):
        score = scores(a[alive] + length[alive], b[alive] + length[alive])
        grows = (total[alive] + score >= needed[alive] * (length[alive] + 1)) | (score > _ALONE)
        alive = alive[grows]
        total[alive] += score[grows]
        length[alive] += 1
    keep = (length > 1) | at_ends | ((own > _ALONE) & stressed[a] & stressed[b])
    return Spans(a[keep], b[keep], length[keep])


def _anchors(batch: Batch, scores: SoundScores) -> Iterator[tuple[Array, Array]]:
    """Pairs over the anchor threshold, in one line or two adjacent ones, sorted by b and then by nearness."""
    follows = np.diff(batch.line_verse, prepend=-1) == 0
    reach = batch.position - batch.line_bounds[np.arange(len(follows)) - follows][batch.syllable_line]
    reach = np.minimum(reach, WINDOW).astype(np.int16)[:, None]
    for block, band in scores.bands():
        yield nearest_pairs(block, (band[1:-1] > _ANCHOR) & (reach[block] >= DISTANCES), _MOST_ANCHORS)[:2]


def _select(blocks: Iterable[Spans], line: list[int]) -> Spans:
    """Keeps a syllable's nearest rhyme and any longer one, then joins those that overlap or touch."""
    longest, nearest = [0] * len(line), [WINDOW + 1] * len(line)
    firsts, seconds, lengths = array("q"), array("q"), array("q")
    latest: dict[int, int] = {}  # by distance, the index of the last rhyme kept
    for spans in blocks:
        for a, b, length in zip(*(column.tolist() for column in spans), strict=True):
            distance = b - a
            if length <= longest[b] and distance >= nearest[b]:
                continue
            longest[b : b + length], nearest[b : b + length] = [length] * length, [distance] * length
            if (last := latest.get(distance)) is not None:
                start = seconds[last]
                touches = a + length <= start and b <= start + lengths[last]
                if touches and line[a] == line[firsts[last]] and line[b] == line[start]:
                    lengths[last] = max(lengths[last], b + length - start)
                    continue
            latest[distance] = len(firsts)
            firsts.append(a)
            seconds.append(b)
            lengths.append(length)
    return Spans(*(np.frombuffer(column, np.int64) for column in (firsts, seconds, lengths)))


def style(batch: Batch) -> dict[str, Array]:
    """For each verse, `hirjee_density` and the fields of HirjeeStyle."""
    a, b, length = spans = find_rhymes(batch)
    verse, first, second = batch.syllable_verse[b], batch.syllable_line[a], batch.syllable_line[b]
    line_length = np.diff(batch.line_bounds)
    lines, syllables = batch.per_verse(batch.line_verse), batch.per_verse(batch.syllable_verse)
    rhymes = batch.per_verse(verse)

    def total(values: Array) -> Array:
        return batch.per_verse(verse, values)

    scores, vowel, coda = SoundScores(batch), batch.syllable["vowel"], batch.syllable["coda"]
    score, is_perfect, alive = np.zeros(len(a)), np.ones(len(a), bool), np.arange(len(a))
    for step in range(length.max(initial=0)):
        alive = alive[length[alive] > step]
        x, y = a[alive] + step, b[alive] + step
        score[alive] += scores(x, y)
        is_perfect[alive] &= (vowel[x] == vowel[y]) & (coda[x] == coda[y])

    inside = first == second
    to_end = batch.line_bounds[first + 1] - a
    from_end = ~inside & (to_end <= _END_SYLLABLES)
    is_end = from_end & (to_end == batch.line_bounds[second + 1] - b)
    ends, growth = total(is_end), line_length[second] / line_length[first]
    per_line = {
        "novel_word_proportion": batch.per_verse(batch.line_verse, _novel_shares(batch)),
        "syllables_per_line": syllables,
        "rhymes_per_line": rhymes,
        "end_pairs_per_line": ends,
        "line_internals_per_line": total(inside),
        "links_per_line": total(from_end & ~is_end),
        "bridges_per_line": total(~inside & ~from_end),
        "compounds_per_line": total(inside & _is_enclosed(spans, first)),
        "chaining_per_line": total(length * (inside & (a + length == b))),
    }
    sizes = ("singles", "doubles", "triples", "quads", "longs")
    return {
        "hirjee_density": ratio(total(length), syllables),
        "syllables_per_word": ratio(syllables, batch.per_verse(batch.word_verse)),
        "syllable_variation": batch.deviation(line_length),
        "rhymes_per_syllable": ratio(rhymes, syllables),
        "end_pairs_grown": ratio(total(is_end & (growth > 1 / _EVEN)), ends),
        "end_pairs_shrunk": ratio(total(is_end & (growth < _EVEN)), ends),
        "end_pairs_even": ratio(total(is_end & (growth >= _EVEN) & (growth <= 1 / _EVEN)), ends),
        "average_end_score": ratio(total(score * is_end), ends),
        "average_end_syllable_score": ratio(total(score * is_end), total(length * is_end)),
        "perfect_rhymes": ratio(total(is_perfect), rhymes),
        **{f"{name}_per_rhyme": ratio(total(length.clip(max=5) == n), rhymes) for n, name in enumerate(sizes, 1)},
        **{name: ratio(value, lines) for name, value in per_line.items()},
    }


def _novel_shares(batch: Batch) -> Array:
    """For each line, the share of its words that the line before lacks."""
    _, word = np.unique(batch.word["identity"], return_inverse=True)
    # A gap between verses, so that a first line has no line before it.
    keys = word * (len(batch.line_verse) + batch.size + 1) + batch.word_line + batch.word_verse + 1
    return ratio(np.bincount(batch.word_line, ~np.isin(keys - 1, keys)), np.diff(batch.line_word_bounds))


def _is_enclosed(spans: Spans, line: Array) -> Array:
    """Whether a rhyme lies between the two parts of another that starts in its line."""
    a, b, length = spans
    # Indexed by syllable: the furthest second part among the rhymes whose first part has ended by then.
    size = int((b + length).max(initial=0)) + 1
    furthest = np.zeros(size, int)
    np.maximum.at(furthest, a + length, line * size + b)
    return np.asarray(np.maximum.accumulate(furthest)[a] >= line * size + b + length)
