"""The words whose sounds are known: CMUdict, as scripts/build-lexicon compiled it, and our own slang."""

from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple

from barsmith.rhyme.letter_to_sound import LetterToSound
from barsmith.rhyme.phones import Sounds, encode
from barsmith.rhyme.shipped import read_arrays, read_lines, read_sections


class Row(NamedTuple):
    variants: tuple[Sounds, ...]
    """CMUdict's, in its order. Empty for slang that it lacks."""
    commonness: int
    """Ten times the Zipf frequency."""
    stem: str


class Dictionary:
    def __init__(self) -> None:
        # Sorted lines, searched by bisection: a dict of them would take longer to build than a command runs.
        self._lines = read_lines("lexicon.tsv.gz")
        self.slang = {
            spelling: tuple(map(encode, phones.split("|")))
            for lines in read_sections("slang.txt").values()
            for spellings, phones in (line.split(" ", 1) for line in lines)
            for spelling in spellings.split(",")
        }

    @cached_property
    def letter_to_sound(self) -> LetterToSound:
        return LetterToSound(read_arrays("letter-to-sound.npz"))

    def find(self, word: str) -> Row | None:
        key = f"{word}\t"
        index = bisect_left(self._lines, key)
        if index == len(self._lines) or not self._lines[index].startswith(key):
            return None
        _, variants, commonness, stem = self._lines[index].split("\t")
        return Row(tuple(variants.split()), int(commonness), stem or word)
