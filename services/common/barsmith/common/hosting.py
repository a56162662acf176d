"""Runs services on gRPC servers. `barsmith serve` and the embedded client both start them here."""

import importlib
import tempfile
from collections.abc import Iterable, Mapping

import grpc

from barsmith.common.environment import Environment
from barsmith.common.errors import FailedPrecondition
from barsmith.common.interceptor import Interceptor
from barsmith.common.settings import Settings


def full_name(service: str) -> str:
    return f"barsmith.v1.{service.title()}Service"


def socket_folder() -> "tempfile.TemporaryDirectory[str]":
    """A folder that only this user can reach. Not under $TMPDIR, which can be longer than a socket's path may be."""
    return tempfile.TemporaryDirectory(prefix="barsmith-", dir="/tmp")


class Host:
    """The same servicers at each address. Make and use it on one event loop."""

    def __init__(self, *addresses: str) -> None:
        self.servers: list[grpc.aio.Server] = []
        self.ports: list[int] = []
        self._environments: list[Environment] = []
        for address in addresses:
            # By default a second process would share the port, and get half of the calls.
            self.servers.append(grpc.aio.server(interceptors=[Interceptor()], options=[("grpc.so_reuseport", 0)]))
            try:
                self.ports.append(self.servers[-1].add_insecure_port(address))
            except RuntimeError:
                raise FailedPrecondition(
                    f"cannot listen on {address}: it is in use, or not an address of this machine"
                ) from None

    async def start(self, services: Iterable[str], settings: Settings, addresses: Mapping[str, str]) -> None:
        """Each service is the class `Service` in `barsmith.<name>.service`. `addresses` locates its peers."""
        for name in services:
            environment = Environment(name, settings, addresses)
            self._environments.append(environment)
            servicer = importlib.import_module(f"barsmith.{name}.service").Service(environment)
            stubs = importlib.import_module(f"barsmith.v1.{name}_pb2_grpc")
            for server in self.servers:
                getattr(stubs, f"add_{name.title()}ServiceServicer_to_server")(servicer, server)
        for server in reversed(self.servers):
            await server.start()

    async def stop(self, grace: float) -> None:
        """Stops the addresses in order, so calls that are finishing on one can still use the next."""
        for server in self.servers:
            await server.stop(grace)
        for environment in self._environments:
            await environment.close()
