"""The limits on requests, and reading them into plain values."""

import re
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import TypeVar

from barsmith.common.errors import check_size, invalid
from barsmith.rhyme.phones import CODE, VOWELS, Sounds, encode, vowels_of
from barsmith.rhyme.spelling import MAX_LETTERS, normalise
from barsmith.v1 import rhyme_pb2 as pb
from barsmith.v1.common_pb2 import PronunciationOverride

MAX_OVERRIDES = 10_000
_MAX_PHONES = 100
_MAX_RUN = 500_000  # an echoed word must fit a message
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{_MAX_RUN}}}")

Request = TypeVar("Request", pb.AnalyzeRequest, pb.ExtractTemplatesRequest)


def read_overrides(overrides: Sequence[PronunciationOverride]) -> frozenset[tuple[str, Sounds]]:
    check_size("overrides", len(overrides), MAX_OVERRIDES, "words")
    return frozenset(dict(map(_read_override, overrides)).items())


def _read_override(override: PronunciationOverride) -> tuple[str, Sounds]:
    shown, word, phones = (
        override.word[:MAX_LETTERS],
        normalise(override.word),
        override.phones.upper().split(),
    )
    if not word or len(override.word.split()) > 1:
        raise invalid("overrides", f"{shown!r} is not one word in the Latin alphabet")
    for phone in phones:
        if phone in VOWELS:
            problem = f"the vowel {phone} needs its stress: {phone}1 (stressed), {phone}2 (secondary) or {phone}0"
            raise invalid("overrides", f"in {shown!r}, {problem}")
        if phone not in CODE:
            problem = f"{phone[:20]!r} is not an ARPAbet phone; tryna, for one, is T R AY1 N AH0"
            raise invalid("overrides", f"in {shown!r}, {problem}")
    sounds = encode(" ".join(phones))
    if not vowels_of(sounds) or len(sounds) > _MAX_PHONES:
        raise invalid("overrides", f"{shown!r} needs a vowel, and at most {_MAX_PHONES} phones")
    return word.lower(), sounds


async def gather(requests: AsyncIterator[Request], most_bytes: int) -> list[Request]:
    """A whole stream, which is refused as soon as it passes the limit."""
    gathered: list[Request] = []
    size = 0
    async for request in requests:
        size += sum(max(1, len(verse.text.encode()) + len(verse.heading_lines)) for verse in request.verses)
        if size > most_bytes:
            raise invalid("verses", f"hold over {most_bytes // 1_000_000} MB of text, which is the limit")
        if request.verses or not gathered:
            gathered.append(request)
    return gathered


def read_verses(messages: Iterable[pb.VerseText]) -> list[tuple[str, frozenset[int]]]:
    """Each verse's text and heading lines."""
    verses: list[tuple[list[str], list[int]]] = []
    for message in messages:
        if not (message.continued and verses):
            verses.append(([], []))
        verses[-1][0].append(message.text)
        verses[-1][1].extend(message.heading_lines)
    joined = [("".join(texts), frozenset(headings)) for texts, headings in verses]
    if any(len(text) >= _MAX_RUN and _LONG_RUN.search(text) for text, _ in joined):
        raise invalid("verses", f"hold a word of {_MAX_RUN:,} characters or more: is this text?")
    return joined
