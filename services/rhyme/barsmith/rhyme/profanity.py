"""Swearing and slurs, in any inflection or respelling. It errs towards flagging."""

import re
from itertools import combinations, product

from barsmith.rhyme.shipped import read_sections

_SECTIONS = read_sections("unclean.txt")
_LOOKALIKES = str.maketrans("013457$@!", "oieastsai", "'.-_ ")
_STRETCH = re.compile(r"(.)\1{2,}")
_CLITIC = re.compile(r"'(?:s|ll|d|re|ve|em)$")
_MASKED = re.compile(r"[a-z][*#]+[a-z]|^[a-z]{1,2}[*#]{2,}")


class Filter:
    """One level of the list: `swearing` or `slur`."""

    def __init__(self, level: str) -> None:
        def entries(kind: str) -> list[str]:
            return " ".join(_SECTIONS.get(f"{level} {kind}", ())).split()

        parts = entries("parts")
        # Anchored patterns are tried once, not at every letter.
        self._start = re.compile("|".join(part[1:] for part in parts if part.startswith("^")))
        self._inside = re.compile("|".join(part for part in parts if not part.startswith("^")))
        verbs = [
            verb + doubled + ending
            for verb in entries("verbs")
            for doubled in ("", verb[-1])
            for ending in ("ed", "ing", "in", "er", "a", "y")
        ]
        words = [*entries("words"), *entries("verbs"), *verbs]
        self._words = frozenset(form for word in words for form in _with_plurals(word)) - _INNOCENT
        self.phrases = dict.fromkeys(
            " ".join(choice)
            for line in _SECTIONS[f"{level} phrases"]
            for choice in product(*(place.split("/") for place in line.split()))
        )

    def catches(self, spelling: str) -> bool:
        return bool(spelling in self._words or self._start.match(spelling) or self._inside.search(spelling))


def _with_plurals(word: str) -> tuple[str, ...]:
    return word, f"{word}z", f"{word}es" if word.endswith(("s", "z", "sh", "ch", "x")) else f"{word}s"


_INNOCENT = frozenset(" ".join(_SECTIONS["innocent"]).split())
SWEARING, SLURS = Filter("swearing"), Filter("slur")


def judge(word: str) -> tuple[bool, bool]:
    """Whether a lower-case word is swearing, and whether it is a slur."""
    if word in _INNOCENT:
        return False, False
    if word.isalpha() and not _STRETCH.search(word):
        return SWEARING.catches(word), SLURS.catches(word)
    spellings = _respellings(word) - _INNOCENT
    return bool(_MASKED.search(word)) or any(map(SWEARING.catches, spellings)), any(map(SLURS.catches, spellings))


def _respellings(word: str) -> set[str]:
    """What the word may stand for: sh1t, fuuuck, hoe's, half-ass."""
    if sum(map(str.isalpha, word)) < 2:  # 45s is no respelling
        return set()
    # Without its clitic only, or he'll and who're would be caught.
    bare = _CLITIC.sub("", word)
    plain = {part.translate(_LOOKALIKES) for part in (bare, *re.split(r"[-_ ]", bare))}
    return {_STRETCH.sub(kept, part) for part in plain for kept in (r"\1", r"\1\1", r"\g<0>")}


def level_of(text: str) -> int:
    """For a short phrase: 2 if it holds a slur, 1 if swearing, and otherwise 0."""
    words = text.split()
    runs = {" ".join(words[start:end]) for start, end in combinations(range(len(words) + 1), 2)}
    swearing, slurs = zip(*map(judge, words), strict=True)
    if any(slurs) or any(run in SLURS.phrases for run in runs):
        return 2
    return int(any(swearing) or any(run in SWEARING.phrases for run in runs))
