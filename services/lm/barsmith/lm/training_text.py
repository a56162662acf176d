"""Reading what a model learns from, out of the other services."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from barsmith.common.environment import Context, Environment
from barsmith.common.errors import FailedPrecondition, calling
from barsmith.common.runs import Hashes
from barsmith.common.word_table import describe_words
from barsmith.v1 import corpus_pb2, lm_pb2
from barsmith.v1.common_pb2 import RHYME_KIND_ASSONANCE
from barsmith.v1.corpus_pb2_grpc import CorpusServiceStub


@dataclass(frozen=True)
class TrainingText:
    source: str
    verses: list[Sequence[str]]
    runs: Hashes


async def read_training_text(
    environment: Environment, request: lm_pb2.TrainModelRequest, context: Context
) -> TrainingText:
    corpus = CorpusServiceStub(environment.channel("corpus"))
    verses: list[Sequence[str]] = []
    with calling("corpus"):
        wanted = corpus_pb2.ReadVersesRequest(
            corpus=request.corpus, split=corpus_pb2.SPLIT_TRAIN, artist=request.artist
        )
        async for batch in corpus.ReadVerses(wanted, timeout=context.time_remaining()):
            version = batch.version
            verses += (verse.lines for verse in batch.verses)
        same = corpus_pb2.ReadRunHashesRequest(corpus=request.corpus, version=version, artist=request.artist)
        runs = [batch.hashes async for batch in corpus.ReadRunHashes(same, timeout=context.time_remaining())]
    if request.rhyming_couplets:
        verses = await _rhyming_couplets(environment, verses, context)
    if not verses:
        lacking = "rhyming couplets" if request.rhyming_couplets else "verses"
        raise FailedPrecondition(f"the training split of the corpus {request.corpus!r} has no {lacking}")
    return TrainingText(f"{request.corpus}@{version}", verses, np.frombuffer(b"".join(runs), "<u8"))


async def _rhyming_couplets(
    environment: Environment, verses: list[Sequence[str]], context: Context
) -> list[Sequence[str]]:
    """Each pair becomes a verse, and no line is in two. Whether ends rhyme is the rhyme service's word."""
    ends = list({line.rpartition(" ")[2] for lines in verses for line in lines})
    table = await describe_words(environment.channel("rhyme"), ends, timeout=context.time_remaining())
    index = {word: place for place, word in enumerate(ends)}
    couplets: list[Sequence[str]] = []
    for lines in verses:
        words = [index[line.rpartition(" ")[2]] for line in lines]
        first = 0
        while first + 1 < len(lines):
            if table.rhyme(words[first], words[first + 1], RHYME_KIND_ASSONANCE):
                couplets.append(lines[first : first + 2])
                first += 1
            first += 1
    return couplets
