"""A loaded model and its one thread, which merges the waiting steps of all streams into one pass."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np
from prometheus_client import Counter, Histogram

from barsmith.common.runs import Hashes
from barsmith.common.store import Version
from barsmith.lm.backend import Backend
from barsmith.lm.catalog import Catalog, describe
from barsmith.lm.stream import Step, Stream
from barsmith.v1 import lm_pb2

T = TypeVar("T")

_PREFIXES_IN_A_PASS = 256
# A neural stream's cache takes over 100 MB. Further streams wait their turn.
_NEURAL_STREAMS = 8
_OTHER_STREAMS = 1024

_STEPS = Counter("barsmith_lm_steps", "Decode requests answered.", ["kind"])
_BATCH = Histogram(
    "barsmith_lm_batch_rows",
    "Distinct prefixes and walks in a pass.",
    ["kind"],
    buckets=(1, 4, 16, 64, 256, 1024),
)
_PASS_SECONDS = Histogram("barsmith_lm_pass_seconds", "Time that a pass takes.", ["kind"])


class _Waiting(NamedTuple):
    stream: Stream
    request: lm_pb2.DecodeRequest
    response: Future[lm_pb2.DecodeResponse]


class Runner:
    def __init__(self, model: lm_pb2.Model, backend: Backend, runs: Hashes, thread: ThreadPoolExecutor) -> None:
        self.model, self.backend, self.runs = model, backend, runs
        self.admission = asyncio.Semaphore(_OTHER_STREAMS if model.walks_lines else _NEURAL_STREAMS)
        self._thread = thread
        self._waiting: deque[_Waiting] = deque()

    @classmethod
    async def load(cls, catalog: Catalog, version: Version) -> "Runner":
        # Always the same thread: each one that calls torch gets a team of OpenMP threads of its own.
        thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="model")
        backend, runs = await asyncio.wrap_future(thread.submit(catalog.open, version))
        return cls(describe(version), backend, runs, thread)

    async def call(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(work))

    async def step(self, stream: Stream, request: lm_pb2.DecodeRequest) -> lm_pb2.DecodeResponse:
        """If this is cancelled while it waits, the model never sees it."""
        waiting = _Waiting(stream, request, Future())
        self._waiting.append(waiting)
        self._thread.submit(self._run_pass)
        return await asyncio.wrap_future(waiting.response)

    def _run_pass(self) -> None:
        started = time.perf_counter()
        batch = self._take_batch()
        try:
            queries = [step.query for _, step in batch if step.rows]
            log_probs = iter(self.backend.next_log_probs(queries) if queries else ())
            for (stream, _, response), step in batch:
                answer = stream.answer(step, next(log_probs) if step.rows else np.empty(0, np.float32))
                _STEPS.labels(self.model.kind).inc()
                response.set_result(answer)
        except Exception as failure:
            for waiting, _ in batch:
                if not waiting.response.done():
                    waiting.response.set_exception(failure)
        if batch:
            _BATCH.labels(self.model.kind).observe(sum(len(s.prefixes) + len(s.walks) for _, s in batch))
            _PASS_SECONDS.labels(self.model.kind).observe(time.perf_counter() - started)

    def _take_batch(self) -> list[tuple[_Waiting, Step]]:
        """Each step submitted a pass, so what does not fit in this one is taken by a later one."""
        batch: list[tuple[_Waiting, Step]] = []
        while self._waiting and sum(len(step.prefixes) for _, step in batch) < _PREFIXES_IN_A_PASS:
            waiting = self._waiting.popleft()
            if waiting.response.set_running_or_notify_cancel():
                try:
                    batch.append((waiting, waiting.stream.accept(waiting.request)))
                except Exception as failure:  # one stream's bad request is not the others'
                    waiting.response.set_exception(failure)
        return batch
