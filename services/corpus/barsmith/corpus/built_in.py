"""The corpus that ships with barsmith, as text files in the folder `starter`."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from barsmith.corpus.building import Builder
from barsmith.corpus.contents import Contents
from barsmith.corpus.reading.files import read_songs
from barsmith.corpus.reading.job import Job, Options
from barsmith.corpus.settings import DEFAULTS
from barsmith.corpus.splits import Earlier
from barsmith.v1 import corpus_pb2 as pb

_OPTIONS = Options(record_limit=10**6, default_artist="barsmith (model-written)")


@cache
def starter() -> tuple[Contents, pb.GetCorpusResponse]:
    builder = Builder(DEFAULTS)
    for path in sorted(Path(__file__).with_name("starter").glob("*.txt")):
        for song in read_songs(iter([path.read_bytes()]), Job(path.name, _OPTIONS)):
            builder.add(song)
    verses, description = builder.finish(Earlier())
    description.corpus.name = "starter"
    description.corpus.version = sha256(repr(verses).encode()).hexdigest()[:16]
    return Contents("starter", description.corpus.version, verses), description
