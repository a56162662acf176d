"""One version of a corpus, in memory."""

import difflib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from barsmith.common.errors import NotFound
from barsmith.corpus.song import name_key


class StoredVerse(NamedTuple):
    artist: str
    title: str
    split: int
    song: str
    """The song's fingerprint."""
    text: str


@dataclass(frozen=True)
class Contents:
    name: str
    version: str
    verses: Sequence[StoredVerse]

    def select(self, split: int = 0, artist: str = "") -> list[StoredVerse]:
        """0 and "" select all."""
        verses = self._by(artist) if artist else self.verses
        return [verse for verse in verses if split in (0, verse.split)]

    def _by(self, artist: str) -> Iterator[StoredVerse]:
        counts = Counter(verse.artist for verse in self.verses)
        spellings = {name for name in counts if name_key(name) == name_key(artist)}
        if not spellings:
            offered = difflib.get_close_matches(artist[:200], counts) or [name for name, _ in counts.most_common(5)]
            names = ", ".join(map(repr, offered)) or "none"
            raise NotFound(
                f"the corpus {self.name!r} has no verse by {artist[:80]!r}; it has {names}",
                reason="NO_SUCH_ARTIST",
            )
        return (verse for verse in self.verses if verse.artist in spellings)
