"""Wraps every RPC: errors become statuses, and calls are counted and timed."""

import errno
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from typing import Any

import grpc
from prometheus_client import Counter, Histogram

from barsmith.common.environment import Context
from barsmith.common.errors import BarsmithError, FailedPrecondition, Internal, ResourceExhausted, to_status

_log = logging.getLogger("barsmith")

_LABELS = ("grpc_type", "grpc_service", "grpc_method")
_STARTED = Counter("grpc_server_started", "RPCs started.", _LABELS)
_HANDLED = Counter("grpc_server_handled", "RPCs finished, by status.", (*_LABELS, "grpc_code"))
_SECONDS = Histogram(
    "grpc_server_handling_seconds",
    "Time from an RPC's start to its status.",
    _LABELS,
    buckets=(0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120),
)

# By (streams requests, streams responses): the handler's attribute, and the conventional label.
_SHAPES = {
    (False, False): ("unary_unary", "unary"),
    (False, True): ("unary_stream", "server_stream"),
    (True, False): ("stream_unary", "client_stream"),
    (True, True): ("stream_stream", "bidi_stream"),
}


class Interceptor(grpc.aio.ServerInterceptor):
    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        details: grpc.HandlerCallDetails,
    ) -> Any:
        handler = await continuation(details)
        if handler is None or not details.method.startswith("/barsmith."):
            return handler
        attribute, shape = _SHAPES[handler.request_streaming, handler.response_streaming]
        method = getattr(handler, attribute)
        labels = (shape, *details.method[1:].split("/"))

        async def answer(request: Any, context: Context) -> Any:
            async with _observed(labels, context):
                return await method(request, context)

        async def stream(request: Any, context: Context) -> None:
            # Closing the generator here frees a cancelled call's work at once, not when it is collected.
            async with _observed(labels, context), aclosing(method(request, context)) as responses:
                async for response in responses:
                    await context.write(response)

        return handler._replace(**{attribute: stream if handler.response_streaming else answer})


@asynccontextmanager
async def _observed(labels: tuple[str, ...], context: Context) -> AsyncIterator[None]:
    _STARTED.labels(*labels).inc()
    started = time.perf_counter()
    code = grpc.StatusCode.CANCELLED
    try:
        yield
        code = grpc.StatusCode.OK
    except (grpc.aio.InternalError, grpc.aio.UsageError):
        pass  # a write to a caller who has just gone
    except Exception as failure:
        error = _for_the_caller(failure, labels[-1])
        code = error.code
        await context.abort(*to_status(error))
    finally:
        _HANDLED.labels(*labels, code.name).inc()
        _SECONDS.labels(*labels).observe(time.perf_counter() - started)


def _for_the_caller(failure: Exception, method: str) -> BarsmithError:
    if isinstance(failure, BarsmithError):
        return failure
    if isinstance(failure, OSError) and failure.errno:
        kind = ResourceExhausted if failure.errno in (errno.ENOSPC, errno.EDQUOT) else FailedPrecondition
        return kind(f"the service cannot use its storage: {failure}", reason="STORAGE")
    _log.error("%s failed", method, exc_info=failure)
    return Internal(f"{method} failed with {type(failure).__name__}; the service's log has the details")
