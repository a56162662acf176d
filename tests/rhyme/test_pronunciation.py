import json
import re
import subprocess
import sys

import pronouncing
import pytest
from hypothesis import given
from hypothesis import strategies as st

from barsmith.client import Client, DataLoss, FailedPrecondition, InvalidArgument, NotFound
from barsmith.rhyme.dictionary import Dictionary
from barsmith.rhyme.lexicon import Source
from barsmith.rhyme.numerals import readings
from barsmith.rhyme.phones import decode
from barsmith.rhyme.spelling import syllable_spans
from barsmith.v1 import rhyme_pb2 as pb
from benchmarks.rhyme_pronunciation import accuracies, dictionary_words


@pytest.mark.parametrize(
    ("word", "source", "phones"),
    [
        ("tryna", "SLANG", "T R AY1 N AH0"),
        ("gon’", "SLANG", "G AO1 N"),
        ("Aight,", "SLANG", "AY1 T"),
        ("makin", "DROPPED_G", "M EY1 K IH0 N"),
        ("lovin’", "DROPPED_G", "L AH1 V IH0 N"),
        ("ballin", "DROPPED_G", "B AO1 L IH0 N"),
        ("goin'", "DROPPED_G", "G OW1 IH0 N"),
        ("thin", "DICTIONARY", "TH IH1 N"),
        ("raisin", "DICTIONARY", "R EY1 Z IH0 N"),
        ("'night'", "DICTIONARY", "N AY1 T"),
        ("café", "DICTIONARY", "K AH0 F EY1"),
        ("cafe\u0301", "DICTIONARY", "K AH0 F EY1"),
        ("th\u0435", "DICTIONARY", "DH AH0"),
        ("fire🔥", "DICTIONARY", "F AY1 ER0"),
        ("NIGHT", "DICTIONARY", "N AY1 T"),
        ("9", "NUMBER", "N AY1 N"),
        (".45", "NUMBER", "F AO1 R T IY0 F AY1 V"),
        ("'96", "NUMBER", "N AY1 N T IY0 S IH1 K S"),
        ("24/7", "NUMBER", "T W EH1 N T IY0 F AO1 R S EH1 V AH0 N"),
        ("$100", "NUMBER", "AH0 HH AH1 N D R AH0 D D AA1 L ER0 Z"),
        ("808s", "NUMBER", "EY1 T OW1 EY1 T S"),
        ("MCs", "ACRONYM", "EH1 M S IY1 Z"),
        ("D.C.", "ACRONYM", "D IY1 S IY1"),
        ("Jay-Z", "COMPOUND", "JH EY1 Z"),
        ("yeaaah", "STRETCHED", "Y AE1"),
        ("goood", "STRETCHED", "G UH1 D"),
        ("homies'll", "INFLECTED", "HH OW1 M IY0 Z AH0 L"),
        ("spliffs", "INFLECTED", "S P L IH1 F S"),
        ("zabbin'", "GUESS", "Z AE1 B IH0 N"),
        ("sh*t", "GUESS", "SH IH1 T"),
    ],
)
def test_each_source(rhyme, word, source, phones):
    [said] = rhyme.pronounce(word)
    assert (said.word, Source(said.source).name, said.pronunciations[0]) == (word, source, phones)


def test_sources_are_numbered_as_in_the_proto():
    names = {number: name.split("SOURCE_")[1] for name, number in pb.PronunciationSource.items() if number}
    assert names == {source.value: source.name for source in Source if source}


@pytest.mark.parametrize(
    ("number", "words"),
    [
        ("1996", "nineteen ninety six"),
        ("2005", "two thousand five"),
        ("'06", "oh six"),
        (".357", "three fifty seven"),
        ("187", "one eight seven"),
        ("1500", "fifteen hundred"),
        ("1,000,000", "a million"),
        ("$250", "two hundred fifty dollars"),
        ("$1", "one dollar"),
        ("$4.99", "four ninety nine"),
        ("3:05", "three oh five"),
        ("3.5", "three point five"),
        ("21st", "twenty first"),
        ("40th", "fortieth"),
        ("#1", "number one"),
        ("50%", "fifty percent"),
    ],
)
def test_numbers(number, words):
    assert readings(number)[0] == words


def test_the_compiled_lexicon_has_every_variant_of_cmudict():
    pronouncing.init_cmu()
    dictionary = Dictionary()
    for word in list(pronouncing.lookup)[::7]:
        variants = dict.fromkeys(phones.partition(" #")[0] for phones in pronouncing.phones_for_word(word))
        assert list(map(decode, dictionary.find(word).variants)) == list(variants), word
    assert len(dictionary.slang) > 500
    assert not [word for word in dictionary.slang if not dictionary.find(word)], "run scripts/build-lexicon"


def test_guesses_are_mostly_right_on_held_out_words():
    sample = dict(list(dictionary_words(held_out=True).items())[::5])
    assert accuracies(sample)["rhyme part"] > 0.7


@given(st.text(st.sampled_from("aeinsgzAM019'’.-/$*&#%,:éд🔥\u0301\0"), max_size=14) | st.text(max_size=30))
def test_any_word_gets_valid_sounds_or_none(rhyme, word):
    [said] = rhyme.pronounce(word)
    assert bool(said.pronunciations) == bool(said.source)
    assert all(re.fullmatch(r"[A-Z]+\d?( [A-Z]+\d?)*", phones) for phones in said.pronunciations)


@pytest.mark.parametrize(
    "cut", ["kit-chen", "beau-ti-ful", "go-ing", "lit-tle", "rhy-thm", "fi-re", "ho-mies", "F-B-I"]
)
def test_letters_of_syllables(cut):
    word = cut.replace("-", "")
    assert [word[start:end] for start, end in syllable_spans(word, cut.count("-") + 1)] == cut.split("-")


def test_every_common_word_is_cut_into_its_syllables(vocabulary):
    for word in vocabulary[::3]:
        spans = syllable_spans(word.word, word.syllables)
        assert len(spans) == word.syllables
        assert "".join(word.word[start:end] for start, end in dict.fromkeys(spans)) == word.word


def test_a_saved_pronunciation_travels_with_every_request(client, home):
    client.rhyme.set_pronunciation("Zorb’ly!", "z ay1 t")
    with Client(home=home) as later:
        assert [(own.word, own.phones) for own in later.rhyme.overrides()] == [("zorb'ly", "Z AY1 T")]
        assert later.rhyme.pronounce("zorb'ly")[0].source == pb.PRONUNCIATION_SOURCE_OVERRIDE
        assert list(next(later.rhyme.analyze("my zorb'ly\nat night")).line_schemes) == ["A", "A"]
        assert "night" in [match.text for match in later.rhyme.find("zorb'ly").matches]
        assert "zorb'ly" in [match.text for match in later.rhyme.find("night").matches]
        later.rhyme.forget_pronunciation("ZORB’LY")
    assert list(next(client.rhyme.analyze("my zorb'ly\nat night")).line_schemes) == ["X", "X"]
    with pytest.raises(NotFound):
        client.rhyme.forget_pronunciation("zorb'ly")


@pytest.mark.parametrize(
    ("word", "phones", "cause"),
    [
        ("a", "T R AY N", "needs its stress"),
        ("a", "trine", "not an ARPAbet"),
        ("a", "", "needs a vowel"),
        ("🔥", "AY1", "Latin"),
    ],
)
def test_a_bad_pronunciation_is_not_saved(client, word, phones, cause):
    with pytest.raises(InvalidArgument, match=cause):
        client.rhyme.set_pronunciation(word, phones)
    assert client.rhyme.overrides() == []


@pytest.mark.parametrize(("content", "error"), [("{", DataLoss), ('{"format": 2}', FailedPrecondition)])
def test_an_unreadable_file_of_pronunciations_is_named_and_kept(client, home, content, error):
    home.mkdir()
    (home / "pronunciations.json").write_text(content)
    with pytest.raises(error, match=r"pronunciations\.json"):
        client.rhyme.set_pronunciation("a", "EY1")
    assert (home / "pronunciations.json").read_text() == content


def test_the_command(barsmith):
    barsmith("pronounce", "live", "--set", "L AY1 V")
    rows = list(map(json.loads, barsmith("pronounce", "live", "the", "🔥", "--json").stdout.splitlines()))
    assert [(row["word"], row["source"], row["pronunciations"]) for row in rows] == [
        ("live", "override", ["L AY1 V"]),
        ("the", "dictionary", ["DH AH0", "DH AH1", "DH IY0"]),
        ("🔥", "none", []),
    ]
    assert "slang" in barsmith("pronounce", "live", "--unset").stdout
    assert "exactly one word" in barsmith("pronounce", "a", "b", "--set", "EY1", check=False).stderr


def test_nothing_heavy_is_imported(home):
    code = f"""
import sys
from barsmith.client import Client
with Client(home={str(home)!r}) as client:
    client.rhyme.find("zorbly", about="money"), list(client.rhyme.analyze("night light"))
print(*sorted({{"torch", "numba", "huggingface_hub"}} & set(sys.modules)), "done")
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "done\n"
