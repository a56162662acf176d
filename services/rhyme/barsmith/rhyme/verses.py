"""Verses as flat arrays, one entry per word, syllable or line, so that a whole batch is analysed at once."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from barsmith.rhyme.readings import choose_readings
from barsmith.rhyme.shipped import Array
from barsmith.rhyme.words import SILENT, SYLLABLE, WORD, Reading, Vocabulary

_OPENERS = re.compile(r"[(\[{]")
# Within one line, and nested once: a bracket left open is the writer's punctuation.
_ASIDE = re.compile(r"[(\[{](?:[^()\[\]{}]++|[(\[{][^()\[\]{}]*+[)\]}])*+[)\]}]")
_NOT_SPACE = re.compile(r"\S")
_BATCH_CHARACTERS = 150_000
_WINDOW_SYLLABLES, _MARGIN_WORDS = 50_000, 200
_MASK = "\x00"


class Verse(NamedTuple):
    text: str
    heading_lines: Collection[int] = ()


@dataclass
class Tokens:
    """Every whitespace-separated word as typed, lyrics or not."""

    texts: list[str]
    line: Array
    """Counted over the batch, blank lines and headings included."""
    offset: Array
    reading: Array
    readings: list[Reading]
    has_alternative: Array
    """For each of `readings`, whether the next is another way to say the same word."""
    source: Array
    syllables: Array
    verse_lines: Array
    """Where each verse's lines start, and then their number."""


class Batch:
    """Words, syllables and lines are those that are said. Each `*_bounds` has where every item starts, and
    then the total."""

    def __init__(self, verses: Sequence[Verse], vocabulary: Vocabulary) -> None:
        self.size = len(verses)
        self.tokens, self._table = _tokenise(verses, vocabulary)
        tokens = self.tokens
        self._syllables = np.frombuffer(b"".join([reading.syllables for reading in tokens.readings]), SYLLABLE)
        self._find_lines(np.flatnonzero(tokens.syllables))
        first = tokens.reading[self.word_token]
        tokens.reading[self.word_token] = choose_readings(
            first, self._table, tokens.has_alternative, self.word_verse, self.line_word_bounds
        )
        self._find_syllables()

    def windows(self) -> Iterator[tuple["Batch", int, slice]]:
        """Overlapping parts, so that work on pairs of syllables needs no more memory for a very long verse.

        Each comes with where its first syllable is in this batch, and with the slice of its own syllables that
        no other part answers for.
        """
        cuts = np.searchsorted(self.word_bounds, np.arange(0, len(self.position), _WINDOW_SYLLABLES)).tolist()
        for start, end in pairwise([*cuts, len(self.word_token)]):
            window, first = self, max(0, start - _MARGIN_WORDS)
            if len(cuts) > 1:
                window = copy(self)
                window._find_lines(self.word_token[first : end + _MARGIN_WORDS])
                window._find_syllables()
            offset = self.word_bounds[first]
            yield window, offset, slice(self.word_bounds[start] - offset, self.word_bounds[end] - offset)

    def _find_lines(self, word_token: Array) -> None:
        self.word_token = word_token
        self.line_number, self.word_line = np.unique(self.tokens.line[word_token], return_inverse=True)
        self.line_verse = np.searchsorted(self.tokens.verse_lines, self.line_number, "right") - 1
        self.word_verse = self.line_verse[self.word_line]
        self.line_word_bounds = bounds(np.bincount(self.word_line))

    def _find_syllables(self) -> None:
        table, reading = self._table, self.tokens.reading[self.word_token]
        self.word = {name: table[name][reading] for name in WORD.names or ()}
        self.word_bounds = bounds(self.word["syllables"])
        self.line_bounds = self.word_bounds[self.line_word_bounds]
        self.syllable_word = np.repeat(np.arange(len(reading)), self.word["syllables"])
        self.syllable_line = self.word_line[self.syllable_word]
        self.syllable_verse = self.line_verse[self.syllable_line]
        self.position = np.arange(len(self.syllable_word))

        rows = (bounds(table["syllables"])[reading] - self.word_bounds[:-1])[self.syllable_word] + self.position
        self.syllable = {name: self._syllables[name][rows] for name in SYLLABLE.names or ()}
        self.is_weak = ((self.word["function"] > 0) & (self.word["syllables"] == 1))[self.syllable_word]
        """A function word of one syllable, whose stress in the dictionary means nothing."""
        self.stress = np.where(self.is_weak, 0, self.syllable["stress"])

    def per_verse(self, verse: Array, values: Array | None = None) -> Array:
        """The count of items, or the sum of their values, in each verse."""
        return np.bincount(verse, values, self.size)

    def deviation(self, of_lines: Array) -> Array:
        """Each verse's standard deviation of a number that its lines have."""
        lines = self.per_verse(self.line_verse)
        mean = ratio(self.per_verse(self.line_verse, of_lines), lines)
        return np.sqrt(ratio(self.per_verse(self.line_verse, (of_lines - mean[self.line_verse]) ** 2), lines))


def bounds(sizes: Array | Sequence[int]) -> Array:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def ratio(part: Array, whole: Array) -> Array:
    """0 where the whole is."""
    return np.asarray(part / np.where(whole, whole, 1))


def in_batches(verses: Iterable[Verse], vocabulary: Vocabulary) -> Iterator[Batch]:
    """Batches large enough to spread NumPy's overhead, and small enough to stay in the processor's cache."""
    pending: list[Verse] = []
    size = 0
    for verse in verses:
        pending.append(verse)
        size += len(verse.text) + 50
        if size > _BATCH_CHARACTERS:
            yield Batch(pending, vocabulary)
            pending, size = [], 0
    if pending:
        yield Batch(pending, vocabulary)


def _tokenise(verses: Sequence[Verse], vocabulary: Vocabulary) -> tuple[Tokens, Array]:
    typed: list[list[str]] = []
    said: list[list[str]] = []
    verse_lines = [0]
    for text, headings in verses:
        lines = text.split("\n")
        words = [line.split() for line in lines]
        typed += words
        if headings or _OPENERS.search(text):
            words = [_lyrics_of(line, number in headings) for number, line in enumerate(lines)]
        said += words
        verse_lines.append(len(typed))
    spellings = list(chain.from_iterable(said))
    distinct = list(dict.fromkeys(spellings))
    types = [*vocabulary.read(distinct), SILENT]
    index = dict(zip(distinct, range(len(distinct)), strict=True))
    kind = np.fromiter(map(index.__getitem__, spellings), np.int64, len(spellings))
    readings = [reading for token in types for reading in token.readings]
    table = np.frombuffer(b"".join([reading.record for reading in readings]), WORD)
    firsts = bounds([len(token.readings) for token in types])
    reading = firsts[kind]
    tokens = Tokens(
        texts=list(chain.from_iterable(typed)),
        line=np.repeat(np.arange(len(typed)), [len(words) for words in typed]),
        offset=np.array([token.offset for token in types])[kind],
        reading=reading,
        readings=readings,
        has_alternative=~np.isin(np.arange(1, len(readings) + 1), firsts),
        source=table["source"][reading],
        syllables=table["syllables"][reading],
        verse_lines=np.array(verse_lines),
    )
    return tokens, table


def _lyrics_of(line: str, is_heading: bool) -> list[str]:
    """The line's words, letter for letter, with a mask over whatever is not lyrics."""
    if is_heading:
        return [_MASK] * len(line.split())
    return _ASIDE.sub(lambda aside: _NOT_SPACE.sub(_MASK, aside[0]), line).split()
