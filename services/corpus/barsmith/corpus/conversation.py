"""Lets blocking code, such as a CSV reader, take the requests of a two-way call and send its responses."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from queue import SimpleQueue
from typing import TypeVar

Request = TypeVar("Request")
Response = TypeVar("Response")


async def converse(
    requests: AsyncIterator[Request], work: Callable[[Iterator[Request], Callable[[Response], None]], None]
) -> AsyncIterator[Response]:
    """Runs `work(requests, send)`. Once the call has ended, taking a request or sending raises in it.

    The work gets a thread of its own: it spends its time waiting for the caller, and a few slow uploads
    must not hold all of the service's compute threads.
    """
    loop = asyncio.get_running_loop()
    # A response to send, None for "read a request", or how the work ended.
    wishes: asyncio.Queue[tuple[Response] | Future[None] | None] = asyncio.Queue()
    answers: SimpleQueue[Request | CancelledError | None] = SimpleQueue()

    def ask(wish: tuple[Response] | None) -> Request | None:
        loop.call_soon_threadsafe(wishes.put_nowait, wish)
        if isinstance(answer := answers.get(), CancelledError):
            answers.put(answer)
            raise answer
        return answer

    def received() -> Iterator[Request]:
        while (request := ask(None)) is not None:
            yield request

    def send(response: Response) -> None:
        ask((response,))

    def run() -> None:
        outcome: Future[None] = Future()
        try:
            work(received(), send)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)
        with suppress(RuntimeError):  # the server has stopped
            loop.call_soon_threadsafe(wishes.put_nowait, outcome)

    threading.Thread(target=run, name="corpus-upload", daemon=True).start()
    try:
        while not isinstance(wish := await wishes.get(), Future):
            if wish:
                yield wish[0]
            answers.put(None if wish else await anext(requests, None))
        wish.result()
    finally:
        answers.put(CancelledError())
