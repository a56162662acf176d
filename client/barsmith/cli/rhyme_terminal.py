"""`barsmith analyze` in a terminal: families as colours or, without colour, as letters under the syllables."""

import os
import sys
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from barsmith.cli.output import printable
from barsmith.cli.rhyme_view import Line, Verse, Word, family_label

# Pale backgrounds under black text, which read on light and dark terminals.
_BACKGROUNDS = (222, 117, 211, 157, 183, 215, 122, 229, 147, 174, 149, 219)
_MARGIN = 8


def show(verses: Sequence[Verse], *, color: bool | None, stress: bool) -> None:
    if color is None:
        color = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    for number, verse in enumerate(verses):
        print("\n" * (number > 0) + "\n".join(_rows(verse, color, stress)))


def _rows(verse: Verse, color: bool, stress: bool) -> Iterator[str]:
    guessed: dict[str, str] = {}
    for line in verse.lines():
        margin = f"{line.scheme:<3}{line.syllables or '':>3}".ljust(_MARGIN)
        yield margin + "".join(_spelled(word, color) + _plain(word.space) for word in line.words)
        marks = [_stress_marks(line)] * stress + ([] if color else [_family_marks(line)])
        yield from (" " * _MARGIN + row for row in marks if row)
        guessed |= {_spelled(word, color=False): word.phones for word in line.words if word.guessed}
    if verse.analysis.syllable_families:
        yield "\n" + ", ".join(f"{title} {value:.2f}" for title, value in verse.metrics().items())
    if guessed:
        yield "Guessed, and marked with ~: " + "; ".join(f"{word} {phones}" for word, phones in guessed.items())


def _plain(text: str) -> str:
    return printable(text).replace("\t", " ")


def _spelled(word: Word, color: bool) -> str:
    text = "".join(
        f"\x1b[38;5;16;48;5;{_BACKGROUNDS[(family - 1) % len(_BACKGROUNDS)]}m{_plain(letters)}\x1b[0m"
        if color and family
        else _plain(letters)
        for letters, family, _ in word.pieces
    )
    return text + "~" * word.guessed


def _family_marks(line: Line) -> str:
    marks = []
    for word in line.words:
        marks += [(piece.text, family_label(piece.family) if piece.family else "") for piece in word.pieces]
        marks.append((" " * word.guessed + word.space, ""))
    return _underneath(marks, "-")


def _stress_marks(line: Line) -> str:
    return _underneath([(_spelled(word, color=False) + word.space, word.stress) for word in line.words], " ")


def _underneath(marks: list[tuple[str, str]], filler: str) -> str:
    """Each mark under its text. One that is too wide pushes the next along, until a gap takes it up."""
    row, owed = [], 0
    for text, mark in marks:
        owed += cell_len(_plain(text))
        row.append(mark.ljust(owed, filler if mark else " "))
        owed -= len(row[-1])
    return "".join(row).rstrip()
