"""The engine against enumeration, on a vocabulary of six words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barsmith.generator.line_plan import LinePlan
from barsmith.generator.word_set import WordSet

LENGTHS = [1, 1, 2, 2, 3, 4]
BY_LENGTH = {length: sum(1 << word for word, own in enumerate(LENGTHS) if own == length) for length in LENGTHS}
slot_lists = st.lists(st.integers(0, 63).map(lambda bits: WordSet(bits, BY_LENGTH)), min_size=1, max_size=6)


def enumerated(slots, min_length):
    """Every line that fits, last word first."""
    lines, growing = set(), [((), 0)]
    while growing:
        words, length = growing.pop()
        if min_length <= length <= len(slots):
            lines.add(words)
        if length < len(slots):
            growing += [((*words, word), length + LENGTHS[word]) for word in range(6) if word in slots[length]]
    return lines


def reached(plan, state, words=()):
    steps = [(move, word) for move in plan.moves(state) for word in range(6) if word in move.words]
    assert steps or plan.can_end(state), "a dead end"
    if plan.can_end(state):
        yield words
    for move, word in steps:
        yield from reached(plan, plan.after(state, move, word, LENGTHS[word]), (*words, word))


@pytest.mark.parametrize("right_to_left", [True, False])
@given(slots=slot_lists, data=st.data())
def test_the_moves_reach_every_fitting_line_and_no_dead_end(right_to_left, slots, data):
    min_length = data.draw(st.integers(1, len(slots)))
    plan = LinePlan(slots, min_length, right_to_left)
    lines = list(reached(plan, plan.start)) if plan.start else []
    assert sorted(line if right_to_left else line[::-1] for line in lines) == sorted(enumerated(slots, min_length))


@given(slots=slot_lists, data=st.data())
def test_the_chain_allows_the_same_lines_and_no_dead_end(slots, data):
    min_length = data.draw(st.integers(1, len(slots)))
    chain = LinePlan(slots, min_length, right_to_left=True).chain()
    assert enumerated(chain, min_length) == enumerated(slots, min_length)
    for position, words in enumerate(chain):
        for target in (position + length for length in words.lengths):
            assert target <= len(chain)
            assert target >= min_length or chain[target].bits
