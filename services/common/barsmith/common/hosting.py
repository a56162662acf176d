"""Runs services on a gRPC server. `barsmith serve` and the embedded client both start them here."""

import importlib
from collections.abc import Iterable, Mapping

import grpc

from barsmith.common.environment import Environment
from barsmith.common.errors import FailedPrecondition
from barsmith.common.interceptor import Interceptor
from barsmith.common.settings import Settings


def full_name(service: str) -> str:
    return f"barsmith.v1.{service.title()}Service"


class Host:
    """One server. Make and use it on one event loop."""

    def __init__(self, address: str) -> None:
        # By default a second server would share the port, and get half of the calls.
        self.server = grpc.aio.server(interceptors=[Interceptor()], options=[("grpc.so_reuseport", 0)])
        self._environments: list[Environment] = []
        try:
            self.port = self.server.add_insecure_port(address)
        except RuntimeError:
            raise FailedPrecondition(
                f"cannot listen on {address}: it is in use, or not an address of this machine"
            ) from None

    def add(self, services: Iterable[str], settings: Settings, addresses: Mapping[str, str]) -> None:
        """Each service is the class `Service` in `barsmith.<name>.service`. `addresses` locates its peers."""
        for name in services:
            environment = Environment(name, settings, addresses)
            self._environments.append(environment)
            servicer = importlib.import_module(f"barsmith.{name}.service").Service(environment)
            stubs = importlib.import_module(f"barsmith.v1.{name}_pb2_grpc")
            getattr(stubs, f"add_{name.title()}ServiceServicer_to_server")(servicer, self.server)

    async def stop(self, grace: float | None) -> None:
        await self.server.stop(grace)
        for environment in self._environments:
            await environment.close()
