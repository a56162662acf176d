"""The search for models that write a token at a time, left to right.

A rhyme word is chosen in context: wherever a line could end, the model is asked for its best endings too. They
compete in a bin of their own, since going on is nearly always likelier than rhyming. Several first lines stay
alive until a partner shows which of them can be rhymed well.
"""

from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from itertools import count
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from barsmith.common.arrays import pack_tokens, unpack_tokens
from barsmith.generator import taste
from barsmith.generator.decoder import Decoder
from barsmith.generator.draft import Draft
from barsmith.generator.partial_line import Offer, PartialLine
from barsmith.generator.seeds import derive_seed
from barsmith.generator.taste import K
from barsmith.v1 import lm_pb2

_INNER_ROWS = int(K("IR", 16))
_ENDING_ROWS = int(K("ER", 8))
_DRAFTS_KEPT = int(K("DK", 4))
_SAMPLES_PER_ROW = int(K("SP", 3))
_ENDINGS_PER_ROW = 5
_TEMPERATURE = K("T", 0.9)
# Each further row from one parent pays this much, or the beam would be one line with different last words.
_SIBLING_COST = K("SC", 1.5)
_ATTEMPTS_PER_LINE = 6


class _Scored(NamedTuple):
    score: float
    draft: Draft


class _Hypothesis(NamedTuple):
    score: float
    line: PartialLine
    pending: float = 0.0
    """What the word in hand is expected to cost. It counts towards `rank` until the word is known."""

    @property
    def rank(self) -> float:
        return self.score - self.pending


async def beam_search(decoder: Decoder, blank: Draft, seeds: Sequence[int]) -> AsyncIterator[list[Draft]]:
    """Writes one verse. Yields its final lines, whenever there are more of them."""
    [seed] = seeds
    drafts = [_Scored(0.0, blank)]
    for number in range(blank.brief.lines):
        for attempt in range(_ATTEMPTS_PER_LINE):
            search = _LineSearch(decoder, drafts, derive_seed(seed, number, attempt) >> 1, rich=attempt < 2)
            if extended := await search.run():
                break
        else:
            raise drafts[0].draft.give_up()
        drafts = _one_of_each_sound(extended)
        if _is_settled(drafts[0].draft):
            del drafts[1:]
            yield [drafts[0].draft]


def _is_settled(draft: Draft) -> bool:
    """Whether every rhyme that has been opened has been answered."""
    written = len(draft.lines)
    return not any(group[0] < written <= group[1] for group in draft.brief.groups if len(group) > 1)


def _one_of_each_sound(drafts: list[_Scored]) -> list[_Scored]:
    best: dict[int, _Scored] = {}
    for scored in sorted(drafts, key=attrgetter("score"), reverse=True):
        best.setdefault(scored.draft.sounds, scored)
    return list(best.values())[:_DRAFTS_KEPT]


class _LineSearch:
    def __init__(self, decoder: Decoder, drafts: list[_Scored], seed: int, *, rich: bool) -> None:
        self._decoder, self._seed = decoder, seed
        self._repetition = {draft: taste.Repetition(draft) for _, draft in drafts}
        vocabulary = drafts[0].draft.palette.vocabulary
        assert vocabulary.notation
        self._line_ends = pack_tokens([vocabulary.model.line_break, *vocabulary.notation.full_stops])
        self._beam = [
            _Hypothesis(score, PartialLine(draft, plan, vocabulary.notation, plan.start))
            for score, draft in drafts
            if (plan := draft.plan(rich=rich)).start
        ]

    async def run(self) -> list[_Scored]:
        finished: list[_Scored] = []
        for step in count():
            offers = [(hypothesis, offer) for hypothesis in self._beam for offer in hypothesis.line.offers()]
            endings = [
                (hypothesis, line) for hypothesis in self._beam if (line := hypothesis.line.finished())
            ]
            if not offers and not endings:
                break
            # A narrow beam, as at the start of a line, fills up at once.
            samples = max(_SAMPLES_PER_ROW, 2 * _INNER_ROWS // len(self._beam))
            rows = [
                self._row(hypothesis.line, offer, samples, derive_seed(self._seed, step, index))
                for index, (hypothesis, offer) in enumerate(offers)
            ]
            rows += (
                lm_pb2.Row(
                    prefix=hypothesis.line.draft.context + hypothesis.line.tokens, allowed=self._line_ends
                )
                for hypothesis, _ in endings
            )
            for row in rows[len(offers) :]:
                row.count = 1
            answers = (await self._decoder.step(rows=rows)).rows

            for (hypothesis, line), answer in zip(endings, answers[len(offers) :], strict=True):
                score = hypothesis.rank + taste.LINE_BREAK_WEIGHT * answer.log_mass
                finished.append(_Scored(score, hypothesis.line.draft.extended(line)))
            self._beam = self._select(
                [list(self._children(*asked, answer)) for asked, answer in zip(offers, answers, strict=False)]
            )
        return finished

    def _row(self, line: PartialLine, offer: Offer, samples: int, seed: int) -> lm_pb2.Row:
        ending = offer.move.is_end_word if offer.move else line.in_end_word
        key = (offer.trie, offer.move.words) if offer.move else None
        return lm_pb2.Row(
            prefix=line.draft.context + line.tokens,
            mask=self._decoder.mask(key, lambda key: key[0].first_tokens(key[1])) if key else 0,
            allowed=pack_tokens(offer.others),
            count=_ENDINGS_PER_ROW if ending else samples,
            temperature=0 if ending else _TEMPERATURE,
            seed=seed,
        )

    def _children(self, parent: _Hypothesis, offer: Offer, answer: lm_pb2.Choices) -> Iterator[_Hypothesis]:
        log_probs = np.frombuffer(answer.log_probs, "<f4").tolist()
        for token, log_prob in zip(unpack_tokens(answer.tokens).tolist(), log_probs, strict=True):
            line = offer.follow(token)
            score = parent.rank if len(line.words) > len(parent.line.words) else parent.score
            score += log_prob * (taste.END_WORD_WEIGHT if line.in_end_word else 1)
            score += taste.TOKEN_REWARD * (line.node is not None and line.node.depth == 1)
            if not line.move:
                yield _Hypothesis(score, line)
            elif ended := line.at_word_end():
                yield _Hypothesis(score, line, self._repetition[line.draft].cost(ended.words, ended.text))
            else:
                yield _Hypothesis(score, line, taste.UNFINISHED_WORD)

    def _select(self, families: list[list[_Hypothesis]]) -> list[_Hypothesis]:
        bins: dict[bool, list[tuple[float, _Hypothesis]]] = {False: [], True: []}
        for family in families:
            for place, child in enumerate(sorted(family, key=attrgetter("rank"), reverse=True)):
                bins[child.line.in_end_word].append((child.rank - _SIBLING_COST * place, child))
        return _spread(bins[False], _INNER_ROWS) + _spread(bins[True], _ENDING_ROWS)


def _spread(candidates: list[tuple[float, _Hypothesis]], rows: int) -> list[_Hypothesis]:
    """The best, with each draft paying for the rows that it already has."""
    taken: Counter[object] = Counter()
    ranked = []
    for rank, hypothesis in sorted(candidates, key=lambda candidate: -candidate[0]):
        key = hypothesis.line.draft, hypothesis.line.words[:2]
        ranked.append(
            (rank - K("DC", 0.5) * taken[hypothesis.line.draft] - K("FC", 1.0) * taken[key], hypothesis)
        )
        taken[hypothesis.line.draft] += 1
        taken[key] += 1
    return [hypothesis for _, hypothesis in sorted(ranked, key=lambda candidate: -candidate[0])[:rows]]
