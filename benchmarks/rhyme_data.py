"""Reads the data that the rhyme service is trained and measured on. Neither file comes with barsmith.

SONGS holds a song a row, in JSON Lines, with `artist` and `lyrics`. MCFLOW holds a verse a row of Nathaniel
Condit-Schultz's Musical Corpus of Flow, with `song` and `words`: each has `text`, `line` and `rhymes` labels.
"""

import gzip
import json
import random
import re
from collections.abc import Iterator
from itertools import combinations, groupby
from typing import Any

from barsmith.common.text import split_words


def rows(path: str) -> Iterator[Any]:
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)


def real_verses(path: str) -> Iterator[tuple[str, str]]:
    """Each verse's artist and raw text, without headings, repeated lines, choruses or prose."""
    seen: set[str] = set()
    for song in rows(path):
        for block in re.split(r"\n\s*\n|\[.*?\]", song["lyrics"]):
            lines = []
            for line in block.splitlines():
                words = split_words(line)
                if 2 < len(words) < 22 and (key := " ".join(words)) not in seen:
                    seen.add(key)
                    lines.append(line.strip())
            if len(lines) >= 8:
                yield song["artist"], "\n".join(lines)


def text_of(words: list[Any]) -> str:
    lines = groupby(words, lambda word: word["line"])
    return "\n".join(" ".join(word["text"] for word in line) for _, line in lines)


def joined_in_twos(words: list[Any]) -> list[Any]:
    return [word | {"line": word["line"] // 2} for word in words]


def joined_as_printed(words: list[Any], chance: random.Random | None = None) -> list[Any]:
    """Joins adjacent phrases while they fit a printed line: 14 syllables, or a length that `chance` picks."""
    most = chance.randint(11, 22) if chance else 14
    joined, line, length = [], -1, most
    for _, group in groupby(words, lambda word: word["line"]):
        phrase = list(group)
        syllables = sum(len(word["stress"]) for word in phrase)
        if length + syllables > most:
            line, length = line + 1, 0
        length += syllables
        joined += [word | {"line": line} for word in phrase]
    return joined


LAYOUTS = {
    "as transcribed": list,
    "joined up to 14 syllables": joined_as_printed,
    "joined in twos": joined_in_twos,
}


def rhyming_pairs(words: list[Any], labels: list[Any]) -> set[tuple[int, int]]:
    """Differently spelled words, in the same or adjacent lines, that share a label."""
    members: dict[Any, list[int]] = {}
    for index, own in enumerate(labels):
        for label in set(own):
            members.setdefault(label, []).append(index)
    return {
        (a, b)
        for family in members.values()
        for a, b in combinations(family, 2)
        if words[b]["line"] - words[a]["line"] <= 1 and words[a]["text"] != words[b]["text"]
    }


def pair_score(verses: list[list[Any]], found: list[list[Any]]) -> tuple[float, float, float]:
    """Precision, recall and F1 of the labels `found` for each word of each verse."""
    hits = predicted = expected = 0
    for words, labels in zip(verses, found, strict=True):
        want, got = rhyming_pairs(words, [word["rhymes"] for word in words]), rhyming_pairs(words, labels)
        hits, predicted, expected = hits + len(want & got), predicted + len(got), expected + len(want)
    return hits / max(predicted, 1), hits / expected, 2 * hits / (predicted + expected)
