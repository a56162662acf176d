"""Each metric on a verse small enough to work out by hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from barsmith.rhyme import analysis
from barsmith.v1 import rhyme_pb2 as pb

# Syllables 4, 5, 6 and 4; words 4, 4, 4 and 2. Only the first two ends rhyme.
FOUR_LINES = "we walk at night\nyou never see light\na massive purple cloud\nopen window"


@pytest.fixture
def measure(rhyme):
    return lambda text: next(rhyme.measure([text]))


def test_counts_and_shares(measure):
    found = measure(FOUR_LINES)
    assert (found.lines, found.words, found.syllables) == (4, 14, 19)
    assert found.couplet_rhyme == 1 / 4
    assert found.internal_density == approx(2 / 19)
    assert found.rhyming_words == approx(2 / 14)
    assert found.flow_irregularity == approx((3 * 0.5**2 + 1.5**2) ** 0.5 / 2)


@pytest.mark.parametrize(
    ("ends", "share"),
    [
        ("night light floor door", 1 / 2),
        ("night light fight", 1 / 3),
        ("night light fight sight", 1 / 2),
        ("night floor light door", 0),
    ],
)
def test_no_line_is_in_two_couplets(measure, ends, share):
    assert measure("\n".join(f"the {end}" for end in ends.split())).couplet_rhyme == approx(share)


def test_no_lyrics_measure_nothing(measure):
    assert measure("(yeah) 🔥") == pb.VerseMetrics(hirjee_style={})


@pytest.mark.parametrize(
    ("text", "density"),
    [
        ("cat hat", 0),  # a match of one vowel counts nothing
        ("day say", 2 / 2),  # a diphthong is two
        ("day day", 0),  # nor does the same word
        ("black cats trap rats", 2 / 4),  # a a | a a; the parts may not overlap
        ("night shift the tight fit", (2 + 3) / 4),  # tight: a i; fit: a i i; "the" has only a schwa
        ("day " + "cat dog " * 7 + "say", 2 / 16),
        ("day " + "cat dog " * 7 + "cat say", 0),  # sixteen words back is too far
    ],
)
def test_malmi(measure, text, density):
    assert measure(text).malmi_density == approx(density)


VOWELS = {
    "day": "ei",
    "say": "ei",
    "cat": "a",
    "rap": "a",
    "sit": "i",
    "night": "ai",
    "city": "i",
    "happy": "ai",
    "red": "e",
}


def plain_malmi(words):
    lengths = []
    for at, word in enumerate(words):
        upto = "".join(VOWELS[word] for word in words[: at + 1])
        best = 0
        for other in range(max(0, at - 15), at):
            before = "".join(VOWELS[word] for word in words[: other + 1])
            fits = range(2, min(len(before), len(upto) - len(before)) + 1)
            best = max([best, *(n for n in fits if words[other] != word and before[-n:] == upto[-n:])])
        lengths.append(best)
    return sum(lengths) / len(words)


@given(st.lists(st.lists(st.sampled_from(list(VOWELS)), min_size=1, max_size=40), min_size=1, max_size=3))
def test_malmi_equals_a_plain_reference(rhyme, verses):
    found = [verse.malmi_density for verse in rhyme.measure([" ".join(words) for words in verses])]
    assert found == approx(list(map(plain_malmi, verses)))


def test_hirjee_end_pair(measure):
    found = measure(FOUR_LINES)
    style = found.hirjee_style
    assert found.hirjee_density == style.rhymes_per_syllable == approx(1 / 19)
    assert (style.syllables_per_line, style.syllables_per_word) == approx((19 / 4, 19 / 14))
    assert style.syllable_variation == approx((2 * 0.75**2 + 0.25**2 + 1.25**2) ** 0.5 / 2)
    assert (style.rhymes_per_line, style.end_pairs_per_line) == (1 / 4, 1 / 4)
    assert (style.end_pairs_grown, style.end_pairs_even, style.end_pairs_shrunk) == (1, 0, 0)  # 4 is 80% of 5
    assert (style.singles_per_rhyme, style.perfect_rhymes, style.novel_word_proportion) == (1, 1, 1)
    assert style.average_end_score == style.average_end_syllable_score > 3.6


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cat hat", {"line_internals_per_line": 1, "chaining_per_line": 1, "rhymes_per_line": 1}),
        ("cat on a hat", {"line_internals_per_line": 1, "chaining_per_line": 0}),
        ("I saw a cat\nhat on the purple moon", {"links_per_line": 1 / 2, "end_pairs_per_line": 0}),
        ("cat on the purple moon\nhat by the window", {"bridges_per_line": 1 / 2, "links_per_line": 0}),
        ("cat or moon spoon or hat", {"compounds_per_line": 1, "rhymes_per_line": 2}),
        ("green moon\nclean spoon", {"doubles_per_rhyme": 1, "rhymes_per_line": 1 / 2, "end_pairs_even": 1}),
        ("black green moon\nback clean spoon", {"triples_per_rhyme": 1}),
        ("black green moon toy\nback clean spoon boy", {"quads_per_rhyme": 1}),
        ("red black green moon toy\nbed back clean spoon boy", {"longs_per_rhyme": 1}),
        ("I saw the time\nline", {"perfect_rhymes": 0, "end_pairs_shrunk": 1}),
        ("cat\nmoon\nhat", {"rhymes_per_line": 0}),  # it sees only the line before
        ("red moon\nred toy", {"novel_word_proportion": (1 + 1 / 2) / 2}),
    ],
)
def test_hirjee_style(measure, text, expected):
    style = measure(text).hirjee_style
    assert {name: getattr(style, name) for name in expected} == approx(expected)


def test_published_metrics_do_not_move_with_our_detector(measure, monkeypatch):
    text = "I stack on the track and I go\nwherever the rivers may flow"
    before = measure(text)
    monkeypatch.setitem(analysis._WEIGHTS, "second_2_bias", analysis._WEIGHTS["second_2_bias"] + 10)
    after = measure(text)
    assert after.internal_density > before.internal_density
    assert (after.hirjee_density, after.malmi_density) == (before.hirjee_density, before.malmi_density)
    assert after.hirjee_style == before.hirjee_style
