"""What reading a file gives, and how names are compared."""

import re
import unicodedata
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple


class Song(NamedTuple):
    artist: str
    title: str
    lyrics: str
    """As typed, with \\n between lines, less any scraper's junk."""
    scraped: bool


def fingerprint(song: Song) -> str:
    return sha256("\n".join(song[:3]).encode()).hexdigest()[:24]


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Equal for spellings of one name: "Lil' Wayne" and "lil wayne", "A$AP" and "ASAP"."""
    plain = unicodedata.normalize("NFKD", name).casefold().replace("$", "s").replace("&", "and")
    return re.sub(r"[\W_]+", "", plain.removeprefix("the ")) or plain.strip()


def lacks_line_breaks(text: str, longest_mean: float = 250) -> bool:
    return len(text) > longest_mean * (text.count("\n") - text.count("\n\n") + 1)
