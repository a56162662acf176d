"""`Client.rhyme`: the rhyme service."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Literal, TypeAlias

from barsmith.client.connection import Connection, build, responses, uploading
from barsmith.client.overrides import SavedPronunciations
from barsmith.common.errors import NotFound, calling, invalid
from barsmith.v1 import rhyme_pb2 as pb
from barsmith.v1.common_pb2 import PronunciationOverride
from barsmith.v1.rhyme_pb2_grpc import RhymeServiceStub

if TYPE_CHECKING:
    from barsmith.v1.corpus_pb2 import ParsedVerse

VerseLike: TypeAlias = "str | pb.VerseText | ParsedVerse"
"""The text of one verse, or a verse that `Client.corpora.parse` read from a file."""

MAX_ANALYSIS_BYTES = 5_000_000
_CHARACTERS_A_MESSAGE = 250_000
_BLANK_LINES = re.compile(r"\n\s*\n")


class Rhyme:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._saved = SavedPronunciations(connection.settings.home)

    def pronounce(self, *words: str) -> list[pb.PronouncedWord]:
        request = build(pb.PronounceRequest, words=words, overrides=self.overrides())
        with calling("rhyme"):
            return list(self._stub.Pronounce(request).words)

    def overrides(self) -> list[PronunciationOverride]:
        """The user's saved pronunciations, which travel with every request."""
        return [PronunciationOverride(word=word, phones=phones) for word, phones in self._saved.read().items()]

    def set_pronunciation(self, word: str, phones: str) -> pb.PronouncedWord:
        """Saves the user's own pronunciation of a word, in ARPAbet: "T R AY1 N AH0"."""
        own = build(PronunciationOverride, word=word, phones=phones)
        with calling("rhyme"):
            request = pb.PronounceRequest(words=[word], overrides=[*self.overrides(), own])
            [said] = self._stub.Pronounce(request).words
        self._saved.write(self._saved.read() | {said.spelling: said.pronunciations[0]})
        return said

    def forget_pronunciation(self, word: str) -> None:
        saved = self._saved.read()
        # Asked without the overrides, so that one spoilt by hand can still be removed.
        with calling("rhyme"):
            [said] = self._stub.Pronounce(build(pb.PronounceRequest, words=[word])).words
        spelling = next((key for key in (word, word.lower(), said.spelling) if key in saved), None)
        if spelling is None:
            raise NotFound(f"you have saved no pronunciation of {word!r}")
        self._saved.write({key: phones for key, phones in saved.items() if key != spelling})

    def find(
        self,
        text: str,
        *,
        kinds: Iterable[str] = (),
        form: Literal["any", "word", "phrase"] = "any",
        syllables: tuple[int, int] = (0, 0),
        stress: str = "",
        explicit: bool = False,
        unfiltered: bool = False,
        about: str = "",
        page_size: int = 30,
        page_token: str = "",
    ) -> pb.FindRhymesResponse:
        """A page of rhymes for a word or phrase. `kinds` are perfect, slant and assonance; `syllables` is
        the least and the most."""
        request = build(
            pb.FindRhymesRequest,
            text=text,
            kinds=[_choice("kinds", kind, ("perfect", "slant", "assonance")) + 1 for kind in kinds],
            form=_choice("form", form, ("any", "word", "phrase")),
            min_syllables=syllables[0],
            max_syllables=syllables[1],
            stress=stress,
            explicit=explicit,
            unfiltered=unfiltered,
            about=about,
            page_size=page_size,
            page_token=page_token,
            overrides=self.overrides(),
        )
        with calling("rhyme"):
            return self._stub.FindRhymes(request)

    def analyze(self, verses: str | Iterable[VerseLike], *, metrics: bool = True) -> Iterator[pb.VerseAnalysis]:
        """The rhymes of each verse. One string is cut into verses at its blank lines."""
        first = pb.AnalyzeRequest(overrides=self.overrides(), skip_metrics=not metrics)
        rest = (pb.AnalyzeRequest(verses=part) for part in _in_messages(verses))
        held = None
        with uploading(chain([first], rest)) as requests:
            for response in responses("rhyme", self._stub.Analyze(requests)):
                for verse in response.verses:
                    if held is not None and verse.continued:
                        held.MergeFrom(verse)
                        held.continued = False
                        continue
                    if held is not None:
                        yield held
                    held = verse
        if held is not None:
            yield held

    def measure(self, verses: str | Iterable[VerseLike]) -> Iterator[pb.VerseMetrics]:
        """The metrics of each verse, for any number of them."""
        overrides, remaining = self.overrides(), _verse_texts(verses)
        while part := list(islice(remaining, 500)):
            with calling("rhyme"):
                answer = self._stub.MeasureVerses(pb.MeasureVersesRequest(verses=part, overrides=overrides))
            yield from answer.verses

    def flow(self, verse: VerseLike) -> list[pb.FlowLine]:
        """The lengths, stress and rhyme positions of a verse's lines."""
        request = pb.DescribeFlowRequest(verse=_verse_text(verse), overrides=self.overrides())
        with calling("rhyme"):
            return list(self._stub.DescribeFlow(request).lines)

    def templates(self, verses: str | Iterable[VerseLike], *, seed: int = 0) -> list[pb.Template]:
        """The rhyme patterns that recur among pairs of lines, commonest first, each with one pair's stress."""
        rest = (pb.ExtractTemplatesRequest(verses=part) for part in _in_messages(verses))
        with uploading(chain([build(pb.ExtractTemplatesRequest, seed=seed)], rest)) as requests:
            answers = responses("rhyme", self._stub.ExtractTemplates(requests))
            return [template for answer in answers for template in answer.templates]

    @property
    def _stub(self) -> RhymeServiceStub:
        return RhymeServiceStub(self._connection.channel("rhyme"))


def _choice(field: str, value: str, choices: Sequence[str]) -> int:
    if value not in choices:
        raise invalid(field, f"must be one of {', '.join(choices)}, not {value[:40]!r}")
    return choices.index(value)


def _verse_text(verse: VerseLike) -> pb.VerseText:
    if isinstance(verse, pb.VerseText):
        return verse
    if isinstance(verse, str):
        return build(pb.VerseText, text=verse)
    return pb.VerseText(
        text="\n".join([line.text for line in verse.lines]),
        heading_lines=[number for number, line in enumerate(verse.lines) if line.is_heading],
    )


def _verse_texts(verses: str | Iterable[VerseLike]) -> Iterator[pb.VerseText]:
    if isinstance(verses, str):
        verses = filter(None, map(str.strip, _BLANK_LINES.split(verses)))
    return map(_verse_text, verses)


def _in_messages(verses: str | Iterable[VerseLike]) -> Iterator[list[pb.VerseText]]:
    part: list[pb.VerseText] = []
    size = 0
    for verse in _verse_texts(verses):
        text = verse.text
        for start in range(0, len(text) or 1, _CHARACTERS_A_MESSAGE):
            piece = text[start : start + _CHARACTERS_A_MESSAGE]
            headings = () if start else verse.heading_lines
            part.append(pb.VerseText(text=piece, heading_lines=headings, continued=start > 0))
            size += len(piece) + 10
            if size >= _CHARACTERS_A_MESSAGE:
                yield part
                part, size = [], 0
    if part:
        yield part
