"""A server process: services on a port, with health, reflection and metrics, until a signal stops it."""

import asyncio
import ipaddress
import signal
from collections.abc import Callable, Sequence
from typing import NamedTuple

from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from prometheus_client import start_http_server

from barsmith.common.errors import FailedPrecondition, invalid
from barsmith.common.hosting import Host, full_name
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
    host = Host(f"{name}:{port}")
    own_address = f"{ {'0.0.0.0': '127.0.0.1', '[::]': '[::1]'}.get(name, name) }:{host.port}"
    host.add(services, settings, {**settings.addresses, **dict.fromkeys(services, own_address)})

    status = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(status, host.server)
    for service in services:
        await status.set(full_name(service), health_pb2.HealthCheckResponse.SERVING)
    reflected = [*map(full_name, services), health.SERVICE_NAME, reflection.SERVICE_NAME]
    reflection.enable_server_reflection(reflected, host.server)

    if metrics_port is None:
        metrics_port = port + _METRICS_PORT_OFFSET if 0 < port < 2**16 - _METRICS_PORT_OFFSET else 0
    try:
        metrics, _ = start_http_server(metrics_port, interface)
    except OSError as failure:
        raise FailedPrecondition(
            f"cannot serve metrics on {name}:{metrics_port}: {failure.strerror}; choose another --metrics-port"
        ) from None

    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    await host.server.start()
    is_loopback = ipaddress.ip_address(metrics.server_address[0]).is_loopback
    announce(
        Listening(
            services, f"{name}:{host.port}", f"http://{name}:{metrics.server_port}/metrics", is_loopback
        )
    )
    await stopping.wait()
    await status.enter_graceful_shutdown()
    await host.stop(_GRACE_SECONDS)
