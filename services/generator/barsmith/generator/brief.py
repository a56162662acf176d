"""A request with its defaults filled in and its limits checked."""

import re
import secrets
from dataclasses import dataclass
from functools import cached_property

from barsmith.common.errors import check_range, check_size, invalid
from barsmith.common.topic import MAX_TOPIC_CHARACTERS, check_topic
from barsmith.v1 import common_pb2, generator_pb2, lm_pb2, rhyme_pb2

_MAX_LINES = 256
_MAX_SYLLABLES = 64
_MAX_VERSES = 10_000
_MAX_SEED = 2**52  # with a count added, still exact as a JSON number


@dataclass(frozen=True)
class Style:
    """What every line of a request keeps to."""

    min_syllables: int
    max_syllables: int
    rhyme: int
    """A RhymeKind."""
    unclean: int
    """The WordFlag bits that rule a word or a phrase out."""


@dataclass(frozen=True)
class Brief:
    model: str
    topic: str
    groups: tuple[tuple[int, ...], ...]
    """The lines that rhyme together, counted from 0, by first line. A free line is a group of one."""
    style: Style
    seeds: range

    @cached_property
    def group_of(self) -> dict[int, tuple[int, ...]]:
        return {line: group for group in self.groups for line in group}

    @property
    def lines(self) -> int:
        return len(self.group_of)

    @classmethod
    def from_request(cls, request: generator_pb2.GenerateRequest) -> "Brief":
        given = request.HasField
        check_size("topic", len(request.topic), MAX_TOPIC_CHARACTERS, "characters")
        lines = check_range("lines", request.lines, 1, _MAX_LINES) if given("lines") else 16
        count = check_range("count", request.count, 1, _MAX_VERSES) if given("count") else 1
        seed = check_range("seed", request.seed, 0, _MAX_SEED) if given("seed") else secrets.randbelow(10**9)
        least, most = (request.syllables.min, request.syllables.max) if given("syllables") else (10, 14)
        if check_range("syllables", least, 1, _MAX_SYLLABLES) > check_range("syllables", most, 1, _MAX_SYLLABLES):
            raise invalid("syllables", f"the least ({least}) is more than the most ({most})")
        if request.rhyme not in common_pb2.RhymeKind.values():
            raise invalid("rhyme", "must be perfect, slant or assonance")
        unclean = 0 if request.unfiltered else rhyme_pb2.WORD_FLAG_SLUR
        unclean |= 0 if request.unfiltered or request.explicit else rhyme_pb2.WORD_FLAG_SWEARING
        return cls(
            model=request.model or "default",
            topic=request.topic.strip(),
            groups=_groups(request.scheme if given("scheme") else "AABB", lines),
            style=Style(least, most, request.rhyme or common_pb2.RHYME_KIND_SLANT, unclean),
            seeds=range(seed, seed + count),
        )

    def check_against(self, model: lm_pb2.Model) -> None:
        check_topic(self.topic, model)
        verse = self.lines * self.style.max_syllables
        if verse * len(self.seeds) > model.max_request_syllables:
            raise invalid(
                "count",
                f"{len(self.seeds):,} verses of {self.lines} lines of up to {self.style.max_syllables} syllables"
                f" pass the limit of {model.max_request_syllables:,} syllables a request for the model"
                f" {model.name!r}; ask for at most {model.max_request_syllables // verse:,} at a time",
                reason="REQUEST_TOO_COSTLY",
            )


def _groups(scheme: str, lines: int) -> tuple[tuple[int, ...], ...]:
    check_size("scheme", len(scheme), _MAX_LINES, "letters")
    if not re.fullmatch("[A-Za-z]+", scheme):
        raise invalid("scheme", f"must be letters, such as AABB or XAXA, not {scheme!r}")
    groups: dict[tuple[int, str], list[int]] = {}
    for line in range(lines):
        repeat, place = divmod(line, len(scheme))
        letter = scheme[place].upper()
        groups.setdefault((line if letter == "X" else repeat, letter), []).append(line)
    return tuple(map(tuple, groups.values()))
