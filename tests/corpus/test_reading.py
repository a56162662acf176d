import csv
import gzip
import io
import itertools
import json
import re
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barsmith.client import InvalidArgument
from barsmith.corpus.reading.files import read_songs
from barsmith.corpus.reading.job import Job, Options, Unreadable
from tests.corpus.lyrics import EXPECTED, HOOK, ONE, PLAIN, SAMPLES, TWO, json_lines, lines_of, read, rows

SONG = {"artist": "Sample Artist", "title": "Night Bus", "lyrics": PLAIN}


def table(*cells, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(cells)
    return text.getvalue()


@pytest.mark.parametrize("path", sorted((SAMPLES / "same").iterdir()), ids=lambda path: path.name)
def test_every_sample_gives_the_same_two_verses(client, path):
    client.corpora.add("c", path)
    assert [list(verse.lines) for verse in client.corpora.verses("c")] == EXPECTED
    assert lines_of(read("-", gzip.compress(path.read_bytes()))) == EXPECTED or path.name == "line-per-row.csv"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("cut-short.json", "cut short"),
        ("no-line-breaks.csv", "no line breaks"),
        ("no-lyrics-column.csv", "no lyrics column; its columns are artist, title, plays"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(client, name, cause):
    path = SAMPLES / "refused" / name
    with pytest.raises(InvalidArgument, match=f"{name}.*{cause}"):
        client.corpora.add("c", path)
    with pytest.raises(InvalidArgument, match=f"{name}.*{cause}"):
        list(client.corpora.parse(path))
    assert [corpus.name for corpus in client.corpora.list()] == ["starter"]


SHAPES = {
    "bom.txt": PLAIN.encode("utf-8-sig"),
    "big-endian.txt": b"\xfe\xff" + PLAIN.encode("utf-16-be"),
    "old-mac.txt": PLAIN.replace("\n", "\r"),
    "mojibake.txt": PLAIN.replace("'", "’").encode().decode("cp1252"),
    "decomposed.txt": PLAIN.replace("é", "e\u0301"),
    "entities.txt": PLAIN.replace("'", "&#39;"),
    "look-alikes.txt": PLAIN.replace("catch", "\u0441at\u0441h").replace("spare", "s\u0440are"),
    "tags.txt": PLAIN.replace("bleach", "<i>bleach</i>").replace("\n", "<br>\n"),
    "terminal-colours.txt": PLAIN.replace("bleach", "\x1b[32mbleach\x1b[0m"),
    "a-couplet-in-a-cell.csv": table(["line"], *zip(re.split("(?<!nose)\n", PLAIN))),
    "zero-width.txt": PLAIN.replace("night", "ni\u200bght"),
    "double-spaced.txt": PLAIN.replace("\n", "\n\n"),
    "double-spaced-bare.txt": f"{ONE}\n\n{HOOK}\n\n{TWO}".replace("\n", "\n\n"),
    "spaces-in-the-gaps.txt": f"{ONE}\n \t\n{TWO}",
    "no-gaps.txt": f"{ONE}\n{HOOK}\n{TWO}\n{HOOK}",
    "saved-twice.txt": f"{ONE}\n\n{TWO}\n\n{ONE}\n\n{TWO}",
    "couplets.txt": PLAIN.replace("nose\n", "nose\n\n").replace("(yeah)\n", "\n\n"),
    "inline-headings.txt": f"Verse 1: {ONE}\n[Hook] {HOOK}\n[Verse 2] {TWO}",
    "decorated.md": f"# Night Bus\n\n## Verse one\n{ONE}\n\n**Chorus**\n{HOOK}\n\n(Verse 2)\n{TWO}",
    "bare-headings.txt": f"1st Verse\n{ONE}\nChorus x2\n{HOOK}\n-- verse II --\n{TWO}",
    "Night Bus.txt": f"NIGHT BUS\n\n{PLAIN}",
    "01.txt": f"Intro (demo)\n{ONE}\n\n{TWO}",
    "sing-it-again.txt": f"[Chorus]\n{HOOK}\n\n{ONE}\n\n[Chorus]\n\n{TWO}",
    "also-like-alone.txt": f"2 ContributorsX Lyrics\n{ONE}\n\nYou might also like\n{TWO}You might also like1.2KEmbed",
    "also-like-glued.txt": PLAIN.replace("nose\n", "noseYou might also like"),
    "copied-from-the-site.txt": f"[Verse 1]\n{ONE}\nSee MC Live\nGet tickets as low as $45\n"
    f"You might also like\nA Song\nAn MC\nB Song\nB MC\nC Song\nC MC\n[Verse 2]\n{TWO}",
    "blurb.txt": f"9 ContributorsNight Bus LyricsA song about a bus.\n\n"
    f"It was written on one… Read More {ONE}\n\n{TWO}",
    "genius.html": '<div data-lyrics-container="true">'
    + '<div data-exclude-from-selection="true">9 Contributors</div>'
    + PLAIN.replace("\n", "<br/>")
    + "</div>",
    "tabs.tsv": table(["Lyrics", "Artist"], [PLAIN, "A"], delimiter="\t"),
    "unicode-text.txt": table(["Song", "Lyrics"], ["A", PLAIN], delimiter="\t").encode("utf-16"),
    "sep.csv": "sep=;\n" + table(["song_name", "text"], ["A", PLAIN], delimiter=";"),
    "escaped-breaks.csv": table(["lyrics"], [PLAIN.replace("\n", "\\n")]),
    "pandas.csv": table(["", "SName", "Lyric"], [0, "A", PLAIN], [1, "B", "NaN"]),
    "line-per-row.csv": table(
        ["song", "verse", "line"],
        *(["A" * (not n), 1, line] for n, line in enumerate(ONE.split("\n"))),
        *(["", 2, line] for line in TWO.split("\n")),
    ),
    "array.json": json.dumps([SONG], indent=2),
    "lines.json": json_lines([{"title": "Empty", "lyrics": None}, SONG]),
    "lists.json": json.dumps({"title": "A", "lyrics": [ONE.split("\n"), TWO.split("\n")]}),
    "artists.jsonl": json_lines([{"name": "A", "songs": [SONG]}, {"name": "B", "songs": []}]),
    "text-key.json": json.dumps([{"song": "A", "text": PLAIN}]),
    "annotated.json": json.dumps(SONG | {"description": {"children": [{"text": ONE + " and more"}]}}),
}


@pytest.mark.parametrize("name", SHAPES)
def test_the_shapes_that_people_save(name):
    assert lines_of(read(name, SHAPES[name])) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt.gz", gzip.compress(PLAIN.encode())[:-20], "gzip file that is damaged"),
        ("a.docx", b"PK\x03\x04...", "save it as text"),
        ("a.txt", b"{\\rtf1 hello}", "rich text"),
        ("a.mp3", b"ID3\x03\x00\x00\xff\xfb", "not text"),
        ("a.csv", 'title,lyrics\nA,"one\ntwo', "cut short, or the quote in the row on line 2"),
        ("a.json", '[{"title": "A", "plays": 4}]', "no lyrics column; its columns are title, plays"),
        ("a.json", '{"lyrics": "a",, }', "not valid JSON.*near"),
        ("a.html", "<div>" * 30_000 + "</i>" * 30_000, "over 20,000 elements"),
        ("a.html", "<html><p>Nothing here</p></html>", "no <pre> block"),
        ("a.jsonl", json_lines(rows(2000)) + b'{"lyrics": "caf\xe9"}', "same character encoding throughout"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_says_why(name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "start", "filler", "cause"),
    [
        ("a.txt", b"", b"la la\n", "over the limit of 1 MB"),
        ("a.csv", b'title,lyrics\nA,"', b"la la\n", "row that starts on line 2 is over"),
        ("a.csv", b"title,lyrics\n", b",", "row that starts on line 2 is over"),
        ("a.jsonl", b'{"lyrics": "a"}\n{"lyrics": "', b"a", "line 2 is over"),
        ("a.json", b'{"songs": [{"lyrics": "', b"a", "a record is over"),
        ("a.json", b'{"songs": [', b"1,", "a record is over"),
        ("a.json", b"", b"[", "nested more than 100"),
        ("a.json", b"", b'{"a":', "nested more than 100"),
        ("a.jsonl", b'{"lyrics": "a"}\n', b"[" * 50_000 + b"\n", "nested more than 100"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_endless_record_is_refused_without_being_held(name, start, filler, cause):
    block = filler * (2**18 // len(filler))
    blocks = itertools.chain([start], itertools.repeat(block, 400))
    tracemalloc.start()
    try:
        with pytest.raises(Unreadable, match=cause):
            list(read_songs(blocks, Job(name, Options(10**6))))
        assert tracemalloc.get_traced_memory()[1] < 40 * 10**6
    finally:
        tracemalloc.stop()
    assert len(list(blocks)) > 380


def test_the_limit_is_on_a_song_and_not_on_a_file():
    songs = [song | {"title": "é" * 40 + song["title"]} for song in rows(2000)]
    document = json.dumps({"name": "A", "songs": songs}, ensure_ascii=False)
    assert len(document) > 1_200_000
    assert [song.title for song in read("a.json", document)] == [song["title"] for song in songs]


def test_a_bad_row_is_counted_and_the_rest_are_read():
    job = Job("a.jsonl", Options(10**6))
    songs = list(read_songs(iter([json_lines(rows(1)) + b'{"lyrics": "cut\n' + json_lines([SONG])]), job))
    assert [song.title for song in songs] == ["Song 0", "Night Bus"]
    assert job.bad_rows == 1
    assert job.first_bad_row.startswith("line 2 is not valid JSON")


def test_columns_can_be_named():
    content = table(["who", "what", "words", "text"], ["A", "B", PLAIN, "a review"])
    (song,) = read("a.csv", content, columns={"lyrics": "Words", "artist": "who", "title": "what"})
    assert song[:3] == ("A", "B", PLAIN)
    with pytest.raises(Unreadable, match="no artist column named 'singer'"):
        read("a.csv", content, columns={"artist": "singer"})


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_filters(name):
    cells = [["JAY-Z", "rap", "A"], ["Jay Z", "pop", "B"], ["Nas", "Rap", "C"], ["Other", "rap", "D"]]
    header = ["artist_name", "tag", "title", "lyrics"]
    cells = [[*row, PLAIN] for row in cells]
    objects = json_lines(dict(zip(header, row, strict=True)) for row in cells)
    content = table(header, *cells) if name == "a.csv" else objects
    songs = read(name, content, filters=[("tag", ["rap"]), ("artist", ["jay z", "nas"])])
    assert [song.title for song in songs] == ["A", "C"]
    with pytest.raises(Unreadable, match="no column 'genre' to filter on"):
        read(name, content, filters=[("genre", ["rap"])])


def test_a_filter_follows_a_name_down_the_rows_of_its_song():
    cells = [
        [artist * (not n), line] for artist, text in [("A", ONE), ("B", TWO)] for n, line in enumerate(text.split("\n"))
    ]
    assert lines_of(read("a.csv", table(["artist", "line"], *cells), filters=[("artist", ["a"])])) == EXPECTED[:1]


@given(st.lists(st.tuples(st.sampled_from(["rap", 'r"a,p', "pop"]), st.text('ab",; \n').map("x\n\n{}x".format))))
def test_rows_are_divided_as_the_csv_module_divides_them(cells):
    content = table(["lyrics", "tag", "title"], *([lyrics, tag, '5"'] for tag, lyrics in cells)).replace('"5"""', '5"')
    expected = [row[0] for row in csv.reader(io.StringIO(content)) if row[1] in ("rap", 'r"a,p')]
    assert [song.lyrics for song in read("a.csv", content, filters=[("tag", ["rap"])])] == expected


def test_an_album_s_songs_take_its_artist():
    album = {"name": "LP", "artist": {"name": "MC"}, "tracks": [{"number": 1, "song": {"lyrics": PLAIN}}]}
    assert read("a.json", json.dumps(album))[0].artist == "MC"
    assert read("a.json", json.dumps({"name": "MC", "songs": [{"lyrics": PLAIN}]}))[0].artist == "MC"
    del album["artist"]
    assert read("a.json", json.dumps(album))[0].artist == ""


@pytest.mark.parametrize(
    ("name", "is_scraped"),
    [("plain.txt", False), ("timed.lrc", False), ("excel-semicolons.csv", False), ("kaggle.csv", True),
     ("ohhla.txt", True), ("genius-ends-on-verse.txt", True), ("genius-artist.json", True)],
)  # fmt: skip
def test_origin_is_judged_from_the_file(name, is_scraped):
    assert [song.scraped for song in read(name, (SAMPLES / "same" / name).read_bytes())] == [is_scraped]
