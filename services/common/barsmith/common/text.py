"""Splitting text into the words that corpora store and word models read."""

import re

from anyascii import anyascii

_WORD = re.compile(r"'?[a-z0-9]+(?:'[a-z0-9]+)*'?")


def split_words(line: str) -> list[str]:
    """Lower-case ASCII words. The apostrophe counts as a letter, and other punctuation separates."""
    return _WORD.findall((line if line.isascii() else anyascii(line)).lower())
