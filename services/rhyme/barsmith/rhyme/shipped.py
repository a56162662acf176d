"""The data files that come with the service."""

from pathlib import Path

DATA = Path(__file__).parent / "data"


def read_sections(name: str) -> dict[str, list[str]]:
    """The lines under each [heading] of a text file, without comments and blank lines."""
    sections: dict[str, list[str]] = {}
    for line in (DATA / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            lines.append(line)
    return sections


def read_word_sets(name: str) -> dict[str, frozenset[str]]:
    return {heading: frozenset(" ".join(lines).split()) for heading, lines in read_sections(name).items()}
