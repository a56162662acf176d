"""What the generator is told of words, against docs/rhyme-rules.md."""

import re
from pathlib import Path

import grpc
import pytest

from barsmith.rhyme.phones import CONSONANTS, ONSETS, encode
from barsmith.rhyme.rules import CONSONANT_CLASSES
from barsmith.rhyme.shipped import read_word_sets
from barsmith.v1 import rhyme_pb2 as pb

PAGE = (Path(__file__).parents[2] / "docs/rhyme-rules.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"^\| (\S+) / (\S+) \| (\w+) \|$", PAGE, re.MULTILINE)


def test_the_page_has_an_example_of_every_verdict():
    verdicts = {"perfect", "slant", "assonance", "none", "stem", "echo", "suffix"}
    assert {verdict for *_, verdict in EXAMPLES} == verdicts


@pytest.mark.parametrize(("first", "second", "verdict"), EXAMPLES)
def test_published_example(describe, first, second, verdict):
    a, b = describe(first, second)
    if verdict in a.clashes:
        assert verdict in a.clashes_with(b)
    else:
        assert a.kind_with(b) == verdict


def test_the_page_lists_the_classes_onsets_and_function_words():
    for name, members in CONSONANT_CLASSES.items():
        assert f"| {name} | {' '.join(members)} |" in PAGE
    assert sorted(phone for members in CONSONANT_CLASSES.values() for phone in members) == sorted(CONSONANTS)
    clusters = ",".join(re.findall(r"^    (.+?),?$", PAGE, re.MULTILINE)).split(",")
    assert set(map(encode, clusters)) == {onset for onset in ONSETS if len(onset) > 1}
    assert set(PAGE.split("```text")[1].split("```")[0].split()) == read_word_sets("word-classes.txt")["function"]


@pytest.mark.parametrize(
    ("flag", "flagged", "plain"),
    [
        (pb.WORD_FLAG_FUNCTION, "the me can of i'm couldn't 'em tryna nothin' would've", "night run now mother's"),
        (pb.WORD_FLAG_DANGLING, "the my and very i'm we'll every such gonna mr lil' of mother's", "me night down do"),
        (
            pb.WORD_FLAG_GUESSED,
            "b st dr vs etc 45 zorbly <unk> </s> night, sooo hip-hop-ish",
            "a i tryna runnin' Night",
        ),
        (
            pb.WORD_FLAG_SWEARING,
            "fuck muthafuckin' fuuuck sh1t f*ck bullshittin biiitch asses dumbass hoe's hoez damn hell pissed titties",
            "class cocktail assume hello he'll who're shell shiitake analysis title scunthorpe peacock dickens 45s",
        ),
        (pb.WORD_FLAG_SLUR, "nigga niggaz nigga's n1gga faggots retarded chink", "night bigger snigger spice raccoon"),
    ],
)
def test_flags(describe, flag, flagged, plain):
    words = describe(*flagged.split(), *plain.split())
    assert [word.word for word in words if word.flags & flag] == flagged.split()


@pytest.mark.parametrize("word", ["the", "me", "live", "wind", "record", "hmm", "bae"])
def test_some_words_carry_no_rhyme(describe, word):
    assert set(describe(word)[0].classes.values()) == {0}


def test_door_is_not_paired_with_car(describe):
    door, car, floor = describe("door", "car", "floor")
    assert (door.kind_with(car), door.kind_with(floor)) == ("none", "perfect")


def test_an_override_gives_a_word_its_rhymes(describe):
    own, night = describe("zorbly", "night", overrides=[{"word": "Zorbly", "phones": "z ay1 t"}])
    assert (own.phones, own.flags, own.kind_with(night)) == ("Z AY1 T", 0, "perfect")


def test_any_string_is_described(describe):
    assert [word.syllables for word in describe("", " ", "🔥", "привет", "\0", "ab" * 5000)] == [0] * 6
    assert [word.syllables for word in describe("zorbly", "night", skip_guesses=True)] == [0, 1]
    assert describe("zorbly")[0].syllables == 2


def test_too_many_words_are_refused(describe):
    with pytest.raises(grpc.RpcError, match="words: has 20,001 words"):
        describe(*["a"] * 20_001)


def test_listed_words_are_common_and_certain(vocabulary):
    listed = {word.word for word in vocabulary}
    assert 30_000 < len(listed) == len(vocabulary) < 42_000
    assert not [word.word for word in vocabulary if word.flags & pb.WORD_FLAG_GUESSED or not word.syllables]
    assert {"the", "don't", "mother's", "runnin'", "tryna", "brooklyn", "shit"} <= listed
    assert not {"st", "mr", "b", "ing", "kowalski", "etc"} & listed


def test_unclean_phrases_are_made_of_clean_words(stub, describe):
    phrases = {phrase.text: phrase.flag for phrase in stub.ListUncleanPhrases(pb.ListUncleanPhrasesRequest()).phrases}
    assert (phrases["jerkin' off"], phrases["porch monkeys"]) == (pb.WORD_FLAG_SWEARING, pb.WORD_FLAG_SLUR)
    assert all(re.fullmatch(r"[a-z']+( [a-z']+)+", text) for text in phrases)
    assert not any(word.flags & pb.WORD_FLAG_SWEARING for word in describe("blow", "job"))
