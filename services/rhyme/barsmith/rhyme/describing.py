"""A word as the generator sees it: its flags, and the classes and keys that decide its rhymes."""

import re
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from barsmith.rhyme import profanity
from barsmith.rhyme.dictionary import Dictionary
from barsmith.rhyme.lexicon import Entry, Source
from barsmith.rhyme.phones import Sounds, stresses_of, vowels_of
from barsmith.rhyme.rules import bare_suffix, echo_of, is_before_r, rhyme_of, split_at_stress
from barsmith.rhyme.word_classes import ABBREVIATIONS, HETERONYMS, is_dangling, is_function_word

FUNCTION, DANGLING, GUESSED, SWEARING, SLUR = 1, 2, 4, 8, 16

_STOPS = '.,;:!?"()[]'
_ZERO = bytes(8)
_NO_CLASSES = (_ZERO, _ZERO, _ZERO)
_NOT_READ_AS_SPELLED = re.compile(r"'?(?:[^aeiouy]+|[^ai](?:'s)?|[ai]'s)$|.*[^a-z']")


class Description(NamedTuple):
    sounds: Sounds
    syllables: int
    flags: int
    commonness: int
    perfect: bytes
    slant: bytes
    assonance: bytes
    clashes: bytes


def describe(typed: str, entry: Entry, dictionary: Dictionary) -> Description:
    word, sounds = entry.word, entry.variants[0] if entry.variants else ""
    # Whatever the look-up passed over, such as the brackets of <unk>, would be written too.
    plain = typed.lower().replace("’", "'")
    swearing, slur = profanity.judge(word if plain == word or not plain.isascii() else plain.strip(_STOPS)[:200])
    function = is_function_word(word)
    flags = (
        FUNCTION * function
        | DANGLING * is_dangling(word)
        | GUESSED * (not is_certain(entry) or plain != word)
        | SWEARING * swearing
        | SLUR * slur
    )
    onset, ending = split_at_stress(sounds) if sounds else ("", "")
    if not ending:
        classes, clashes = _NO_CLASSES, _ZERO * 3
    else:
        classes = _NO_CLASSES if function or _is_disputed(entry, dictionary) else _classes(ending)
        suffix = bare_suffix(word, sounds, ending)
        clashes = _hash(entry.stem) + _hash(echo_of(onset, ending)) + (_hash(suffix) if suffix else _ZERO)
    return Description(sounds, min(255, len(vowels_of(sounds))), flags, entry.commonness, *classes, clashes)


def is_certain(entry: Entry) -> bool:
    """Whether every reader would say the word as we do."""
    if entry.source == Source.OVERRIDE:
        return True
    if not Source.OVERRIDE < entry.source <= Source.DICTIONARY or entry.word in ABBREVIATIONS:
        return False
    # Far more sounds than letters is an abbreviation read in full, or an acronym.
    return not _NOT_READ_AS_SPELLED.match(entry.word) and len(entry.variants[0]) <= len(entry.word) + 2


def _is_disputed(entry: Entry, dictionary: Dictionary) -> bool:
    """Whether the rhyme depends on the word's meaning, or on trusting our slang over CMUdict."""
    if entry.source == Source.OVERRIDE:
        return False
    if entry.word in HETERONYMS:
        return True
    if entry.source == Source.SLANG and (row := dictionary.find(entry.word)) and row.variants:
        return entry.variants[0] not in row.variants or _stress_moves(entry.variants)
    return len(entry.variants) > 1 and _stress_moves(entry.variants)


def _stress_moves(variants: tuple[Sounds, ...]) -> bool:
    """As between a record and to record. A weak form, with no stress at all, does not count."""
    return len({stresses.rfind("1") for stresses in map(stresses_of, variants) if "1" in stresses}) > 1


@lru_cache(maxsize=1 << 16)
def _classes(ending: Sounds) -> tuple[bytes, bytes, bytes]:
    perfect, slant, assonance = rhyme_of(ending)
    before_r = "|or" if is_before_r(ending) else ""
    return _hash(perfect), _hash(slant + before_r), _hash(assonance + before_r)


def _hash(key: str) -> bytes:
    return blake2b(key.encode(), digest_size=8).digest()
