"""An analysed verse laid over the writer's own text, for the terminal, the page and JSON alike."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, groupby
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any, NamedTuple

from barsmith.v1 import rhyme_pb2 as pb

if TYPE_CHECKING:
    from barsmith.v1.corpus_pb2 import ParsedVerse

SOURCES = {
    number: name.removeprefix("PRONUNCIATION_SOURCE_").lower().replace("_", "-") if number else "none"
    for name, number in pb.PronunciationSource.items()
}
METRICS = {
    "couplet_rhyme": "couplet rhyme",
    "rhyming_words": "rhyming words",
    "internal_density": "internal density",
    "hirjee_density": "Hirjee density",
    "malmi_density": "Malmi density",
    "flow_irregularity": "flow irregularity",
}
_SPACES = re.compile(r"(\s+)")


class Piece(NamedTuple):
    text: str
    family: int = 0
    stressed: bool = False


class Word(NamedTuple):
    pieces: list[Piece]
    space: str
    """What follows it in the line."""
    phones: str
    """Empty if it is not lyrics."""
    guessed: bool
    stress: str


class Line(NamedTuple):
    words: list[Word]
    scheme: str
    syllables: int


def family_label(family: int) -> str:
    """a to z, then a2 to z2: in lower case, unlike the scheme's letters."""
    lap, letter = divmod(family - 1, len(ascii_lowercase))
    return f"{ascii_lowercase[letter]}{lap + 1 if lap else ''}"


class Verse:
    def __init__(self, parsed: "ParsedVerse", analysis: pb.VerseAnalysis) -> None:
        self.parsed, self.analysis = parsed, analysis

    def lines(self) -> Iterator[Line]:
        found = self.analysis
        starts, ends, stresses = list(found.syllable_starts), list(found.syllable_ends), found.syllable_stresses
        syllables = list(zip(starts, ends, found.syllable_families, stresses, strict=True))
        words = zip(found.words, found.word_phones, found.word_sources, self._syllables_of_words, strict=True)
        for line, scheme, count in zip(self.parsed.lines, found.line_schemes, found.line_syllables, strict=True):
            spaces = [*_SPACES.findall(line.text.strip()), ""] if line.text.strip() else []
            shown = [
                Word(
                    _pieces(text, syllables[own]),
                    space,
                    phones,
                    source == pb.PRONUNCIATION_SOURCE_GUESS,
                    "".join("1" if stress else "0" for *_, stress in syllables[own]),
                )
                for space, (text, phones, source, own) in zip(spaces, words, strict=False)
            ]
            yield Line(shown, scheme, count)

    def metrics(self) -> dict[str, float]:
        return {title: getattr(self.analysis.metrics, name) for name, title in METRICS.items()}

    def as_json(self) -> dict[str, Any]:
        found = self.analysis
        labels = ["", *map(family_label, range(1, max(found.syllable_families, default=0) + 1))]
        families = [labels[family] for family in found.syllable_families]
        stresses = "".join(map(str, found.syllable_stresses))
        columns = (found.words, found.word_lines, found.word_phones, found.word_sources, self._syllables_of_words)
        style = found.metrics.hirjee_style
        return {
            "words": [
                {
                    "text": text,
                    "line": line,
                    "rhymes": [label for label in families[own] if label],
                    "syllables": own.stop - own.start,
                    "stress": stresses[own],
                    "phones": phones,
                    "source": SOURCES[source],
                }
                for text, line, phones, source, own in zip(*columns, strict=True)
            ],
            "lines": [
                {"text": line.text, "scheme": scheme, "syllables": count}
                for line, scheme, count in zip(self.parsed.lines, found.line_schemes, found.line_syllables, strict=True)
            ],
            "metrics": {name: getattr(found.metrics, name) for name in ("lines", "words", "syllables", *METRICS)},
            "hirjee_style": {name: getattr(style, name) for name in style.DESCRIPTOR.fields_by_name},
        }

    @cached_property
    def _syllables_of_words(self) -> list[slice]:
        counts = self.analysis.word_syllables
        return [slice(end - count, end) for end, count in zip(accumulate(counts), counts, strict=True)]


def _pieces(text: str, syllables: list[tuple[int, int, int, int]]) -> list[Piece]:
    pieces, done = [], 0
    # The syllables of a number share its digits, which take the last stressed one's colour.
    for (start, end), sharing in groupby(syllables, lambda syllable: syllable[:2]):
        *_, family, stress = max(reversed(list(sharing)), key=lambda syllable: (syllable[2] > 0, syllable[3] > 0))
        pieces += [Piece(text[done:start]), Piece(text[start:end], family, stress > 0)]
        done = end
    return [piece for piece in (*pieces, Piece(text[done:])) if piece.text]
