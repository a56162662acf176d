"""The gRPC edge of the rhyme service."""

from collections.abc import Iterable
from functools import cached_property

from barsmith.common.environment import Context, Environment
from barsmith.common.errors import check_size, invalid
from barsmith.rhyme import profanity
from barsmith.rhyme.describing import describe
from barsmith.rhyme.dictionary import Dictionary, read_compiled
from barsmith.rhyme.lexicon import Lexicon, normalise
from barsmith.rhyme.phones import decode, encode
from barsmith.v1 import rhyme_pb2 as pb
from barsmith.v1.common_pb2 import PronunciationOverride

MAX_WORDS = 20_000


class Service:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    async def DescribeWords(self, request: pb.DescribeWordsRequest, _: Context) -> pb.DescribeWordsResponse:
        check_size("words", len(request.words), MAX_WORDS, "words")
        return await self._environment.compute(self._describe, request)

    async def ListWords(self, request: pb.ListWordsRequest, _: Context) -> pb.ListWordsResponse:
        return pb.ListWordsResponse(
            words=await self._environment.compute(read_compiled, "common-words.txt.gz")
        )

    async def ListUncleanPhrases(
        self, request: pb.ListUncleanPhrasesRequest, _: Context
    ) -> pb.ListUncleanPhrasesResponse:
        levels = ((profanity.SWEARING, pb.WORD_FLAG_SWEARING), (profanity.SLURS, pb.WORD_FLAG_SLUR))
        return pb.ListUncleanPhrasesResponse(
            phrases=[
                pb.UncleanPhrase(text=text, flag=flag) for level, flag in levels for text in level.phrases
            ]
        )

    @cached_property
    def _dictionary(self) -> Dictionary:
        return Dictionary()

    def _lexicon(self, overrides: Iterable[PronunciationOverride]) -> Lexicon:
        try:
            return Lexicon(self._dictionary, {normalise(o.word): encode(o.phones) for o in overrides})
        except KeyError as phone:
            raise invalid("overrides", f"{phone} is not an ARPAbet phone") from None

    def _describe(self, request: pb.DescribeWordsRequest) -> pb.DescribeWordsResponse:
        entries = self._lexicon(request.overrides).look_up(request.words)
        words = [describe(entry, self._dictionary) for entry in entries]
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
