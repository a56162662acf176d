"""A verse in progress: what its lines so far demand of the next. Every search extends drafts, and only so."""

from dataclasses import dataclass
from typing import NamedTuple

from barsmith.common.arrays import TOKEN_BYTES
from barsmith.common.errors import Aborted, FailedPrecondition
from barsmith.generator.brief import Brief
from barsmith.generator.palette import Palette
from barsmith.v1 import common_pb2

# A model's memory of a long verse is cut back by half when it passes this, so that steps stay quick.
_CONTEXT_TOKENS = 400


class Line(NamedTuple):
    words: tuple[int, ...]
    """In reading order."""
    text: str
    """One word for each of `words`, between single spaces."""
    tokens: bytes
    """As the model wrote it, with the line break."""


@dataclass(frozen=True, eq=False, slots=True)
class Draft:
    brief: Brief
    palette: Palette
    lines: tuple[Line, ...] = ()
    context: bytes = b""
    """The tokens that the model continues."""
    end_words: int = 0
    sounds: int = 0
    """The words of every rhyme class that a group has taken."""
    open_rhymes: tuple[tuple[int, int], ...] = ()
    """For each unfinished group: its next line, and the words that rhyme with all of its lines so far."""

    @property
    def is_finished(self) -> bool:
        return len(self.lines) == self.brief.lines

    @property
    def is_settled(self) -> bool:
        """Whether every rhyme that has been opened has been answered."""
        return all(self.brief.group_of[line][1] != line for line, _ in self.open_rhymes)

    @property
    def group(self) -> tuple[int, ...]:
        """The next line's."""
        return self.brief.group_of[len(self.lines)]

    def endings(self, number: int, *, without: int = 0, rich: bool = False) -> int:
        """The words that line `number` may end on, for all that is known so far.

        Every earlier line of its group must have been written. `rich` prefers to open an easy rhyme.
        """
        group, taken = self.brief.group_of[number], self.end_words | without
        if len(group) == 1:
            for _, partners in self.open_rhymes:
                taken |= partners
            return _minus(self.palette.end_words, taken)
        if group[0] < number:
            return _minus(dict(self.open_rhymes)[number], taken)
        taken |= self.sounds
        easy, possible = self.palette.openers(len(group))
        return (rich and _minus(easy, taken)) or _minus(possible, taken)

    def can_end_on(self, word: int) -> bool:
        """Whether the next line may end on `word`, and leave the rest of its group enough rhymes."""
        if not self.endings(len(self.lines)) >> word & 1:
            return False
        remaining = len(self.group) - self.group.index(len(self.lines)) - 1
        return not remaining or self.palette.can_fill(self._partners_after(word), remaining)

    def extended(self, line: Line) -> "Draft":
        """`line` follows a plan, and has passed `can_end_on` and `Palette.allows`."""
        number, group, word = len(self.lines), self.group, line.words[-1]
        open_rhymes = tuple(rhyme for rhyme in self.open_rhymes if rhyme[0] != number)
        if number != group[-1]:
            open_rhymes += ((group[group.index(number) + 1], self._partners_after(word)),)
        opens = len(group) > 1 and number == group[0]
        sounds = self.sounds | self.palette.sounding_like(word) if opens else self.sounds
        lines, context = (*self.lines, line), self.context + line.tokens
        if len(context) > _CONTEXT_TOKENS * TOKEN_BYTES:
            context = line.tokens
            for earlier in reversed(self.lines):
                if len(context) > _CONTEXT_TOKENS * TOKEN_BYTES / 2:
                    break
                context = earlier.tokens + context
        return Draft(self.brief, self.palette, lines, context, self.end_words | 1 << word, sounds, open_rhymes)

    def give_up(self, number: int) -> Aborted:
        return Aborted(
            f"line {number + 1}: no line that keeps the constraints was found; try another seed,"
            " a wider range of syllables, a looser rhyme, or a model with more words",
            reason="SEARCH_FAILED",
        )

    def _partners_after(self, word: int) -> int:
        so_far = dict(self.open_rhymes).get(len(self.lines), -1)
        return _minus(so_far & self.palette.partners(word), self.end_words)


def check_feasible(brief: Brief, palette: Palette) -> None:
    """Refuses what no search could find, before one starts."""
    style, name = brief.style, palette.vocabulary.model.name
    length = f"{style.min_syllables}-{style.max_syllables} syllables"
    if (end_words := palette.end_words.bit_count()) < brief.lines:
        raise FailedPrecondition(
            f"line {end_words + 1}: the model {name!r} has only {end_words} words that can end a line of {length},"
            " and none is used twice",
            reason="INFEASIBLE",
        )
    kind = common_pb2.RhymeKind.Name(style.rhyme).removeprefix("RHYME_KIND_").lower()  # type: ignore[arg-type]
    groups = sorted((group for group in brief.groups if len(group) > 1), key=len, reverse=True)
    for size in dict.fromkeys(map(len, groups)):
        sounds = int((palette.class_sizes >= size).sum())
        if sounds < len(groups) and len(groups[sounds]) >= size:
            raise FailedPrecondition(
                f"line {groups[sounds][0] + 1}: the scheme needs more sounds with {size} {kind} rhymes than the"
                f" {sounds} that the model {name!r} has; ask for fewer lines, smaller groups or another kind of rhyme",
                reason="INFEASIBLE",
            )


def _minus(words: int, others: int) -> int:
    return words ^ (words & others)  # complementing a long integer is slower
