"""A server process: services on a port, with health, reflection and metrics, until a signal stops it."""

import asyncio
import ipaddress
import signal
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from prometheus_client import start_http_server

from barsmith.common.errors import FailedPrecondition, invalid
from barsmith.common.hosting import Host, full_name, socket_folder
from barsmith.common.settings import SERVICES, Settings

_METRICS_PORT_OFFSET = 1000
_GRACE_SECONDS = 30


class Listening(NamedTuple):
    services: list[str]
    address: str
    metrics: str
    is_loopback: bool


async def serve_until_stopped(
    services: Sequence[str],
    settings: Settings,
    interface: str,
    port: int,
    metrics_port: int | None,
    announce: Callable[[Listening], None],
) -> None:
    if unknown := [name for name in services if name not in SERVICES]:
        raise invalid("service", f"{unknown[0]!r} is not one of {', '.join(SERVICES)}")
    services = list(dict.fromkeys(services))
    interface = interface.strip("[]")
    name = f"[{interface}]" if ":" in interface else interface
    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)

    with socket_folder() as folder:
        # The services of one process call each other here, which stays open while the public port drains.
        inside = f"unix:{folder}/services"
        host = Host(f"{name}:{port}", inside)
        status = await _add_health_and_reflection(host.servers[0], services)
        if metrics_port is None:
            metrics_port = port + _METRICS_PORT_OFFSET if 0 < port < 2**16 - _METRICS_PORT_OFFSET else 0
        bound_to, metrics_port = _serve_metrics(interface, metrics_port)
        await host.start(services, settings, {**settings.addresses, **dict.fromkeys(services, inside)})
        is_loopback = ipaddress.ip_address(bound_to).is_loopback
        announce(Listening(services, f"{name}:{host.ports[0]}", f"http://{name}:{metrics_port}/metrics", is_loopback))
        await stopping.wait()
        await status.enter_graceful_shutdown()
        await host.stop(_GRACE_SECONDS)


async def _add_health_and_reflection(server: grpc.aio.Server, services: Sequence[str]) -> Any:
    status = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(status, server)
    names = list(map(full_name, services))
    for name in names:
        await status.set(name, health_pb2.HealthCheckResponse.SERVING)
    reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    return status


def _serve_metrics(interface: str, port: int) -> tuple[str, int]:
    try:
        server, _ = start_http_server(port, interface)
    except OSError as failure:
        raise FailedPrecondition(
            f"cannot serve metrics on port {port}: {failure.strerror}; choose another --metrics-port"
        ) from None
    return server.socket.getsockname()[0], server.server_port
