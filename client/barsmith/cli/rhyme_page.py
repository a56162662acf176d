"""`barsmith analyze --html`: one page, with no script and nothing to load."""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from string import Template

from barsmith.cli.output import printable
from barsmith.cli.rhyme_view import Line, Piece, Verse, Word, family_label
from barsmith.common.files import replacing

_GOLDEN_ANGLE = 137.5  # so that families near each other have hues far apart


def write_page(path: Path, verses: Sequence[Verse], title: str) -> None:
    template = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    body = "\n".join(row for verse in verses for row in _section(verse))
    with replacing(path) as draft:
        draft.write_text(template.substitute(title=_text(title), verses=body), encoding="utf-8")


def _text(text: str) -> str:
    return escape(printable(text))


def _section(verse: Verse) -> Iterator[str]:
    yield "<section>"
    yield from map(_line, verse.lines())
    if verse.analysis.syllable_families:
        figures = (f"<div><dt>{title}</dt><dd>{value:.2f}</dd></div>" for title, value in verse.metrics().items())
        yield f"<dl>{''.join(figures)}</dl>"
    yield "</section>"


def _line(line: Line) -> str:
    lyrics = "".join(_word(word) + _text(word.space) for word in line.words)
    margin = f'<b class="scheme">{line.scheme}</b><span class="count">{line.syllables or ""}</span>'
    return f'<div class="line">{margin}<p>{lyrics}</p></div>'


def _word(word: Word) -> str:
    letters = "".join(map(_piece, word.pieces))
    if not word.phones:
        return f'<span class="aside">{letters}</span>'
    if word.guessed:
        return f'<span class="guessed" title="Guessed: {word.phones}">{letters}</span>'
    return f'<span title="{word.phones}">{letters}</span>'


def _piece(piece: Piece) -> str:
    letters = f"<i>{_text(piece.text)}</i>" if piece.stressed else _text(piece.text)
    if not piece.family:
        return letters
    hue = (45 + (piece.family - 1) * _GOLDEN_ANGLE) % 360
    return f'<mark style="--hue:{hue:.0f}" data-family="{family_label(piece.family)}">{letters}</mark>'
