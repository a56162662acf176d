import json
import os
import re
import shlex
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest

LYRICS = """[Verse 1]
I’m  workin’ the NIGHT shift, (yeah)
My zorbly boots? A tight fit.

Hook:
In the city <script>alert(1)</script>
\x1b[31mthey show no pity
"""
COUPLET = "I saw the café at NIGHT, (yeah)\nwith a zorbly “delight”\n"


def test_json(barsmith):
    first, second = map(json.loads, barsmith("analyze", "-", "--json", input=LYRICS).stdout.splitlines())
    assert [word["text"] for word in first["words"]] == LYRICS.split("\n\n")[0].split()
    words = {word["text"]: word for word in first["words"]}
    assert words["NIGHT"]["rhymes"] == words["tight"]["rhymes"] == ["a"]
    assert words["shift,"]["rhymes"] == words["fit."]["rhymes"] == ["b"]
    assert (words["(yeah)"]["syllables"], words["zorbly"]["source"], words["fit."]["line"]) == (0, "guess", 2)
    assert [(line["scheme"], line["syllables"]) for line in first["lines"]] == [("", 0), ("A", 6), ("A", 7)]
    assert first["metrics"]["couplet_rhyme"] == 0.5
    assert second["lines"][0] == {"text": "Hook:", "scheme": "", "syllables": 0}


def test_it_reads_without_colour(barsmith):
    assert barsmith("analyze", "-", "--stress", input=COUPLET).stdout.splitlines()[:6] == [
        "A    7  I saw the café at NIGHT, (yeah)",
        "        0 1   0   01   0  1",
        "                          a----",
        "A    6  with a zorbly~ “delight”",
        "        0    0 10      01",
        "                          a----",
    ]


def test_colour_goes_down_to_the_syllable_and_text_stays_text(barsmith):
    shown = barsmith("analyze", "-", "--color", input=f"{COUPLET}\n{LYRICS}").stdout
    (night, first), (light, second) = [found[::-1] for found in re.findall(r"\x1b\[(38[\d;]+)m(\w+)", shown)[:2]]
    assert (night, light, first) == ("NIGHT", "light", second)
    assert "I’m  workin’ the NIGHT shift, (yeah)" in re.sub(r"\x1b\[[\d;]+m", "", shown)
    assert "\x1b[31m" not in shown


@pytest.mark.parametrize("text", ["", " \n\n", "🔥🔥 💯", "привет мир\n你好"])
def test_text_with_no_english_says_so(barsmith, text):
    done = barsmith("analyze", "-", "--json", input=text)
    assert "no English lyrics" in done.stderr
    assert [word["text"] for row in done.stdout.splitlines() for word in json.loads(row)["words"]] == text.split()


def test_mistakes_are_named(barsmith, tmp_path):
    path = tmp_path / "song.txt"
    path.write_text("la " * 1_700_000)
    assert "over 5 MB" in barsmith("analyze", path, check=False).stderr
    path.write_text("night")
    assert "would overwrite" in barsmith("analyze", path, "--html", path, check=False).stderr
    assert path.read_text() == "night"
    assert "No such file" in barsmith("analyze", tmp_path / "none.txt", check=False).stderr


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def page(barsmith, tmp_path):
    barsmith("analyze", "-", "--html", tmp_path / "page.html", input=LYRICS)
    return tmp_path / "page.html"


def check_page(html):
    page = Page(html)
    assert "I’m  workin’ the NIGHT shift, (yeah)" in page.text
    assert "<script>alert(1)</script>" in page.text
    assert not [tag for tag, attributes in page.tags if tag == "script" or {"src", "href"} & set(attributes)]
    assert [attributes["data-family"] for tag, attributes in page.tags if tag == "mark"][:4] == list("abab")


def test_the_page_is_self_contained_and_lyrics_stay_text(page):
    check_page(page.read_text(encoding="utf-8"))


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_in_a_browser(page, tmp_path):
    flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)  # or it will not start as root
    check_page(subprocess.check_output(["chromium", *flags, "--dump-dom", page.as_uri()], encoding="utf-8", timeout=60))


@pytest.mark.parametrize("name", ["analysis", "pronunciation", "rhyme-search"])
def test_the_first_example_of_each_page(barsmith, name):
    page = (Path(__file__).parents[2] / f"docs/{name}.md").read_text(encoding="utf-8")
    command, shown = page.split("```console\n$ barsmith ")[1].split("```")[0].split("\n", 1)
    verse = "\n".join(re.findall(r"^[A-Z] +\d+  (.*)", shown, re.MULTILINE)).replace("~", "")
    assert barsmith(*shlex.split(command.replace("verse.txt", "-")), input=verse).stdout == shown
