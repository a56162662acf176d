"""Against a stand-in on loopback, through the real lyricsgenius."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from barsmith.client import BarsmithError, FailedPrecondition, NotFound
from barsmith.client.corpus_genius import Genius
from tests.corpus.lyrics import verse

ARTIST, OTHER = {"id": 7, "name": "Lil' Sample"}, {"id": 8, "name": "Other"}
SONGS = [
    {"id": n, "title": f"Song {n}", "path": f"/song-{n}", "primary_artist": OTHER if n == 2 else ARTIST}
    for n in range(6)
]


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        url, token = urlsplit(self.path), self.headers["Authorization"]
        self.server.visits.append((url.path, token))
        if refusals := self.server.refusals.get(url.path):
            self.reply(refusals.pop(), "<html>No</html>")
        elif not url.path.startswith("/api/"):
            lyrics = f"[Verse 1]\n{verse(url.path)}".replace("\n", "<br/>")
            self.reply(
                200,
                "<p>Instrumental</p>" if url.path == "/song-5" else f'<div data-lyrics-container="true">{lyrics}</div>',
            )
        elif token != "Bearer good":
            self.reply(401, "{}")
        elif url.path == "/api/search":
            self.reply(200, json.dumps({"response": {"hits": [{"result": song} for song in SONGS[2:4]]}}))
        else:
            page = int(parse_qs(url.query)["page"][0])
            listed = {"songs": SONGS[2 * page - 2 : 2 * page], "next_page": page + 1 if page < 3 else None}
            self.reply(200, json.dumps({"response": listed}))

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with HTTPServer(("127.0.0.1", 0), Site) as server:
        server.visits, server.refusals, server.url = [], {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def fetch(site, file, token="good", name="lil sample", **options):
    genius = Genius(token, stand_in=site.url, pause=0)
    genius.fetch(genius.find_artist(name), file, **options)
    return [json.loads(line)["id"] for line in file.read_text().splitlines()]


def test_every_page_goes_into_a_corpus_and_the_token_only_to_the_api(barsmith, client, site, tmp_path):
    options = ["--genius-url", site.url, "--pause", 0, "--save", tmp_path / "songs.jsonl"]
    done = barsmith("corpus", "fetch-genius", "Lil' Sample", *options, env={"GENIUS_ACCESS_TOKEN": "good"})
    assert [each.title for each in client.corpora.verses("lil-sample")] == [f"Song {n}" for n in (0, 1, 3, 4)]
    assert "skipped 1 song with no lyrics" in done.stderr
    assert all(bool(token) == path.startswith("/api/") for path, token in site.visits)


@pytest.mark.parametrize(("status", "says"), [(403, "refused access"), (429, "too many"), (500, "status 500")])
def test_a_refusal_is_explained_and_the_next_run_resumes(site, tmp_path, status, says):
    file = tmp_path / "songs.jsonl"
    site.refusals["/song-3"] = [status] * 5
    with pytest.raises(BarsmithError, match=says):
        fetch(site, file)
    file.write_text(file.read_text() + '{"id": 3, "art')
    site.refusals.clear()
    assert fetch(site, file) == [0, 1, 3, 4]
    assert site.visits.count(("/song-0", None)) == 1


def test_a_short_rate_limit_is_waited_out_and_a_missing_page_skipped(site, tmp_path):
    site.refusals |= {"/song-0": [429, 429], "/song-1": [404]}
    assert fetch(site, tmp_path / "a.jsonl", features=True, limit=4) == [0, 2, 3]


def test_mistakes(site, tmp_path):
    file = tmp_path / "notes.txt"
    with pytest.raises(FailedPrecondition, match=r"rejected the token \(401\)"):
        fetch(site, file, token="bad")
    with pytest.raises(BarsmithError, match="GENIUS_ACCESS_TOKEN"):
        fetch(site, file, token="")
    with pytest.raises(NotFound, match="offers Other, Lil' Sample"):
        fetch(site, file, name="Sample")
    file.write_text("my notes")
    with pytest.raises(FailedPrecondition, match="choose another file"):
        fetch(site, file)
    assert file.read_text() == "my notes"
