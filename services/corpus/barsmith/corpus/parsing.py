"""Verses as they were typed, for analysis: nothing is cleaned away."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from barsmith.corpus.headings import Heading, lead_performer, read_heading
from barsmith.corpus.normalise import normalised_lines
from barsmith.corpus.song import Song


class Line(NamedTuple):
    text: str
    normalised: str
    is_heading: bool


class TypedVerse(NamedTuple):
    artist: str
    section: str
    lines: list[Line]


def typed_verses(song: Song) -> Iterator[TypedVerse]:
    """Headings join the lyrics after them, or failing that, those before."""
    held: TypedVerse | None = None
    headings: list[Line] = []
    label = Heading("", "")
    for block in re.split(r"\n\s*\n", song.lyrics):
        lines = [(line, read_heading(line)) for line in map(str.strip, block.split("\n"))]
        for is_heading, run in groupby(lines, key=lambda entry: entry[1] is not None):
            texts, labels = zip(*run, strict=True)
            if is_heading:
                headings += [Line(text, "", True) for text in texts]
                sections = [section for section, _ in labels if section]
                label = Heading(sections[-1] if sections else "", labels[-1].performers)
                continue
            if held:
                yield held
            stored = normalised_lines("\n".join(texts))
            lyrics = [Line(text, words, False) for text, words in zip(texts, stored, strict=True)]
            held = TypedVerse(lead_performer(label.performers, song.artist), label.section, headings + lyrics)
            headings, label = [], Heading("", "")
    if held:
        yield held._replace(lines=held.lines + headings)
    elif headings:
        yield TypedVerse(song.artist, label.section, headings)
