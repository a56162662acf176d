"""What the beam search prefers among lines that keep every constraint. All amounts are in nats."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from barsmith.generator.draft import Draft
from barsmith.v1 import rhyme_pb2

# About what a word costs, so that a line is not better for being short.
WORD_REWARD = 1.4
# A forced rhyme shows in the end word's own probability, and a broken phrase in that of the line break.
END_WORD_WEIGHT = 2.0
LINE_BREAK_WEIGHT = 3.0
# What the rest of a word usually costs when its first token is not a word that fits.
UNFINISHED_WORD = 4.0

_WORD_AGAIN_IN_LINE = 10.0
_WORD_AGAIN_IN_VERSE = 2.0
_PAIR_AGAIN = 2.5
_TRIPLE_AGAIN = 6.0
_OPENING_AGAIN = 2.5
_CAPITAL = 2.0


class Repetition:
    """A small model, and a beam more so, would say the same few things all through a verse."""

    def __init__(self, draft: Draft) -> None:
        self._flags = draft.palette.vocabulary.table.flags
        lines = [line.words for line in draft.lines[-32:]]
        self._runs = Counter(
            words[start : start + length]
            for words in lines
            for length in (1, 2, 3)
            for start in range(len(words) - length + 1)
        )
        self._openings = Counter(words[0] for words in lines[-6:])

    def cost(self, words: Sequence[int], text: str) -> float:
        """Of the last of a line's `words`."""
        word = words[-1]
        if len(words) == 1:
            cost = _OPENING_AGAIN * self._openings[word]
        else:
            pair = (words[-2], word)
            cost = _PAIR_AGAIN * self._runs[pair] + _WORD_AGAIN_IN_LINE * (pair in pairwise(words[:-1]))
            cost += _TRIPLE_AGAIN * (len(words) > 2 and tuple(words[-3:]) in self._runs)
        if not self._flags[word] & rhyme_pb2.WORD_FLAG_FUNCTION:
            cost += _WORD_AGAIN_IN_VERSE * self._runs[word,] + _WORD_AGAIN_IN_LINE * (word in words[:-1])
            cost += _CAPITAL * (len(words) > 1 and text.rpartition(" ")[2][0].isupper())
        return cost
