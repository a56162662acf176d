"""The rules that judge one verse at a time (thesis 3.1.1, 3.1.2 and 3.1.4). Each gets its setting."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from barsmith.corpus.language import is_english
from barsmith.corpus.normalise import unstretched, without_ad_libs
from barsmith.corpus.sections import REPEATED
from barsmith.corpus.song import Song, lacks_line_breaks, name_key


@dataclass(slots=True)
class Verse:
    song: int
    """Its place among the corpus's songs."""
    source: Song
    """Without its lyrics."""
    artist: str
    section: str
    text: str
    is_credits: bool = False


_NOT_A_SONG = re.compile(
    r"\b(?:tour dates|remix|instrumental|skit|intro|outro|a ?capp?ella|translation|acceptance speech"
    r"|interlude|track ?list(?:ing)?|artwork|album art|cover art|snippet|q ?& ?a|interview|live performance"
    r"|lyric video|credits|booklet|liner notes|setlist|discography|screenplay)\b"
    # "Cover Me" and "Mix It Up" are songs: these words count at the end of a title, or of its brackets.
    r"|\b(?:edit|mix|version|dub|demo|cover)\b(?=[\s\d]*(?:[)\]]|$))",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"^\d+ ", re.MULTILINE)
_CREDIT = re.compile(r"^[A-Z][\w ,&/-]{1,40}(?::| [Bb]y\b| at:) ?[A-Z0-9\"“]", re.MULTILINE)


@lru_cache(maxsize=16)
def _names_a_non_song(title: str) -> bool:
    return bool(_NOT_A_SONG.search(title))


def is_credits(text: str, share: float) -> bool:
    """Needs the text as typed."""
    return ":" in text and len(_CREDIT.findall(text)) > share * (text.count("\n") + 1)


def _is_track_list(verse: Verse, share: float) -> bool:
    lines = verse.text.count("\n") + 1
    # Songs count too, hours or rules, but in longer lines than titles make.
    is_numbered = len(_NUMBERED.findall(verse.text)) > share * lines and verse.text.count(" ") < 6 * lines
    return lines > 2 and (verse.is_credits or is_numbered)


def _is_short(verse: Verse, lines: float) -> bool:
    return verse.text.count("\n") + 1 < lines and (verse.source.scraped or verse.section != "verse")


def _is_repetitive(verse: Verse, share: float) -> bool:
    words = verse.text.split()
    return len(set(words)) < share * len(words)


def _is_uneven(verse: Verse, deviation: float) -> bool:
    lengths = list(map(len, verse.text.split("\n")))
    mean = sum(lengths) / len(lengths)
    return verse.source.scraped and sum([(n - mean) ** 2 for n in lengths]) > deviation**2 * len(lengths)


DROPS: dict[str, Callable[[Verse, float], bool]] = {
    "titles": lambda verse, _: verse.source.scraped and _names_a_non_song(verse.source.title),
    "line-breaks": lambda verse, length: lacks_line_breaks(verse.text, length),
    "sections": lambda verse, _: verse.section not in ("", "verse", REPEATED),
    "guests": lambda verse, _: bool(verse.source.artist) and name_key(verse.artist) != name_key(verse.source.artist),
    "language": lambda verse, _: not is_english(verse.text),
    "choruses": lambda verse, _: verse.section == REPEATED or verse.text.startswith(("chorus ", "chorus\n")),
    "track-lists": _is_track_list,
    "short-verses": _is_short,
    "repetitive": _is_repetitive,
    "uneven-lines": _is_uneven,
}

EDITS: dict[str, Callable[[str, float], str]] = {
    "ad-libs": lambda text, _: without_ad_libs(text),
    "stretched-letters": lambda text, run: unstretched(text, int(run)),
}


def has_other_letters(text: str) -> bool:
    return not text.isascii() and any(letter.isalpha() and not letter.isascii() for letter in set(text))


def in_parts(text: str, longest: int) -> list[str]:
    """Equal parts, cut after an even line where that fits, so that couplets stay whole."""
    lines = text.split("\n")
    step = 1 if longest % 2 else 2
    parts, units = -(-len(lines) // longest), -(-len(lines) // step)
    cuts = [step * -(-units * part // parts) for part in range(parts + 1)]
    return ["\n".join(lines[start:end]) for start, end in pairwise(cuts)]
