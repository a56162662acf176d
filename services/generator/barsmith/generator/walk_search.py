"""The search for models that walk whole lines: one round trip writes a few lines of every verse in the batch."""

from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from barsmith.common.arrays import pack_tokens, unpack_tokens
from barsmith.generator.decoder import Decoder
from barsmith.generator.draft import Draft, Line
from barsmith.generator.seeds import derive_seed
from barsmith.generator.vocabulary import as_printed, capitalised
from barsmith.generator.word_set import WordSet
from barsmith.v1 import lm_pb2

VERSES_AT_ONCE = 128
_LINES_AT_ONCE = 4
_ATTEMPTS_PER_LINE = 400
_ATTEMPTS_AT_A_RICH_RHYME = 20


async def walk_search(decoder: Decoder, blank: Draft, seeds: Sequence[int]) -> AsyncIterator[list[Draft]]:
    """Yields the final lines of every verse, whenever there may be more of them."""
    line_break = pack_tokens([blank.palette.vocabulary.model.line_break])
    verses = [_Verse(blank, seed) for seed in seeds]
    while unfinished := [verse for verse in verses if not verse.draft.is_finished]:
        asked = [list(verse.walks(decoder)) for verse in unfinished]
        answers = iter((await decoder.step(walks=[walk for walks in asked for walk in walks])).walks)
        for verse, walks in zip(unfinished, asked, strict=True):
            for tokens in list(islice(answers, len(walks))):
                if not verse.accept(tokens, line_break):
                    break
        yield [verse.draft for verse in verses]


@dataclass(slots=True)
class _Verse:
    draft: Draft
    seed: int
    attempts: int = 0
    dead_ends: int = 0
    """End words that the next line has been refused for."""

    def walks(self, decoder: Decoder) -> Iterator[lm_pb2.Walk]:
        """The next line, and those after it that need not wait to hear how it ends."""
        draft, first = self.draft, len(self.draft.lines)
        bits = partial(WordSet.packed, vocabulary_size=draft.palette.vocabulary.model.vocabulary_size)
        for number in range(first, min(first + _LINES_AT_ONCE, draft.brief.lines)):
            if any(first <= line < number for line in draft.brief.group_of[number]):
                return
            attempts, dead_ends = (self.attempts, self.dead_ends) if number == first else (0, 0)
            plan = draft.palette.plan(
                draft.endings(number, without=dead_ends, rich=attempts < _ATTEMPTS_AT_A_RICH_RHYME)
            )
            if not plan.start or attempts == _ATTEMPTS_PER_LINE:
                if number == first:
                    raise draft.give_up(number)
                return
            yield lm_pb2.Walk(
                prefix=draft.context if number == first else b"",
                follows_last=number > first,
                masks=[decoder.mask(words, bits) for words in plan.chain()],
                min_length=plan.min_length,
                seed=derive_seed(self.seed, number, attempts),
            )

    def accept(self, tokens: bytes, line_break: bytes) -> bool:
        draft, words = self.draft, tuple(unpack_tokens(tokens)[::-1].tolist())
        self.attempts += 1
        if words and not draft.can_end_on(words[-1]):
            self.dead_ends |= 1 << words[-1]
        elif words and draft.palette.allows(words):
            texts = draft.palette.vocabulary.words
            text = capitalised(" ".join([as_printed(texts[word]) for word in words]))
            self.draft = draft.extended(Line(words, text, tokens + line_break))
            self.attempts = self.dead_ends = 0
        return self.draft is not draft
