"""The rhyme service's description of a list of words, as arrays: see DescribeWordsResponse in rhyme.proto."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import grpc
import numpy as np
from numpy.typing import NDArray

from barsmith.common.arrays import Flags, Octets
from barsmith.common.errors import calling
from barsmith.v1 import common_pb2, rhyme_pb2
from barsmith.v1.rhyme_pb2_grpc import RhymeServiceStub

_WORDS_PER_CALL = 20_000


@dataclass(frozen=True)
class WordTable:
    phones: list[str]
    syllables: Octets
    flags: Octets
    commonness: Octets
    classes: Mapping[int, NDArray[np.uint64]]
    """By RhymeKind."""
    clashes: NDArray[np.uint64]

    def rhyme(self, word: int, others: Any, kind: int) -> Flags:
        """Whether `word` makes a guaranteed rhyme with each of `others`, an index or an array of them."""
        classes, keys = self.classes[kind], self.clashes[word]
        clashing = ((self.clashes[others] == keys) & (keys != 0)).any(axis=-1)
        rhyming: Flags = (classes[others] == classes[word]) & (classes[word] != 0) & ~clashing
        return rhyming


async def describe_words(
    channel: grpc.aio.Channel,
    words: Sequence[str],
    overrides: Iterable[common_pb2.PronunciationOverride] = (),
    timeout: float | None = None,  # noqa: ASYNC109  (a gRPC deadline, which travels)
) -> WordTable:
    answers = []
    for start in range(0, len(words), _WORDS_PER_CALL):
        request = rhyme_pb2.DescribeWordsRequest(
            words=words[start : start + _WORDS_PER_CALL], overrides=overrides, skip_guesses=True
        )
        with calling("rhyme"):
            answers.append(await RhymeServiceStub(channel).DescribeWords(request, timeout=timeout))

    def column(name: str, dtype: str) -> NDArray[Any]:
        return np.frombuffer(b"".join(getattr(answer, name) for answer in answers), dtype)

    return WordTable(
        phones=[phones for answer in answers for phones in answer.phones],
        syllables=column("syllables", "u1"),
        flags=column("flags", "u1"),
        commonness=column("commonness", "u1"),
        classes={
            common_pb2.RHYME_KIND_PERFECT: column("perfect", "<u8"),
            common_pb2.RHYME_KIND_SLANT: column("slant", "<u8"),
            common_pb2.RHYME_KIND_ASSONANCE: column("assonance", "<u8"),
        },
        clashes=column("clashes", "<u8").reshape(-1, 3),
    )
