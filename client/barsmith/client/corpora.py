"""`Client.corpora`: the corpus service."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

from barsmith.client.connection import Connection, OnProgress, build, responses, uploading
from barsmith.client.corpus_uploads import Source, Upload, chunks_of, file_chunks, find_files
from barsmith.common.errors import calling, invalid
from barsmith.v1 import corpus_pb2 as pb
from barsmith.v1.corpus_pb2_grpc import CorpusServiceStub

if TYPE_CHECKING:
    from google.protobuf.message import Message

    from barsmith.common.runs import Hashes

__all__ = ["SPLITS", "Corpora", "Source", "Upload", "file_chunks"]

Request = TypeVar("Request", bound="Message")
Response = TypeVar("Response")

SPLITS = {"train": pb.SPLIT_TRAIN, "validation": pb.SPLIT_VALIDATION, "test": pb.SPLIT_TEST}
_TEXTS_AT_ONCE, _CHARACTERS_AT_ONCE = 1000, 500_000


class Corpora:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    @property
    def _stub(self) -> CorpusServiceStub:
        return CorpusServiceStub(self._connection.channel("corpus"))

    def parse(self, *sources: Source, options: pb.ReadOptions | None = None) -> Iterator[pb.ParsedVerse]:
        """The verses of files, as they were typed. Nothing is stored."""
        chunks = (pb.ParseRequest(chunk=chunk) for chunk in file_chunks(sources))
        held = None
        for batch in _exchange(self._stub.Parse, chain([pb.ParseRequest(options=options)], chunks)):
            for verse in batch.verses:
                if held and verse.continued:
                    held.lines.extend(verse.lines)
                    continue
                if held:
                    yield held
                held = verse
        if held:
            yield held

    def add(
        self,
        name: str,
        *sources: Source,
        options: pb.ReadOptions | None = None,
        preset: str = "",
        settings: Mapping[str, str | float] | None = None,
        on_progress: OnProgress = None,
        on_file: Callable[[pb.FileReport], None] = lambda _: None,
    ) -> pb.AddSongsResult:
        """Adds songs to a corpus, which is made if it is new. With no sources, only changes its settings.

        A file that cannot be read does not stop the others: `on_file` hears what became of each.
        """
        files = find_files(sources)
        start = build(
            pb.AddSongsStart,
            corpus=name,
            options=options,
            preset=preset,
            settings={key: str(value) for key, value in (settings or {}).items()},
            total_bytes=sum(file.size for file in files),
        )
        refused: set[str] = set()
        unopened: list[pb.FileReport] = []

        def requests() -> Iterator[pb.AddSongsRequest]:
            yield pb.AddSongsRequest(start=start)
            for file in files:
                refused.discard(file.name)
                try:
                    yield from (pb.AddSongsRequest(chunk=chunk) for chunk in chunks_of(file, refused))
                except (PermissionError, FileNotFoundError) as error:
                    if not file.in_a_folder or len(unopened) + 1 == len(files):
                        raise
                    unopened.append(pb.FileReport(name=file.name, refusal=str(error.strerror)))
            yield pb.AddSongsRequest(finish=True)

        result = pb.AddSongsResult()
        for event in _exchange(self._stub.AddSongs, requests()):
            if event.HasField("result"):
                result = event.result
            elif event.HasField("progress") and on_progress:
                on_progress(event.progress)
            elif event.HasField("file"):
                if event.file.refusal:
                    refused.add(event.file.name)
                on_file(event.file)
        for report in unopened:
            on_file(report)
        return result

    def list(self) -> Iterator[pb.Corpus]:
        request = pb.ListCorporaRequest()
        while True:
            with calling("corpus"):
                page = self._stub.ListCorpora(request)
            yield from page.corpora
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def get(self, name: str, *, version: str = "") -> pb.GetCorpusResponse:
        with calling("corpus"):
            return self._stub.GetCorpus(build(pb.GetCorpusRequest, corpus=name, version=version))

    def remove(self, name: str) -> None:
        with calling("corpus"):
            self._stub.DeleteCorpus(build(pb.DeleteCorpusRequest, corpus=name))

    def verses(self, name: str, *, split: str = "", artist: str = "", version: str = "") -> Iterator[pb.Verse]:
        """`split` is "train", "validation", "test", or empty for all."""
        if split and split not in SPLITS:
            raise invalid("split", f"must be one of {', '.join(SPLITS)}, not {split!r}")
        request = build(
            pb.ReadVersesRequest,
            corpus=name,
            version=version,
            split=SPLITS.get(split, pb.SPLIT_UNSPECIFIED),
            artist=artist,
        )
        return (verse for batch in responses("corpus", self._stub.ReadVerses(request)) for verse in batch.verses)

    def run_hashes(self, name: str, *, artist: str = "", version: str = "") -> "Hashes":
        """The training split's six-word runs, ascending, as `barsmith.common.runs` hashes them."""
        import numpy as np

        call = self._stub.ReadRunHashes(build(pb.ReadRunHashesRequest, corpus=name, version=version, artist=artist))
        return np.frombuffer(b"".join(batch.hashes for batch in responses("corpus", call)), "<u8")

    def originality(
        self, name: str, texts: Iterable[str], *, artist: str = "", version: str = ""
    ) -> Iterator[pb.Originality]:
        """For each text, how much of it is in the training split."""
        for batch in _batches(texts):
            request = build(pb.CheckOriginalityRequest, corpus=name, version=version, texts=batch, artist=artist)
            with calling("corpus"):
                response = self._stub.CheckOriginality(request)
            version = response.version
            yield from response.results


def _batches(texts: Iterable[str]) -> Iterator[Sequence[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        if batch and (len(batch) == _TEXTS_AT_ONCE or size + len(text) > _CHARACTERS_AT_ONCE):
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text)
    yield batch


def _exchange(
    method: Callable[[Iterator[Request]], Iterator[Response]], requests: Iterator[Request]
) -> Iterator[Response]:
    with uploading(requests) as guarded:
        yield from responses("corpus", method(guarded))
