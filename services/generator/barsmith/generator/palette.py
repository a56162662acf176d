"""A vocabulary as one style may use it: the words allowed anywhere, and those that can end a rhymed line."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from barsmith.common.arrays import Flags
from barsmith.common.runs import RUN_WORDS, contains, run_hashes
from barsmith.generator.brief import Style
from barsmith.generator.line_plan import LinePlan
from barsmith.generator.vocabulary import Vocabulary
from barsmith.generator.word_set import WordSet, bits_of
from barsmith.v1 import rhyme_pb2

# A rhyme is rich if it has this many common words to spare: enough that one may suit the next line.
_SPARE_PARTNERS = 6
_COMMON = 33
_ECHO = 1  # the column of clash keys that sets nearly all of a class's words apart


class Palette:
    """Sets of words are the bits of an integer."""

    def __init__(self, vocabulary: Vocabulary, style: Style) -> None:
        self.vocabulary, self.style = vocabulary, style
        table = self._table = vocabulary.table
        usable = (table.syllables > 0) & (table.flags & (style.unclean | rhyme_pb2.WORD_FLAG_GUESSED) == 0)
        lengths = np.unique(table.syllables[usable]).tolist()
        self._by_length = {length: bits_of(table.syllables == length) for length in lengths}
        self._anywhere = WordSet(bits_of(usable), self._by_length)

        fitting = [length for length in lengths if self.plan(self._by_length[length]).start]
        self._can_end = usable & np.isin(table.syllables, fitting)
        self._can_end &= table.flags & rhyme_pb2.WORD_FLAG_DANGLING == 0
        self.end_words = bits_of(self._can_end)

        self._can_rhyme = self._can_end & (table.classes[style.rhyme] != 0)
        self._class_of = np.unique(table.classes[style.rhyme], return_inverse=True)[1]
        self._by_class = np.flatnonzero(self._can_rhyme)[np.argsort(self._class_of[self._can_rhyme], kind="stable")]
        self._class_starts = np.r_[0, np.bincount(self._class_of[self._by_class], minlength=len(usable)).cumsum()]
        self.class_sizes = self._distinct_words(self._can_rhyme)
        """For each class, at most how many lines can rhyme in it."""
        self._common_sizes = self._distinct_words(self._can_rhyme & (table.commonness >= _COMMON))

        self._unclean_phrases: dict[str, list[str]] = {}
        for phrase in vocabulary.unclean_phrases:
            if phrase.flag & style.unclean:
                self._unclean_phrases.setdefault(phrase.text.partition(" ")[0], []).append(f" {phrase.text} ")

        self.openers = lru_cache(maxsize=16)(self._openers)
        self.partners = lru_cache(maxsize=4096)(self._partners)
        self._class_words = lru_cache(maxsize=1024)(self._words_of_class)

    def plan(self, end_words: int) -> LinePlan:
        slots = [WordSet(end_words, self._by_length)] + [self._anywhere] * (self.style.max_syllables - 1)
        return LinePlan(slots, self.style.min_syllables, self.vocabulary.right_to_left)

    def sounding_like(self, word: int) -> int:
        """The end words of its rhyme class, whether or not they clash with it."""
        return self._class_words(int(self._class_of[word]))

    def can_fill(self, end_words: int, lines: int) -> bool:
        """Whether `lines` of `end_words`, all of one class, are sure to rhyme with each other."""
        for _ in range(lines - 1):
            if end_words:
                end_words &= self.partners(end_words.bit_length() - 1)
        return bool(end_words) or not lines

    def allows(self, words: Sequence[int]) -> bool:
        """Whether these words, in reading order, are free of unclean phrases and of copied runs."""
        texts = [self.vocabulary.words[word] for word in words]
        for first in self._unclean_phrases.keys() & texts:
            if any(phrase in f" {' '.join(texts)} " for phrase in self._unclean_phrases[first]):
                return False
        known = self.vocabulary.training_runs
        if len(words) < RUN_WORDS or not len(known):
            return True
        return not contains(known, run_hashes(self.vocabulary.hashes.take(words))).any()

    def _openers(self, lines: int) -> tuple[int, int]:
        """The words that can open a rhyme of so many lines: those of rich rhymes, and all of them."""
        rich = self._common_sizes[self._class_of] >= lines + _SPARE_PARTNERS
        enough = self.class_sizes[self._class_of] >= lines
        return bits_of(self._can_rhyme & rich), bits_of(self._can_rhyme & enough)

    def _partners(self, word: int) -> int:
        members = self._members(self._class_of[word])
        return self._bits(members[self._table.rhyme(word, members, self.style.rhyme)])

    def _words_of_class(self, rhyme_class: int) -> int:
        return self._bits(self._members(rhyme_class))

    def _members(self, rhyme_class: int) -> np.ndarray:
        return self._by_class[self._class_starts[rhyme_class] : self._class_starts[rhyme_class + 1]]

    def _bits(self, words: np.ndarray) -> int:
        flags = np.zeros(len(self._class_of), np.bool_)
        flags[words] = True
        return bits_of(flags)

    def _distinct_words(self, among: Flags) -> np.ndarray:
        keys = self._table.clashes[among, _ECHO] + self._class_of[among].astype(np.uint64)
        one_of_each = np.unique(keys, return_index=True)[1]
        return np.bincount(self._class_of[among][one_of_each], minlength=len(among))
