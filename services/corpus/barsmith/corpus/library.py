"""The stored corpora. Every method blocks.

A version holds the songs as they were read (songs.parquet), so that it can be cleaned again with more songs
or other settings; the verses (verses.parquet); and its description (report.json).
"""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from google.protobuf import json_format

from barsmith.common.errors import BarsmithError, FailedPrecondition, NotFound
from barsmith.common.store import Conflict, Shelf, Version, check_name
from barsmith.corpus import parquet
from barsmith.corpus.contents import Contents, StoredVerse
from barsmith.corpus.settings import DEFAULTS, SPLIT_SETTINGS, Settings
from barsmith.corpus.song import Song, fingerprint
from barsmith.v1 import corpus_pb2 as pb

STARTER = "starter"
OnProgress: TypeAlias = Callable[[str, int, int], None]
"""Takes the task, the work done and the work in all. It raises to stop the work."""


class Library:
    def __init__(self, home: str) -> None:
        self.shelf = Shelf(home, "corpora", noun="corpus", format=1, built_in=(STARTER,))
        self._stored_contents = lru_cache(maxsize=1)(self._read_contents)

    def contents(self, name: str, version: str) -> Contents:
        if name == STARTER:
            return _starter(version)[0]
        return self._stored_contents(name, self.shelf.get(name, version).id)

    def describe(self, name: str, version: str = "") -> pb.GetCorpusResponse:
        if name == STARTER:
            return _starter(version)[1]
        stored = self.shelf.get(name, version)
        report = (self.shelf.folder(stored) / "report.json").read_text("utf-8")
        return pb.GetCorpusResponse(corpus=_summary(stored), report=json_format.Parse(report, pb.CorpusReport()))

    def summary(self, name: str) -> pb.Corpus:
        try:
            return _starter("")[1].corpus if name == STARTER else _summary(self.shelf.get(name))
        except BarsmithError:  # one damaged corpus must not hide the others
            return pb.Corpus(name=name)

    def remove(self, name: str) -> None:
        self.shelf.remove(check_writable(name))

    def add(
        self, name: str, songs: Callable[[], Iterable[Song]], changes: Settings, progress: OnProgress
    ) -> pb.AddSongsResult:
        """If another writer gets in first, this starts again from their version, calling `songs` anew."""
        while True:
            try:
                return self._add(name, songs, changes, progress)
            except Conflict:
                continue

    def _add(
        self, name: str, songs: Callable[[], Iterable[Song]], changes: Settings, progress: OnProgress
    ) -> pb.AddSongsResult:
        base = self.shelf.find(name)
        folder = self.shelf.folder(base) if base else None
        before: Settings = {**DEFAULTS, **(base.metadata["settings"] if base else {})}
        settings = {**before, **changes}

        def stored() -> Iterable[Song]:
            return parquet.read(folder / "songs.parquet", Song) if folder else ()

        had = {fingerprint(song): song.scraped for song in stored()}
        fresh = {key: song.scraped for song in songs() if had.get(key := fingerprint(song)) != song.scraped}
        if base and not fresh and settings == before:
            described = self.describe(name, base.id)
            return pb.AddSongsResult(corpus=described.corpus, report=described.report)
        keeps_splits = folder and all(settings[key] == before[key] for key in SPLIT_SETTINGS)
        verses = parquet.read(folder / "verses.parquet", StoredVerse) if folder and keeps_splits else ()
        # The newest go first, so that an edited song's verses beat their near duplicates from before.
        merged = _each_once(chain((song for song in songs() if fingerprint(song) in fresh), stored()))
        with self.shelf.draft() as draft:
            described = _build(draft, merged, len(had | fresh), settings, verses, progress)
            metadata = {"settings": settings, "counts": json_format.MessageToDict(described.corpus)}
            version = self.shelf.commit(name, draft, metadata, after=base.sequence if base else 0)
        new_songs = len(fresh.keys() - had.keys())
        return pb.AddSongsResult(corpus=_summary(version), new_songs=new_songs, changed=True, report=described.report)

    def _read_contents(self, name: str, version: str) -> Contents:
        folder = self.shelf.folder(self.shelf.get(name, version))
        return Contents(name, version, list(parquet.read(folder / "verses.parquet", StoredVerse)))


def check_writable(name: str) -> str:
    if check_name(name, "corpus").lower() == STARTER:
        raise FailedPrecondition("the corpus 'starter' is built in and cannot be changed: choose another name")
    return name


def _build(
    draft: Path,
    songs: Iterable[Song],
    total: int,
    settings: Settings,
    earlier: Iterable[StoredVerse],
    progress: OnProgress,
) -> pb.GetCorpusResponse:
    from barsmith.corpus.building import Builder
    from barsmith.corpus.splits import Earlier

    builder = Builder(settings)

    def cleaned() -> Iterator[Song]:
        for done, song in enumerate(songs):
            progress("Cleaning", done, total)
            builder.add(song)
            yield song

    parquet.write(draft / "songs.parquet", Song, cleaned())
    progress("Finding near duplicates", 0, 0)
    verses, described = builder.finish(Earlier(earlier))
    parquet.write(draft / "verses.parquet", StoredVerse, verses)
    report = json_format.MessageToDict(described.report, preserving_proto_field_name=True)
    (draft / "report.json").write_text(json.dumps(report, sort_keys=True), "utf-8")
    progress("Storing", 0, 0)
    return described


def _each_once(songs: Iterable[Song]) -> Iterator[Song]:
    seen: set[str] = set()
    for song in songs:
        if (key := fingerprint(song)) not in seen:
            seen.add(key)
            yield song


def _summary(version: Version) -> pb.Corpus:
    return pb.Corpus(name=version.name, version=version.id, created=version.created, **version.metadata["counts"])


def _starter(version: str) -> tuple[Contents, pb.GetCorpusResponse]:
    from barsmith.corpus.built_in import starter

    if version not in ("", starter()[0].version):
        raise NotFound(f"the corpus 'starter' has no version {version[:80]!r}: it came with another release")
    return starter()
