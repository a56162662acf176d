import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barsmith.client import InvalidArgument
from barsmith.client.corpora import Upload
from barsmith.corpus.parsing import typed_verses
from tests.corpus.lyrics import EXPECTED, HOOK, ONE, SAMPLES, TWO, read

WORD = st.sampled_from(["I'm", "Café,", "(yeah)", "soooo", "—", "🔥", "夜", "24/7", "[x2]", "line", "text,", "A"])
VERSES = st.lists(st.lists(st.lists(WORD, min_size=1).map(" ".join), min_size=1), min_size=1)


@given(VERSES, st.sampled_from(["\n\n", "\r\n\r\n", "\n \n\n"]))
def test_every_block_is_a_verse_with_every_word_as_typed(verses, gap):
    (song,) = read("-", gap.join(map("\n".join, verses)))
    assert [[line.text for line in verse.lines] for verse in typed_verses(song)] == verses


@pytest.mark.parametrize("name", ["plain.txt", "ohhla.txt.html", "typed-headers.txt", "genius-artist.json"])
def test_choruses_stay_and_headings_are_marked(client, name):
    verses = list(client.corpora.parse(SAMPLES / "same" / name))
    assert [verse.section == "chorus" for verse in verses] == [False, True, False, True]
    assert [[line.is_heading for line in verse.lines].count(True) for verse in verses] == [1] * 4
    assert [[line.normalised for line in verse.lines[1:]] for verse in verses[::2]] == EXPECTED
    assert verses[0].lines[4].text.endswith("I can spare (yeah)")


def test_each_verse_names_its_file(client):
    files = [
        Upload("a.txt", ONE.encode()),
        Upload("empty.txt", b""),
        Upload("b.txt", f"{HOOK}\n\n{TWO}".encode()),
    ]
    assert [verse.file for verse in client.corpora.parse(*files)] == ["a.txt", "b.txt", "b.txt"]


def test_a_verse_larger_than_a_message_arrives_whole(client):
    lines = [f"line number {n} " + "and more " * 100 for n in range(3000)]
    (verse,) = client.corpora.parse(Upload("-", "\n".join(lines).encode()))
    assert [line.text for line in verse.lines] == [line.strip() for line in lines]


def test_a_line_too_large_for_a_message_is_refused(client):
    with pytest.raises(InvalidArgument, match="standard input: has a line of"):
        list(client.corpora.parse(Upload("-", b"la " * 700_000)))


def test_a_missing_file_raises_its_own_error(client, tmp_path):
    with pytest.raises(FileNotFoundError):
        list(client.corpora.parse(tmp_path / "missing.txt"))


def test_plain_text_loads_nothing_heavy():
    script = (
        "import sys; from barsmith.client import Client; verses = list(Client().corpora.parse('-'));"
        "print(len(verses), sorted({'numpy', 'pyarrow', 'fsspec', 'py3langid', 'ijson'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], input=TWO.encode(), capture_output=True, check=True)
    assert done.stdout.strip() == b"1 []"
