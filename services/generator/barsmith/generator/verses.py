"""Writing all the verses of a request: in batches, side by side, and reported in order."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable

from barsmith.generator.beam_search import beam_search
from barsmith.generator.decoder import LmStub, decoding
from barsmith.generator.draft import Draft
from barsmith.generator.walk_search import VERSES_AT_ONCE, walk_search
from barsmith.v1 import lm_pb2

# With two, the model works on one batch while the generator works on the other.
_BATCHES_AT_ONCE = 2


async def write_verses(
    lm: LmStub, blank: Draft, time_remaining: Callable[[], float | None]
) -> AsyncGenerator[tuple[int, Draft]]:
    """Yields a verse's seed and its final lines as they grow, until it is finished; then the next verse's."""
    seeds = blank.brief.seeds
    size = VERSES_AT_ONCE if blank.palette.vocabulary.model.walks_lines else 1
    waiting = deque(seeds[start : start + size] for start in range(0, len(seeds), size))
    running: deque[_Batch] = deque()
    try:
        while waiting or running:
            while waiting and len(running) < _BATCHES_AT_ONCE:
                running.append(_Batch(lm, blank, waiting.popleft(), time_remaining()))
            for index, seed in enumerate(running[0].seeds):
                draft = blank
                while not draft.is_finished:
                    draft = await running[0].longer_than(draft, index)
                    yield seed, draft
            await running[0].task
            running.popleft()
    finally:
        for batch in running:
            batch.task.cancel()
        await asyncio.gather(*(batch.task for batch in running), return_exceptions=True)


class _Batch:
    """Verses that share a Decode stream."""

    def __init__(self, lm: LmStub, blank: Draft, seeds: range, deadline: float | None) -> None:
        self.seeds = seeds
        self._drafts = [blank] * len(seeds)
        self._changed = asyncio.Event()
        self.task = asyncio.create_task(self._write(lm, blank, deadline))
        self.task.add_done_callback(lambda _: self._changed.set())

    async def longer_than(self, draft: Draft, index: int) -> Draft:
        while self._drafts[index] is draft:
            if self.task.done():
                self.task.result()
            self._changed.clear()
            await self._changed.wait()
        return self._drafts[index]

    async def _write(self, lm: LmStub, blank: Draft, deadline: float | None) -> None:
        vocabulary = blank.palette.vocabulary
        model = vocabulary.model
        opening = lm_pb2.DecodeOpen(
            model=lm_pb2.ModelRef(name=model.name, version=model.version),
            topic=blank.brief.topic,
            widths=vocabulary.table.syllables.tobytes() if model.walks_lines else b"",
        )
        search = walk_search if model.walks_lines else beam_search
        async with decoding(lm, opening, deadline) as decoder:
            async for drafts in search(decoder, blank, self.seeds):
                self._drafts = drafts
                self._changed.set()
