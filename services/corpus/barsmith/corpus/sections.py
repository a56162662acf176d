"""Cutting a song into verses, choruses and the rest, by its headings, its blank lines and what it repeats."""

import string
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from operator import countOf
from statistics import median_low

from barsmith.corpus.headings import Heading, heading_and_lyrics, lead_performer, read_heading, read_speaker
from barsmith.corpus.song import Song, name_key

REPEATED = "repeated"
"""The section of lines with no heading that the song sings more than once."""

_LETTERS_ONLY = str.maketrans(string.ascii_uppercase, string.ascii_lowercase, string.punctuation + " ’")
_SHORTEST_REFRAIN = 3
_SHORTEST_VERSE = 4
_LONGEST_CHORUS = 12
_LONGEST_VERSE = 32
_ALSO_TITLES = ("intro", "outro", "interlude")


@dataclass(slots=True)
class Block:
    section: str = ""
    performer: str = ""
    lines: list[str] = field(default_factory=list)
    has_heading: bool = True


def cut(song: Song) -> list[Block]:
    blocks = _joined(_with_refrains_apart(_blocks(song), typed=not song.scraped))
    for block in blocks:
        block.performer = lead_performer(block.performer, song.artist) if block.performer else song.artist
    return blocks


def _blocks(song: Song) -> list[Block]:
    blocks: list[Block] = []
    headings: list[Heading] = []
    with_text: set[str] = set()
    above = Heading("", "")
    after_a_gap = True
    for line in _lines(song):
        if not line:
            after_a_gap = True
            # "[Chorus]" alone, once the chorus has been written out, means "sing it again here".
            headings = [each for each in headings if each.section == "verse" or each.section not in with_text]
        elif heading := read_heading(line) or (after_a_gap and song.scraped and read_speaker(line)):
            headings, after_a_gap = [*headings[-1:], heading], False
        else:
            if headings:
                above = _together(headings, with_text)
                blocks.append(Block(*above))
                with_text |= {above.section} - {""}
            elif after_a_gap:
                performers = above.performers if above.section in ("", "verse") else ""
                blocks.append(Block("", performers, has_heading=False))
            blocks[-1].lines.append(line)
            headings, after_a_gap = [], False
    return blocks


def _lines(song: Song) -> list[str]:
    lines = [part for line in song.lyrics.split("\n") for part in heading_and_lyrics(line.strip())]
    return _single_spaced(lines[1:] if len(lines) > 2 and _starts_with_its_title(song, lines) else lines)


def _starts_with_its_title(song: Song, lines: list[str]) -> bool:
    top, is_the_title = read_heading(lines[0]), name_key(lines[0]) == name_key(song.title)
    if not top:
        return is_the_title and bool(not lines[1] or read_heading(lines[1])) and any(lines[1:7:2])
    # A writer's track called "Intro (demo)" is not all introduction.
    is_named_like_a_section = top.section in _ALSO_TITLES and not song.scraped and lines[0][0] != "["
    return is_named_like_a_section and not any(
        heading and heading.section == "verse" for heading in map(read_heading, lines)
    )


def _together(headings: list[Heading], with_text: set[str]) -> Heading:
    """What "[Verse 2]" or "[Chorus]" means when a performer's name comes next."""
    first, last = headings[0], headings[-1]
    if last.section or (first.section in with_text and first.section != "verse"):
        return last
    return Heading(first.section, last.performers)


def _single_spaced(lines: list[str]) -> list[str]:
    """Pasting often puts a blank line after every line. Longer gaps still divide verses."""
    runs = [(has_text, list(run)) for has_text, run in groupby(lines, key=bool)]
    sizes = [len(run) for has_text, run in runs if has_text]
    if len(sizes) < _SHORTEST_VERSE or sizes.count(1) < 0.8 * len(sizes):
        return lines
    spacing = min(len(run) for has_text, run in runs if not has_text)
    return [line for has_text, run in runs if has_text or len(run) > spacing for line in run]


def _with_refrains_apart(blocks: list[Block], *, typed: bool) -> Iterator[Block]:
    keys = ["\n".join(block.lines).translate(_LETTERS_ONLY).split("\n") for block in blocks]
    pairs = [list(pairwise(lines)) for lines in keys]
    counts = Counter(pair for of_block in pairs for pair in of_block)
    # A scraper sometimes saves the whole song twice, and that does not make all of it a chorus.
    once = 1 if 10 * countOf(counts.values(), 1) > len(counts) else median_low([*counts.values()] or [1])
    has_had_a_chorus = False
    for block, of_block in zip(blocks, pairs, strict=True):
        is_long = len(block.lines) > _LONGEST_CHORUS
        if block.section == "chorus":
            # Typists write "[Chorus]" for "sing it again", and start the next verse right under it.
            if has_had_a_chorus and is_long and 2 * sum(counts[pair] > once for pair in of_block) < len(of_block):
                block = Block(lines=block.lines)
            has_had_a_chorus = True
        again = [] if block.section else [counts[pair] > once for pair in of_block]
        repeated = [before or after for before, after in pairwise([False, *again, False])] if any(again) else []
        if not is_long and 2 * sum(repeated) > len(repeated):
            yield replace(block, section=REPEATED)
        # A writer who leaves blank lines has already said where the verses are.
        elif repeated and (not typed or len(blocks) == 1 or len(block.lines) > _LONGEST_VERSE):
            yield from _cut_at_refrains(block, repeated)
        else:
            yield block


def _cut_at_refrains(block: Block, repeated: list[bool]) -> Iterator[Block]:
    in_refrain: list[bool] = []
    for is_repeated, run in groupby(repeated):
        size = len(list(run))
        in_refrain += [is_repeated and size >= _SHORTEST_REFRAIN] * size
    for is_refrain, part in groupby(zip(in_refrain, block.lines, strict=True), key=lambda entry: entry[0]):
        yield replace(block, section=REPEATED if is_refrain else "", lines=[line for _, line in part])


def _joined(blocks: Iterator[Block]) -> list[Block]:
    """Couplets and stanzas with blank lines between them are put back into their verse."""
    joined: list[Block] = []
    above = 0
    for block in blocks:
        size = len(block.lines)
        goes_on = joined and not block.section and not block.has_heading
        are_stanzas = goes_on and joined[-1].section == "verse" and min(above, size) <= _SHORTEST_VERSE
        are_couplets = goes_on and not joined[-1].section and {above, size} <= {2, 3}
        if are_stanzas or are_couplets:
            joined[-1].lines += block.lines
        else:
            joined.append(block)
        above = size
    return joined
