"""What a host gives each service: its settings, its peers and threads to compute on."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, ParamSpec, TypeAlias, TypeVar

import grpc

from barsmith.common.errors import Unavailable
from barsmith.common.settings import Settings

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"
P = ParamSpec("P")
T = TypeVar("T")

CHANNEL_OPTIONS = (
    # gRPC's default lets the wait between attempts grow to two minutes after a peer has restarted.
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.initial_reconnect_backoff_ms", 100),
    # A proxy meant for downloads must not carry users' lyrics.
    ("grpc.enable_http_proxy", 0),
)


class Environment:
    def __init__(self, service: str, settings: Settings, addresses: Mapping[str, str]) -> None:
        self.settings = settings
        self._addresses = addresses
        self._channels: dict[str, grpc.aio.Channel] = {}
        # A pool per service: services that call each other deadlock on a shared one.
        self._executor = ThreadPoolExecutor(max_workers=4, thread_name_prefix=service)

    def channel(self, peer: str) -> grpc.aio.Channel:
        if peer not in self._addresses:
            raise Unavailable(
                f"the {peer} service is needed, and the server has no address for it:"
                f" start the server with BARSMITH_{peer.upper()}_SERVER set"
            )
        if peer not in self._channels:
            self._channels[peer] = grpc.aio.insecure_channel(self._addresses[peer], CHANNEL_OPTIONS)
        return self._channels[peer]

    async def compute(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs blocking work off the event loop, which every service of the process shares."""
        return await asyncio.get_running_loop().run_in_executor(self._executor, partial(function, *args, **kwargs))

    async def compute_each(self, items: Iterable[T]) -> AsyncIterator[T]:
        """Draws from a blocking iterator off the event loop. A cancelled call stops it at its next item."""
        boxed = ((item,) for item in items)
        while box := await self.compute(lambda: next(boxed, None)):
            yield box[0]

    async def close(self) -> None:
        for channel in self._channels.values():
            await channel.close()
        self._executor.shutdown(wait=False, cancel_futures=True)
