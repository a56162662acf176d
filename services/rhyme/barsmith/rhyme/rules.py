"""What a guaranteed rhyme is. docs/rhyme-rules.md states the same rules in words."""

import re
from functools import lru_cache
from typing import NamedTuple

from barsmith.rhyme.phones import (
    CODE,
    CONSONANT,
    CONSONANTS,
    VOWEL,
    VOWELS,
    Sounds,
    legal_onset,
    vowel_with,
    vowels_of,
)

CONSONANT_CLASSES = {
    "nasals": ("M", "N", "NG"),
    "voiceless stops": ("P", "T", "K"),
    "voiced stops": ("B", "D", "G"),
    "voiceless fricatives": ("F", "TH", "S", "SH", "CH", "HH"),
    "voiced fricatives": ("V", "DH", "Z", "ZH", "JH"),
    "L": ("L",),
    "R": ("R",),
    "glides": ("W", "Y"),
}

# Within how many lines two ends that agree are taken to be meant. Any two lines may share a vowel by chance.
REACH = {"perfect": 16, "slant": 8, "assonance": 4}

_WEAK = ("AH0", "IH0")
_EXACT = {v + s: v + s if v + s in _WEAK else f"{v}1" for v in VOWELS for s in "012"}
_MERGED = {phone: {"AO1": "AA1", "IH0": "AH0"}.get(exact, exact) for phone, exact in _EXACT.items()}
_CLASS_OF = {phone: members[0] for members in CONSONANT_CLASSES.values() for phone in members}
_TO_EXACT = str.maketrans({CODE[a]: CODE[b] for a, b in _EXACT.items()})
_TO_CLASSES = str.maketrans({CODE[a]: CODE[b] for a, b in (_MERGED | _CLASS_OF).items()})
_TO_MERGED = str.maketrans({CODE[a]: CODE[b] for a, b in _MERGED.items()})
_CONSONANT_CODES = "".join(CODE[phone] for phone in CONSONANTS)
_OR = frozenset(CODE[f"AO{stress}"] + CODE["R"] for stress in "12")

_LAST_STRESS = [re.compile(f"((?:.*{VOWEL})?)({CONSONANT}*)({vowel_with(stress)}.*)", re.DOTALL) for stress in "12"]
_SUFFIX = re.compile(
    r"(ilit|alit|arit|ivit|icit|osit|idit|olog|ograph|ocrac|onom)(?:y|ies|ists?|ers?)$"
    r"|(ation|ition|ution|ician|arian|ometer|ologic|istic|atic|etic|ific)(?:s|al|ally|ist|ists)?$"
    r"|(eer|ese|ette|esque|ee|aire)s?$"
)


class Rhyme(NamedTuple):
    """Two endings rhyme in a kind when that field is equal."""

    perfect: str
    slant: str
    assonance: str


def split_at_stress(sounds: Sounds) -> tuple[Sounds, Sounds]:
    """The onset of the last stressed syllable, and the sounds from its vowel on. Empty without a stress."""
    found = _LAST_STRESS[0].match(sounds) or _LAST_STRESS[1].match(sounds)
    if not found:
        return "", ""
    earlier, consonants, ending = found.groups()
    return legal_onset(consonants) if earlier else consonants, ending


def vowel_key(sounds: Sounds) -> str:
    """The vowels, with those that count as equal made so."""
    return vowels_of(sounds).translate(_TO_MERGED)


def closing_classes(sounds: Sounds) -> str:
    """The classes of the consonants after the last vowel."""
    return sounds[len(sounds.rstrip(_CONSONANT_CODES)) :].translate(_TO_CLASSES)


@lru_cache(maxsize=1 << 16)
def rhyme_of(ending: Sounds) -> Rhyme:
    vowels = vowel_key(ending)
    return Rhyme(ending.translate(_TO_EXACT), vowels + closing_classes(ending), vowels)


def echo_of(onset: Sounds, ending: Sounds) -> str:
    """Words with one echo repeat a syllable instead of rhyming on it: night, knight, tonight."""
    return onset + ending[:2].translate(_TO_MERGED)


def is_before_r(ending: Sounds) -> bool:
    """Whether the rhyme starts with AO R. The rules let AA equal AO, but nobody hears car in door."""
    return ending[:2] in _OR


def bare_suffix(word: str, sounds: Sounds, ending: Sounds) -> str:
    """The suffix of a long word whose rhyme may be nothing more, as in responsibility; otherwise empty."""
    syllables = len(vowels_of(sounds))
    if syllables < 3 or syllables == len(vowels_of(ending)):
        return ""
    found = _SUFFIX.search(word.removesuffix("'s").rstrip("'"))
    return found[found.lastindex or 0] if found else ""
