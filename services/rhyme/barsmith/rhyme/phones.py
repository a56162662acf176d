"""Speech sounds. A pronunciation is a string with one character per ARPAbet phone, stress included, so
that slicing, `translate` and regular expressions work on it at the speed of C."""

import re
from collections.abc import Iterable
from typing import TypeAlias

Sounds: TypeAlias = str

CONSONANTS = tuple(re.findall(r"\w+", "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH"))
VOWELS = tuple(re.findall(r"\w+", "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW"))
PHONES = (*CONSONANTS, *(vowel + stress for vowel in VOWELS for stress in "012"))
CODE = {phone: chr(ord("0") + index) for index, phone in enumerate(PHONES)}

_SPELLED = str.maketrans({code: f"{phone} " for phone, code in CODE.items()})
_STRESSES = str.maketrans({code: phone[2:] for phone, code in CODE.items()})
_NO_CONSONANTS = str.maketrans({CODE[phone]: None for phone in CONSONANTS})


def encode(arpabet: str) -> Sounds:
    """Raises KeyError with the first phone that is not one."""
    return "".join([CODE[phone] for phone in arpabet.split()])


def decode(sounds: Sounds) -> str:
    return sounds.translate(_SPELLED)[:-1]


def vowels_of(sounds: Sounds) -> Sounds:
    return sounds.translate(_NO_CONSONANTS)


def stresses_of(sounds: Sounds) -> str:
    """A digit per syllable: 1 for primary stress, 2 for secondary, 0 for none."""
    return vowels_of(sounds).translate(_STRESSES)


def one_of(phones: Iterable[str]) -> str:
    """A regular expression that matches any of the phones."""
    return f"[{re.escape(''.join(CODE[phone] for phone in phones))}]"


def vowel_with(stresses: str) -> str:
    """A regular expression that matches a vowel with any of the stress digits."""
    return one_of(vowel + stress for vowel in VOWELS for stress in stresses)


CONSONANT = one_of(CONSONANTS)
VOWEL = vowel_with("012")

_CLUSTERS = (
    "P R,B R,T R,D R,K R,G R,F R,TH R,SH R,P L,B L,K L,G L,F L,S L,T W,D W,K W,G W,S W,TH W,HH W,"
    "S P,S T,S K,S M,S N,S F,P Y,B Y,K Y,G Y,F Y,V Y,M Y,HH Y,S P R,S T R,S K R,S P L,S K L,S K W,S P Y,S K Y"
)
ONSETS = frozenset(["", *map(encode, _CLUSTERS.split(",")), *(CODE[c] for c in CONSONANTS if c != "NG")])
_SYLLABLE = re.compile(f"({CONSONANT}*)({VOWEL})")


def legal_onset(consonants: Sounds) -> Sounds:
    """The longest end of a cluster inside a word that an English syllable can start with."""
    while consonants not in ONSETS:
        consonants = consonants[1:]
    return consonants


def syllables_of(sounds: Sounds) -> list[tuple[Sounds, Sounds, Sounds]]:
    """Each syllable's onset, vowel and coda. Consonants between vowels go to the onset where they can."""
    parts = _SYLLABLE.split(sounds)
    clusters, vowels = [*parts[1::3], parts[-1]], parts[2::3]
    onsets = [clusters[0], *map(legal_onset, clusters[1:-1]), ""]
    return [
        (onsets[index], vowel, clusters[index + 1].removesuffix(onsets[index + 1]))
        for index, vowel in enumerate(vowels)
    ]
