"""Long blocking work whose progress a call streams."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Generic, TypeVar

from barsmith.lm.catalog import Report
from barsmith.v1.common_pb2 import Progress

T = TypeVar("T")


class Job(Generic[T]):
    """Runs on a daemon thread, so that Ctrl-C does not wait for a download."""

    def __init__(self, work: Callable[[Report], T]) -> None:
        self._loop = asyncio.get_running_loop()
        self._reports: asyncio.Queue[Progress | None] = asyncio.Queue()
        self._outcome: Future[T] = Future()
        self._abandoned = False
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    async def reports(self) -> AsyncIterator[Progress]:
        while report := await self._reports.get():
            yield report

    def result(self) -> T:
        """Once the reports have ended."""
        return self._outcome.result()

    def abandon(self) -> None:
        """Stops the work at its next report."""
        self._abandoned = True

    def _run(self, work: Callable[[Report], T]) -> None:
        try:
            self._outcome.set_result(work(self._report))
        except BaseException as failure:
            self._outcome.set_exception(failure)
        self._send(None)

    def _report(self, task: str, done: int, total: int) -> None:
        if self._abandoned:
            raise asyncio.CancelledError
        self._send(Progress(task=task, done=done, total=total))

    def _send(self, report: Progress | None) -> None:
        with suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(self._reports.put_nowait, report)
