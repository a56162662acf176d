"""The tally of what each rule did."""

import zlib
from bisect import insort
from dataclasses import dataclass, field

from barsmith.corpus.rules import Verse

_EXAMPLES = 3


@dataclass
class Tally:
    dropped: int = 0
    changed: int = 0
    added: int = 0
    examples: list[tuple[int, str, str, str]] = field(default_factory=list)
    """A rank, the artist, the title and the text. The rank is a hash, so that they come from all over."""

    def drop(self, verse: Verse) -> None:
        self.dropped += 1
        self._consider(verse, verse.text)

    def change(self, verse: Verse, result: str) -> None:
        self.changed += 1
        lines = zip(verse.text.split("\n"), result.split("\n"), strict=False)
        self._consider(verse, next((before for before, after in lines if before != after), verse.text))

    def _consider(self, verse: Verse, text: str) -> None:
        text = text[:200]
        example = (zlib.crc32(text.encode()), verse.artist, verse.source.title, text)
        if (len(self.examples) < _EXAMPLES or example < self.examples[-1]) and example not in self.examples:
            insort(self.examples, example)
            del self.examples[_EXAMPLES:]
