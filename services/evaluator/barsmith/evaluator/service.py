"""The evaluator service's RPC."""

from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from barsmith.common.environment import Context, Environment
from barsmith.common.errors import calling, check_size, invalid
from barsmith.v1 import evaluator_pb2_grpc
from barsmith.v1.corpus_pb2 import ParsedLine, ParseRequest
from barsmith.v1.corpus_pb2_grpc import CorpusServiceStub
from barsmith.v1.evaluator_pb2 import EvaluateRequest, EvaluateResponse
from barsmith.v1.rhyme_pb2 import MeasureVersesRequest, VerseText
from barsmith.v1.rhyme_pb2_grpc import RhymeServiceStub

_METRICS = (
    "couplet_rhyme",
    "internal_density",
    "malmi_density",
    "hirjee_density",
    "rhyming_words",
    "flow_irregularity",
)
_MAX_VERSE_BYTES = 1_000_000
_VERSES_PER_CALL = 1000


class Service(evaluator_pb2_grpc.EvaluatorServiceServicer):
    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    async def Evaluate(self, requests: AsyncIterator[EvaluateRequest], context: Context) -> EvaluateResponse:
        requests = aiter(requests)
        first = await anext(requests, EvaluateRequest())
        name = {"-": "standard input", "": "the upload"}.get(first.chunk.name, first.chunk.name[:200])

        async def chunks() -> AsyncIterator[ParseRequest]:
            yield ParseRequest(chunk=first.chunk)
            async for request in requests:
                yield ParseRequest(chunk=request.chunk)

        rhyme = RhymeServiceStub(self._environment.channel("rhyme"))
        counts: Counter[str] = Counter()
        sums = dict.fromkeys(_METRICS, 0.0)
        async with aclosing(self._verses(chunks(), name, context)) as verses:
            async for batch in _batches(verses):
                with calling("rhyme"):
                    measured = await rhyme.MeasureVerses(
                        MeasureVersesRequest(verses=batch, overrides=first.overrides),
                        timeout=context.time_remaining(),
                    )
                for verse in measured.verses:
                    counts.update(verses=int(verse.words > 0), lines=verse.lines, words=verse.words)
                    for metric in _METRICS:
                        sums[metric] += getattr(verse, metric)
        if not counts["verses"]:
            raise invalid(name, "has no lyrics that can be pronounced")
        return EvaluateResponse(
            verses=counts["verses"],
            lines=counts["lines"],
            words=counts["words"],
            **{metric: total / counts["verses"] for metric, total in sums.items()},
        )

    async def _verses(
        self, chunks: AsyncIterator[ParseRequest], name: str, context: Context
    ) -> AsyncGenerator[VerseText]:
        call = CorpusServiceStub(self._environment.channel("corpus")).Parse(chunks, timeout=context.time_remaining())
        lines: list[ParsedLine] = []
        try:
            with calling("corpus"):
                async for batch in call:
                    for verse in batch.verses:
                        if lines and not verse.continued:
                            yield _lyrics(lines, name)
                            lines = []
                        lines += verse.lines
            yield _lyrics(lines, name)
        finally:
            call.cancel()


def _lyrics(lines: list[ParsedLine], name: str) -> VerseText:
    verse = VerseText(text="\n".join(line.text for line in lines if not line.is_heading))
    check_size(name, verse.ByteSize(), _MAX_VERSE_BYTES, "bytes in one verse")
    return verse


async def _batches(verses: AsyncIterator[VerseText]) -> AsyncIterator[list[VerseText]]:
    batch: list[VerseText] = []
    size = 0
    async for verse in verses:
        batch.append(verse)
        size += verse.ByteSize()
        if size > _MAX_VERSE_BYTES or len(batch) == _VERSES_PER_CALL:
            yield batch
            batch, size = [], 0
    yield batch
