"""Fetching an artist's songs from Genius into a file. In the client, so the token stays with its owner."""

import json
import logging
import re
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from barsmith.client.connection import OnProgress
from barsmith.common.errors import FailedPrecondition, NotFound, ResourceExhausted, Unavailable, invalid
from barsmith.v1.common_pb2 import Progress

T = TypeVar("T")

_ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 60
_RESUME = "What was fetched is saved: the same command goes on from there"


class Artist(NamedTuple):
    id: int
    name: str


class _Refusal(Exception):
    def __init__(self, status: int, retry_after: str) -> None:
        self.status = status
        self.wait = int(retry_after) if retry_after.isdecimal() else 10


class Genius:
    def __init__(self, token: str, *, stand_in: str = "", pause: float = 0.5) -> None:
        """`stand_in` is the URL of a server to use instead, with the API under /api/ and pages under /."""
        try:
            import lyricsgenius
        except ImportError:
            raise FailedPrecondition("fetching needs the `genius` extra: pip install lyricsgenius") from None
        if not re.fullmatch(r"[!-~]+", token):
            raise invalid("GENIUS_ACCESS_TOKEN", "set it to a client access token from genius.com/api-clients")
        logging.getLogger("lyricsgenius").setLevel(logging.ERROR)
        self._api: Any = lyricsgenius.Genius(token, timeout=20, sleep_time=pause)
        if stand_in:
            self._api.WEB_ROOT = f"{stand_in.rstrip('/')}/"
            self._api.API_ROOT = self._api.PUBLIC_API_ROOT = f"{self._api.WEB_ROOT}api/"
            self._api._session.trust_env = False
        # Left to itself the library takes a refused page for a song with no lyrics.
        self._api._session.hooks["response"].append(_raise_refusal)

    def find_artist(self, name: str) -> Artist:
        hits = self._ask(lambda: self._api.search_songs(name, per_page=20)["hits"]) or []
        artists = [Artist(*map(hit["result"]["primary_artist"].get, ("id", "name"))) for hit in hits]
        for artist in artists:
            if _letters(artist.name) == _letters(name):
                return artist
        offered = ", ".join(dict.fromkeys(artist.name for artist in artists)) or "nobody"
        raise NotFound(f"Genius has no artist named {name!r}; its search offers {offered}")

    def fetch(
        self,
        artist: Artist,
        file: Path,
        *,
        limit: int = 0,
        features: bool = False,
        on_progress: OnProgress = None,
    ) -> int:
        """Appends the songs that `file` lacks, as JSON Lines. Returns how many had no lyrics to fetch."""
        saved = _saved_ids(file)
        songs = []
        for song in self._songs(artist):
            if features or song["primary_artist"]["id"] == artist.id:
                songs.append(song)
            if len(songs) == (limit or -1):
                break
        missing = 0
        with file.open("a", encoding="utf-8") as rows:
            for done, song in enumerate(songs):
                if on_progress:
                    on_progress(Progress(task=f"Fetching {artist.name}", done=done, total=len(songs)))
                if song["id"] in saved:
                    continue
                if lyrics := self._lyrics(song["path"]):
                    names = {"artist": song["primary_artist"]["name"], "title": song["title"]}
                    print(json.dumps({"id": song["id"], **names, "lyrics": lyrics}), file=rows, flush=True)
                    saved.add(song["id"])
                else:
                    missing += 1
        return missing

    def _songs(self, artist: Artist) -> Iterator[Any]:
        page = 1
        while page and (listed := self._page(artist, page)):
            yield from listed["songs"]
            page = page + 1 if listed["songs"] and listed["next_page"] else 0

    def _page(self, artist: Artist, page: int) -> Any:
        return self._ask(lambda: self._api.artist_songs(artist.id, per_page=50, page=page, sort="popularity"))

    def _lyrics(self, path: str) -> str | None:
        lyrics: str | None = self._ask(lambda: self._api.lyrics(song_url=path.lstrip("/")))
        return lyrics

    def _ask(self, request: Callable[[], T]) -> T | None:
        """None if Genius has no such page."""
        for attempt in count(1):
            try:
                return request()
            except _Refusal as refusal:
                if refusal.status == 404:
                    break
                if refusal.status != 429 or attempt == _ATTEMPTS or refusal.wait > _LONGEST_WAIT_SECONDS:
                    raise _explained(refusal) from None
                time.sleep(refusal.wait)
            except (OSError, KeyError) as error:
                raise Unavailable(f"no usable answer from Genius ({type(error).__name__}). {_RESUME}") from None
        return None


def _raise_refusal(response: Any, **_: Any) -> None:
    if response.status_code >= 400:
        raise _Refusal(response.status_code, response.headers.get("Retry-After", ""))


def _explained(refusal: _Refusal) -> Exception:
    match refusal.status:
        case 401:
            return FailedPrecondition("Genius rejected the token (401): check GENIUS_ACCESS_TOKEN")
        case 403:
            return FailedPrecondition(f"Genius refused access (403): it blocks automated readers. {_RESUME}")
        case 429:
            return ResourceExhausted(f"Genius says too many requests (429): wait {refusal.wait} s. {_RESUME}")
    return Unavailable(f"Genius answered with status {refusal.status}. {_RESUME}")


def _saved_ids(file: Path) -> set[int]:
    """Also cuts off a last line that an interrupted fetch left unfinished."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a+b") as stream:
        stream.seek(0)
        *lines, unfinished = stream.read().split(b"\n")
        try:
            ids = {json.loads(line)["id"] for line in lines}
        except (ValueError, KeyError, TypeError):
            ids = None
        if ids is None or not b'{"id": '.startswith(unfinished[:7]):
            raise FailedPrecondition(f"{file} holds something other than fetched songs: choose another file")
        stream.truncate(stream.tell() - len(unfinished))
    return ids


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
