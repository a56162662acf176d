"""The errors that callers are meant to see, and their form on the wire."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import grpc

_DETAILS_KEY = "grpc-status-details-bin"
# A status travels twice in headers, which gRPC caps at 8 KiB.
_MAX_MESSAGE_BYTES = 1500


class BarsmithError(Exception):
    """A failure with a canonical gRPC code, a stable reason, and a message for the user."""

    code = grpc.StatusCode.UNKNOWN

    def __init__(self, message: str, *, reason: str = "", field: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.reason = reason or self.code.name
        self.field = field


class InvalidArgument(BarsmithError):
    """The request is malformed or over a limit. The message starts with `field`."""

    code = grpc.StatusCode.INVALID_ARGUMENT


class NotFound(BarsmithError):
    code = grpc.StatusCode.NOT_FOUND


class FailedPrecondition(BarsmithError):
    code = grpc.StatusCode.FAILED_PRECONDITION


class Aborted(BarsmithError):
    """The attempt failed, and another may succeed."""

    code = grpc.StatusCode.ABORTED


class ResourceExhausted(BarsmithError):
    code = grpc.StatusCode.RESOURCE_EXHAUSTED


class DataLoss(BarsmithError):
    code = grpc.StatusCode.DATA_LOSS


class Unavailable(BarsmithError):
    code = grpc.StatusCode.UNAVAILABLE


class DeadlineExceeded(BarsmithError):
    code = grpc.StatusCode.DEADLINE_EXCEEDED


class Internal(BarsmithError):
    code = grpc.StatusCode.INTERNAL


def invalid(field: str, problem: str, *, reason: str = "") -> InvalidArgument:
    return InvalidArgument(f"{field}: {problem}", field=field, reason=reason)


def check_range(field: str, value: int, least: int, most: int) -> int:
    if not least <= value <= most:
        raise invalid(field, f"must be from {least:,} to {most:,}, not {value:,}")
    return value


def check_size(field: str, size: int, most: int, unit: str) -> None:
    if size > most:
        raise invalid(field, f"has {size:,} {unit}; the limit is {most:,}")


def to_status(error: BarsmithError) -> tuple[grpc.StatusCode, str, tuple[tuple[str, bytes]]]:
    """The arguments of `ServicerContext.abort`."""
    from google.rpc import error_details_pb2, status_pb2

    message = error.message.encode(errors="replace")[:_MAX_MESSAGE_BYTES].decode(errors="ignore")
    status = status_pb2.Status(code=error.code.value[0], message=message)
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=error.reason, domain="barsmith"))
    if error.field:
        status.details.add().Pack(error_details_pb2.BadRequest(field_violations=[{"field": error.field}]))
    return error.code, message, ((_DETAILS_KEY, status.SerializeToString()),)


def _from_status(failure: Any, service: str) -> BarsmithError:
    from google.rpc import error_details_pb2, status_pb2

    info, bad_request = error_details_pb2.ErrorInfo(), error_details_pb2.BadRequest()
    for key, value in failure.trailing_metadata() or ():
        if key == _DETAILS_KEY:
            for detail in status_pb2.Status.FromString(value).details:
                detail.Unpack(info if detail.Is(info.DESCRIPTOR) else bad_request)
    code, message = failure.code(), failure.details() or ""
    if not info.reason:  # gRPC's own failure, whose text does not say who was called
        message = f"the {service} service did not answer ({code.name}): {message}"
    kind = next((kind for kind in BarsmithError.__subclasses__() if kind.code == code), BarsmithError)
    field = bad_request.field_violations[0].field if bad_request.field_violations else ""
    error = kind(message, reason=info.reason or code.name, field=field)
    error.code = code
    return error


@contextmanager
def calling(service: str) -> Iterator[None]:
    """Raises the failures of calls to `service`, blocking or awaited, as BarsmithError."""
    try:
        yield
    except grpc.RpcError as failure:
        raise _from_status(failure, service) from None
