"""The corpus service's gRPC edge. Parse, which `analyze` waits for, loads neither the store nor NumPy."""

import threading
from collections.abc import AsyncIterator, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from barsmith.common.environment import Context, Environment
from barsmith.common.errors import check_size, invalid
from barsmith.common.paging import page
from barsmith.corpus.contents import StoredVerse
from barsmith.corpus.conversation import converse
from barsmith.corpus.normalise import normalised_lines
from barsmith.corpus.parse_call import parse
from barsmith.v1 import corpus_pb2 as pb
from barsmith.v1.corpus_pb2_grpc import CorpusServiceServicer

if TYPE_CHECKING:
    from barsmith.corpus.library import Library
    from barsmith.corpus.originality import Index

_BATCH_BYTES = 2**20
_MAX_TEXTS = 2000


class Service(CorpusServiceServicer):
    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._indexed: tuple[tuple[str, str], list[StoredVerse], Index] | None = None
        self._indexing = threading.Lock()

    @cached_property
    def _library(self) -> "Library":
        from barsmith.corpus.library import Library

        return Library(self._environment.settings.home)

    def Parse(self, requests: AsyncIterator[pb.ParseRequest], context: Context) -> AsyncIterator[pb.ParseResponse]:
        return converse(requests, parse)

    def AddSongs(
        self, requests: AsyncIterator[pb.AddSongsRequest], context: Context
    ) -> AsyncIterator[pb.AddSongsResponse]:
        from barsmith.corpus.add_call import add_songs

        return converse(requests, lambda received, send: add_songs(self._library, received, send))

    async def ListCorpora(self, request: pb.ListCorporaRequest, context: Context) -> pb.ListCorporaResponse:
        def listed() -> pb.ListCorporaResponse:
            names, token = page(self._library.shelf.names(), request.page_size, request.page_token)
            return pb.ListCorporaResponse(corpora=map(self._library.summary, names), next_page_token=token)

        return await self._environment.compute(listed)

    async def GetCorpus(self, request: pb.GetCorpusRequest, context: Context) -> pb.GetCorpusResponse:
        return await self._environment.compute(lambda: self._library.describe(request.corpus, request.version))

    async def DeleteCorpus(self, request: pb.DeleteCorpusRequest, context: Context) -> pb.DeleteCorpusResponse:
        await self._environment.compute(lambda: self._library.remove(request.corpus))
        return pb.DeleteCorpusResponse()

    def ReadVerses(self, request: pb.ReadVersesRequest, context: Context) -> AsyncIterator[pb.ReadVersesResponse]:
        return self._environment.compute_each(self._verse_batches(request))

    def ReadRunHashes(
        self, request: pb.ReadRunHashesRequest, context: Context
    ) -> AsyncIterator[pb.ReadRunHashesResponse]:
        return self._environment.compute_each(self._hash_batches(request))

    async def CheckOriginality(
        self, request: pb.CheckOriginalityRequest, context: Context
    ) -> pb.CheckOriginalityResponse:
        check_size("texts", len(request.texts), _MAX_TEXTS, "texts")
        return await self._environment.compute(self._check, request)

    def _verse_batches(self, request: pb.ReadVersesRequest) -> Iterator[pb.ReadVersesResponse]:
        if request.split not in pb.Split.values():
            raise invalid("split", f"{request.split} is not a Split")
        contents = self._library.contents(request.corpus, request.version)
        batch, size = pb.ReadVersesResponse(version=contents.version), 0
        for artist, title, split, _, text in contents.select(request.split, request.artist):
            if size > _BATCH_BYTES:
                yield batch
                batch, size = pb.ReadVersesResponse(version=contents.version), 0
            verse = batch.verses.add(
                artist=artist, title=title, split=pb.Split.ValueType(split), lines=text.split("\n")
            )
            size += verse.ByteSize()
        yield batch

    def _hash_batches(self, request: pb.ReadRunHashesRequest) -> Iterator[pb.ReadRunHashesResponse]:
        version, _, index = self._index(request)
        packed = index.six_word_runs.astype("<u8").tobytes()
        for start in range(0, len(packed) or 1, _BATCH_BYTES):
            yield pb.ReadRunHashesResponse(version=version, hashes=packed[start : start + _BATCH_BYTES])

    def _check(self, request: pb.CheckOriginalityRequest) -> pb.CheckOriginalityResponse:
        version, verses, index = self._index(request)
        response = pb.CheckOriginalityResponse(version=version)
        for found in index.check(["\n".join(normalised_lines(text)) for text in request.texts]):
            result = response.results.add(
                trigrams=found.trigrams,
                copied_trigrams=found.copied_trigrams,
                copied_share=found.copied_trigrams / max(found.trigrams, 1),
                lines=found.lines,
                copied_lines=found.copied_lines,
            )
            if found.longest:
                words, verse = found.longest.words, verses[found.longest.verse]
                result.longest_run.CopyFrom(
                    pb.CopiedRun(words=len(words), text=" ".join(words)[:1000], artist=verse.artist, title=verse.title)
                )
        return response

    def _index(
        self, request: pb.ReadRunHashesRequest | pb.CheckOriginalityRequest
    ) -> tuple[str, list[StoredVerse], "Index"]:
        """The version, its training verses and their index. Only the last is kept: it can be large."""
        from barsmith.corpus.originality import Index

        contents = self._library.contents(request.corpus, request.version)
        key = (contents.version, request.artist)
        with self._indexing:
            if not self._indexed or self._indexed[0] != key:
                self._indexed = None
                verses = contents.select(pb.SPLIT_TRAIN, request.artist)
                self._indexed = (key, verses, Index([verse.text for verse in verses]))
            return contents.version, *self._indexed[1:]
