"""From what a writer typed to the spelling that is looked up, and from syllables back to letters."""

import re
import unicodedata
from functools import cache
from itertools import pairwise

from anyascii import anyascii

MAX_LETTERS = 100

_CORE = re.compile(r"(?:(?<![\w.])[$#.](?=\d)|')?[^\W_](?:.*[^\W_])?['%]?|^[&@+]$", re.DOTALL)
_LONG_STRETCH = re.compile(r"([a-zA-Z])\1{3,}")
_QUOTES = str.maketrans("’‘ʼ`´′", "''''''")
_VOWEL_LETTERS = re.compile(
    r"(?<=[^aeiouylrw])le(?=[sd]?$)|(?<!q)[aeiou][aeiou]*(?:[yw](?![aeiou]))?|(?<=qu)[aeiou]+y?|y(?![aeiou])|(?<=[^aeiou])y"
)
_SILENT_E = re.compile(r"(?<=[^aeiouy])e(?=[sd]?\b|ly|ment|ful|less|ness)")
_OPENING = re.compile(r"(?:s[tc]r|[bcfgp][lr]|[dt]r|[cpstw]h|qu|[^\W_])?$")


def find_core(token: str) -> tuple[int, str]:
    """Where the word starts in a token, and the word, without the punctuation and emoji around it."""
    found = _CORE.search(token if token.isascii() else token.translate(_QUOTES))
    return (found.start(), found[0]) if found else (0, "")


def to_ascii(core: str) -> str:
    """Empty for a word in another script, or too long to be one. Case is kept: it marks an acronym."""
    if not core.isascii():
        core = unicodedata.normalize("NFKC", core)
        # One Latin letter is enough: lyric sites plant Cyrillic look-alikes in English words.
        if not any(character < "\u0250" and character.isalnum() for character in core):
            return ""
        core = "".join(map(_transliterate, core))
    if len(core) > MAX_LETTERS:
        core = _LONG_STRETCH.sub(r"\1\1\1", core)
    return core if len(core) <= MAX_LETTERS else ""


def normalise(token: str) -> str:
    return token if token.isascii() and token.isalpha() and len(token) <= MAX_LETTERS else to_ascii(find_core(token)[1])


@cache
def _transliterate(character: str) -> str:
    if unicodedata.category(character) in ("So", "Sk"):
        return "-"
    return anyascii(character) if character < "\u2e80" else "-"


def syllable_spans(core: str, syllables: int) -> list[tuple[int, int]]:
    """The letters of each syllable. Where letters cannot tell, as in a number, each has the whole word."""
    if syllables < 2:
        return [(0, len(core))] * syllables
    letters = core.lower() if core.isascii() else "".join(anyascii(c)[:1].lower() or "-" for c in core)
    nuclei = [found.span() for found in _VOWEL_LETTERS.finditer(letters)]
    if len(nuclei) > syllables:
        silent = [found.span() for found in _SILENT_E.finditer(letters)]
        lone_e = [(start, end) for start, end in nuclei[1:] if letters[start:end] == "e"]
        for span in [*reversed(silent), *lone_e, *reversed(nuclei)]:
            if span in nuclei and len(nuclei) > syllables:
                nuclei.remove(span)
    while len(nuclei) < syllables and (wide := [span for span in nuclei if span[1] - span[0] > 1]):
        start, end = span = max(wide, key=lambda span: (letters[span[0]] in "iu", span))  # li-on, go-ing
        cut = end - 1
        nuclei = sorted([*(other for other in nuclei if other != span), (start, cut), (cut, end)])
    if len(nuclei) == syllables - 1 and nuclei[-1][1] < len(letters) and letters.isalpha():  # rhy-thm, fi-re
        nuclei.append((len(letters) - 1, len(letters)))
    if len(nuclei) != syllables:
        marks = [at for at, letter in enumerate(letters) if letter.isalnum()]
        if len(marks) - syllables not in (0, letters.endswith("s")) or any(map(str.isdigit, letters)):
            return [(0, len(core))] * syllables
        return list(pairwise([0, *marks[1:syllables], len(core)]))  # a letter each: D.C.
    cuts = [
        opening.start()
        for (_, end), (start, _) in pairwise(nuclei)
        if (opening := _OPENING.search(letters, end, start))
    ]
    return list(pairwise([0, *cuts, len(core)]))
