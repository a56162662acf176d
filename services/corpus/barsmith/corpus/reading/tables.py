"""CSV and TSV, as spreadsheets and scrapers write them."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

from barsmith.corpus.reading.columns import find_columns, is_usual, lyrics_names, no_lyrics_column
from barsmith.corpus.reading.job import Job, Unreadable
from barsmith.corpus.reading.rows import Row, pick, songs_of
from barsmith.corpus.song import Song, name_key

_DELIMITERS = ",;\t|"
_LINES_ABOVE_A_HEADER = 30
_BLOCK = 2**18

csv.field_size_limit(2**30)  # Job's limit on a record applies instead


def looks_like_a_table(head: str, job: Job) -> bool:
    """For a file whose name does not say. Lyrics can say "bars, bars", so one column is not enough."""
    found = _header(head.split("\n", _LINES_ABOVE_A_HEADER), job)
    if not found:
        return False
    known = {name_key(name) for name in found[2] if is_usual(name)}
    return bool(job.options.columns.get("lyrics")) or len(known - set(lyrics_names(job))) >= 1 + bool(found[0])


def read_table(text: TextIO, head: str, job: Job) -> Iterator[Song]:
    return songs_of(_rows(text, head.split("\n", _LINES_ABOVE_A_HEADER), job), job)


def _header(top: list[str], job: Job) -> tuple[int, str, list[str]] | None:
    """The number, delimiter and cells of the line that names a lyrics column, and the most others."""
    wanted = set(lyrics_names(job))
    headers = [
        (number, delimiter, cells)
        for number, line in enumerate(top[:_LINES_ABOVE_A_HEADER])
        for delimiter in _DELIMITERS
        if wanted.intersection(map(name_key, cells := _cells(line[:10_000], delimiter)))
    ]
    return max(headers, key=lambda found: len(set(filter(is_usual, found[2]))), default=None)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _rows(text: TextIO, top: list[str], job: Job) -> Iterator[Row | None]:
    above, delimiter, header = _header(top, job) or (0, ",", [])
    columns = find_columns(header, job)
    if not columns:
        widest = max((_cells(line[:10_000], d) for line in top[:3] for d in _DELIMITERS), key=len)
        raise no_lyrics_column(widest, job)
    lines_above = len(list(islice(job.lines(text), above + 1)))
    records = _Records(text, delimiter, lines_above, job)
    # In a huge file nearly every row is left out, and it is quicker to see that without parsing the row.
    checks = [(records.cell_pattern(place), values) for place, values in columns.filters]
    whole_song_checks = checks + [(records.cell_pattern(place), values) for place, values in columns.name_filters]
    for record in records:
        for pattern, values in whole_song_checks if "\n" in record else checks:
            if (cell := pattern.match(record)) and name_key(cell[1].strip(' "')) not in values:
                job.filtered_out += 1
                break
        else:
            cells = _cells(record, delimiter)
            if len(header) == 1:
                cells = [delimiter.join(cells)]
            if any(map(str.strip, cells[len(header) :])):
                problem = f"has {len(cells)} cells under {len(header)} columns: check its quotes"
                job.skip_row(job.first_bad_row or f"line {records.line():,} {problem}")
            elif cells != header:  # files that were joined end to end repeat it
                yield pick(cells, columns, job)


class _Records:
    """The rows of a table as text, divided as the csv module would divide them."""

    def __init__(self, text: TextIO, delimiter: str, lines_above: int, job: Job) -> None:
        self._text, self._job, self._lines_above = text, job, lines_above
        self._delimiter = re.escape(delimiter)
        self._cell = rf' *+(?:"[^"]*+(?:""[^"]*+)*+"|(?!"))[^{self._delimiter}\n]*+'
        self._block, self._place = "", 0

    def __iter__(self) -> Iterator[str]:
        row = re.compile(rf"{self._cell}(?:{self._delimiter}{self._cell})*+(?=\n)")
        limit = self._job.options.record_limit
        for more in chain(iter(lambda: self._text.read(_BLOCK), ""), ["\n"]):
            self._lines_above = self.line() - 1
            self._block, self._place = self._block[self._place :] + more, 0
            while (found := row.match(self._block, self._place)) and found.end() - self._place <= limit:
                yield found[0]
                self._place = found.end() + 1
            if len(self._block) - self._place > limit:
                self._job.check_record(limit + 1, f"the row that starts on line {self.line():,}")
        if self._place < len(self._block):
            raise Unreadable(f"is cut short, or the quote in the row on line {self.line():,} is never closed")

    def line(self) -> int:
        """Where the current row starts."""
        return self._lines_above + self._block.count("\n", 0, self._place) + 1

    def cell_pattern(self, place: int) -> re.Pattern[str]:
        return re.compile(rf"(?:{self._cell}{self._delimiter}){{{place}}}({self._cell})")
