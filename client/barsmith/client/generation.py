"""The calls of `Client` that write verses."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, TypeAlias

from barsmith.client.connection import Connection, OnProgress, build, responses
from barsmith.client.rhyme import Rhyme
from barsmith.common.errors import invalid
from barsmith.v1.common_pb2 import RhymeKind
from barsmith.v1.generator_pb2 import GenerateRequest, SyllableRange, WrittenLine, WrittenVerse
from barsmith.v1.generator_pb2_grpc import GeneratorServiceStub

Syllables: TypeAlias = int | tuple[int, int] | str


class Generation:
    _connection: Connection
    rhyme: Rhyme

    def generate(
        self,
        topic: str = "",
        *,
        model: str = "default",
        lines: int | None = None,
        scheme: str | None = None,
        syllables: Syllables | None = None,
        rhyme: Literal["perfect", "slant", "assonance"] | None = None,
        count: int | None = None,
        seed: int | None = None,
        explicit: bool = False,
        unfiltered: bool = False,
        timeout: float | None = None,
        on_line: Callable[[WrittenLine], None] | None = None,
        on_progress: OnProgress = None,
    ) -> Iterator[WrittenVerse]:
        """Yields verses as they are finished: by default, one of 16 lines of 10-14 syllables, in slant couplets.

        `syllables` is 12, (10, 14) or "10-14". `on_line` gets each line as soon as it is final. Nothing is
        written until the result is iterated, and closing it, or passing `timeout` seconds, stops the model.
        """
        request = build(
            GenerateRequest,
            model=model,
            topic=topic,
            lines=lines,
            scheme=scheme,
            syllables=None if syllables is None else _syllable_range(syllables),
            rhyme=None if rhyme is None else _rhyme_kind(rhyme),
            count=count,
            seed=seed,
            explicit=explicit,
            unfiltered=unfiltered,
            overrides=self.rhyme.overrides(),
            stream_lines=on_line is not None,
        )
        stub = GeneratorServiceStub(self._connection.channel("generator", needs=("lm", "rhyme")))
        for event in responses("generator", stub.Generate(request, timeout=timeout)):
            if event.HasField("verse"):
                yield event.verse
            elif on_line and event.HasField("line"):
                on_line(event.line)
            elif on_progress and event.HasField("progress"):
                on_progress(event.progress)


def _syllable_range(syllables: Syllables) -> SyllableRange:
    text = "-".join(map(str, syllables)) if isinstance(syllables, tuple | list) else str(syllables)
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9})\s*)?", text)
    if not found:
        raise invalid("syllables", f"must be a number from 1 to 64 or a range such as 10-14, not {text[:40]!r}")
    return SyllableRange(min=int(found[1]), max=int(found[2] or found[1]))


def _rhyme_kind(name: str) -> RhymeKind.ValueType:
    if name.lower() not in ("perfect", "slant", "assonance"):
        raise invalid("rhyme", f"must be perfect, slant or assonance, not {name[:40]!r}")
    return RhymeKind.Value(f"RHYME_KIND_{name.upper()}")
