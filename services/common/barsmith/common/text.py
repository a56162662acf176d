"""Splitting text into the words that corpora store and word models read."""

import re
import unicodedata

from anyascii import anyascii

_WORD = re.compile(r"'?[a-z0-9]+(?:'[a-z0-9]+)*'?")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_DOLLAR_AS_A_LETTER = re.compile(r"(?<=[a-z])\$|\$(?=[a-z])|(?<=[a-z]\$)\$")
_APOSTROPHES = "‘’‛′´ʼʻ＇"


def plain_letters(text: str) -> str:
    """Lower-case ASCII, with the same line breaks. Symbols become spaces: an emoji's name is not a lyric."""
    text = (text if text.isascii() else _NOT_ASCII.sub(_plain, text)).lower().replace("`", "'")
    return _DOLLAR_AS_A_LETTER.sub("s", text) if "$" in text else text


def split_words(line: str) -> list[str]:
    """Lower-case ASCII words. The apostrophe counts as a letter, and other punctuation separates."""
    return _WORD.findall(plain_letters(line))


def _plain(found: re.Match[str]) -> str:
    character = found[0]
    if character in _APOSTROPHES:
        return "'"
    category = unicodedata.category(character)
    return anyascii(character) if category[0] in "LMN" or category in ("Cf", "Ps", "Pe") else " "
