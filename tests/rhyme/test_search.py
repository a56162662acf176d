import json

import pytest

from barsmith.client import InvalidArgument
from barsmith.rhyme.profanity import level_of
from barsmith.rhyme.shipped import read_arrays, read_lines
from barsmith.v1 import rhyme_pb2 as pb

KINDS = {pb.MATCH_KIND_PERFECT: "perfect", pb.MATCH_KIND_SLANT: "slant", pb.MATCH_KIND_ASSONANCE: "assonance"}


@pytest.fixture
def texts(rhyme):
    return lambda text, **options: [match.text for match in rhyme.find(text, **options).matches]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("night", {"light", "fight", "right"}),
        ("Money!", {"funny", "honey", "love me"}),
        ("orange", {"foreign", "storage", "ignore it"}),
        ("night shift", {"lift", "gift", "high risk"}),
        ("hit me", {"city", "pretty"}),
        ("me", {"free", "see"}),
        ("9", {"line", "shine"}),
    ],
)
def test_what_a_writer_would_use_comes_early(texts, text, expected):
    assert expected <= set(texts(text, page_size=60))


def test_the_same_word_its_echo_and_surnames_are_left_out(texts):
    found = texts("night", page_size=1000)
    assert not {"night", "nights", "knight", "tonight", "last night", "haight", "dwight"} & set(found)
    assert len(set(found)) == len(found) > 500


@pytest.mark.parametrize("word", ["time", "kitchen", "elevator", "believe"])
def test_kinds_agree_with_the_rules(rhyme, describe, word):
    matches = rhyme.find(word, form="word", page_size=400).matches
    asked, *found = describe(word, *(match.text for match in matches))
    checked = [(m, d) for m, d in zip(matches, found, strict=True) if d.classes["slant"] and not asked.clashes_with(d)]
    assert len(checked) > 20
    assert {m.text: KINDS[m.kind] for m, _ in checked} == {m.text: asked.kind_with(d) for m, d in checked}


def test_filters(rhyme):
    def found(**options):
        matches = rhyme.find("time", page_size=200, **options).matches
        assert matches
        return matches

    assert {match.kind for match in found(kinds=["slant"])} == {pb.MATCH_KIND_SLANT}
    assert {match.syllables for match in found(syllables=(2, 3))} == {2, 3}
    assert {match.stress for match in found(stress="01")} == {"01"}
    assert {match.stress for match in found(stress="x1")} == {"01", "11"}
    assert all(" " in match.text for match in found(form="phrase"))


def test_clean_unless_asked(texts):
    assert "fuck" not in texts("luck", page_size=1000)
    assert "fuck" in texts("luck", explicit=True)
    assert "fag" not in texts("bag", explicit=True, page_size=1000)
    assert "fag" in texts("bag", unfiltered=True, page_size=100)
    assert "jerk off" not in texts("work cough", page_size=1000)


def test_about_ranks_by_meaning(texts):
    assert "train" in texts("pain", about="railway")[:3]
    assert "rain" in texts("pain", about="the weather")[:3]
    assert "rain" not in texts("pain", about="railway")[:3]


def test_pages_join_up(rhyme, texts):
    token, paged = "", []
    while True:
        page = rhyme.find("time", kinds=["perfect"], page_size=4, page_token=token)
        paged += page.matches
        if not (token := page.next_page_token):
            break
    assert [match.text for match in paged] == texts("time", kinds=["perfect"], page_size=1000)
    assert len(paged) == page.total > 4
    assert [match.score for match in paged] == sorted((match.score for match in paged), reverse=True)


def test_an_override_moves_a_word(client):
    client.rhyme.set_pronunciation("light", "L UW1 T")
    assert "light" not in [match.text for match in client.rhyme.find("night", page_size=1000).matches]
    assert "light" in [match.text for match in client.rhyme.find("boot", about="lamp").matches]


@pytest.mark.parametrize(
    ("text", "options", "field"),
    [
        ("", {}, "text"),
        ("🔥 привет", {}, "text"),
        ("hmm", {}, "text"),
        ("la " * 100, {}, "text"),
        ("time", {"stress": "1-0"}, "stress"),
        ("time", {"kinds": ["near"]}, "kinds"),
        ("time", {"syllables": (3, 2)}, "max_syllables"),
        ("time", {"about": "zorbly"}, "about"),
        ("time", {"page_token": "-1"}, "page_token"),
        ("time", {"page_size": 1001}, "page_size"),
    ],
)
def test_bad_requests_name_their_field(rhyme, text, options, field):
    with pytest.raises(InvalidArgument) as refusal:
        rhyme.find(text, **options)
    assert refusal.value.field == field


def test_the_command(barsmith, texts):
    done = barsmith("rhymes", "night shift", "--syllables", "2", "--clean", "--limit", "5", "--page", "2", "--json")
    rows = list(map(json.loads, done.stdout.splitlines()))
    assert [row["text"] for row in rows] == texts("night shift", syllables=(2, 2))[5:10]
    assert all(row["kind"] in KINDS.values() and 0 < row["score"] <= 1 for row in rows)
    guessed = barsmith("rhymes", "zight")
    assert "night" in guessed.stdout.split()
    assert "Guessed the sounds: Z AY1 T" in guessed.stderr


def test_the_table_is_built_from_todays_lists():
    words, table = read_lines("common-words.txt.gz"), read_arrays("search.npz")
    texts = [" ".join(words[word] for word in row if word >= 0) for row in table["words"].T.tolist()]
    assert list(map(level_of, texts)) == table["unclean"].tolist(), "run scripts/build-search"
    assert len(read_arrays("meanings.npz")["vectors"]) == len(words)
