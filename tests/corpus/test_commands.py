import json
import shutil
import subprocess
import sys

import pandas as pd

from barsmith.client.corpora import Upload
from tests.corpus.lyrics import EXPECTED, HOOK, PLAIN, SAMPLES, json_lines, rows, verse


def test_a_writer_s_folder_loses_no_verse_and_a_bad_file_is_reported(barsmith, client, tmp_path):
    folder = tmp_path / "songs"
    (folder / "old").mkdir(parents=True)
    titles = ["Intro (demo)", "old/Skit", "Remix v2.1", *(f"Song {n}" for n in range(27))]
    for title in titles:
        uneven = f"you\n{verse(title, 3).replace(chr(10), ' ')}\nand me\n{verse(title + '!', 2)}"
        text = f"{verse(title + '1')}\n\nHook:\n{HOOK}\n\n{uneven}\n\n[Verse 3]\n{verse(title + '3', 2)}"
        (folder / f"{title}.txt").write_text(text)
    (folder / ".DS_Store").write_bytes(b"\0\1")
    shutil.copy(SAMPLES / "refused/cut-short.json", folder)
    done = barsmith("corpus", "add", "mine", folder, "--by", "Me")
    assert [line for line in done.stderr.splitlines() if "skipped" in line] == [
        f"skipped {folder}/cut-short.json: is not valid JSON: it is cut short"
    ]
    assert "90 verses" in done.stdout
    expected = {("Me", title.removeprefix("old/")) for title in titles}
    assert {(each.artist, each.title) for each in client.corpora.verses("mine")} == expected


def test_standard_input_to_export(barsmith):
    assert json.loads(barsmith("corpus", "add", "c", "-", "--json", input=PLAIN).stdout)["verses"] == 2
    exported = barsmith("corpus", "export", "c", "--split", "train").stdout.splitlines()
    assert list(map(json.loads, exported)) == [
        {"artist": "", "title": "", "split": "train", "lines": lines} for lines in EXPECTED
    ]


def test_a_named_file_that_is_refused_fails_the_command_but_not_the_others(barsmith, client):
    files = [SAMPLES / "refused/no-lyrics-column.csv", SAMPLES / "same/kaggle.csv"]
    done = barsmith("corpus", "add", "c", *files, "--where", "tag=rap", "--where", "tag=pop", check=False)
    assert done.returncode == 1
    assert "no-lyrics-column.csv: has no lyrics column" in done.stderr
    assert client.corpora.get("c").corpus.verses == 2


def test_csv_opens_in_pandas_and_holds_no_formula(barsmith, client, tmp_path):
    names = ["=1+1", "+A", " -B", "@C", "\t=D", "E;=F"]
    songs = [song | {"artist": name, "title": name} for song, name in zip(rows(6), names, strict=True)]
    client.corpora.add("c", Upload("a.jsonl", json_lines(songs)))
    barsmith("corpus", "export", "c", "-o", tmp_path / "out.csv")
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table.columns) == ["artist", "track", "lyrics"]
    assert list(table.artist[::2]) == list(table.track[::2]) == ["'=1+1", "'+A", "'-B", "'@C", "'=D", "E;'=F"]
    client.corpora.add("again", tmp_path / "out.csv")
    assert ["\n".join(each.lines) for each in client.corpora.verses("again")] == list(table.lyrics)


def test_a_failed_export_leaves_the_file_alone(barsmith, tmp_path):
    (tmp_path / "out.csv").write_text("mine")
    done = barsmith("corpus", "export", "nope", "-o", tmp_path / "out.csv", check=False)
    assert (done.returncode, (tmp_path / "out.csv").read_text()) == (1, "mine")
    assert "those that exist: starter" in done.stderr


def test_show_list_and_remove(barsmith, client):
    song = {"artist": "MC \x1b[2J", "title": "Night Bus", "lyrics": PLAIN}
    client.corpora.add("c", Upload("a.json", json.dumps(song).encode()))
    shown = " ".join(barsmith("corpus", "show", "c").stdout.split())
    assert "sections on 2 0 2" in shown
    assert "Examples of sections: MC \ufffd[2J, Night Bus: Ride on" in shown
    assert "Lines per verse 6.00 (0.00)" in shown
    one, two = (len(" ".join(lines).split()) for lines in EXPECTED)
    assert f"Words per verse {(one + two) / 2:.2f} ({abs(one - two) / 2:.2f})" in shown
    barsmith("corpus", "remove", "c")
    assert [json.loads(line)["name"] for line in barsmith("corpus", "list", "--json").stdout.splitlines()] == [
        "starter"
    ]


def test_originality(barsmith, client):
    client.corpora.add("c", SAMPLES / "same/kaggle.csv")
    done = barsmith("corpus", "originality", "c", "-", "--json", input=PLAIN)
    assert [json.loads(line)["copied_share"] for line in done.stdout.splitlines()] == [1, 0, 1, 0]


def test_a_mistake_is_reported_while_standard_input_is_still_open():
    command = [sys.executable, "-m", "barsmith.cli", "corpus", "add", "../out", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.wait(60) == 1
        assert "is not a name" in process.stderr.read()
