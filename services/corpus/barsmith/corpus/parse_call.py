"""The Parse call."""

from collections.abc import Callable, Iterator
from itertools import chain

from barsmith.common.errors import InvalidArgument
from barsmith.corpus.parsing import TypedVerse, typed_verses
from barsmith.corpus.reading.files import read_songs
from barsmith.corpus.reading.job import Unreadable
from barsmith.corpus.uploads import files, read_options, shown
from barsmith.v1 import corpus_pb2 as pb

_RECORD_LIMIT = 16 * 10**6
# With a line of this size at the end of a full batch, a message is still under 4 MiB.
_LONGEST_LINE_BYTES = 3_400_000
_BATCH_BYTES = 2**18


def parse(requests: Iterator[pb.ParseRequest], send: Callable[[pb.ParseResponse], None]) -> None:
    first = next(requests, pb.ParseRequest())
    chunks = (request.chunk for request in chain([first], requests) if request.HasField("chunk"))
    batch, size = pb.ParseResponse(), 0
    for job, blocks in files(chunks, read_options(first.options, _RECORD_LIMIT)):
        try:
            for song in read_songs(blocks, job):
                for verse in typed_verses(song):
                    for part in _parts(verse, job.name, song.title):
                        if size and size + part.ByteSize() > _BATCH_BYTES:
                            send(batch)
                            batch, size = pb.ParseResponse(), 0
                        batch.verses.append(part)
                        size += part.ByteSize()
            if job.bad_rows:
                raise Unreadable(job.first_bad_row)
        except Unreadable as cause:
            raise InvalidArgument(f"{shown(job.name)}: {cause}", field="chunk", reason="UNREADABLE_FILE") from None
    send(batch)


def _parts(verse: TypedVerse, file: str, title: str) -> Iterator[pb.ParsedVerse]:
    part, size = pb.ParsedVerse(file=file, artist=verse.artist, title=title, section=verse.section), 0
    for text, normalised, is_heading in verse.lines:
        line_bytes = len(text.encode()) + len(normalised) + 16
        if line_bytes > _LONGEST_LINE_BYTES:
            raise Unreadable(f"has a line of {len(text):,} characters, which is too long: add line breaks")
        if size and size + line_bytes > _BATCH_BYTES:
            yield part
            part, size = pb.ParsedVerse(file=file, continued=True), 0
        part.lines.add(text=text, normalised=normalised, is_heading=is_heading)
        size += line_bytes
    yield part
