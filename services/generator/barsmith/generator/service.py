"""The generator service's RPC."""

import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from functools import partial

from prometheus_client import Counter, Histogram

from barsmith.common.environment import Context, Environment
from barsmith.common.errors import calling
from barsmith.common.shared_tasks import SharedTasks
from barsmith.generator.brief import Brief
from barsmith.generator.decoder import LmStub
from barsmith.generator.draft import Draft, Line, check_feasible
from barsmith.generator.palette import Palette
from barsmith.generator.verses import write_verses
from barsmith.generator.vocabulary import Vocabulary, load_vocabulary
from barsmith.v1 import generator_pb2_grpc, lm_pb2
from barsmith.v1.generator_pb2 import GenerateRequest, GenerateResponse, WrittenLine, WrittenVerse
from barsmith.v1.lm_pb2_grpc import LmServiceStub

_VERSES = Counter("barsmith_generator_verses", "Verses written.", ["kind"])
_FIRST_LINE = Histogram(
    "barsmith_generator_first_line_seconds",
    "Time from a request to its first final line.",
    ["kind"],
    buckets=(0.005, 0.025, 0.1, 0.5, 1, 2.5, 5, 10, 30),
)


class Service(generator_pb2_grpc.GeneratorServiceServicer):
    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._vocabularies: SharedTasks[Vocabulary] = SharedTasks(4)
        self._palettes: SharedTasks[Palette] = SharedTasks(8)

    async def Generate(self, request: GenerateRequest, context: Context) -> AsyncIterator[GenerateResponse]:
        started: float | None = time.perf_counter()
        brief = Brief.from_request(request)
        lm = LmServiceStub(self._environment.channel("lm"))
        with calling("lm"):
            named = lm_pb2.ModelRef(name=brief.model)
            model = (await lm.GetModel(lm_pb2.GetModelRequest(model=named), timeout=context.time_remaining())).model
            brief.check_against(model)
            if not model.version:
                async for event in lm.LoadModel(lm_pb2.LoadModelRequest(model=named), timeout=context.time_remaining()):
                    if event.HasField("progress"):
                        yield GenerateResponse(progress=event.progress)
                model = event.model
        palette = await self._palette(lm, model, brief, request)
        check_feasible(brief, palette)

        lines: list[WrittenLine] = []
        async with aclosing(write_verses(lm, Draft(brief, palette), context.time_remaining)) as drafts:
            async for seed, draft in drafts:
                for line in draft.lines[len(lines) :]:
                    if started:
                        _FIRST_LINE.labels(model.kind).observe(time.perf_counter() - started)
                        started = None
                    lines.append(_written(line, palette.vocabulary))
                    if request.stream_lines:
                        yield GenerateResponse(line=lines[-1])
                if draft.is_finished:
                    _VERSES.labels(model.kind).inc()
                    yield GenerateResponse(
                        verse=WrittenVerse(
                            lines=lines,
                            seed=seed,
                            model=model.name,
                            model_version=model.version,
                            checked_for_copying=model.knows_its_text,
                        )
                    )
                    lines = []

    async def _palette(self, lm: LmStub, model: lm_pb2.Model, brief: Brief, request: GenerateRequest) -> Palette:
        overrides = list(request.overrides)
        vocabulary = await self._vocabularies.get(
            (model.name, model.version, *((override.word, override.phones) for override in overrides)),
            partial(load_vocabulary, lm, self._environment.channel("rhyme"), model, overrides),
        )
        return await self._palettes.get(
            (vocabulary, brief.style), partial(self._environment.compute, Palette, vocabulary, brief.style)
        )


def _written(line: Line, vocabulary: Vocabulary) -> WrittenLine:
    written = WrittenLine(text=line.text)
    add, phones = written.words.add, vocabulary.table.phones
    for text, word in zip(line.text.replace(",", "").split(" "), line.words, strict=True):
        add(text=text, phones=phones[word])
    return written
