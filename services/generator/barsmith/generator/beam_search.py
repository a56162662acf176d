"""The search for models that write a token at a time, left to right.

A rhyme word is chosen in context: wherever a line could end, the model is asked for its best endings too. They
compete in a bin of their own, since going on is nearly always likelier than rhyming. Several first lines stay
alive until a partner shows which of them can be rhymed well.
"""

from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from itertools import count
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from barsmith.common.arrays import Floats, pack_tokens, unpack_tokens
from barsmith.generator import taste
from barsmith.generator.decoder import Decoder
from barsmith.generator.draft import Draft
from barsmith.generator.partial_line import Offer, PartialLine
from barsmith.generator.seeds import derive_seed
from barsmith.v1 import lm_pb2

_INNER_ROWS = 16
_ENDING_ROWS = 8
_DRAFTS_KEPT = 5
_SAMPLES_PER_ROW = 3
_ENDINGS_PER_ROW = 5
_ATTEMPTS_PER_LINE = 8

# In nats, for each row that a row's kin already hold. Without these the beam is one line with many last words.
_SAME_PARENT = 1.5
_SAME_OPENING = 1.0
_SAME_DRAFT = 0.5


class _Scored(NamedTuple):
    score: float
    draft: Draft


class _Hypothesis(NamedTuple):
    score: float
    line: PartialLine
    pending: float = 0.0
    """What the word in hand is expected to cost. It joins `score` once the word is known."""

    @property
    def rank(self) -> float:
        return self.score - self.pending


async def beam_search(decoder: Decoder, blank: Draft, seeds: Sequence[int]) -> AsyncIterator[list[Draft]]:
    """Writes one verse. Yields its final lines, whenever there are more of them."""
    [seed] = seeds
    vocabulary = blank.palette.vocabulary
    bias = np.zeros(vocabulary.model.vocabulary_size, np.float32)
    if blank.brief.topic and vocabulary.notation:
        bias = await vocabulary.notation.topic_gauge.bias(decoder)
        await decoder.set_bias(bias)
    drafts = [_Scored(0.0, blank)]
    for number in range(blank.brief.lines):
        for attempt in range(_ATTEMPTS_PER_LINE):
            if extended := await _LineSearch(decoder, bias, drafts, seed, attempt).run():
                break
        else:
            raise drafts[0].draft.give_up(number)
        drafts = extended
        if drafts[0].draft.is_settled:
            yield [drafts[0].draft]


class _LineSearch:
    def __init__(self, decoder: Decoder, bias: Floats, drafts: list[_Scored], seed: int, attempt: int) -> None:
        self._decoder, self._bias, self._attempt = decoder, bias, attempt
        self._place = (seed, len(drafts[0].draft.lines), attempt)
        self._repetition = {draft: taste.Repetition(draft) for _, draft in drafts}
        vocabulary = drafts[0].draft.palette.vocabulary
        assert vocabulary.notation
        self._line_ends = pack_tokens([vocabulary.model.line_break, *vocabulary.notation.full_stops])
        self._beam = [
            _Hypothesis(score, PartialLine(draft, plan, vocabulary.notation, plan.start))
            for score, draft in drafts
            if (
                plan := draft.palette.plan(draft.endings(len(draft.lines), rich=attempt < _ATTEMPTS_PER_LINE // 2))
            ).start
        ]
        self._finished: list[_Scored] = []

    async def run(self) -> list[_Scored]:
        """The best draft with one more line; or, while a rhyme waits for its answer, the best few."""
        for step in count():
            offers = [(hypothesis, offer) for hypothesis in self._beam for offer in hypothesis.line.offers()]
            endings = [(hypothesis, line) for hypothesis in self._beam if (line := hypothesis.line.finished())]
            if not offers and not endings:
                break
            rows = [
                self._row(hypothesis.line, offer, derive_seed(*self._place, step, index))
                for index, (hypothesis, offer) in enumerate(offers)
            ]
            rows += (lm_pb2.Row(prefix=ended.line.prefix, allowed=self._line_ends, count=1) for ended, _ in endings)
            answers = (await self._decoder.step(rows=rows)).rows

            self._beam = _select(
                [list(self._children(*asked, answer)) for asked, answer in zip(offers, answers, strict=False)]
            )
            for (hypothesis, line), answer in zip(endings, answers[len(offers) :], strict=True):
                score = hypothesis.rank + taste.LINE_BREAK_WEIGHT * answer.log_mass
                self._finished.append(_Scored(score, hypothesis.line.draft.extended(line)))
            self._prune()
        return self._finished

    def _row(self, line: PartialLine, offer: Offer, seed: int) -> lm_pb2.Row:
        row = lm_pb2.Row(prefix=line.prefix, allowed=pack_tokens(offer.others), seed=seed)
        if offer.move:
            row.mask = self._decoder.mask(offer.trie.first_tokens(offer.move.words), bytes)
        if line.words and (offer.move.is_end_word if offer.move else line.in_end_word):
            row.count, row.temperature = (
                _ENDINGS_PER_ROW,
                self._attempt,
            )  # the likeliest, unless they have failed
        else:  # a narrow beam, as at the start of a line, fills up at once
            row.count, row.temperature = (
                max(_SAMPLES_PER_ROW, 2 * _INNER_ROWS // len(self._beam)),
                1 + self._attempt,
            )
        return row

    def _children(self, parent: _Hypothesis, offer: Offer, answer: lm_pb2.Choices) -> Iterator[_Hypothesis]:
        log_probs = np.frombuffer(answer.log_probs, "<f4").tolist()
        for token, log_prob in zip(unpack_tokens(answer.tokens).tolist(), log_probs, strict=True):
            line = offer.follow(token)
            score = parent.rank if len(line.words) > len(parent.line.words) else parent.score
            score += float(self._bias[token]) + log_prob * (taste.END_WORD_WEIGHT if line.in_end_word else 1)
            if not line.node:
                yield _Hypothesis(score, line)
                continue
            score += taste.WORD_REWARD * (line.node.depth == 1)
            ended = line.at_word_end()
            cost = self._repetition[line.draft].cost(ended.words, ended.text) if ended else taste.UNFINISHED_WORD
            yield _Hypothesis(score, line, cost)

    def _prune(self) -> None:
        """Keeps the best finished line of each sound, and drops the rows that have fallen behind them."""
        if not self._finished:
            return
        best: dict[int, _Scored] = {}
        for scored in sorted(self._finished, key=attrgetter("score"), reverse=True):
            best.setdefault(scored.draft.sounds, scored)
        wanted = 1 if self._finished[0].draft.is_settled else _DRAFTS_KEPT
        self._finished = list(best.values())[:wanted]
        if len(self._finished) == wanted:
            self._beam = [hypothesis for hypothesis in self._beam if hypothesis.rank > self._finished[-1].score]


def _select(families: list[list[_Hypothesis]]) -> list[_Hypothesis]:
    bins: dict[bool, list[tuple[float, _Hypothesis]]] = {False: [], True: []}
    for family in families:
        for place, child in enumerate(sorted(family, key=attrgetter("rank"), reverse=True)):
            bins[child.line.in_end_word].append((child.rank - _SAME_PARENT * place, child))
    return _varied(bins[False])[:_INNER_ROWS] + _varied(bins[True])[:_ENDING_ROWS]


def _varied(candidates: list[tuple[float, _Hypothesis]]) -> list[_Hypothesis]:
    drafts: Counter[Draft] = Counter()
    openings: Counter[tuple[Draft, tuple[int, ...]]] = Counter()
    ranked = []
    for rank, hypothesis in sorted(candidates, key=itemgetter(0), reverse=True):
        draft = hypothesis.line.draft
        opening = (draft, hypothesis.line.words[:2])
        ranked.append((rank - _SAME_DRAFT * drafts[draft] - _SAME_OPENING * openings[opening], hypothesis))
        drafts[draft] += 1
        openings[opening] += 1
    return [hypothesis for _, hypothesis in sorted(ranked, key=itemgetter(0), reverse=True)]
