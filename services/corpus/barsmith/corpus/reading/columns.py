"""Finding the lyrics, artist and title among a table's columns or an object's keys."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from barsmith.corpus.reading.job import Job, Unreadable
from barsmith.corpus.song import name_key

# Likeliest first, as name_key gives them.
_USUAL_NAMES = {
    "lyrics": "lyrics lyric songlyrics lyricstext rawlyrics plainlyrics fulllyrics lines line lyricline"
    " linetext bars bar text songtext content body verses verse seq letra paroles",
    "artist": "artist artistname artistnames primaryartist primaryartistnames artists trackartist rapper"
    " singer performer band author artista",
    "title": "title songtitle tracktitle songname trackname song sname track name titre titel",
    "song": "songid trackid",
    "part": "section part songpart stanza verse versenumber verseno versenum verseid",
}
_SITE_COLUMNS = frozenset(["url", "link", "slink", "views", "pageviews", "apipath", "lyricsstate", "features"])


@dataclass(frozen=True)
class Columns:
    """Places in a row; None where there is no such column."""

    lyrics: int
    artist: int | None
    title: int | None
    song: int | None
    """With a line per row, a change here or in `part` starts a song or a verse."""
    part: int | None
    filters: Sequence[tuple[int, set[str]]]
    name_filters: Sequence[tuple[int, set[str]]]
    """Those on the artist and title, which are applied to whole songs in any case."""
    from_a_site: bool


def lyrics_names(job: Job) -> list[str]:
    return _names("lyrics", job.options.columns)


def is_usual(name: str) -> bool:
    return any(name_key(name) in names.split() for names in _USUAL_NAMES.values())


def find_columns(header: Sequence[str], job: Job) -> Columns | None:
    """None if no column holds lyrics."""
    places = {name_key(name): place for place, name in reversed(list(enumerate(header)))}
    found: dict[str, int | None] = {}
    for role in _USUAL_NAMES:
        named = (places[name] for name in _names(role, job.options.columns) if name in places)
        found[role] = next((place for place in named if place not in found.values()), None)
    lyrics = found.pop("lyrics")
    if lyrics is None:
        return None
    for role, name in job.options.columns.items():
        if name and role != "lyrics" and found[role] is None:
            raise Unreadable(f"has no {role} column named {name!r}; {list_columns(header)}")
    filters, name_filters = [], []
    for column, values in job.filters:
        if column in ("artist", "title"):
            # An empty cell may yet be filled, from the row above or with the default artist.
            name_filters += [(place, values | {""}) for place in [found[column]] if place is not None]
        elif column in places:
            filters.append((places[column], values))
        else:
            raise Unreadable(f"has no column {column!r} to filter on; {list_columns(header)}")
    from_a_site = not _SITE_COLUMNS.isdisjoint(places)
    return Columns(lyrics=lyrics, filters=filters, name_filters=name_filters, from_a_site=from_a_site, **found)


def no_lyrics_column(header: Iterable[str], job: Job) -> Unreadable:
    if name := job.options.columns.get("lyrics"):
        return Unreadable(f"has no lyrics column named {name!r}; {list_columns(header)}")
    return Unreadable(f"has no lyrics column; {list_columns(header)}. Name one with --lyrics-column")


def list_columns(header: Iterable[str]) -> str:
    names = [name.strip()[:40] for name in header if name.strip()]
    return f"its columns are {', '.join(names[:12]) or 'none'}{', ...' if len(names) > 12 else ''}"


def _names(role: str, chosen: Mapping[str, str]) -> list[str]:
    return [name_key(chosen[role])] if chosen.get(role) else _USUAL_NAMES[role].split()
