"""What Parse and AddSongs share: the files in a stream of chunks, and the options for reading them."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from barsmith.common.errors import check_size, invalid
from barsmith.corpus.reading.job import Job, Options
from barsmith.v1 import corpus_pb2 as pb

_LONGEST_NAME = 4096
_SCRAPED = {pb.ORIGIN_UNSPECIFIED: None, pb.ORIGIN_TYPED: False, pb.ORIGIN_SCRAPED: True}


def read_options(given: pb.ReadOptions, record_limit: int) -> Options:
    check_size("options", given.ByteSize(), 100_000, "bytes")
    if given.origin not in _SCRAPED:
        raise invalid("options.origin", f"{given.origin} is not an Origin")
    if not all(each.column and each.values for each in given.filters):
        raise invalid("options.filters", "each needs a column and at least one value")
    return Options(
        record_limit=record_limit,
        columns={"lyrics": given.lyrics_column, "artist": given.artist_column, "title": given.title_column},
        filters=[(each.column, list(each.values)) for each in given.filters],
        default_artist=given.default_artist,
        scraped=_SCRAPED[given.origin],
    )


def files(chunks: Iterable[pb.FileChunk], options: Options) -> Iterator[tuple[Job, Iterator[bytes]]]:
    """Whatever is left unread of a file is skipped on moving to the next."""
    current = (0, "")

    def file_of(chunk: pb.FileChunk) -> tuple[int, str]:
        nonlocal current
        if chunk.name:
            check_size("chunk.name", len(chunk.name), _LONGEST_NAME, "characters")
            current = (current[0] + 1, chunk.name)
        elif not current[0]:
            raise invalid("chunk.name", 'the first chunk of a file needs a name; "-" will do')
        return current

    for (_, name), of_a_file in groupby(chunks, file_of):
        yield Job(name, options), (chunk.data for chunk in of_a_file)


def shown(name: str) -> str:
    return "standard input" if name == "-" else name
