"""Gives every word its sounds, from the best source that has them."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

from anyascii import anyascii

from barsmith.rhyme.dictionary import Dictionary, Row
from barsmith.rhyme.phones import Sounds, encode


class Source(IntEnum):
    """Numbered as PronunciationSource is. Up to DICTIONARY, the sounds are certain enough to guarantee."""

    NONE = 0
    OVERRIDE = 1
    SLANG = 2
    DROPPED_G = 3
    DICTIONARY = 4


class Entry(NamedTuple):
    word: str
    variants: tuple[Sounds, ...]
    source: Source
    commonness: int = 0
    stem: str = ""


# Words of their own, not a dropped g, unless an apostrophe says so.
_ENDS_IN_IN = frozenset(
    re.findall(r"\w+", "basin raisin martin coffin puffin bobbin griffin robin ruin satin")
)


def normalise(word: str) -> str:
    return (word if word.isascii() else anyascii(word)).lower()


class Lexicon:
    def __init__(self, dictionary: Dictionary, overrides: Mapping[str, Sounds]) -> None:
        self._dictionary, self._overrides = dictionary, overrides

    def look_up(self, words: Iterable[str]) -> list[Entry]:
        return [self._known(word) or Entry(word, (), Source.NONE) for word in map(normalise, words)]

    def _known(self, word: str) -> Entry | None:
        row = self._dictionary.find(word)
        variants, commonness, stem = row or Row((), 0, word)
        if word in self._overrides:
            return Entry(word, (self._overrides[word],), Source.OVERRIDE, commonness, stem)
        if slang := self._dictionary.slang.get(word):
            return Entry(word, slang, Source.SLANG, commonness, stem)
        if word.endswith(("in", "in'")) and word not in _ENDS_IN_IN:
            full = self._known(word.rstrip("'") + "g")
            if full and re.search("[aeiouy]", full.word[:-3]) and (commonness <= full.commonness or not row):
                said = tuple(v[:-2] + encode("IH0 N") for v in full.variants if v.endswith(encode("NG")))
                if said:
                    return Entry(word, said, Source.DROPPED_G, commonness or full.commonness, full.stem)
        return Entry(word, variants, Source.DICTIONARY, commonness, stem) if variants else None
