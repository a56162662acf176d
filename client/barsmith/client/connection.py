"""Channels to the services, remote or embedded, and the plumbing that every call shares."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import grpc
from google.protobuf.message import Message

from barsmith.common.environment import CHANNEL_OPTIONS
from barsmith.common.errors import BarsmithError, calling, invalid
from barsmith.common.settings import Settings
from barsmith.v1.common_pb2 import Progress

if TYPE_CHECKING:
    from barsmith.client.embedded import Embedded

T = TypeVar("T")
M = TypeVar("M", bound=Message)
OnProgress: TypeAlias = Callable[[Progress], None] | None


class Connection:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._channels: dict[str, grpc.Channel] = {}
        self._embedded: Embedded | None = None
        self._lock = threading.RLock()

    def channel(self, service: str, *, needs: tuple[str, ...] = ()) -> grpc.Channel:
        """`needs` are the services that `service` will call, which an embedded one must find running."""
        with self._lock:
            if service not in self.settings.addresses:
                for peer in needs:
                    self._address(peer)
            if service not in self._channels:
                self._channels[service] = grpc.insecure_channel(self._address(service), CHANNEL_OPTIONS)
            return self._channels[service]

    def close(self) -> None:
        with self._lock:
            while self._channels:
                self._channels.popitem()[1].close()
            if self._embedded:
                self._embedded.close()
                self._embedded = None

    def _address(self, service: str) -> str:
        if service in self.settings.addresses:
            return self.settings.addresses[service]
        if not self._embedded:
            from barsmith.client.embedded import Embedded

            self._embedded = Embedded(self.settings)
        return self._embedded.address(service)


def responses(service: str, call: Iterator[T]) -> Iterator[T]:
    """The responses of a streaming call, which is cancelled if the reader stops early."""
    cancellable: Any = call
    try:
        with calling(service):
            yield from call
    finally:
        cancellable.cancel()


def build(kind: type[M], **fields: Any) -> M:
    """A request. A value that its field cannot hold, such as a huge number, is refused by the field's name."""
    request = kind()
    for field, value in fields.items():
        try:
            request.MergeFrom(kind(**{field: value}))
        except (ValueError, TypeError) as problem:
            raise invalid(field, f"cannot be {str(value)[:40]!r}: {str(problem)[:100]}") from None
    return request


@contextmanager
def uploading(requests: Iterator[M]) -> Iterator[Iterator[M]]:
    """The requests to give a call. If making one fails, gRPC only says that something did; this raises what."""
    failures: list[Exception] = []

    def guarded() -> Iterator[M]:
        try:
            yield from requests
        except Exception as failure:
            failures.append(failure)

    try:
        yield guarded()
    except BarsmithError:
        if not failures:
            raise
    if failures:
        raise failures[0]
