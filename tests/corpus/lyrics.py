"""Made-up lyrics for the tests, and short ways to read and clean them."""

import json
import random
from pathlib import Path

from barsmith.corpus.building import Builder
from barsmith.corpus.reading.files import read_songs
from barsmith.corpus.reading.job import Job, Options
from barsmith.corpus.settings import DEFAULTS, changes
from barsmith.corpus.song import Song
from barsmith.corpus.splits import Earlier

SAMPLES = Path(__file__).with_name("samples")
EXPECTED = json.loads((SAMPLES / "expected.json").read_text("utf-8"))
PLAIN = (SAMPLES / "same/plain.txt").read_text("utf-8").strip()
ONE, HOOK, TWO, _ = (block.partition("\n")[2] for block in PLAIN.split("\n\n"))

_LITTLE = ["the", "and", "you", "my", "with", "that", "like", "from"]
_ONSETS = ["bl", "cr", "dr", "fl", "gr", "pl", "sn", "st", "tr", "wh"]
_NOUNS = [onset + rime for onset in _ONSETS for rime in ("ack", "ane", "eam", "ift", "ill", "ock", "ode", "ump")]


def verse(seed, lines=8):
    """Clean, distinct for each seed, and English enough for the language rule."""
    pick = random.Random(seed).choice
    return "\n".join(" ".join(pick(_NOUNS if place % 4 else _LITTLE) for place in range(8)) for _ in range(lines))


def rows(count, artists=1, start=0):
    return [
        {
            "artist": f"MC {n % artists}",
            "title": f"Song {n}",
            "lyrics": f"{verse(f'{n}a')}\n\n{verse(f'{n}b')}",
        }
        for n in range(start, start + count)
    ]


def json_lines(objects):
    return "".join(json.dumps(each) + "\n" for each in objects).encode()


def read(name, content, **options):
    data = content.encode() if isinstance(content, str) else content
    return list(read_songs(iter([data]), Job(name, Options(10**6, **options))))


def build(songs, preset="", **settings):
    """The verses, and the funnel by rule."""
    given = {name.replace("_", "-"): str(value) for name, value in settings.items()}
    builder = Builder({**DEFAULTS, **changes(preset, given)})
    for song in songs:
        builder.add(song)
    verses, described = builder.finish(Earlier())
    return verses, {rule.name: rule for rule in described.report.funnel}


def scraped(lyrics, title="Song", artist="MC"):
    return Song(artist, title, lyrics, True)


def typed(lyrics, title="Song"):
    return Song("", title, lyrics, False)


def lines_of(songs, **settings):
    return [each.text.split("\n") for each in build(songs, **settings)[0]]
