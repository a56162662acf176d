"""A line being written a token at a time, left to right: what may follow, and what each token makes of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from barsmith.common.arrays import Tokens, pack_tokens
from barsmith.generator.draft import Draft, Line
from barsmith.generator.line_plan import LinePlan, Move, State
from barsmith.generator.spelling import Node, SpellingTrie
from barsmith.generator.vocabulary import Notation


class Offer(NamedTuple):
    """Tokens that may come next: the first tokens of `move`'s words, and `others`."""

    trie: SpellingTrie
    move: Move | None
    others: Tokens
    follow: Callable[[int], "PartialLine"]


@dataclass(frozen=True, slots=True)
class PartialLine:
    draft: Draft
    plan: LinePlan
    notation: Notation
    state: State
    tokens: bytes = b""
    words: tuple[int, ...] = ()
    text: str = ""
    move: Move | None = None
    """The words that the tokens since the last of `words` may turn out to spell; None between words."""
    node: Node | None = None

    @property
    def prefix(self) -> bytes:
        return self.draft.context + self.tokens

    @property
    def in_end_word(self) -> bool:
        return bool(self.move and self.move.is_end_word)

    @property
    def _trie(self) -> SpellingTrie:
        return self.notation.later_word if self.words else self.notation.first_word

    def at_word_end(self) -> "PartialLine | None":
        """This line if its last token ends a word; None if it cannot."""
        if not self.move or not self.node:
            return self
        spelling = self._trie.spelt(self.node, self.move.words)
        if not spelling:
            return None
        length = int(self.draft.palette.vocabulary.table.syllables[spelling.word])
        state = self.plan.after(self.state, self.move, spelling.word, length)
        words, text = (*self.words, spelling.word), self.text + spelling.text
        return PartialLine(self.draft, self.plan, self.notation, state, self.tokens, words, text)

    def offers(self) -> Iterator[Offer]:
        """Going on with the word in hand, or a comma, is offered together with the inner words."""
        others = self._trie.next_tokens(self.node, self.move.words) if self.move and self.node else _NO_TOKENS
        ended = self.at_word_end()
        moves = self.plan.moves(ended.state) if ended else []
        if ended and moves and self.move:
            others = np.append(others, self.notation.comma)
        for move in moves:
            assert ended
            yield Offer(ended._trie, move, others, self._follower(ended, move, others))
            others = _NO_TOKENS
        if len(others):
            yield Offer(self._trie, None, others, self._go_on)

    def finished(self) -> Line | None:
        """The line, if it can end here."""
        ended = self.at_word_end()
        if not ended or not self.plan.can_end(ended.state):
            return None
        palette = self.draft.palette
        if not (self.draft.can_end_on(ended.words[-1]) and palette.allows(ended.words)):
            return None
        return Line(ended.words, ended.text, self.tokens + pack_tokens([palette.vocabulary.model.line_break]))

    def _follower(self, ended: "PartialLine", move: Move, others: Tokens) -> Callable[[int], "PartialLine"]:
        def follow(token: int) -> PartialLine:
            tokens = self.tokens + pack_tokens([token])
            if token == self.notation.comma:
                return replace(ended, tokens=tokens, text=ended.text + ",")
            if token in others:
                return self._go_on(token)
            return replace(ended, tokens=tokens, move=move, node=ended._trie.child(ended._trie.root, token))

        return follow

    def _go_on(self, token: int) -> "PartialLine":
        assert self.node
        return replace(self, tokens=self.tokens + pack_tokens([token]), node=self._trie.child(self.node, token))


_NO_TOKENS = np.empty(0, np.int32)
