"""Gives every word its sounds, from the best source that has them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import IntEnum
from itertools import islice, product
from typing import NamedTuple

from barsmith.rhyme import numerals
from barsmith.rhyme.dictionary import Dictionary
from barsmith.rhyme.phones import Sounds, encode, vowels_of


class Source(IntEnum):
    """Numbered as PronunciationSource is. Up to DICTIONARY, the sounds are certain enough to guarantee."""

    NONE = 0
    OVERRIDE = 1
    SLANG = 2
    DROPPED_G = 3
    DICTIONARY = 4
    NUMBER = 5
    ACRONYM = 6
    COMPOUND = 7
    STRETCHED = 8
    INFLECTED = 9
    GUESS = 10


class Entry(NamedTuple):
    word: str
    """In lower case."""
    variants: tuple[Sounds, ...]
    source: Source
    commonness: int = 0
    stem: str = ""


# Words of their own, not a dropped g, unless an apostrophe says so.
_ENDS_IN_IN = frozenset(("basin", "raisin", "martin", "coffin", "puffin", "bobbin", "griffin", "robin"))
_LETTER_NAMES = (
    "EY1,B IY1,S IY1,D IY1,IY1,EH1 F,JH IY1,EY1 CH,AY1,JH EY1,K EY1,EH1 L,EH1 M,EH1 N,OW1,P IY1,K Y UW1,"
    "AA1 R,EH1 S,T IY1,Y UW1,V IY1,D AH1 B AH0 L Y UW0,EH1 K S,W AY1,Z IY1"
)
_LETTERS = str.maketrans({chr(97 + n): encode(name) for n, name in enumerate(_LETTER_NAMES.split(","))})
_SYMBOLS = {"&": "and", "+": "plus", "@": "at"}
_NG, _IN = encode("NG"), encode("IH0 N")
_HISSING, _VOICELESS = encode("S Z SH ZH CH JH"), encode("P T K F TH")
_CLITICS = {"'ll": ("L", "AH0 L"), "'d": ("D", "AH0 D"), "'ve": ("V", "AH0 V"), "'re": ("R", "ER0")}
_HAS_VOWEL = re.compile("[aeiouy]").search
_DOTTED = re.compile(r"(?:[a-z]\.)+[a-z]")
_ACRONYM = re.compile(r"([A-Z]{2,3}|[B-DF-HJ-NP-TV-XZ]{2,6}|[b-df-hj-np-tv-xz]{2,3}?)('?s)?")
_ENDING = re.compile(r"(.+?)('s|'z|'ll|'d|'ve|'re|s|z)")
_PIECES = re.compile(r"\$?\d+(?:,\d{3})*(?:st|nd|rd|th|'?s)?(?![a-zA-Z])|\d+|[a-zA-Z][a-zA-Z']*|&")
_STRETCH = re.compile(r"([a-z])\1+")
_TRIPLED = re.compile(r"([a-z])\1\1|([aiuyhw])\2$")
_CENSORED = ("fuck", "shit", "bitch", "nigga", "ass", "damn", "dick", "pussy", "motherfuck", "bullshit")
_MAX_VARIANTS = 4


class Lexicon:
    def __init__(self, dictionary: Dictionary, overrides: Mapping[str, Sounds]) -> None:
        self.dictionary, self.overrides = dictionary, overrides

    def look_up(self, spellings: Iterable[str]) -> list[Entry]:
        """Spellings are normalised."""
        spellings = list(spellings)
        unknown: set[str] = set()

        def note(piece: str) -> Sounds:
            unknown.add(piece)
            return ""

        # The model is quick only on many words at once: first learn which it is needed for.
        entries = [self._resolve(spelling, note) for spelling in spellings]
        guesses = self.dictionary.letter_to_sound.guess(list(unknown)) if unknown else {}
        for index, entry in enumerate(entries):
            if entry.source == Source.GUESS:
                guessed = self._resolve(spellings[index], guesses.__getitem__)
                entries[index] = guessed if guessed.variants[0] else Entry(entry.word, (), Source.NONE)
        return entries

    def look_up_known(self, spellings: Iterable[str]) -> list[Entry]:
        """Only the sources up to the dictionary answer."""
        return [self._known(word) or Entry(word, (), Source.NONE) for word in map(str.lower, spellings)]

    def _resolve(self, spelling: str, guess: Callable[[str], Sounds]) -> Entry:
        word = spelling.lower()
        known = self._known(word)
        if known and (known.source == Source.OVERRIDE or (spelling == word and "." not in word)):
            return known
        if _DOTTED.fullmatch(word):
            return _spelled_out(word, word.replace(".", ""))
        if known:
            as_letters = word.translate(_LETTERS)  # LA is not la
            is_acronym = spelling.isupper() and as_letters in known.variants[1:]
            return known._replace(variants=(as_letters,)) if is_acronym else known
        if not word:
            return Entry(word, (), Source.NONE)
        return self._derive(spelling, word, guess)

    def _known(self, word: str) -> Entry | None:
        variants, commonness, stem = self.dictionary.find(word) or ((), 0, word)
        if word in self.overrides:
            return Entry(word, (self.overrides[word],), Source.OVERRIDE, commonness, stem)
        if slang := self.dictionary.slang.get(word):
            return Entry(word, slang, Source.SLANG, commonness, stem)
        # Before the dictionary, which has makin and lovin as surnames.
        if word.endswith(("in", "in'")) and word not in _ENDS_IN_IN:
            full = self._known(word.rstrip("'") + "g")
            if full and _HAS_VOWEL(full.word[:-3]) and (commonness <= full.commonness + 5 or not variants):
                said = dict.fromkeys(sounds[:-2] + _IN for sounds in full.variants if sounds.endswith(_NG))
                if said:
                    return Entry(word, tuple(said), Source.DROPPED_G, commonness or full.commonness, full.stem)
        return Entry(word, variants, Source.DICTIONARY, commonness, stem) if variants else None

    def _derive(self, spelling: str, word: str, guess: Callable[[str], Sounds]) -> Entry:
        if not word.isalpha():
            if word in _SYMBOLS:
                return self._resolve(_SYMBOLS[word], guess)
            if "*" in word and (uncensored := _uncensor(word)):
                return self._resolve(uncensored, guess)._replace(source=Source.GUESS)
            if ways := numerals.readings(word):
                said = ("".join(self._resolve(part, guess).variants[0] for part in way.split()) for way in ways)
                return Entry(word, tuple(dict.fromkeys(said))[:_MAX_VARIANTS], Source.NUMBER, stem=word)
            if word != word.strip("'"):  # quotation marks, or the apostrophe of 'round and kings'
                opened = self._known(word.lstrip("'")) or self._known(word.rstrip("'"))
                return opened or self._resolve(spelling.strip("'"), guess)
        if _TRIPLED.search(word) and (plain := self._unstretch(word)):
            return plain._replace(source=Source.STRETCHED)
        if acronym := _ACRONYM.fullmatch(spelling):
            entry = _spelled_out(word, acronym[1].lower())
            return entry._replace(variants=(_inflect(entry.variants[0], "s"),)) if acronym[2] else entry
        if (ending := _ENDING.fullmatch(word)) and (not word.isalpha() or self._known(ending[1])):
            base = self._resolve(spelling[: ending.end(1)], guess)
            if base.variants and (ending[2][0] == "'" or len(ending[1]) > 2 or not word.isalpha()):
                variants = tuple(_inflect(sounds, ending[2]) for sounds in base.variants)
                source = base.source if base.source > Source.DICTIONARY else Source.INFLECTED
                return Entry(word, variants, source, stem=base.stem)
        pieces = _PIECES.findall(spelling)
        if pieces != [spelling]:
            return self._join(word, [self._resolve(piece, guess) for piece in pieces])
        # CMUdict, and so the model, has no dropped g and no stretched letters.
        letters = re.sub(r"(.)\1\1+", r"\1\1", word)
        if len(letters) > 5 and letters.endswith("in") and letters[-3] == letters[-4]:
            return Entry(word, (guess(f"{letters}g")[:-2] + _IN,), Source.GUESS, stem=word)
        return Entry(word, (guess(letters),), Source.GUESS, stem=word)

    def _unstretch(self, word: str) -> Entry | None:
        """The commonest word that has each run of a letter cut to one or two: sooo, goood, yeahh."""
        found = [entry for plain in islice(_shortenings(word), 16) if (entry := self._known(plain))]
        # Whoever stretches good types more than two o's, so goood is not god.
        return max(found, key=lambda entry: entry.commonness + 3 * len(entry.word), default=None)

    @staticmethod
    def _join(word: str, pieces: list[Entry]) -> Entry:
        pieces = [piece for piece in pieces if piece.variants]
        if not pieces:
            return Entry(word, (), Source.NONE)
        sources = {piece.source for piece in pieces}
        source = next((s for s in (Source.GUESS, Source.NUMBER) if s in sources), Source.COMPOUND)
        # Among letters and digits, as in A-1, an a is a letter.
        among_letters = all(len(piece.word) == 1 or piece.source == Source.NUMBER for piece in pieces)
        *head, last = ((encode("EY1"),) if among_letters and p.word == "a" else p.variants for p in pieces)
        start = "".join(variants[0] for variants in head)
        return Entry(word, tuple(start + sounds for sounds in last), source, stem=pieces[-1].stem)


def _spelled_out(word: str, letters: str) -> Entry:
    return Entry(word, (letters.translate(_LETTERS),), Source.ACRONYM, stem=letters)


def _uncensor(word: str) -> str:
    pattern = re.compile(re.escape(word.rstrip("'")).replace(r"\*", "."))
    forms = (stem + ending for stem in _CENSORED for ending in ("", "s", "es", "ed", "er", "ers", "in", "ing"))
    return next(filter(pattern.fullmatch, forms), "")


def _shortenings(word: str) -> Iterator[str]:
    parts = _STRETCH.split(word)
    choices = [(part, part * 2) if index % 2 else (part,) for index, part in enumerate(parts)]
    return map("".join, product(*choices))


def _inflect(sounds: Sounds, ending: str) -> Sounds:
    last = sounds[-1:]
    if ending in _CLITICS:
        after_vowel, after_consonant = _CLITICS[ending]
        return sounds + encode(after_vowel if vowels_of(last) else after_consonant)
    return sounds + encode("IH0 Z" if last in _HISSING else "S" if last in _VOICELESS else "Z")
