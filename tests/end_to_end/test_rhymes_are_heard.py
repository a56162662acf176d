"""The detector finds what the generator guarantees."""

from collections import defaultdict
from itertools import accumulate, product

import pytest

NEAR = product(["AABB", "ABAB", "AAAA", "XAXA", "ABCDABCD"], ["perfect", "slant", "assonance"])
FAR = product(["ABCDEFGHIJ" * 2, "A" + "X" * 18 + "A"], ["perfect", "slant"])


@pytest.mark.parametrize(("scheme", "rhyme"), [*NEAR, *FAR])
def test_each_group_ends_in_one_family(stocked, scheme, rhyme):
    verses = stocked.generate(model="words", lines=20, scheme=scheme, rhyme=rhyme, count=50, seed=0)
    texts = ["\n".join(line.text for line in verse.lines) for verse in verses]
    for text, heard in zip(texts, stocked.rhyme.analyze(texts, metrics=False), strict=True):
        groups = defaultdict(list)
        for number, end in enumerate(accumulate(heard.line_syllables)):
            groups[number // len(scheme), scheme[number % len(scheme)]].append(heard.syllable_families[end - 1])
        for (_, letter), families in groups.items():
            if letter != "X" and len(families) > 1:
                assert len(set(families)) == 1 and families[0], text
