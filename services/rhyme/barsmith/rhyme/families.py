"""Groups rhyming syllables into families, and line ends into a scheme."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from barsmith.rhyme.guaranteed import Guaranteed
from barsmith.rhyme.networks import Links, likely_links
from barsmith.rhyme.shipped import Array
from barsmith.rhyme.verses import Batch

# Two groups merge if one link between them is this likely, and their nearby members are on average.
_STRONGEST, _AVERAGE, _NEARBY = 0.34, 0.26, 28
_MOST_ROUNDS = 40
_LONGEST_TAIL = 4
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWYZ"


class Rhymes(NamedTuple):
    family: Array
    """For each syllable: from 1 in each verse, or 0."""
    scheme: Array
    """For each line: likewise."""


def detect(batch: Batch, weights: Mapping[str, Array]) -> Rhymes:
    if not len(batch.position):
        return Rhymes(batch.position, batch.position)
    guaranteed = Guaranteed(batch)
    heard = [
        offset + _cluster(likely_links(window, weights), len(window.position))[own]
        for window, offset, own in batch.windows()
    ]
    root = _connect(_connect(batch.position, batch.position, np.concatenate(heard)), *guaranteed.links())
    family = np.where(_is_rhyme(batch, root), root + 1, 0)
    scheme = _scheme(batch, family, guaranteed.line_rhyme_start)
    return Rhymes(_renumber(family, batch.syllable_verse), _renumber(scheme, batch.line_verse))


def scheme_letter(number: int) -> str:
    lap, letter = divmod(number - 1, len(_LETTERS))
    return f"{_LETTERS[letter]}{lap + 1 if lap else ''}" if number else "X"


def _cluster(links: Links, size: int) -> Array:
    """Average-linkage clustering. Each round merges every two groups that are each other's best."""
    strong = links.chance > _STRONGEST
    is_member = np.zeros(size, bool)
    is_member[links.a[strong]] = is_member[links.b[strong]] = True
    members = np.flatnonzero(is_member)
    # Nearby members with no link between them count as evidence against.
    counts = np.searchsorted(members, members + _NEARBY, "right") - np.arange(1, len(members) + 1)
    near_a = np.repeat(np.arange(len(members)), counts)
    near_b = near_a + 1 + np.arange(len(near_a)) - np.repeat(np.cumsum(counts) - counts, counts)
    is_near = links.b - links.a <= _NEARBY
    used = strong | (is_near & is_member[links.a] & is_member[links.b])
    a, b = np.append(members[near_a], links.a[used]), np.append(members[near_b], links.b[used])
    total: Array = np.append(np.zeros(len(near_a)), links.chance[used])
    count: Array = np.append(np.ones(len(near_a)), ~is_near[used])
    peak = total
    root = np.arange(size)
    # Only groups that strong links could ever join need weighing.
    reachable = _connect(root, links.a[strong], links.b[strong])
    keep = reachable[a] == reachable[b]
    for _ in range(_MOST_ROUNDS):
        if not keep.any():
            break
        keys = (np.minimum(a, b) * size + np.maximum(a, b))[keep]
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        total, count = (np.add.reduceat(column[keep][order], starts) for column in (total, count))
        peak = np.maximum.reduceat(peak[keep][order], starts)
        a, b = np.divmod(keys[order[starts]], size)
        ready = np.flatnonzero((peak > _STRONGEST) & (total >= _AVERAGE * count))
        if not len(ready):
            break
        # Ties are broken unevenly, or a chant would merge one pair a round.
        merit = peak[ready] + 1e-4 * ((b - a)[ready] * 0.754877 % 1) + 1e-5 * (count[ready] % 7)
        best = np.zeros(size)
        np.maximum.at(best, a[ready], merit)
        np.maximum.at(best, b[ready], merit)
        mutual = ready[(merit == best[a[ready]]) & (merit == best[b[ready]])]
        root = _connect(root, a[mutual], b[mutual])
        a, b = root[a], root[b]
        keep = a != b
    return root


def _connect(root: Array, a: Array, b: Array) -> Array:
    """Merges the groups of each a and b. A group's root is its first member."""
    root = root.copy()
    while (apart := root[a] != root[b]).any():
        a, b = root[a[apart]], root[b[apart]]
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(shorter := root[root], root):
            root = shorter
    return root


def _is_rhyme(batch: Batch, root: Array) -> Array:
    """A word that is only repeated does not rhyme, unless it is the tail of a rhyme: hit me, with me."""
    identity = batch.word["identity"][batch.syllable_word]
    is_rhyme = np.bincount(root, identity != identity[root], len(root))[root] > 0
    continues = np.diff(batch.syllable_line, prepend=-1) == 0
    for _ in range(_LONGEST_TAIL):
        follows = np.roll(is_rhyme, 1) & continues
        is_rhyme |= follows & (np.bincount(root, follows, len(root))[root] > 1)
    return is_rhyme


def _scheme(batch: Batch, family: Array, rhyme_start: Array) -> Array:
    """Each line takes the first of its closing syllables' families that another line's end also has."""
    last, last_word = batch.line_bounds[1:] - 1, batch.line_word_bounds[1:] - 1
    last_stress = last + 1 - np.maximum(batch.word["rhyme_syllables"][last_word], 1)
    is_close = (rhyme_start >= batch.line_bounds[:-1]) & (rhyme_start <= last) & (last - rhyme_start < _LONGEST_TAIL)
    first, second, third = family[[np.where(is_close, rhyme_start, last_stress), last_stress, last],]
    distinct = [first, second * (second != first), third * (third != first) * (third != second)]
    is_shared = np.bincount(np.concatenate(distinct)) > 1
    is_shared[0] = False
    scheme = np.select([is_shared[first], is_shared[second], is_shared[third]], [first, second, third])
    scheme = np.where(np.bincount(scheme)[scheme] > 1, scheme, 0)
    return _split_distant(scheme.tolist(), batch.word["closing"][last_word].tolist())


def _split_distant(scheme: list[int], closings: list[int]) -> Array:
    """Couplets that share only a vowel, with other lines between them, get a letter each."""
    latest: dict[int, tuple[int, int]] = {}
    by_closing: dict[tuple[int, int], int] = {}
    letters = []
    for line, family in enumerate(scheme):
        before, letter = latest.get(family, (line, line + 1))
        starts_anew = line - before > 2 and closings[line] != closings[before]
        if starts_anew and scheme[line + 1 : line + 2] == [family] and before + 1 != letter:
            letter = line + 1
        if line - before > 2:
            letter = by_closing.get((family, closings[line]), letter)
        latest[family], by_closing[family, closings[line]] = (line, letter), letter
        letters.append(letter if family else 0)
    return np.array(letters)


def _renumber(labels: Array, verse: Array) -> Array:
    """From 1 in each verse, as they first appear."""
    labelled = np.flatnonzero(labels)
    _, first, inverse = np.unique(labels[labelled], return_index=True, return_inverse=True)
    is_first = np.zeros(len(labels), int)
    is_first[labelled[first]] = 1
    seen = np.cumsum(is_first)
    before_verse = (seen - is_first)[np.searchsorted(verse, verse[labelled])]
    numbers = np.zeros(len(labels), int)
    numbers[labelled] = seen[labelled[first]][inverse] - before_verse
    return numbers
