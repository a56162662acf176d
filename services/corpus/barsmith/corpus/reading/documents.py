"""JSON and JSON Lines. A song is any object with a lyrics key, however deep: so are lyricsgenius's."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from io import StringIO
from itertools import chain
from typing import Any, TextIO

import ijson

from barsmith.corpus.reading.columns import find_columns, lyrics_names, no_lyrics_column
from barsmith.corpus.reading.job import Job, Unreadable
from barsmith.corpus.reading.rows import Row, pick, songs_of
from barsmith.corpus.song import Song, name_key

_MAX_DEPTH = 100
_TOO_DEEP = f"is nested more than {_MAX_DEPTH} levels deep"
# Inside an object these could be anything, such as the text of an annotation.
_NESTED_LYRICS_KEYS = frozenset(["lyrics", "lyric"])


def read_json(text: TextIO, head: str, job: Job, *, named_lines: bool) -> Iterator[Song]:
    objects = _Objects(job)
    first, _, rest = head.strip().partition("\n")
    by_line = first.rstrip().endswith("}") or (named_lines and rest.startswith("{"))
    rows = objects.of_lines(text) if by_line and rest else objects.of_document(text)
    yield from songs_of(rows, job)
    if not objects.has_lyrics and not job.bad_rows:
        raise no_lyrics_column(objects.other_keys, job)


class _Objects:
    def __init__(self, job: Job) -> None:
        self.has_lyrics = False
        self.other_keys: Sequence[str] = ()
        self._job = job
        self._columns = lru_cache(maxsize=64)(lambda keys: find_columns(keys, job))
        chosen = job.options.columns.get("lyrics")
        self._nested_keys = frozenset(lyrics_names(job)) if chosen else _NESTED_LYRICS_KEYS
        self._unspent = 0

    def of_lines(self, text: TextIO) -> Iterator[Row | None]:
        for number, line in enumerate(self._job.lines(text), 1):
            if line.isspace():
                continue
            try:
                value = json.loads(line.lstrip("\ufeff"), strict=False)
            except RecursionError:
                raise Unreadable(f"line {number:,} {_TOO_DEEP}") from None
            except ValueError as error:
                self._job.skip_row(f"line {number:,} is not valid JSON: {getattr(error, 'msg', error)}")
                continue
            if isinstance(value, dict) and self._columns(tuple(value)):
                yield self._row(value)
            elif isinstance(value, dict | list):
                yield from self.of_document(StringIO(json.dumps(value)))
            else:
                self._job.skip_row(f"line {number:,} is not a JSON object")

    def of_document(self, text: TextIO) -> Iterator[Row | None]:
        """Streams: a song leaves its parent as it closes, so the limit is on a song and not on the file."""
        parents: list[tuple[Any, str]] = []
        container: Any = []
        key, songs_seen, songs_at = "", 0, []
        for event, value in self._events(text):
            if event == "map_key":
                key = value
                continue
            if event in ("start_map", "start_array"):
                if len(parents) == _MAX_DEPTH:
                    raise Unreadable(_TOO_DEEP)
                parents.append((container, key))
                songs_at.append(songs_seen)
                container = {} if event == "start_map" else []
                continue
            if event in ("end_map", "end_array"):
                value, (container, key) = container, parents.pop()
                if songs_at.pop() < songs_seen:
                    continue
                if event == "end_map" and self._is_song(value, container, key, parents):
                    songs_seen, self._unspent = songs_seen + 1, 0
                    yield self._row(value, _owner([*parents, (container, key)]))
                    continue
            if isinstance(container, dict):
                container[key] = value
            else:
                container.append(value)

    def _is_song(self, value: dict[str, Any], container: Any, key: str, parents: list[tuple[Any, str]]) -> bool:
        if self._nested_keys.intersection(map(name_key, value)):
            return True
        holders = [holder for holder, _ in parents if isinstance(holder, dict)]
        if isinstance(container, dict) or len(holders) > 1:
            return False
        if holders and parents[-1][1] not in ("songs", "tracks", "data", "rows", "records", "items"):
            return False
        self.other_keys = self.other_keys or list(value)
        return bool(self._columns(tuple(value)))

    def _row(self, value: dict[str, Any], owner: str = "") -> Row | None:
        self.has_lyrics = True
        columns = self._columns(tuple(value))
        assert columns
        cells = list(value.values())
        lyrics = cells[columns.lyrics]
        if isinstance(lyrics, dict) and not isinstance(lyrics.get("plain"), str):
            self._job.skip_row("its lyrics are an object, not text (with pandas, save as orient='records')")
            return None
        texts = [_name(cell) for cell in cells]
        texts[columns.lyrics] = _lyrics(lyrics)
        row = pick(texts, columns, self._job)
        return row and row._replace(artist=row.artist or owner, from_a_site=row.from_a_site or bool(owner))

    def _events(self, text: TextIO) -> Iterator[tuple[str, Any]]:
        events = ijson.sendable_list()
        parser = ijson.basic_parse_coro(events, multiple_values=True, use_float=True)
        self._unspent = 0
        for block in chain(iter(lambda: text.read(16_384), ""), [None]):
            try:
                parser.close() if block is None else parser.send(block.encode(errors="replace"))
            except (ijson.JSONError, UnicodeError) as error:
                cause, near, *_ = [*str(error).split("\n"), ""]
                where = f", near {' '.join(near.split())!r}" if near else ""
                problem = "it is cut short" if block is None else cause.rstrip(".") + where
                raise Unreadable(f"is not valid JSON: {problem}") from None
            self._unspent += len(block or "")
            yield from events
            events.clear()
            self._job.check_record(self._unspent - 16_384, "a record")


def _owner(parents: list[tuple[Any, str]]) -> str:
    """The artist that an artist's or an album's file names above its songs."""
    for parent, key in reversed(parents):
        if isinstance(parent, dict) and (name := _name(parent.get("artist") or (parent if key == "songs" else None))):
            return name
    return ""


def _name(value: Any) -> str:
    """A cell's text. Genius gives an artist as an object, and other sources as a list."""
    if isinstance(value, list):
        value = next(iter(value), None)
    if isinstance(value, dict):
        value = value.get("name")
    return "" if value is None or isinstance(value, dict | list) else str(value)


def _lyrics(value: Any) -> str:
    """Text, a list of lines, or a list of verses."""
    if isinstance(value, dict):
        return _name(value["plain"])
    if not isinstance(value, list):
        return _name(value)
    parts = ["\n".join(map(_name, part)) if isinstance(part, list) else _name(part) for part in value]
    return ("\n\n" if any("\n" in part.strip() for part in parts) else "\n").join(map(str.strip, parts))
