"""Everything that analysis needs of a word, worked out once for each spelling."""

import struct
import zlib
from array import array
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from barsmith.rhyme.lexicon import Entry, Lexicon
from barsmith.rhyme.phones import CODE, Sounds, decode, syllables_of, vowels_of
from barsmith.rhyme.rules import closing_classes, echo_of, is_before_r, rhyme_of, split_at_stress
from barsmith.rhyme.shipped import read_lines
from barsmith.rhyme.spelling import find_core, syllable_spans, to_ascii
from barsmith.rhyme.word_classes import is_dangling, is_function_word

# Packed records, so that a batch's table is one join of bytes. Keys are hashes that last one process.
WORD = np.dtype(
    [(name, np.int64) for name in ("identity", "stem", "echo", "perfect", "slant", "assonance", "closing")]
    + [(name, np.int64) for name in ("syllables", "rhyme_syllables", "source", "function", "dangling")]
    + [(name, np.int64) for name in ("commonness", "ends_lines", "starts_lines", "before_r")]
)
SYLLABLE = np.dtype([(name, np.int32) for name in ("vowel", "stress", "onset", "coda", "start", "end")])

CODAS = ["", *read_lines("codas.txt.gz")]
"""The clusters that close a syllable in common words."""

_CODA_IDS = {coda: index for index, coda in enumerate(CODAS)}
_FIRST_VOWEL = ord(CODE["AA0"])
_pack_word = struct.Struct(f"{WORD.itemsize // 8}q").pack
# For rap's common words: ten times the log-odds of ending and of starting a line, against the average word.
_LINE_HABITS = {word: (int(end), int(start)) for word, end, start in map(str.split, read_lines("line-habits.txt.gz"))}
_CACHED_TOKENS, _LONGEST_TOKEN = 100_000, 500


class Reading(NamedTuple):
    """One pronunciation of a word."""

    sounds: Sounds
    arpabet: str
    record: bytes
    syllables: bytes


class Token(NamedTuple):
    offset: int
    """Of the word, past any opening punctuation."""
    readings: tuple[Reading, ...]
    """The likeliest, then those of the same length that rhyme differently."""


SILENT = Token(0, (Reading("", "", bytes(WORD.itemsize), b""),))


class Vocabulary:
    """Remembers the tokens that it has met. Threads may share one."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._tokens: dict[str, Token] = {}

    def read(self, tokens: Iterable[str]) -> list[Token]:
        tokens = [token[:_LONGEST_TOKEN] for token in tokens]
        if len(self._tokens) > _CACHED_TOKENS:
            self._tokens = {}
        known = self._tokens
        cores = {token: find_core(token) for token in tokens if token not in known}
        # Time and time are one word; MC and mc may not be.
        forms = {core: core.lower() if core[1:].islower() and core.isascii() else core for _, core in cores.values()}
        new = [form for form in dict.fromkeys(forms.values()) if form not in known]
        for form, entry in zip(new, self.lexicon.look_up(map(to_ascii, new)), strict=True):
            known[form] = Token(0, _readings(form, entry)) if entry.variants else SILENT
        for token, (offset, core) in cores.items():
            word = known[forms[core]]
            known[token] = Token(offset, word.readings) if offset else word
        return [known[token] for token in tokens]


def _readings(core: str, entry: Entry) -> tuple[Reading, ...]:
    function = is_function_word(entry.word)
    first, *others = entry.variants
    variants = [first]
    if others and not function:
        by_rhyme = {rhyme_of(split_at_stress(sounds)[1]).slant: sounds for sounds in reversed(entry.variants)}
        length = len(vowels_of(first))
        variants += [s for s in others if s in by_rhyme.values() and len(vowels_of(s)) == length]
    return tuple(_reading(core, entry, sounds, function) for sounds in variants)


def _reading(core: str, entry: Entry, sounds: Sounds, function: bool) -> Reading:
    syllables = syllables_of(sounds)
    onset, ending = split_at_stress(sounds)
    perfect, slant, assonance = rhyme_of(ending)
    word = entry.word.strip("'")
    record = _pack_word(
        hash(word),
        hash(entry.stem),
        hash(echo_of(onset, ending)),
        hash(perfect),
        hash(slant),
        hash(assonance),
        hash(closing_classes(sounds)),
        len(syllables),
        len(assonance),
        entry.source,
        function,
        is_dangling(entry.word),
        entry.commonness,
        *_LINE_HABITS.get(word, (0, 0)),
        is_before_r(ending),
    )
    numbers: list[int] = []
    following = [*(onset for onset, _, _ in syllables[1:]), ""]
    for (onset, vowel, coda), after, span in zip(
        syllables, following, syllable_spans(core, len(syllables)), strict=False
    ):
        numbers += syllable_numbers(onset, vowel, coda, after)
        numbers += span
    return Reading(sounds, decode(sounds), record, array("i", numbers).tobytes())


@lru_cache(maxsize=1 << 16)
def syllable_numbers(onset: Sounds, vowel: Sounds, coda: Sounds, after: Sounds) -> tuple[int, ...]:
    """The coda takes the first half of the consonants up to the word's next vowel: kit-chen, not ki-tchen."""
    between = coda + after
    heard = between[: (len(between) + 1) // 2] if after else coda
    while heard not in _CODA_IDS:
        heard = heard[:-1]
    return *divmod(ord(vowel) - _FIRST_VOWEL, 3), zlib.crc32(onset.encode()) >> 1, _CODA_IDS[heard]
