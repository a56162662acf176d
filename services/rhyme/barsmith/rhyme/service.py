"""The gRPC edge of the rhyme service. What only some calls need is imported by them, for a quick start."""

from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from barsmith.common.environment import Context, Environment
from barsmith.common.errors import check_size
from barsmith.rhyme.dictionary import Dictionary
from barsmith.rhyme.lexicon import Lexicon
from barsmith.rhyme.phones import Sounds, decode, stresses_of
from barsmith.rhyme.requests import gather, read_overrides, read_verses
from barsmith.rhyme.shipped import read_lines
from barsmith.rhyme.spelling import MAX_LETTERS, normalise
from barsmith.v1 import rhyme_pb2 as pb
from barsmith.v1.common_pb2 import PronunciationOverride

if TYPE_CHECKING:
    from barsmith.rhyme.search import Search
    from barsmith.rhyme.verses import Batch
    from barsmith.rhyme.words import Vocabulary

_TEMPLATES_A_MESSAGE = 1000


class Service:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        # One for each set of overrides lately seen.
        self._vocabulary = lru_cache(maxsize=4)(self._new_vocabulary)

    async def DescribeWords(self, request: pb.DescribeWordsRequest, _: Context) -> pb.DescribeWordsResponse:
        check_size("words", len(request.words), 20_000, "words")
        return await self._environment.compute(self._describe, request)

    async def ListWords(self, request: pb.ListWordsRequest, _: Context) -> pb.ListWordsResponse:
        return pb.ListWordsResponse(words=await self._environment.compute(read_lines, "common-words.txt.gz"))

    async def ListUncleanPhrases(
        self, request: pb.ListUncleanPhrasesRequest, _: Context
    ) -> pb.ListUncleanPhrasesResponse:
        from barsmith.rhyme.profanity import SLURS, SWEARING

        levels = ((SWEARING, pb.WORD_FLAG_SWEARING), (SLURS, pb.WORD_FLAG_SLUR))
        phrases = [pb.UncleanPhrase(text=text, flag=flag) for level, flag in levels for text in level.phrases]
        return pb.ListUncleanPhrasesResponse(phrases=phrases)

    async def Pronounce(self, request: pb.PronounceRequest, _: Context) -> pb.PronounceResponse:
        check_size("words", len(request.words), 1000, "words")
        check_size("words", max(map(len, request.words), default=0), MAX_LETTERS, "characters in one word")
        return await self._environment.compute(self._pronounce, request)

    async def FindRhymes(self, request: pb.FindRhymesRequest, _: Context) -> pb.FindRhymesResponse:
        return await self._environment.compute(lambda: self._search.find(request, self._lexicon(request.overrides)))

    async def Analyze(
        self, requests: AsyncIterator[pb.AnalyzeRequest], _: Context
    ) -> AsyncIterator[pb.AnalyzeResponse]:
        async for response in self._environment.compute_each(self._analyse(await gather(requests, 5_000_000))):
            yield response

    async def MeasureVerses(self, request: pb.MeasureVersesRequest, _: Context) -> pb.MeasureVersesResponse:
        check_size("verses", len(request.verses), 10_000, "verses")
        parts = self._environment.compute_each(self._measure(request))
        return pb.MeasureVersesResponse(verses=[verse async for part in parts for verse in part])

    async def DescribeFlow(self, request: pb.DescribeFlowRequest, _: Context) -> pb.DescribeFlowResponse:
        check_size("verse", len(request.verse.text), 100_000, "characters")
        return await self._environment.compute(self._describe_flow, request)

    async def ExtractTemplates(
        self, requests: AsyncIterator[pb.ExtractTemplatesRequest], _: Context
    ) -> AsyncIterator[pb.ExtractTemplatesResponse]:
        gathered = await gather(requests, 100_000_000)
        async for response in self._environment.compute_each(self._extract_templates(gathered)):
            if response.templates:
                yield response

    @cached_property
    def _dictionary(self) -> Dictionary:
        return Dictionary()

    @cached_property
    def _search(self) -> "Search":
        from barsmith.rhyme.search import Search

        return Search()

    def _lexicon(self, overrides: Sequence[PronunciationOverride]) -> Lexicon:
        return Lexicon(self._dictionary, dict(read_overrides(overrides)))

    def _new_vocabulary(self, overrides: frozenset[tuple[str, Sounds]]) -> "Vocabulary":
        from barsmith.rhyme.words import Vocabulary

        return Vocabulary(Lexicon(self._dictionary, dict(overrides)))

    def _batches(self, verses: Iterable[pb.VerseText], overrides: Sequence[PronunciationOverride]) -> Iterator["Batch"]:
        from barsmith.rhyme.verses import Verse, in_batches

        return in_batches(map(Verse._make, read_verses(verses)), self._vocabulary(read_overrides(overrides)))

    def _describe(self, request: pb.DescribeWordsRequest) -> pb.DescribeWordsResponse:
        from barsmith.rhyme.describing import describe

        typed = list(request.words)
        lexicon = self._lexicon(request.overrides)
        entries = (lexicon.look_up_known if request.skip_guesses else lexicon.look_up)(map(normalise, typed))
        words = [describe(word, entry, self._dictionary) for word, entry in zip(typed, entries, strict=True)]
        return pb.DescribeWordsResponse(
            phones=[decode(word.sounds) for word in words],
            syllables=bytes([word.syllables for word in words]),
            flags=bytes([word.flags for word in words]),
            commonness=bytes([word.commonness for word in words]),
            perfect=b"".join([word.perfect for word in words]),
            slant=b"".join([word.slant for word in words]),
            assonance=b"".join([word.assonance for word in words]),
            clashes=b"".join([word.clashes for word in words]),
        )

    def _pronounce(self, request: pb.PronounceRequest) -> pb.PronounceResponse:
        entries = self._lexicon(request.overrides).look_up(map(normalise, request.words))
        return pb.PronounceResponse(
            words=[
                pb.PronouncedWord(
                    word=word,
                    spelling=entry.word,
                    pronunciations=map(decode, entry.variants),
                    source=pb.PronunciationSource.ValueType(entry.source),
                    stress=stresses_of(entry.variants[0]) if entry.variants else "",
                )
                for word, entry in zip(request.words, entries, strict=True)
            ]
        )

    def _analyse(self, requests: list[pb.AnalyzeRequest]) -> Iterator[pb.AnalyzeResponse]:
        from barsmith.rhyme.analysis import analyse

        first = requests[0] if requests else pb.AnalyzeRequest()
        for batch in self._batches((verse for request in requests for verse in request.verses), first.overrides):
            yield from analyse(batch, with_metrics=not first.skip_metrics)

    def _measure(self, request: pb.MeasureVersesRequest) -> Iterator[list[pb.VerseMetrics]]:
        from barsmith.rhyme.analysis import measure_verses

        yield from map(measure_verses, self._batches(request.verses, request.overrides))

    def _describe_flow(self, request: pb.DescribeFlowRequest) -> pb.DescribeFlowResponse:
        from barsmith.rhyme.analysis import describe_flow

        return describe_flow(next(self._batches([request.verse], request.overrides)))

    def _extract_templates(self, requests: list[pb.ExtractTemplatesRequest]) -> Iterator[pb.ExtractTemplatesResponse]:
        from barsmith.rhyme.analysis import template_message
        from barsmith.rhyme.templates import TemplateCollector

        collector = TemplateCollector(requests[0].seed if requests else 0)
        for batch in self._batches((verse for request in requests for verse in request.verses), ()):
            collector.add(batch)
            yield pb.ExtractTemplatesResponse()  # not sent: a chance for a cancelled call to stop
        templates = list(map(template_message, collector.templates()))
        for start in range(0, len(templates), _TEMPLATES_A_MESSAGE):
            yield pb.ExtractTemplatesResponse(templates=templates[start : start + _TEMPLATES_A_MESSAGE])
