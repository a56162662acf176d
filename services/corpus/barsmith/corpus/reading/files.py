"""From an uploaded file's bytes to its songs, whatever its format."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import PurePosixPath
from typing import Any, TextIO

from barsmith.corpus.reading.job import Job, Unreadable
from barsmith.corpus.reading.junk import without_junk
from barsmith.corpus.reading.sheets import read_markdown, read_page, read_sheet, without_fields
from barsmith.corpus.reading.tables import looks_like_a_table, read_table
from barsmith.corpus.song import Song, name_key

_HEAD_BYTES = 2**20
_JSON_START = re.compile(r'\s*(?:\[\s*){0,100}\{\s*"[^"\n]{0,200}"\s*:|\s*\[{20}')
_HTML_START = re.compile(r"\s*<(?:!doctype|!--|\?xml|html|head|body|pre)", re.IGNORECASE)
_NOT_TEXT = {
    b"PK\x03\x04": "is a zip archive or an Office document: unpack it, or save it as text or CSV",
    b"\xd0\xcf\x11\xe0": "is an Office document: save it as text or CSV",
    b"%PDF-": "is a PDF: save it as text",
    b"{\\rtf": "is rich text (RTF): save it as plain text",
}
_ENDINGS = frozenset([".txt", ".text", ".md", ".lrc", ".html", ".htm", ".json", ".jsonl", ".ndjson", ".csv", ".tsv"])


class _Stream(io.RawIOBase):
    """Blocks of bytes as a file."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(block))
        buffer[:size], self._rest = block[:size], block[size:]
        return size


def read_songs(blocks: Iterator[bytes], job: Job) -> Iterator[Song]:
    """Raises Unreadable, perhaps after some songs. Songs with no lyrics are passed over."""
    options = job.options
    try:
        for song in map(without_fields, _read(io.BufferedReader(_Stream(blocks)), job)):
            named = {"artist": song.artist or options.default_artist, "title": song.title}
            if any(name_key(named[column]) not in values for column, values in job.filters if column in named):
                job.filtered_out += 1
            elif (song := without_junk(song._replace(artist=named["artist"]))).lyrics:
                yield song if options.scraped is None else song._replace(scraped=options.scraped)
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise Unreadable("is a gzip file that is damaged or cut short") from None
    except UnicodeError:
        raise Unreadable("is not in the same character encoding throughout: save it as UTF-8") from None


def _read(file: io.BufferedIOBase, job: Job) -> Iterator[Song]:
    head = file.read(_HEAD_BYTES)
    if head.startswith(b"\x1f\x8b"):
        file = gzip.GzipFile(fileobj=_rejoined(head, file.read))
        head = file.read(_HEAD_BYTES)
    text, top = _as_text(head, file)
    title, ending = _title_and_ending(job.name)
    if not top.strip() and len(head) < _HEAD_BYTES:
        return
    if ending in (".json", ".jsonl", ".ndjson") or _JSON_START.match(top):
        from barsmith.corpus.reading.documents import read_json

        yield from read_json(text, top, job, named_lines=ending != ".json")
    elif ending in (".csv", ".tsv") or looks_like_a_table(top, job):
        yield from read_table(text, top, job)
    else:
        if others := [column for column, _ in job.filters if column not in ("artist", "title")]:
            raise Unreadable(f"is one song, with no column {others[0]!r} to filter on")
        whole = text.read(job.options.record_limit + 1)
        job.check_record(len(whole), "as a text file it is one song, which")
        if ending in (".html", ".htm") or _HTML_START.match(whole):
            yield read_page(whole, title, job)
        else:
            yield (read_markdown if ending == ".md" else read_sheet)(whole, title)


def _rejoined(head: bytes, read: Callable[[int], bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Stream(chain([head], iter(lambda: read(2**18), b""))), 2**18)


def _as_text(head: bytes, rest: io.BufferedIOBase) -> tuple[TextIO, str]:
    """The whole text as a stream, and the top of it to tell its format by."""
    for start, problem in _NOT_TEXT.items():
        if head.startswith(start):
            raise Unreadable(problem)
    encoding = "utf-8"
    if not head.isascii():  # importing ftfy would be most of the time that a small file takes
        import ftfy

        # A head that ends inside a character would not pass as UTF-8.
        whole = head if len(head) < _HEAD_BYTES else head[: len(head.rstrip(bytes(range(128, 256))))]
        encoding = ftfy.guess_bytes(head[:2] if head[:2] in (b"\xff\xfe", b"\xfe\xff") else whole)[1]
    encoding = "utf-8-sig" if encoding.startswith("utf-8") else encoding
    top = io.TextIOWrapper(io.BytesIO(head), encoding, "replace").read()
    if "\0" in top.rstrip("\0"):
        raise Unreadable("is not text (or is UTF-16 with no byte-order mark: save it as UTF-8)")
    return io.TextIOWrapper(_rejoined(head, rest.read), encoding), top


def _title_and_ending(name: str) -> tuple[str, str]:
    path = PurePosixPath(re.sub(r"(?i)\.gz$", "", name.replace("\\", "/")))
    ending = path.suffix.lower()
    while path.suffix.lower() in _ENDINGS:
        path = PurePosixPath(path.stem)
    return "" if name == "-" else path.name, ending
