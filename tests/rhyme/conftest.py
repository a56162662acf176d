from typing import NamedTuple

import numpy as np
import pytest

from barsmith.client import Client
from barsmith.v1 import rhyme_pb2 as pb
from barsmith.v1.rhyme_pb2_grpc import RhymeServiceStub


class Described(NamedTuple):
    word: str
    phones: str
    syllables: int
    flags: int
    classes: dict
    clashes: dict

    def kind_with(self, other):
        """The closest guaranteed kind, by the proto's own recipe."""
        if self.clashes_with(other):
            return "none"
        return next((kind for kind, own in self.classes.items() if own and own == other.classes[kind]), "none")

    def clashes_with(self, other):
        return [name for name, key in self.clashes.items() if key and key == other.clashes[name]]


@pytest.fixture(scope="package")
def shared(tmp_path_factory):
    """One client for the tests that save nothing."""
    with Client(home=tmp_path_factory.mktemp("rhyme")) as client:
        yield client


@pytest.fixture(scope="package")
def rhyme(shared):
    return shared.rhyme


@pytest.fixture(scope="package")
def stub(shared):
    return RhymeServiceStub(shared._connection.channel("rhyme"))


@pytest.fixture(scope="package")
def describe(stub):
    def run(*words, **fields):
        found = stub.DescribeWords(pb.DescribeWordsRequest(words=words, **fields))
        kinds = {
            kind: np.frombuffer(getattr(found, kind), "<u8").tolist() for kind in ("perfect", "slant", "assonance")
        }
        clashes = np.frombuffer(found.clashes, "<u8").reshape(-1, 3).tolist()
        return [
            Described(
                word,
                found.phones[at],
                syllables,
                flags,
                {kind: column[at] for kind, column in kinds.items()},
                dict(zip(("stem", "echo", "suffix"), clashes[at], strict=True)),
            )
            for at, (word, syllables, flags) in enumerate(zip(words, found.syllables, found.flags, strict=True))
        ]

    return run


@pytest.fixture(scope="package")
def vocabulary(stub, describe):
    words = list(stub.ListWords(pb.ListWordsRequest()).words)
    return [word for start in range(0, len(words), 20_000) for word in describe(*words[start : start + 20_000])]


@pytest.fixture(scope="package")
def labels(rhyme):
    """The families of each word of one verse."""

    def run(text):
        [verse] = rhyme.analyze([text], metrics=False)
        families = iter(verse.syllable_families)
        return [{next(families) for _ in range(count)} - {0} for count in verse.word_syllables]

    return run
