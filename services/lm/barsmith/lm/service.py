"""The lm service's RPCs."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from itertools import chain

import numpy as np

from barsmith.common.arrays import pack_tokens
from barsmith.common.environment import Context, Environment
from barsmith.common.errors import check_range, check_size, invalid
from barsmith.common.paging import page
from barsmith.common.shared_tasks import SharedTasks
from barsmith.common.store import check_name
from barsmith.common.topic import check_topic
from barsmith.lm.backend import Backend
from barsmith.lm.catalog import DEFAULT, Catalog, describe
from barsmith.lm.job import Job
from barsmith.lm.runner import Runner
from barsmith.lm.stream import MAX_PREFIX_TOKENS, Stream
from barsmith.lm.training_text import read_training_text
from barsmith.v1 import lm_pb2, lm_pb2_grpc

_MODELS_KEPT_LOADED = 4
_TOKENS_PER_MESSAGE = 20_000
_BYTES_PER_MESSAGE = 1 << 20
_DEFAULT_ORDER = 6


class Service(lm_pb2_grpc.LmServiceServicer):
    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._compute = environment.compute
        self._catalog = Catalog(environment.settings)
        self._runners: SharedTasks[Runner] = SharedTasks(_MODELS_KEPT_LOADED)
        self._training = asyncio.Lock()

    async def ListModels(self, request: lm_pb2.ListModelsRequest, context: Context) -> lm_pb2.ListModelsResponse:
        names, token = page(await self._compute(self._catalog.shelf.names), request.page_size, request.page_token)
        models = [await self._compute(self._catalog.model, name) for name in names]
        return lm_pb2.ListModelsResponse(models=models, next_page_token=token)

    async def GetModel(self, request: lm_pb2.GetModelRequest, context: Context) -> lm_pb2.GetModelResponse:
        model = await self._compute(self._catalog.model, request.model.name, request.model.version)
        return lm_pb2.GetModelResponse(model=model)

    async def LoadModel(
        self, request: lm_pb2.LoadModelRequest, context: Context
    ) -> AsyncIterator[lm_pb2.LoadModelResponse]:
        if request.model == lm_pb2.ModelRef(name=DEFAULT):
            # Never abandoned: callers with short deadlines would restart the download for ever.
            job = Job(self._catalog.fetch_default)
            async for report in job.reports():
                yield lm_pb2.LoadModelResponse(progress=report)
            job.result()
        yield lm_pb2.LoadModelResponse(model=(await self._runner(request.model)).model)

    async def ReadVocabulary(
        self, request: lm_pb2.ReadVocabularyRequest, context: Context
    ) -> AsyncIterator[lm_pb2.ReadVocabularyResponse]:
        vocabulary = (await self._runner(request.model)).backend.vocabulary
        for start in range(0, len(vocabulary), _TOKENS_PER_MESSAGE):
            yield lm_pb2.ReadVocabularyResponse(tokens=vocabulary[start : start + _TOKENS_PER_MESSAGE])

    async def ReadTrainingRuns(
        self, request: lm_pb2.ReadTrainingRunsRequest, context: Context
    ) -> AsyncIterator[lm_pb2.ReadTrainingRunsResponse]:
        runs = (await self._runner(request.model)).runs.view(np.uint8)
        for start in range(0, len(runs), _BYTES_PER_MESSAGE):
            yield lm_pb2.ReadTrainingRunsResponse(hashes=runs[start : start + _BYTES_PER_MESSAGE].tobytes())

    async def Spell(self, request: lm_pb2.SpellRequest, context: Context) -> lm_pb2.SpellResponse:
        texts = list(request.texts)
        check_size("texts", len(texts), 50_000, "entries")
        check_size("texts", max(map(len, texts), default=0), 100, "characters in one entry")
        runner = await self._runner(request.model)
        spellings = await runner.call(partial(runner.backend.spell, texts))
        tokens = list(chain.from_iterable(spellings))
        check_size("texts", len(tokens), 900_000, "tokens")
        return lm_pb2.SpellResponse(lengths=pack_tokens(list(map(len, spellings))), tokens=pack_tokens(tokens))

    async def Score(self, request: lm_pb2.ScoreRequest, context: Context) -> lm_pb2.ScoreResponse:
        check_size("verses", len(request.verses), 1000, "entries")
        for verse in request.verses:
            check_size("verses.lines", len(verse.lines), 256, "entries")
            check_size("verses.lines", max(map(len, verse.lines), default=0), 1000, "characters in one line")
        runner = await self._runner(request.model)
        check_topic(request.topic, runner.model)
        # A verse at a time, so that streams keep their turns and a cancelled call stops.
        scores = [
            await runner.call(partial(_score, runner.backend, list(verse.lines), request.topic))
            for verse in request.verses
        ]
        return lm_pb2.ScoreResponse(scores=scores)

    async def Decode(
        self, requests: AsyncIterator[lm_pb2.DecodeRequest], context: Context
    ) -> AsyncIterator[lm_pb2.DecodeResponse]:
        requests = aiter(requests)
        first = await anext(requests, None)
        if first is None or not first.HasField("open"):
            raise invalid("open", "is required in a stream's first request")
        runner = await self._runner(first.open.model)
        check_topic(first.open.topic, runner.model)
        async with runner.admission:
            stream = await runner.call(partial(Stream, runner.backend, first.open))
            yield await runner.step(stream, first)
            async for request in requests:
                if request.HasField("open"):
                    raise invalid("open", "is only for a stream's first request")
                yield await runner.step(stream, request)

    async def TrainModel(
        self, request: lm_pb2.TrainModelRequest, context: Context
    ) -> AsyncIterator[lm_pb2.TrainModelResponse]:
        if check_name(request.name).lower() == DEFAULT:
            raise invalid("name", "'default' is the pretrained model; choose another name")
        if not request.HasField("ngram"):
            raise invalid("kind", "is required")
        order = request.ngram.order if request.ngram.HasField("order") else _DEFAULT_ORDER
        check_range("order", order, 2, 9)
        selection = {"artist": request.artist, "lines": "rhyming couplets" * request.rhyming_couplets}
        async with self._training:  # one at a time: each needs the whole corpus in memory
            text = await read_training_text(self._environment, request, context)
            job = Job(
                lambda report: self._catalog.add_ngram(
                    request.name,
                    text.verses,
                    text.runs,
                    order=order,
                    source=text.source,
                    selection={key: value for key, value in selection.items() if value},
                    report=report,
                )
            )
            try:
                async for report in job.reports():
                    yield lm_pb2.TrainModelResponse(progress=report)
            finally:
                job.abandon()
        yield lm_pb2.TrainModelResponse(model=describe(job.result()))

    async def ExportModel(
        self, request: lm_pb2.ExportModelRequest, context: Context
    ) -> AsyncIterator[lm_pb2.ExportModelResponse]:
        backend = (await self._runner(request.model)).backend
        async for piece in self._environment.compute_each(await self._compute(backend.export)):
            for start in range(0, len(piece), _BYTES_PER_MESSAGE):
                yield lm_pb2.ExportModelResponse(content=piece[start : start + _BYTES_PER_MESSAGE])

    async def DeleteModel(self, request: lm_pb2.DeleteModelRequest, context: Context) -> lm_pb2.DeleteModelResponse:
        await self._compute(self._catalog.shelf.remove, request.name)
        return lm_pb2.DeleteModelResponse()

    async def _runner(self, model: lm_pb2.ModelRef) -> Runner:
        version = await self._compute(self._catalog.version, model.name, model.version)
        return await self._runners.get((version.name, version.id), partial(Runner.load, self._catalog, version))


def _score(backend: Backend, lines: list[str], topic: str) -> lm_pb2.VerseScore:
    tokens = np.array([token for line in backend.spell(lines) for token in (*line, backend.line_break)], np.int32)
    check_size("verses.lines", len(tokens), MAX_PREFIX_TOKENS, "tokens in one verse")
    known = backend.token_log_probs(tokens, topic)[tokens != backend.unknown]
    return lm_pb2.VerseScore(
        log_prob=known.sum(dtype=np.float64), tokens=len(known), unknown_words=len(tokens) - len(known)
    )
