"""What every format's reader is given: the options, the limit on a record, and a tally of what it skips."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TextIO

from barsmith.corpus.song import name_key


class Unreadable(Exception):
    """The message says why, to follow the file's name."""


@dataclass(frozen=True)
class Options:
    record_limit: int
    """Characters in a song, with whatever its row or object holds besides."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The user's names for "lyrics", "artist" and "title"."""
    filters: Sequence[tuple[str, Sequence[str]]] = ()
    default_artist: str = ""
    scraped: bool | None = None


class Job:
    """The reading of one file."""

    def __init__(self, name: str, options: Options) -> None:
        self.name = name
        self.options = options
        self.filtered_out = 0
        self.bad_rows = 0
        self.first_bad_row = ""
        self.filters = [(name_key(column), set(map(name_key, values))) for column, values in options.filters]

    def skip_row(self, problem: str) -> None:
        self.bad_rows += 1
        self.first_bad_row = self.first_bad_row or problem

    def check_record(self, size: int, what: str) -> None:
        if size > self.options.record_limit:
            raise Unreadable(f"{what} is over the limit of {self.options.record_limit // 10**6} MB")

    def lines(self, text: TextIO) -> Iterator[str]:
        """Never holds more of a line than the limit."""
        number = 0
        while line := text.readline(self.options.record_limit + 1):
            number += 1
            if len(line) > self.options.record_limit:
                self.check_record(len(line), f"line {number:,}")
            yield line
