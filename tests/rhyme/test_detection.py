import random
from collections import defaultdict

import grpc
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from barsmith.client import InvalidArgument
from barsmith.rhyme import verses as verses_module
from barsmith.rhyme.dictionary import Dictionary
from barsmith.rhyme.lexicon import Lexicon
from barsmith.rhyme.rules import REACH
from barsmith.rhyme.sound_scores import WINDOW, SoundScores
from barsmith.rhyme.verses import Batch, Verse
from barsmith.rhyme.words import Vocabulary
from barsmith.v1 import rhyme_pb2 as pb

VERSE = """I catch the night bus home when the kitchen's closed
Got bleach on my sleeves and a cold in my nose
The driver nods once, he don't ask for the fare
He knows that I'm countin' each coin I can spare"""


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("I was walking home one night\nwhen they all put out the light", "night", "light"),
        ("I never seem to find the time\nto stand and wait in line", "time", "line"),
        ("the cat in the hat went to bed\nwith a book on top of his head", "cat", "hat"),
        ("I stack on the track and I go\nwherever the rivers may flow", "stack", "track"),
        ("they want to take it from the city\nand then they come around and hit me", "city", "hit"),
        ("they want to take it from the city\nand then they come around and hit me", "city", "me"),
        ("I peeled another orange\nand oiled the rusty door hinge", "orange", "hinge"),
        ("I peeled another orange\nand oiled the rusty door hinge", "orange", "door"),
        ("I'm working on the night shift\nmy boots are a tight fit", "night", "tight"),
        ("I'm working on the night shift\nmy boots are a tight fit", "shift", "fit"),
        ("we were out here runnin'\nand the view was stunning", "runnin'", "stunning"),
        ("we never had a dime\nback in '99", "dime", "'99"),
        ("we play the whole show live\nand then we have to drive", "live", "drive"),
        ("this is the way we live\nwith nothing left to give", "live", "give"),
    ],
)
def test_heard(labels, text, first, second):
    found = dict(zip(text.split(), labels(text), strict=True))
    assert found[first] & found[second]


def test_a_word_is_read_in_the_way_that_rhymes(rhyme):
    verses = rhyme.analyze("the show is live\nwe have to drive\n\nthe way we live\nis all we give")
    assert [verse.word_phones[3] for verse in verses] == ["L AY1 V", "L IH1 V"]


@pytest.mark.parametrize(
    "text", ["the purple window opened\nunder a massive cloud", "night\nnight\nnight", "money money money"]
)
def test_no_rhyme_and_mere_repetition_are_not_heard(labels, text):
    assert not any(labels(text))


@pytest.mark.parametrize(
    ("ends", "scheme"),
    [
        ("night light floor door", "AABB"),
        ("night floor light door", "ABAB"),
        ("night floor door light", "ABBA"),
        ("night purple light window", "AXAX"),
        ("cat hat floor door man plan", "AABBCC"),
        ("cat hat floor door sat flat", "AABBAA"),
    ],
)
def test_scheme(rhyme, ends, scheme):
    starts = ["we talk about the", "you never see a", "they ask for one more", "I think of every", "who is that", "no"]
    [verse] = rhyme.analyze("\n".join(map(" ".join, zip(starts, ends.split(), strict=False))))
    assert "".join(verse.line_schemes) == scheme


def guaranteed_pairs(vocabulary, kind, chance, count):
    classes = defaultdict(list)
    for word in vocabulary:
        classes[word.classes[kind]].append(word)
    while count:
        first = chance.choice(vocabulary)
        second = chance.choice(classes[first.classes[kind]])
        if first.classes[kind] and not first.clashes_with(second):
            count -= 1
            yield first.word, second.word


@pytest.mark.parametrize("kind", REACH)
def test_every_guaranteed_end_rhyme_is_found(rhyme, vocabulary, kind):
    chance = random.Random(0)
    words = [word.word for word in vocabulary[:5000]]
    verses = []
    for first, second in guaranteed_pairs(vocabulary, kind, chance, 1500):
        ends = [first, *chance.sample(words, chance.randrange(REACH[kind])), second]
        verses.append("\n".join(" ".join([*chance.sample(words, 6), end]) for end in ends))
    for text, verse in zip(verses, rhyme.analyze(verses, metrics=False), strict=True):
        last_of_first = verse.syllable_families[verse.line_syllables[0] - 1]
        assert last_of_first and last_of_first == verse.syllable_families[-1], text


def test_every_guaranteed_inner_rhyme_is_found(rhyme, vocabulary):
    chance = random.Random(1)
    words = [word.word for word in vocabulary[:5000]]
    lines = [
        " ".join([first, *chance.sample(words, chance.randrange(6)), second, "to", "me"])
        for first, second in guaranteed_pairs(vocabulary, "slant", chance, 1500)
    ]
    for line, verse in zip(lines, rhyme.analyze(lines, metrics=False), strict=True):
        first = verse.syllable_families[verse.word_syllables[0] - 1]
        assert first and first == verse.syllable_families[-3], line


def test_headings_and_ad_libs_are_not_lyrics(rhyme):
    text = "[Verse 1: Light]\nHook:\nall night (right, that's right)\nhold(gold) tight {yeah}\nleft open (light"
    [verse] = rhyme.analyze([pb.VerseText(text=text, heading_lines=[1])])
    assert list(verse.words) == text.split()
    assert list(verse.word_syllables) == [0, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0, 1, 2, 1]
    assert list(verse.line_schemes) == ["", "", "A", "A", "A"]
    assert verse.metrics == next(rhyme.measure("all night\nhold tight\nleft open light"))


def test_case_and_punctuation_change_nothing(labels):
    dressed = VERSE.upper().replace("'", "’").replace("\n", "!”\r\n“")
    assert labels(dressed) == labels(VERSE)


def test_a_verse_is_heard_alike_alone_and_in_a_batch(rhyme):
    lines = VERSE.split("\n")
    verses = [VERSE, "", "🔥", *("\n".join(random.Random(seed).sample(lines, 3)) for seed in range(20)), "light"]
    assert list(rhyme.analyze(verses)) == [next(rhyme.analyze([verse])) for verse in verses]


PIECES = [
    *VERSE.split(),
    "live",
    "9",
    "24/7",
    "MCs",
    "zorbly",
    "hmm",
    "🔥",
    "你好",
    "İ",
    "é",
    "(",
    ")",
    "[",
    "-",
    "\n",
    "\n",
    "\t",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40), st.sampled_from([" ", ""]))
def test_the_columns_agree_on_any_text(rhyme, pieces, glue):
    text = glue.join(pieces)
    [verse] = rhyme.analyze([text])
    assert list(verse.words) == text.split()
    assert len(verse.line_schemes) == len(verse.line_syllables) == text.count("\n") + 1
    assert sum(verse.word_syllables) == sum(verse.line_syllables) == len(verse.syllable_families)
    words = [word for word, count in zip(verse.words, verse.word_syllables, strict=True) for _ in range(count)]
    spans = zip(words, verse.syllable_starts, verse.syllable_ends, strict=True)
    assert all(start < end <= len(word) for word, start, end in spans)
    families = [family for family in verse.syllable_families if family]
    assert list(dict.fromkeys(families)) == list(range(1, len(set(families)) + 1))
    assert all(families.count(family) > 1 for family in families)
    assert all(verse.line_schemes[:].count(letter) > 1 for letter in set(verse.line_schemes) - {"", "X"})
    assert 0 <= verse.metrics.couplet_rhyme <= 0.5
    assert sum(len(line.stress) for line in rhyme.flow(text)) == verse.metrics.syllables


def test_bands_of_scores_equal_scores_of_pairs():
    batch = Batch([Verse(VERSE)] * 30, Vocabulary(Lexicon(Dictionary(), {})))
    scores = SoundScores(batch)
    for block, band in scores.bands():
        earlier = block[:, None] - np.arange(1, WINDOW + 1)
        assert np.array_equal(band[1:-1][earlier >= 0], scores(earlier, block[:, None])[earlier >= 0])


def test_a_long_verse_is_heard_alike_in_windows(labels, monkeypatch):
    text = "\n".join(random.Random(2).choices(VERSE.split("\n"), k=150))
    whole = labels(text)
    monkeypatch.setattr(verses_module, "_WINDOW_SYLLABLES", 300)
    assert labels(text) == whole


def test_a_verse_too_long_for_one_message_comes_back_whole(rhyme):
    [verse] = rhyme.analyze(["understand the purple window " * 40_000], metrics=False)
    assert verse.ByteSize() > 4 << 20
    assert (len(verse.words), list(verse.line_syllables), verse.continued) == (160_000, [320_000], False)
    assert verse.words[-1] == "window"


def test_text_over_the_limits_is_refused(rhyme, stub):
    with pytest.raises(InvalidArgument, match="over 5 MB"):
        list(rhyme.analyze(["la " * 1_700_000]))
    with pytest.raises(InvalidArgument, match="500,000 characters"):
        list(rhyme.analyze(["x" * 600_000]))
    with pytest.raises(grpc.RpcError, match="10,001 verses"):
        stub.MeasureVerses(pb.MeasureVersesRequest(verses=[{}] * 10_001))
