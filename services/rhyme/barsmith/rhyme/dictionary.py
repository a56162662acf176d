"""The words whose sounds are known: CMUdict, as scripts/build-lexicon compiled it, and our own slang."""

import gzip
from bisect import bisect_left
from typing import NamedTuple

from barsmith.rhyme.phones import Sounds, encode
from barsmith.rhyme.shipped import DATA, read_sections

FORMAT = "barsmith lexicon, format 1"


class Row(NamedTuple):
    variants: tuple[Sounds, ...]
    """CMUdict's, in its order. Empty for slang that it lacks."""
    commonness: int
    """Ten times the Zipf frequency."""
    stem: str


class Dictionary:
    def __init__(self) -> None:
        # Sorted lines, searched by bisection: a dict of them would take longer to build than a command runs.
        self._lines = read_compiled("lexicon.tsv.gz")
        self.slang = {
            spelling: tuple(map(encode, phones.split("|")))
            for lines in read_sections("slang.txt").values()
            for spellings, phones in (line.split(" ", 1) for line in lines)
            for spelling in spellings.split(",")
        }

    def find(self, word: str) -> Row | None:
        key = f"{word}\t"
        index = bisect_left(self._lines, key)
        if index == len(self._lines) or not self._lines[index].startswith(key) or "\t" in word:
            return None
        _, variants, commonness, stem = self._lines[index].split("\t")
        return Row(tuple(variants.split()), int(commonness), stem or word)


def read_compiled(name: str) -> list[str]:
    header, *lines = gzip.decompress((DATA / name).read_bytes()).decode("ascii").split("\n")
    if header != FORMAT:
        raise RuntimeError(f"{name} is not in the format of this barsmith: reinstall it")
    return lines


def write_compiled(name: str, lines: list[str]) -> None:
    (DATA / name).write_bytes(gzip.compress("\n".join([FORMAT, *lines]).encode("ascii"), mtime=0))
