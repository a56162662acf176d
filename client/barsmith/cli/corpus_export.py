"""Writing verses as JSON Lines, or as the thesis's CSV."""

import csv
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from barsmith.cli.output import printable
from barsmith.common.files import replacing

if TYPE_CHECKING:
    from barsmith.v1.corpus_pb2 import Verse

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write_json_lines(verses: Iterable["Verse"], file: TextIO) -> None:
    from barsmith.client.corpora import SPLITS

    names = {split: name for name, split in SPLITS.items()}
    for verse in verses:
        row = {
            "artist": verse.artist,
            "title": verse.title,
            "split": names[verse.split],
            "lines": verse.lines[:],
        }
        file.write(json.dumps(row) + "\n")


def write_csv(verses: Iterable["Verse"], file: TextIO) -> None:
    # Quoted throughout, or a spreadsheet that splits at semicolons would find a cell in "a;=b".
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
    file.write("artist,track,lyrics\n")
    writer.writerows((_inert(verse.artist), _inert(verse.title), "\n".join(verse.lines)) for verse in verses)


@contextmanager
def destination(path: Path | None) -> Iterator[TextIO]:
    """Standard output, or a file that appears whole or not at all."""
    if path is None or str(path) == "-":
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as file:
            yield file
        return
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file


def _inert(name: str) -> str:
    """A spreadsheet shows it as text. Lyrics need no such care: they have only letters and digits."""
    name = printable(name)
    for start in _FORMULA_STARTS:
        name = name.replace(f";{start}", f";'{start}").replace(f"; {start}", f"; '{start}")
    return f"'{name}" if name.startswith(_FORMULA_STARTS) else name
