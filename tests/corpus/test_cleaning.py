import difflib
import itertools
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barsmith.client import InvalidArgument
from barsmith.corpus.duplicates import similar_pairs
from barsmith.corpus.headings import read_heading
from barsmith.corpus.language import is_english
from barsmith.corpus.normalise import normalised_lines
from barsmith.corpus.rules import in_parts
from tests.corpus.lyrics import build, lines_of, scraped, typed, verse

FRENCH = "je prends le dernier bus quand la ville s'endort\nmes mains sentent le savon et il pleut dehors\n" \
    "le chauffeur me salue sans rien demander\nma petite soeur dort sur ses cahiers"  # fmt: skip
KEPT = verse("kept")
DROPPED = {
    "titles": scraped(verse(1), "Night Bus (Club Remix)"),
    "line-breaks": scraped("\n".join(verse(n).replace("\n", " ") for n in range(4))),
    "sections": scraped(f"[Bridge]\n{verse(1)}"),
    "language": scraped(FRENCH),
    "choruses": scraped(f"chorus goes {verse(1)}"),
    "track-lists": scraped("Disc one\n1. The Start\n2. Night Bus\n3. My Stop\n4. Walk With You"),
    "short-verses": scraped(verse(1, lines=3)),
    "repetitive": scraped("you bounce just bounce\njust bounce you bounce\nbounce you just bounce\nyou you you"),
    "uneven-lines": scraped(f"you know\n{verse(1, 2).replace(chr(10), ' ')}\nthat is it\n{verse(2, 1)}"),
    "near-duplicates": scraped(KEPT.replace(KEPT.split()[9], "other")),
}


@pytest.mark.parametrize("rule", DROPPED)
def test_each_rule_drops_its_own_case_unless_it_is_off(rule):
    songs = [scraped(KEPT, "Other"), DROPPED[rule]]
    verses, funnel = build(songs, repetitive=0.25)
    assert [each.text for each in verses] == [KEPT]
    assert {name: each.dropped for name, each in funnel.items() if each.dropped} == {rule: 1}
    assert funnel[rule].examples[0].title == DROPPED[rule].title
    assert funnel["near-duplicates"].remaining == 1
    assert len(build(songs, **{"repetitive": 0.25, rule: "off"})[0]) == 2


def test_empty_verses_and_exact_duplicates():
    _, funnel = build([scraped(KEPT), scraped(KEPT.upper() + "!"), scraped("(ooh)\n...")])
    assert (funnel["exact-duplicates"].dropped, funnel["empty"].dropped) == (1, 1)


def test_the_phoneme_paper_s_one_word_lines():
    assert lines_of([scraped(f"yo\n{KEPT}")], empty=2) == [KEPT.split("\n")]


def test_edits_can_be_turned_off():
    song = scraped(f"the café is sooooo warm (so warm)\n{KEPT}")
    assert lines_of([song])[0][0] == "the cafe is so warm"
    assert lines_of([song], ad_libs="off", stretched_letters=6)[0][0] == "the cafe is sooooo warm so warm"
    assert lines_of([song], transliteration="off") == []


@pytest.mark.parametrize(
    ("line", "stored"),
    [
        ("Meeee, baaad, 10000", "me baaad 10000"),
        ("On time (yeah (yeah)) [laughs] {ha} *cough*", "on time"),
        ("‘Cause I’m rollin’ — A$AP, $5 🔥", "'cause i'm rollin' asap 5"),
        ("ride on x2", "ride on"),
        ("a 4x4 truck, what the f**k and s**t", "a 4x4 truck what the f k and s t"),
    ],
)
def test_normalising(line, stored):
    assert normalised_lines(line) == [stored]


@given(st.text(st.sampled_from("ab'([{)]}* \n") | st.characters(codec="utf-8")))
def test_stored_lines_keep_the_alphabet_and_the_line_breaks(text):
    lines = normalised_lines(text)
    assert len(lines) == text.count("\n") + 1
    assert all(re.fullmatch(r"([a-z0-9']+( [a-z0-9']+)*)?", line) for line in lines)


@pytest.mark.parametrize(
    ("line", "heading"),
    [
        ("[Verse 2: A. B. & C]", ("verse", "A. B. & C")),
        ("Verse Three: Lil' One", ("verse", "Lil' One")),
        ("[Pre-Hook]", ("pre-chorus", "")),
        ("[Chorus] - 4X", ("chorus", "")),
        ("(Hook [Big Two])", ("chorus", "Big Two")),
        ("Repeat Chorus twice", ("chorus", "")),
        ("[Sample Artist]", ("", "Sample Artist")),
        ("Q-Dot:", ("", "Q-Dot")),
        ("Hook, line and sinker", None),
        ("Bridge over the river", None),
        ("Verse two gotta hit harder", None),
        ("Repeat after me", None),
        ("And then she told me:", None),
        ("[laughs]", None),
        ("[?]", None),
        ("[x2]", None),
        ("(yeah)", None),
    ],
)
def test_headings(line, heading):
    assert read_heading(line) == heading


def test_guests_are_credited_unless_the_preset_drops_them():
    headings = ["[Verse 1: LIL' ONE]", "[Verse 2: Guest & Lil One]", "[feat. Other]", "[Verse 4]"]
    song = scraped("\n\n".join(f"{each}\n{verse(each)}" for each in headings), artist="Lil One")
    assert [each.artist for each in build([song])[0]] == ["Lil One", "Guest", "Other", "Lil One"]
    assert [each.artist for each in build([song], "thesis")[0]] == ["Lil One", "Lil One"]


def test_a_verse_right_under_a_repeated_chorus_mark_is_kept():
    song = scraped(f"[Chorus]\n{verse(0, 4)}\n\n[Chorus]\n{verse(1, 16)}")
    assert lines_of([song]) == [verse(1, 16).split("\n")]


def test_a_reprise_takes_no_line_from_a_writer_s_verse():
    reprise = "\n".join(KEPT.split("\n")[:3])
    assert lines_of([typed(f"{KEPT}\n\n[Outro]\n{reprise}")]) == [KEPT.split("\n")]


@pytest.mark.parametrize("title", ["Cover Me", "Mix It Up", "Introspection", "Demons", "Dubai"])
def test_titles_that_only_resemble_a_non_song(title):
    assert lines_of([scraped(KEPT, title)])


@pytest.mark.parametrize(
    "slang",
    [
        "finna skrrt skrrt whip lambo\nshawty bussin drip gucci bandz\nopps lackin glizzy\nracks guap",
        "mi deh pon di road wid di mandem\nwagwan bredrin weh yuh seh\nnuff gyal inna di dance\nbig up",
        "fo shizzle dizzle izzo kizzay\nbadda bing badda boom diggy\nzigga zigga wikki wikki\nboom bap",
        "hola mami i'm in the barrio\nmucho dinero that's the scenario",
    ],
)
def test_slang_is_english(slang):
    assert is_english(slang)


def test_other_languages_are_not():
    assert not is_english("ich nehme den letzten bus nach hause\nwenn die küche endlich geschlossen ist")
    assert not is_english("я еду домой на ночном автобусе")


@given(st.integers(1, 200), st.integers(4, 40))
def test_long_verses_split_without_losing_a_line(count, longest):
    text = "\n".join(map(str, range(count)))
    sizes = [part.count("\n") + 1 for part in in_parts(text, longest)]
    assert "\n".join(in_parts(text, longest)) == text
    assert len(sizes) == -(-count // longest)
    assert max(sizes) <= longest
    assert max(sizes) - min(sizes) <= 3


def test_a_song_with_no_gaps_or_chorus_is_still_cut():
    assert list(map(len, lines_of([scraped("\n".join(verse(n) for n in range(6)))], repetitive=0.2))) == [
        24,
        24,
    ]


def test_line_length_percentiles_need_a_large_scraped_corpus():
    odd = "my cat\nyour dog\nthe hen\nthat fox"
    texts = [odd, *(verse(n, 4) for n in range(1100))]
    kept = lines_of([scraped(text) for text in texts])
    assert odd.split("\n") not in kept
    assert 1079 <= len(kept) < 1101
    assert len(lines_of([scraped(text) for text in texts[:500]])) == 500
    assert len(lines_of([typed(text) for text in texts])) == 1101


def test_near_duplicate_search_finds_what_all_pairs_difflib_finds():
    chance = random.Random(0)
    texts = [verse(n, chance.randint(4, 12)) for n in range(80)]
    for text in texts[:]:
        share = chance.uniform(0.05, 0.25)
        texts.append(re.sub(r"\w+", lambda word, p=share: "new" if chance.random() < p else word[0], text))
    matchers = {
        (a, b): difflib.SequenceMatcher(None, texts[a].split(), texts[b].split(), autojunk=False)
        for a, b in itertools.combinations(range(len(texts)), 2)
    }
    expected = {pair for pair, each in matchers.items() if each.quick_ratio() > 0.8 and each.ratio() > 0.8}
    found = set(similar_pairs(texts, 0.8)[0])
    assert len(expected) > 50
    assert expected <= found
    assert all(b - a == 80 for a, b in found)


def test_a_crowd_of_near_copies_leaves_one():
    assert len(lines_of([scraped(f"{KEPT} take{n}") for n in range(300)])) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"repetitve": 1}, "try repetitive"),
        ({"repetitive": 40}, "from 0.01 to 0.99"),
        ({"repetitive": "nan"}, "from 0.01 to 0.99"),
        ({"long_verses": 8.5}, "whole number"),
        ({"preset": "paper"}, "default or thesis"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InvalidArgument, match=message):
        build([], **settings)
