import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from barsmith.client import FailedPrecondition, Upload
from tests.support.checker import as_json, faults, why_not_a_rhyme


def briefs(most_lines, most_syllables):
    return st.fixed_dictionaries(
        {
            "lines": st.integers(1, most_lines),
            "scheme": st.text("ABCXab", min_size=1, max_size=8),
            "syllables": st.lists(st.integers(1, most_syllables), min_size=2, max_size=2).map(sorted).map(tuple),
            "rhyme": st.sampled_from(["perfect", "slant", "assonance"]),
        }
    )


def check(client, model, brief, **more):
    verses = list(client.generate(model=model, **brief, **more))
    assert len(verses) == more.get("count", 1)
    assert [fault for verse in verses for fault in faults(as_json(verse), **brief)] == []
    return verses


@settings(max_examples=150)
@given(briefs(24, 24), st.integers(0, 2**52))
def test_ngram_verses_keep_any_brief(stocked, brief, seed):
    check(stocked, "words", brief, seed=seed, count=3)


@settings(max_examples=25)
@given(briefs(6, 9), st.integers(0, 2**52), st.sampled_from(["", "the sea"]))
def test_subword_verses_keep_any_brief(stocked, brief, seed, topic):
    check(stocked, "pieces", brief, seed=seed, topic=topic)


@pytest.mark.parametrize(
    ("model", "brief"),
    [
        ("words", {}),
        ("words", {"lines": 256, "syllables": (64, 64)}),
        ("words", {"lines": 16, "scheme": "A" * 16, "rhyme": "perfect"}),
        ("words", {"lines": 64, "scheme": "A" * 64, "rhyme": "assonance"}),
        ("pieces", {"lines": 6, "syllables": (64, 64)}),
        ("pieces", {"lines": 24, "scheme": "A" * 24, "syllables": (1, 1), "rhyme": "perfect"}),
    ],
)
def test_verses_at_the_limits(stocked, model, brief):
    check(stocked, model, brief, seed=1)


@pytest.mark.parametrize(("model", "count"), [("words", 300), ("pieces", 3)])
def test_each_verse_of_a_batch_is_the_verse_of_its_own_seed(stocked, model, count):
    verses = check(stocked, model, {"lines": 2, "syllables": (4, 6)}, seed=10, count=count)
    assert [verse.seed for verse in verses] == list(range(10, 10 + count))
    assert len({verse.lines[0].text for verse in verses}) > 0.9 * count
    for verse in (verses[1], verses[-1]):
        assert list(stocked.generate(model=model, lines=2, syllables=(4, 6), seed=verse.seed)) == [verse]


def test_a_random_seed_is_reported_and_repeats(stocked):
    first, second = (next(stocked.generate(model="words")) for _ in range(2))
    assert first.lines != second.lines
    assert next(stocked.generate(model="words", seed=first.seed)) == first


@pytest.mark.parametrize("model", ["words", "pieces"])
def test_streamed_lines_are_the_verses_lines(stocked, model):
    streamed = []
    verses = list(stocked.generate(model=model, lines=5, scheme="ABAB", syllables=4, count=2, on_line=streamed.append))
    assert streamed == [line for verse in verses for line in verse.lines]


def test_no_line_copies_six_words_of_the_training_text(stocked):
    def runs(lines):
        return {run for line in lines for run in zip(*(line.lower().split()[i:] for i in range(6)), strict=False)}

    training = runs(line for verse in stocked.corpora.verses("starter", split="train") for line in verse.lines)
    verses = list(stocked.generate(model="words", count=200, seed=1))
    assert all(verse.checked_for_copying for verse in verses)
    assert not training & runs(line.text for verse in verses for line in verse.lines)
    assert not next(stocked.generate(model="pieces", lines=1, syllables=2)).checked_for_copying


def test_what_the_vocabulary_cannot_do_is_refused_before_any_line(stocked, client):
    with pytest.raises(FailedPrecondition, match="line 1: .* 200 perfect rhymes") as refusal:
        next(stocked.generate(model="words", lines=200, scheme="A" * 200, rhyme="perfect", on_line=pytest.fail))
    assert refusal.value.reason == "INFEASIBLE"

    song = b"I left my keys on the train\nWalked home in the rain\nKnocked on the door\nSlept on the floor\n"
    client.corpora.add("small", Upload("song.txt", song))
    client.models.train_ngram("small", corpus="small")
    check(client, "small", {"lines": 4, "rhyme": "perfect"}, count=20, seed=0)
    with pytest.raises(FailedPrecondition, match="line 5"):
        next(client.generate(model="small", lines=6, rhyme="perfect", on_line=pytest.fail))


NIGHT = ("night", "N AY1 T")


@pytest.mark.parametrize(
    ("first", "second", "kind", "fault"),
    [
        (NIGHT, ("light", "L AY1 T"), "perfect", None),
        (NIGHT, ("like", "L AY1 K"), "perfect", "no stress in a content word"),
        (NIGHT, ("bike", "B AY1 K"), "perfect", "different sounds"),
        (NIGHT, ("bike", "B AY1 K"), "slant", None),
        (NIGHT, ("time", "T AY1 M"), "slant", "different final consonants"),
        (NIGHT, ("time", "T AY1 M"), "assonance", None),
        (NIGHT, ("knight", "N AY1 T"), "assonance", "the same sound"),
        (NIGHT, ("nights", "N AY1 T S"), "assonance", "one stem"),
        (NIGHT, ("late", "L EY1 T"), "assonance", "different vowels"),
    ],
)
def test_the_checker_can_tell(first, second, kind, fault):
    assert why_not_a_rhyme(first, second, kind) == fault
