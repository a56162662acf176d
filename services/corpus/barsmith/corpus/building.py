"""From songs to the cleaned, split verses of a version."""

from barsmith.corpus.cleaning import Cleaner
from barsmith.corpus.contents import StoredVerse
from barsmith.corpus.report import describe
from barsmith.corpus.settings import Settings
from barsmith.corpus.song import Song, fingerprint
from barsmith.corpus.splits import Earlier, deal
from barsmith.v1 import corpus_pb2 as pb


class Builder:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._cleaner = Cleaner(settings)
        self._fingerprints: list[str] = []

    def add(self, song: Song) -> None:
        self._fingerprints.append(fingerprint(song))
        self._cleaner.add(song)

    def finish(self, earlier: Earlier) -> tuple[list[StoredVerse], pb.GetCorpusResponse]:
        cleaner, songs = self._cleaner, self._fingerprints
        cleaner.finish()
        splits = deal(cleaner.verses, songs, cleaner.related_songs, earlier, self._settings)
        verses = [
            StoredVerse(verse.artist, verse.source.title, split, songs[verse.song], verse.text)
            for verse, split in zip(cleaner.verses, splits, strict=True)
        ]
        return verses, describe(cleaner, verses, self._settings)
