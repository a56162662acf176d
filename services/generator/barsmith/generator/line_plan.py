"""The constraint engine: which words may come next in a line, so that it can always be finished.

A line is a list of syllable slots, counted back from its end, where rhyme anchors it. Each slot holds the
words whose last syllable may fall on it, so every demand on sound or stress is a set of words. A position is
the number of syllables between a point in the line and its end. Writing right to left goes from position 0
to any allowed length; left to right goes the other way, and does not know the length until it stops.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from barsmith.generator.word_set import WordSet

State: TypeAlias = frozenset[int]
"""The positions that the words so far may have reached."""


class Move(NamedTuple):
    words: WordSet
    is_end_word: bool


class _Arc(NamedTuple):
    slot: int
    length: int
    target: int


class _Graph(NamedTuple):
    starts: State
    ends: State
    arcs: dict[int, list[_Arc]]
    """From each position that can still finish the line, to others that can."""
    lengths: list[frozenset[int]]
    """The lengths of the arcs from each position."""


class LinePlan:
    def __init__(self, slots: Sequence[WordSet], min_length: int, right_to_left: bool) -> None:
        self.min_length = min_length
        self._slots = slots
        self._graph = _graph(tuple(slot.lengths for slot in slots), min_length, right_to_left)
        self._moves: dict[State, list[Move]] = {}

    @property
    def start(self) -> State:
        """Empty if no line fits."""
        return self._graph.starts

    def can_end(self, state: State) -> bool:
        return not state.isdisjoint(self._graph.ends)

    def moves(self, state: State) -> list[Move]:
        """The words that may come next. The line's last word comes apart, so a search can keep room for it."""
        if state not in self._moves:
            lengths: dict[bool, dict[WordSet, set[int]]] = defaultdict(lambda: defaultdict(set))
            for arc in self._arcs(state):
                lengths[arc.slot == 0][self._slots[arc.slot]].add(arc.length)
            self._moves[state] = []
            for is_end_word, by_slot in sorted(lengths.items()):
                first, *others = (slot.of_lengths(frozenset(wanted)) for slot, wanted in by_slot.items())
                self._moves[state].append(Move(first.union(others), is_end_word))
        return self._moves[state]

    def after(self, state: State, move: Move, word: int, length: int) -> State:
        return frozenset(
            arc.target
            for arc in self._arcs(state)
            if arc.length == length and (arc.slot == 0) == move.is_end_word and word in self._slots[arc.slot]
        )

    def chain(self) -> list[WordSet]:
        """Right to left only, where a state is one position: the words that may come next at each."""
        return list(map(WordSet.of_lengths, self._slots, self._graph.lengths))

    def _arcs(self, state: State) -> list[_Arc]:
        return [arc for position in sorted(state) for arc in self._graph.arcs[position]]


@lru_cache(maxsize=256)
def _graph(slot_lengths: tuple[frozenset[int], ...], min_length: int, right_to_left: bool) -> _Graph:
    longest = len(slot_lengths)
    outgoing: dict[int, list[_Arc]] = defaultdict(list)
    for slot, lengths in enumerate(slot_lengths):
        for length in sorted(lengths):
            if slot + length <= longest:
                source, target = (slot, slot + length) if right_to_left else (slot + length, slot)
                outgoing[source].append(_Arc(slot, length, target))

    line_end, line_starts = frozenset({0}), frozenset(range(min_length, longest + 1))
    starts, ends = (line_end, line_starts) if right_to_left else (line_starts, line_end)
    arcs: dict[int, list[_Arc]] = {}
    for position in sorted(range(longest + 1), reverse=right_to_left):  # targets before their sources
        onward = [arc for arc in outgoing[position] if arc.target in arcs]
        if onward or position in ends:
            arcs[position] = onward
    onward_lengths = [frozenset(arc.length for arc in arcs.get(slot, ())) for slot in range(longest)]
    return _Graph(starts.intersection(arcs), ends, arcs, onward_lengths)
