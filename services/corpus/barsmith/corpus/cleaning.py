"""Runs the rules, in order, over the songs of a corpus."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from barsmith.common.text import plain_letters
from barsmith.corpus import rules
from barsmith.corpus.duplicates import similar_pairs
from barsmith.corpus.funnel import Tally
from barsmith.corpus.normalise import word_lines
from barsmith.corpus.rules import Verse
from barsmith.corpus.sections import cut
from barsmith.corpus.settings import RULES, Settings
from barsmith.corpus.song import Song, name_key

_VERSES_FOR_PERCENTILES = 1000
# Below this, two songs can have a verse in common by chance.
_SHARED_CHARACTERS = 100


class Cleaner:
    """Give it each song, then call `finish`. Of two duplicates, the one given first is kept."""

    def __init__(self, settings: Settings) -> None:
        self.verses: list[Verse] = []
        self.verses_read = 0
        self.songs = 0
        self.funnel = {name: Tally() for name in RULES}
        self.related_songs: list[tuple[int, int]] = []
        """Pairs that share a verse, or much of one."""
        self._settings = settings
        self._first_song_with: dict[str, int] = {}
        self._spellings: dict[str, str] = {}

    def add(self, song: Song) -> None:
        source = song._replace(lyrics="")
        self._spellings.setdefault(name_key(song.artist), song.artist)
        for block in cut(song):
            self.verses_read += 1
            verse = Verse(self.songs, source, block.performer, block.section, "\n".join(block.lines))
            if (
                self._passes(verse, "titles", "line-breaks", "sections", "guests", "language")
                and self._normalise(verse)
                and self._passes(verse, "choruses")
                and self._is_the_first(verse)
            ):
                self.verses += (
                    part
                    for part in self._parts(verse)
                    if self._passes(part, "track-lists", "short-verses", "repetitive")
                )
        self.songs += 1

    def finish(self) -> None:
        self._first_song_with.clear()
        self._drop_extreme_line_lengths()
        self.verses = [verse for verse in self.verses if self._passes(verse, "uneven-lines")]
        self._drop_near_duplicates()
        for verse in self.verses:
            verse.artist = self._spellings.setdefault(name_key(verse.artist), verse.artist)

    def _passes(self, verse: Verse, *names: str) -> bool:
        for name in names:
            if (setting := self._settings[name]) and rules.DROPS[name](verse, setting):
                self.funnel[name].drop(verse)
                return False
        return True

    def _normalise(self, verse: Verse) -> bool:
        share = self._settings["track-lists"]
        verse.is_credits = verse.source.scraped and rules.is_credits(verse.text, share)
        if rules.has_other_letters(verse.text):
            if not self._settings["transliteration"]:
                self.funnel["transliteration"].drop(verse)
                return False
            lines = verse.text.split("\n")
            marked = ("" if rules.has_other_letters(line) else line for line in lines)
            self.funnel["transliteration"].change(verse, "\n".join(marked))
        typed, verse.text = verse.text, plain_letters(verse.text)
        for name, edit in rules.EDITS.items():
            if (setting := self._settings[name]) and (text := edit(verse.text, setting)) != verse.text:
                self.funnel[name].change(verse, text)
                verse.text = text
        spaces = self._settings["empty"] - 1
        lines = [line for line in word_lines(verse.text) if line and (spaces < 1 or line.count(" ") >= spaces)]
        verse.text = "\n".join(lines) or typed
        if not lines:
            self.funnel["empty"].drop(verse)
        return bool(lines)

    def _is_the_first(self, verse: Verse) -> bool:
        first = self._first_song_with.get(verse.text)
        if first is None or not self._settings["exact-duplicates"]:
            self._first_song_with[verse.text] = verse.song
            return True
        if len(verse.text) >= _SHARED_CHARACTERS:
            self.related_songs.append((first, verse.song))
        self.funnel["exact-duplicates"].drop(verse)
        return False

    def _parts(self, verse: Verse) -> Iterator[Verse]:
        longest = int(self._settings["long-verses"])
        if not longest or verse.text.count("\n") < longest:
            yield verse
            return
        parts = rules.in_parts(verse.text, longest)
        self.funnel["long-verses"].change(verse, verse.text)
        self.funnel["long-verses"].added += len(parts) - 1
        yield from (replace(verse, text=part) for part in parts)

    def _drop_extreme_line_lengths(self) -> None:
        scraped = np.array([verse.source.scraped for verse in self.verses], bool)
        if (percent := self._settings["line-length"]) and scraped.sum() >= _VERSES_FOR_PERCENTILES:
            means = np.array([(len(verse.text) + 1) / (verse.text.count("\n") + 1) for verse in self.verses])
            least, most = np.percentile(means[scraped], [percent, 100 - percent])
            self._drop("line-length", set(np.flatnonzero(scraped & ((means < least) | (means > most))).tolist()))

    def _drop_near_duplicates(self) -> None:
        ratio = self._settings["near-duplicates"]
        # Even when they are kept, they must not fall on both sides of a split.
        alike, overlapping = similar_pairs([verse.text for verse in self.verses], ratio or 0.8)
        self.related_songs += ((self.verses[a].song, self.verses[b].song) for a, b in alike + overlapping)
        if ratio:
            self._drop("near-duplicates", {later for _, later in alike})

    def _drop(self, rule: str, places: set[int]) -> None:
        for place in places:
            self.funnel[rule].drop(self.verses[place])
        self.verses = [verse for place, verse in enumerate(self.verses) if place not in places]
