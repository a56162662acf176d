"""The data files that come with the service, each marked with its format."""

import gzip
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

DATA = Path(__file__).parent / "data"
_FORMAT = 1
_HEADER = f"barsmith lexicon, format {_FORMAT}"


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


def read_lines(name: str) -> list[str]:
    lines = gzip.decompress((DATA / name).read_bytes()).decode("ascii").split("\n")
    _check_format(name, lines.pop(0) == _HEADER)
    return lines


def write_lines(name: str, lines: list[str]) -> None:
    (DATA / name).write_bytes(gzip.compress("\n".join([_HEADER, *lines]).encode("ascii"), mtime=0))


def read_arrays(name: str) -> dict[str, Array]:
    """Half-precision arrays are widened, as NumPy computes slowly on them."""
    with np.load(DATA / name, allow_pickle=False) as file:
        arrays = dict(file)
    _check_format(name, arrays.pop("format") == _FORMAT)
    return {key: a.astype(np.float32) if a.dtype == np.float16 else a for key, a in arrays.items()}


def write_arrays(name: str, arrays: Mapping[str, Any]) -> None:
    np.savez_compressed(DATA / name, allow_pickle=False, format=_FORMAT, **arrays)


def _check_format(name: str, is_ours: bool) -> None:
    if not is_ours:
        raise RuntimeError(f"{name} is not in the format of this barsmith: reinstall it")
