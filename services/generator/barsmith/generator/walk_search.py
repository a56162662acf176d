"""The search for models that walk whole lines: one round trip writes a line of every verse in the batch."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from barsmith.common.arrays import pack_tokens, unpack_tokens
from barsmith.generator.decoder import Decoder
from barsmith.generator.draft import Draft, Line
from barsmith.generator.seeds import derive_seed
from barsmith.generator.vocabulary import as_printed, capitalised
from barsmith.generator.word_set import WordSet
from barsmith.v1 import lm_pb2

VERSES_AT_ONCE = 128
_ATTEMPTS_PER_LINE = 400
_ATTEMPTS_AT_A_RICH_RHYME = 20


@dataclass(slots=True)
class _Verse:
    draft: Draft
    seed: int
    attempts: int = 0
    dead_ends: int = 0
    """End words that would leave the rest of the line's group without rhymes."""


async def walk_search(decoder: Decoder, blank: Draft, seeds: Sequence[int]) -> AsyncIterator[list[Draft]]:
    """Yields the final lines of every verse, whenever there may be more of them."""
    model = blank.palette.vocabulary.model
    bits = partial(WordSet.packed, vocabulary_size=model.vocabulary_size)
    line_break = pack_tokens([model.line_break])
    verses = [_Verse(blank, seed) for seed in seeds]
    while unfinished := [verse for verse in verses if not verse.draft.is_finished]:
        walks = []
        for verse in unfinished:
            plan = verse.draft.plan(without=verse.dead_ends, rich=verse.attempts < _ATTEMPTS_AT_A_RICH_RHYME)
            if not plan.start or verse.attempts == _ATTEMPTS_PER_LINE:
                raise verse.draft.give_up()
            walks.append(
                lm_pb2.Walk(
                    prefix=verse.draft.context,
                    masks=[decoder.mask(words, bits) for words in plan.chain()],
                    min_length=plan.min_length,
                    seed=derive_seed(verse.seed, len(verse.draft.lines), verse.attempts),
                )
            )
        for verse, tokens in zip(unfinished, (await decoder.step(walks=walks)).walks, strict=True):
            _consider(verse, tokens, line_break)
        yield [verse.draft for verse in verses]


def _consider(verse: _Verse, tokens: bytes, line_break: bytes) -> None:
    draft, words = verse.draft, tuple(unpack_tokens(tokens)[::-1].tolist())
    verse.attempts += 1
    if words and not draft.can_end_on(words[-1]):
        verse.dead_ends |= 1 << words[-1]
    elif words and draft.palette.allows(words):
        texts = draft.palette.vocabulary.words
        text = capitalised(" ".join([as_printed(texts[word]) for word in words]))
        verse.draft = draft.extended(Line(words, text, tokens + line_break))
        verse.attempts = verse.dead_ends = 0
