"""The generator's end of a Decode stream."""

from asyncio import InvalidStateError
from collections.abc import AsyncIterator, Callable, Hashable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import grpc

from barsmith.common.arrays import Floats
from barsmith.common.errors import Unavailable, calling
from barsmith.v1 import lm_pb2

if TYPE_CHECKING:
    from barsmith.v1.lm_pb2_grpc import LmServiceAsyncStub

LmStub: TypeAlias = "LmServiceAsyncStub"
Key = TypeVar("Key", bound=Hashable)

_MASK_IDS = 4096
_MASKS_IN_ONE_STEP = 2048
_MASK_BYTES_IN_A_MESSAGE = 2 << 20


class Decoder:
    def __init__(self, call: "grpc.aio.StreamStreamCall[Any, Any]", opening: lm_pb2.DecodeOpen) -> None:
        self._call = call
        self._opening: lm_pb2.DecodeOpen | None = opening
        self._ids: dict[Hashable, int] = {}
        self._unsent: list[lm_pb2.Mask] = []

    def mask(self, key: Key, bits: Callable[[Key], bytes]) -> int:
        """The id of a mask, good for the next step. Its bits travel only the first time."""
        if key not in self._ids:
            self._ids[key] = len(self._ids) + 1
            self._unsent.append(lm_pb2.Mask(id=self._ids[key], bits=bits(key)))
        return self._ids[key]

    async def step(
        self, *, rows: Sequence[lm_pb2.Row] = (), walks: Sequence[lm_pb2.Walk] = ()
    ) -> lm_pb2.DecodeResponse:
        masks, self._unsent = self._unsent, []
        per_message = max(1, _MASK_BYTES_IN_A_MESSAGE // len(masks[0].bits)) if masks else 1
        while len(masks) > per_message:
            await self._exchange(masks=masks[:per_message])
            del masks[:per_message]
        if len(self._ids) > _MASK_IDS - _MASKS_IN_ONE_STEP:
            self._ids.clear()
        return await self._exchange(masks=masks, rows=rows, walks=walks)

    async def set_bias(self, bias: Floats) -> None:
        await self._exchange(bias=bias.astype("<f4").tobytes())

    async def _exchange(self, **parts: Any) -> lm_pb2.DecodeResponse:
        request = lm_pb2.DecodeRequest(open=self._opening, **parts)
        self._opening = None
        with calling("lm"):
            with suppress(InvalidStateError, grpc.RpcError, grpc.aio.InternalError):  # reading tells why
                await self._call.write(request)
            response = await self._call.read()
        if not isinstance(response, lm_pb2.DecodeResponse):
            raise Unavailable("the lm service closed its stream in mid-verse")
        return response

    async def finish(self) -> None:
        with calling("lm"):
            await self._call.done_writing()
            await self._call.code()


@asynccontextmanager
async def decoding(lm: LmStub, opening: lm_pb2.DecodeOpen, deadline: float | None) -> AsyncIterator[Decoder]:
    """`deadline` is the seconds left. Leaving early cancels the stream, and the model's work with it."""
    call: Any = lm.Decode(timeout=deadline)
    try:
        decoder = Decoder(call, opening)
        yield decoder
        await decoder.finish()
    finally:
        call.cancel()
