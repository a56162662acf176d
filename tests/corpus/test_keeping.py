import errno
import os
import signal
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import grpc
import pytest

from barsmith.client import Client, DataLoss, FailedPrecondition, InvalidArgument, NotFound, ResourceExhausted
from barsmith.client.corpora import Upload
from barsmith.common.store import Shelf
from barsmith.v1 import corpus_pb2 as pb
from barsmith.v1.corpus_pb2_grpc import CorpusServiceStub
from tests.corpus.lyrics import PLAIN, build, json_lines, rows, scraped, typed, verse


def songs(count, **how):
    return Upload("songs.jsonl", json_lines(rows(count, **how)))


def splits(client, name="c"):
    by_title = defaultdict(set)
    for each in client.corpora.verses(name):
        by_title[each.title].add(each.split)
    return by_title


def test_splits_are_by_song_and_stratified_by_artist(client):
    client.corpora.add("c", songs(150, artists=3))
    assert all(len(found) == 1 for found in splits(client).values())
    counts = Counter((each.artist, each.split) for each in client.corpora.verses("c"))
    assert sorted(counts.values()) == [10] * 6 + [80] * 3


def test_artists_with_one_song_each_still_fill_every_split(client):
    report = client.corpora.add("c", songs(30, artists=30)).report
    assert [split.verses for split in report.splits] == [48, 6, 6]


def test_the_seed_decides_the_splits(client):
    versions = [
        client.corpora.add(name, songs(40), settings={"seed": seed}).corpus.version
        for name, seed in [("a", 1), ("b", 1), ("c", 2)]
    ]
    assert versions[0] == versions[1] != versions[2]
    assert splits(client, "a") == splits(client, "b") != splits(client, "c")


def test_songs_keep_their_split_when_more_arrive(client):
    collection = Upload("all.txt", "\n\n".join(verse(n) for n in range(100)).encode())
    client.corpora.add("c", songs(37, artists=5), collection)
    before = {tuple(each.lines): each.split for each in client.corpora.verses("c")}
    client.corpora.add("c", songs(23, artists=7, start=100))
    assert before.items() < {tuple(each.lines): each.split for each in client.corpora.verses("c")}.items()
    assert len(splits(client)["all"]) > 1


@pytest.mark.parametrize("near_duplicates", ["on", "off"])
def test_versions_of_a_song_share_a_split(near_duplicates):
    family = []
    for n in range(30):
        shared = verse(f"shared {n}", 12)
        family += [
            scraped(f"{shared}\n\n{verse(f'{n}a')}", f"Song {n}"),
            scraped(f"{shared} again\n\n{verse(f'{n}b')}", f"Reprise {n}", "Guest"),
            scraped(verse(f"{n}c"), f"Song {n} (Live)"),
        ]
    verses, _ = build(family, near_duplicates=near_duplicates)
    assert len({(each.title.split()[1], each.split) for each in verses}) == 30
    assert {each.split for each in verses} == {1, 2, 3}


def test_the_thesis_splits_by_verse():
    verses, _ = build([typed("\n\n".join(verse(n) for n in range(20)))], "thesis")
    assert Counter(each.split for each in verses) == {1: 16, 2: 2, 3: 2}


def test_adding_the_same_file_twice_changes_nothing(client, home):
    first = client.corpora.add("c", songs(5))
    stored = sorted(home.rglob("*"))
    again = client.corpora.add("c", songs(5), songs(5))
    assert (again.changed, again.new_songs, again.corpus) == (False, 0, first.corpus)
    assert sorted(home.rglob("*")) == stored


def test_an_edited_song_replaces_its_verse_and_the_old_version_stays(client):
    old = client.corpora.add("c", Upload("a.txt", PLAIN.encode())).corpus.version
    client.corpora.add("c", Upload("a.txt", PLAIN.replace("night bus", "last train").encode()))
    assert [each.lines[0][12:22] for each in client.corpora.verses("c")] == ["last train", "the corner"]
    assert next(client.corpora.verses("c", version=old)).lines[0].startswith("i catch the night bus")


def test_settings_clean_the_corpus_again_and_persist(client):
    client.corpora.add("c", songs(3))
    assert client.corpora.add("c", settings={"short-verses": 9}).corpus.verses == 0
    assert client.corpora.add("c", songs(1, start=3)).corpus.verses == 0
    assert client.corpora.add("c", preset="default").corpus.verses == 8


def test_two_writers_at_once_lose_nothing(home, monkeypatch):
    commit, both_built = Shelf.commit, Barrier(2, timeout=60)

    def together(self, *arguments, after):
        if not after:
            both_built.wait()
        return commit(self, *arguments, after=after)

    monkeypatch.setattr(Shelf, "commit", together)
    with Client(home=home) as one, Client(home=home) as other, ThreadPoolExecutor() as pool:
        list(pool.map(lambda who, start: who.corpora.add("c", songs(5, start=start)), [one, other], [0, 5]))
        assert len(splits(one)) == 10


def test_a_writer_killed_before_its_manifest_leaves_the_old_version(client, home, tmp_path):
    before = client.corpora.add("c", songs(3)).corpus
    (tmp_path / "more.jsonl").write_bytes(songs(3, start=3).data)
    script = (
        "import os, sys; from barsmith.client import Client;"
        "os.link = lambda *_: os.kill(os.getpid(), 9); Client(home=sys.argv[1]).corpora.add('c', sys.argv[2])"
    )
    killed = subprocess.run([sys.executable, "-c", script, home, tmp_path / "more.jsonl"], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert client.corpora.get("c").corpus == before
    assert client.corpora.add("c", tmp_path / "more.jsonl").corpus.verses == 12


def test_a_full_disk_is_reported_and_loses_nothing(client, home, monkeypatch):
    before = client.corpora.add("c", songs(3)).corpus

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ResourceExhausted, match="No space left"):
        client.corpora.add("c", songs(3, start=3))
    assert client.corpora.get("c").corpus == before
    assert not list(home.rglob(".draft*"))


def test_an_upload_that_stops_early_stores_nothing(client):
    requests = [
        pb.AddSongsRequest(start=pb.AddSongsStart(corpus="c")),
        pb.AddSongsRequest(chunk=pb.FileChunk(name="a.txt", data=PLAIN.encode())),
    ]
    with pytest.raises(grpc.RpcError) as failure:
        list(CorpusServiceStub(client._connection.channel("corpus")).AddSongs(iter(requests)))
    assert failure.value.code() == grpc.StatusCode.ABORTED
    with pytest.raises(NotFound):
        client.corpora.get("c")


def test_a_file_refused_half_way_adds_none_of_its_songs(client):
    half = Upload("half.jsonl", songs(300, start=10).data + b"x" * 3_000_000)
    reports = []
    assert client.corpora.add("c", half, songs(2), on_file=reports.append).corpus.songs == 2
    assert [report.refusal for report in reports] == ["line 301 is over the limit of 1 MB", ""]


def test_a_file_name_is_only_a_label(client, tmp_path):
    (tmp_path / "private.txt").write_text(PLAIN, "utf-8")
    with pytest.raises(InvalidArgument, match="has no lyrics"):
        client.corpora.add("c", Upload(str(tmp_path / "private.txt"), b""))


@pytest.mark.parametrize("name", ["../out", "a/b", "..", "", ".hidden", "x" * 65])
def test_a_name_cannot_leave_the_store(client, name):
    for call in (lambda name: client.corpora.add(name, songs(1)), client.corpora.remove, client.corpora.get):
        with pytest.raises(InvalidArgument, match="is not a name"):
            call(name)


def test_a_damaged_corpus_says_so(client, home):
    client.corpora.add("c", songs(3))
    next(home.rglob("verses.parquet")).write_bytes(b"oops")
    with pytest.raises(DataLoss, match="damaged"):
        list(client.corpora.verses("c"))


def test_the_starter_is_always_there_and_loses_nothing_to_cleaning(client):
    described = client.corpora.get("starter")
    assert described.corpus.verses == described.report.verses_read > 100
    assert [each.artist for each in described.report.artists] == ["barsmith (model-written)"]
    assert all(split.verses for split in described.report.splits)
    for change in (lambda: client.corpora.add("starter", songs(1)), lambda: client.corpora.remove("starter")):
        with pytest.raises(FailedPrecondition, match="built in"):
            change()


def test_one_artist_s_verses(client):
    client.corpora.add("c", songs(6, artists=2))
    assert [each.artist for each in client.corpora.verses("c", artist="mc-1")] == ["MC 1"] * 6
    with pytest.raises(NotFound, match="it has 'MC "):
        list(client.corpora.verses("c", artist="MC 7"))
