"""From the rows of a table or the objects of a JSON file to songs: a song to a row, or a line to a row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from typing import NamedTuple

from barsmith.corpus.reading.columns import Columns
from barsmith.corpus.reading.job import Job, Unreadable
from barsmith.corpus.song import Song, lacks_line_breaks, name_key

# With this many songs and no sign of a site, a file is still taken for a scrape and not one writer's work.
_SONGS_OF_A_SCRAPE = 200
_BREAKS_IN_A_ROW_OF_LINES = 1
_WRITTEN_LINE_BREAK = re.compile(r"(?:\\r)?\\n|<br ?/?>", re.IGNORECASE)
_NO_VALUE = frozenset(["NaN", "nan", "NULL", "null", "None", "N/A", "NA", "#N/A", "\\N"])


class Row(NamedTuple):
    artist: str
    title: str
    song: str
    part: str
    lyrics: str
    from_a_site: bool


def pick(cells: Sequence[str], columns: Columns, job: Job) -> Row | None:
    """None if a filter leaves the row out."""

    def cell(place: int | None) -> str:
        return cells[place] if place is not None and place < len(cells) else ""

    for place, values in columns.filters:
        if name_key(cell(place)) not in values:
            job.filtered_out += 1
            return None
    lyrics = cell(columns.lyrics).strip()
    if "\n" not in lyrics:
        lyrics = "" if lyrics in _NO_VALUE else _WRITTEN_LINE_BREAK.sub("\n", lyrics)
    artist, title = cell(columns.artist).strip(), cell(columns.title).strip()
    return Row(artist, title, cell(columns.song), cell(columns.part), lyrics, columns.from_a_site)


def songs_of(rows: Iterable[Row | None], job: Job) -> Iterator[Song]:
    songs = some_with_line_breaks(_assembled(filter(None, rows), job))
    first = list(islice(songs, _SONGS_OF_A_SCRAPE))
    many = len({song.title for song in first}) > _SONGS_OF_A_SCRAPE // 2 and len(first) == _SONGS_OF_A_SCRAPE
    many |= job.filtered_out >= _SONGS_OF_A_SCRAPE
    for song in chain(first, songs):
        yield song._replace(scraped=True) if many else song


def some_with_line_breaks(songs: Iterable[Song]) -> Iterator[Song]:
    """Passes them all on, and refuses the file if none has any."""
    seen: set[bool] = set()
    for song in songs:
        seen.add(lacks_line_breaks(song.lyrics))
        yield song
    if seen == {True}:
        raise Unreadable("its lyrics have no line breaks, so its lines and rhymes cannot be told apart")


def _assembled(rows: Iterable[Row], job: Job) -> Iterator[Song]:
    for (artist, title, _), of_a_song in groupby(_filled_down(rows), key=lambda row: row[:3]):
        lines: list[str] = []
        size, part, scraped = 0, "", False
        for row in of_a_song:
            scraped = row.from_a_site
            if row.lyrics.count("\n") > _BREAKS_IN_A_ROW_OF_LINES:
                yield Song(artist, title, row.lyrics, scraped)
                continue
            if row.part and row.part != part:
                part = row.part
                lines += ["", f"[{part}]"] if part[0].isalpha() else [""]
            lines.append(row.lyrics)
            size += len(row.lyrics) + 1
            if size > job.options.record_limit // 2:  # many songs' lines, with nothing to tell them apart
                yield Song(artist, title, "\n".join(lines), scraped)
                lines, size = [], 0
        if any(lines):
            yield Song(artist, title, "\n".join(lines), scraped)


def _filled_down(rows: Iterable[Row]) -> Iterator[Row]:
    """With a line to a row, people name the song on its first row only."""
    above = None
    for row in rows:
        if above and not any(row[:3]) and "\n" not in row.lyrics + above.lyrics:
            row = Row(above.artist, above.title, above.song, *row[3:])
        above = row
        yield row
