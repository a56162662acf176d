"""CSV and TSV, as spreadsheets and scrapers write them."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from barsmith.corpus.reading.columns import find_columns, is_usual, lyrics_names, no_lyrics_column
from barsmith.corpus.reading.job import Job, Unreadable
from barsmith.corpus.reading.rows import Row, pick, songs_of
from barsmith.corpus.song import Song, name_key

_DELIMITERS = ",;\t|"
_LINES_ABOVE_A_HEADER = 30

csv.field_size_limit(2**30)  # Job's limit on a record applies instead


def looks_like_a_table(head: str, job: Job) -> bool:
    """For a file whose name does not say. Lyrics can say "bars, bars", so one column is not enough."""
    found = _header(head.split("\n", _LINES_ABOVE_A_HEADER), job)
    if not found:
        return False
    known = {name_key(name) for name in found[2] if is_usual(name)}
    return bool(job.options.columns.get("lyrics")) or len(known - set(lyrics_names(job))) >= 1 + bool(
        found[0]
    )


def read_table(text: TextIO, head: str, job: Job) -> Iterator[Song]:
    return songs_of(_rows(text, head.split("\n", _LINES_ABOVE_A_HEADER), job), job)


def _header(top: list[str], job: Job) -> tuple[int, str, list[str]] | None:
    """The number, delimiter and cells of the line that names a lyrics column, and the most others."""
    wanted = set(lyrics_names(job))
    headers = [
        (number, delimiter, cells)
        for number, line in enumerate(top[:_LINES_ABOVE_A_HEADER])
        for delimiter in _DELIMITERS
        if wanted.intersection(map(name_key, cells := _cells(line, delimiter)))
    ]
    return max(headers, key=lambda found: len(set(filter(is_usual, found[2]))), default=None)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])


def _rows(text: TextIO, top: list[str], job: Job) -> Iterator[Row | None]:
    above, delimiter, header = _header(top, job) or (0, ",", [])
    columns = find_columns(header, job)
    if not columns:
        widest = max((_cells(line, d) for line in top[:3] for d in _DELIMITERS), key=len)
        raise no_lyrics_column(widest, job)
    size, start, ended = 0, above + 2, False

    def lines() -> Iterator[str]:
        nonlocal size, ended
        for line in islice(job.lines(text), above + 1, None):
            size += len(line)
            if size > job.options.record_limit:
                job.check_record(size, f"the row that starts on line {start:,}")
            yield line
        ended = True

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        if ended:
            raise Unreadable(f"is cut short, or the quote in the row on line {start:,} is never closed")
        if len(header) == 1:
            cells = [delimiter.join(cells)]
        if len(cells) > len(header) and any(map(str.strip, cells[len(header) :])):
            job.skip_row(
                f"line {start:,} has {len(cells)} cells under {len(header)} columns: check its quotes"
            )
        elif cells != header:  # files that were joined end to end repeat it
            yield pick(cells, columns, job)
        size, start = 0, above + 2 + reader.line_num
