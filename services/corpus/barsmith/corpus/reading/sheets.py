"""Files that hold one song: plain text, OHHLA's text and pages, and LRC."""

import re

from barsmith.corpus.headings import read_heading
from barsmith.corpus.reading.job import Job, Unreadable
from barsmith.corpus.song import Song

_MOST_ELEMENTS = 20_000
_FIELD = r"(artist|album|song|title|typed by|written by|date|year)[ \t]*:(.*)"
_FIELDS_AT_THE_TOP = re.compile(rf"(?:[ \t]*{_FIELD}(?:\n\n?|\Z)){{1,10}}", re.IGNORECASE)
_MARKDOWN_TITLE = re.compile(r"\s*# +(.+)\n")
_TIME = r"(\d{1,3}):(\d\d)(?:[.:](\d{1,3}))?"
_LINE_TIME = re.compile(rf"\[{_TIME}\]")
_TIMED_LINE = re.compile(rf"^[ \t]*(?:\[{_TIME}\][ \t]*)+", re.MULTILINE)
_WORD_TIME = re.compile(rf"<{_TIME}>")
_LRC_TAG = re.compile(r"^[ \t]*\[(ar|ti):(.*)\]", re.IGNORECASE | re.MULTILINE)


def read_sheet(text: str, title: str) -> Song:
    """`title` is the one to use if the text has none."""
    if 3 * len(_TIMED_LINE.findall(text)) > len(text.strip().split("\n")):
        return _read_lrc(text, title)
    return Song("", title, text, False)


def without_fields(song: Song) -> Song:
    """Takes the artist and title from lines at the top such as "Artist: Name", as OHHLA's typists write."""
    top = _FIELDS_AT_THE_TOP.match(lyrics := song.lyrics.lstrip())
    found = re.findall(_FIELD, top[0] if top else "", re.IGNORECASE)
    fields = {name.lower(): value.strip() for name, value in found}
    if not top or fields.keys().isdisjoint(["artist", "song", "title"]):
        return song
    title = fields.get("song") or fields.get("title") or song.title
    scraped = song.scraped or "typed by" in fields
    return Song(song.artist or fields.get("artist", ""), title, lyrics[top.end() :], scraped)


def read_markdown(text: str, title: str) -> Song:
    if (top := _MARKDOWN_TITLE.match(text)) and not read_heading(top[0].strip()):
        text, title = text[top.end() :], top[1].strip()
    return read_sheet(text, title)


def read_page(html: str, title: str, job: Job) -> Song:
    from selectolax.lexbor import LexborHTMLParser

    # The parser's time grows with the square of the nesting.
    if html.count("<") - html.count("</") - html.lower().count("<br") > _MOST_ELEMENTS:
        raise Unreadable(f"is a web page of over {_MOST_ELEMENTS:,} elements: save the lyrics as text")
    page = LexborHTMLParser(html)
    for left_out in page.css("[data-exclude-from-selection=true]")[::-1]:
        left_out.decompose()
    blocks = page.css("pre") or page.css("[data-lyrics-container]")
    if not blocks:
        raise Unreadable("is a web page with no <pre> block of lyrics: save the lyrics as text")
    for line_break in page.css("br"):
        line_break.replace_with("\n")
    text = "\n".join(block.text() for block in blocks[:100])
    job.check_record(len(text), "its text")
    return read_sheet(text, title)._replace(scraped=True)


def _read_lrc(text: str, title: str) -> Song:
    timed: list[tuple[float, str]] = []
    latest = 0.0
    for line in text.split("\n"):
        if stamps := _TIMED_LINE.match(line):
            words = " ".join(_WORD_TIME.sub("", line[stamps.end() :]).split())
            times = [60 * int(m) + float(f"{s}.{part or 0}") for m, s, part in _LINE_TIME.findall(stamps[0])]
            timed += [(time, words) for time in times[:50]]
            latest = times[0]
        elif not re.match(r"\s*\[[a-z#]+:(?!.*\]\s*\S)", line) or line.lower().startswith(("[verse", "[chorus")):
            timed.append((latest, line.strip()))
    tags = {name.lower(): value.strip() for name, value in _LRC_TAG.findall(text)}
    lyrics = "\n".join(words for _, words in sorted(timed, key=lambda entry: entry[0]))
    return Song(tags.get("ar", ""), tags.get("ti") or title, lyrics, False)
