"""The ends of words and phrases as a table, in which a search compares them all at once."""

import re
import zlib
from collections.abc import Sequence

import numpy as np

from barsmith.rhyme.lexicon import Entry
from barsmith.rhyme.phones import VOWEL, VOWELS, Sounds, stresses_of, syllables_of, vowels_of
from barsmith.rhyme.rules import closing_classes, echo_of, split_at_stress
from barsmith.rhyme.shipped import Array
from barsmith.rhyme.word_classes import is_function_word
from barsmith.rhyme.words import syllable_numbers

DEPTH = 5
"""How many syllables are compared, from the end."""

STRESSED, EITHER = 1, 2
NO_VOWEL = len(VOWELS)
_VOWEL = re.compile(VOWEL)

_PER_SYLLABLE = {"vowel": np.uint8, "stress": np.uint8, "coda": np.uint8, "after": np.uint16, "echo": np.uint16}
_PER_TEXT = {"syllables": np.uint8, "tail": np.uint8, "last_word": np.uint8, "closing": np.uint16, "stem": np.uint32}


def tabulate(texts: Sequence[Sequence[Entry]]) -> dict[str, Array]:
    """Columns of [text] or [syllable from the end, text].

    `after` stands for all the consonants up to the next vowel. `tail` is the number of syllables from the last
    stress on, and `last_word` the number in the last word.
    """
    rows = list(map(_row, texts))
    table = {name: np.array([row[name] for row in rows], kind) for name, kind in _PER_TEXT.items()}
    for name, kind in _PER_SYLLABLE.items():
        table[name] = np.array([row[name] for row in rows], kind).reshape(-1, DEPTH).T.copy()
    return table


def stress_marks(words: Sequence[Entry]) -> list[int]:
    """A function word of one syllable can be either, unless nothing else is stressed."""
    marks = []
    for word in words:
        stresses = stresses_of(word.variants[0])
        is_weak = len(stresses) == 1 and is_function_word(word.word)
        marks += [EITHER] if is_weak else [int(digit != "0") for digit in stresses]
    return marks if STRESSED in marks else [*marks[:-1], STRESSED]


def _row(words: Sequence[Entry]) -> dict[str, object]:
    sounds = [word.variants[0] for word in words]
    marks = stress_marks(words)
    syllables = [
        (onset, vowel, coda, after)
        for parts in map(syllables_of, sounds)
        for (onset, vowel, coda), after in zip(parts, [*(part[0] for part in parts[1:]), ""], strict=False)
    ]
    between = _VOWEL.split("".join(sounds))[1:]
    columns = [
        (numbers[0], mark, numbers[3], _key(after) >> 16, _key(echo_of(onset, vowel + after)) >> 16)
        for (onset, vowel, coda, own_next), mark, after in zip(syllables, marks, between, strict=True)
        for numbers in [syllable_numbers(onset, vowel, coda, own_next)]
    ]
    padded = [*reversed(columns), *[(NO_VOWEL, 0, 0, 0, 0)] * DEPTH][:DEPTH]
    carriers = [
        at for at, word in enumerate(words) if not is_function_word(word.word) and split_at_stress(sounds[at])[1]
    ]
    carrier = carriers[-1] if carriers else len(words) - 1
    ending = split_at_stress(sounds[carrier])[1] or sounds[carrier]
    return dict(zip(_PER_SYLLABLE, zip(*padded, strict=True), strict=True)) | {
        "syllables": min(255, len(marks)),
        "tail": min(DEPTH, len(vowels_of(ending + "".join(sounds[carrier + 1 :])))),
        "last_word": min(255, len(vowels_of(sounds[-1]))),
        "closing": _key(closing_classes("".join(sounds))) >> 16,
        "stem": _key(words[carrier].stem),
    }


def _key(text: Sounds) -> int:
    return zlib.crc32(text.encode())
