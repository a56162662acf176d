"""All that the generator knows about one model version: its words, their sounds, and how it spells them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import grpc
import numpy as np

from barsmith.common.arrays import unpack_tokens
from barsmith.common.errors import calling
from barsmith.common.runs import Hashes, word_hashes
from barsmith.common.text import split_words
from barsmith.common.word_table import WordTable, describe_words
from barsmith.generator.decoder import LmStub, decoding
from barsmith.generator.spelling import Spelling, SpellingTrie
from barsmith.generator.topic_bias import OPENINGS, TopicGauge
from barsmith.v1 import common_pb2, lm_pb2, rhyme_pb2
from barsmith.v1.rhyme_pb2_grpc import RhymeServiceStub

_TEXTS_PER_CALL = 50_000
_MAX_WORD_CHARACTERS = 40


class Notation(NamedTuple):
    """How a model that is not a word model writes a line down."""

    first_word: SpellingTrie
    later_word: SpellingTrie
    comma: int
    full_stops: tuple[int, ...]
    topic_gauge: TopicGauge


@dataclass(frozen=True, eq=False)
class Vocabulary:
    model: lm_pb2.Model
    words: list[str]
    """For a word model, these are its tokens."""
    table: WordTable
    unclean_phrases: Sequence[rhyme_pb2.UncleanPhrase]
    training_runs: Hashes
    notation: Notation | None

    @property
    def right_to_left(self) -> bool:
        return self.model.direction == lm_pb2.DIRECTION_RIGHT_TO_LEFT

    @cached_property
    def hashes(self) -> Hashes:
        return word_hashes(self.words)


def as_printed(word: str) -> str:
    return word.capitalize() if word == "i" or word.startswith("i'") else word


def capitalised(text: str) -> str:
    first = 2 if text[0] == "'" else 1
    return text[:first].upper() + text[first:]


async def load_vocabulary(
    lm: LmStub,
    rhyme_channel: grpc.aio.Channel,
    model: lm_pb2.Model,
    overrides: Sequence[common_pb2.PronunciationOverride],
) -> Vocabulary:
    reference = lm_pb2.ModelRef(name=model.name, version=model.version)
    rhyme = RhymeServiceStub(rhyme_channel)
    with calling("rhyme"):
        phrases = (await rhyme.ListUncleanPhrases(rhyme_pb2.ListUncleanPhrasesRequest())).phrases
    if model.unit == lm_pb2.UNIT_WORD:
        with calling("lm"):
            batches = lm.ReadVocabulary(lm_pb2.ReadVocabularyRequest(model=reference))
            words = [token async for batch in batches for token in batch.tokens]
        notation = None
    else:
        with calling("rhyme"):
            common = (await rhyme.ListWords(rhyme_pb2.ListWordsRequest())).words
        own = (word for override in overrides for word in split_words(override.word))
        words = [word for word in dict.fromkeys([*common, *own]) if len(word) <= _MAX_WORD_CHARACTERS]
        notation = await _load_notation(lm, reference, words, model.vocabulary_size)
    with calling("lm"):
        runs = [batch.hashes async for batch in lm.ReadTrainingRuns(lm_pb2.ReadTrainingRunsRequest(model=reference))]
    table = await describe_words(rhyme_channel, words, overrides)
    return Vocabulary(model, words, table, phrases, np.frombuffer(b"".join(runs), "<u8"), notation)


async def _load_notation(lm: LmStub, model: lm_pb2.ModelRef, words: list[str], token_count: int) -> Notation:
    async def spell(texts: list[str]) -> tuple[bytes, bytes]:
        with calling("lm"):
            answers = [
                await lm.Spell(lm_pb2.SpellRequest(model=model, texts=texts[start : start + _TEXTS_PER_CALL]))
                for start in range(0, len(texts), _TEXTS_PER_CALL)
            ]
        return b"".join(answer.lengths for answer in answers), b"".join(answer.tokens for answer in answers)

    async def trie(spellings: list[Spelling]) -> SpellingTrie:
        lengths, tokens = map(unpack_tokens, await spell([spelling.text for spelling in spellings]))
        return SpellingTrie(spellings, lengths, tokens, len(words), token_count)

    first = [Spelling(index, capitalised(word)) for index, word in enumerate(words)]
    later = [  # with a capital too, for names
        Spelling(index, f" {form}")
        for index, word in enumerate(words)
        for form in dict.fromkeys((as_printed(word), capitalised(word)))
    ]
    comma, *full_stops = unpack_tokens((await spell(list(",.!?")))[1]).tolist()
    first_word, later_word = await trie(first), await trie(later)
    openings = [(await spell([opening]))[1] for opening in OPENINGS]
    gauge = TopicGauge(openings, later_word.whole_words(), token_count)
    async with decoding(lm, lm_pb2.DecodeOpen(model=model), None) as decoder:
        await gauge.calibrate(decoder)
    return Notation(first_word, later_word, comma, tuple(full_stops), gauge)
