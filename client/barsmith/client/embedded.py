"""The services of a client that has no server: the same servicers, in its own process."""

import asyncio
import threading
from collections.abc import Coroutine
from typing import Any

import uvloop

from barsmith.common.hosting import Host, socket_folder
from barsmith.common.settings import SERVICES, Settings


class Embedded:
    """Starts each service when it is first needed, on a socket that only this user can reach."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = socket_folder()
        self._addresses = {name: f"unix:{self._folder.name}/{name}" for name in SERVICES} | {**settings.addresses}
        self._hosts: dict[str, Host] = {}
        self._loop = uvloop.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="barsmith-services", daemon=True)
        self._thread.start()

    def address(self, service: str) -> str:
        """Starts `service`, unless it runs elsewhere or has been started."""
        if service not in self._settings.addresses and service not in self._hosts:
            self._run(self._start(service))
        return self._addresses[service]

    def close(self) -> None:
        self._run(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._folder.cleanup()

    async def _start(self, service: str) -> None:
        host = self._hosts[service] = Host(self._addresses[service])
        await host.start([service], self._settings, self._addresses)

    async def _stop(self) -> None:
        for host in reversed(self._hosts.values()):
            await host.stop(grace=0.2)  # with none, gRPC logs the closed connections as errors

    def _run(self, work: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()
