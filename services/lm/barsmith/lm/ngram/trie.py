"""The stored form of an n-gram model: a trie in flat arrays, which are memory-mapped.

Nodes are numbered level by level. Node 0 is the empty context, and node 1 + t is the unigram of token t.
The model is interpolated: P(token | context) = share(context, token) + backoff(context) * P(token | shorter).
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from barsmith.common.arrays import Floats, Tokens

MARKERS = ("<unk>", "<s>", "</s>", "<n>")
UNKNOWN, VERSE_START, VERSE_END, LINE_BREAK = range(len(MARKERS))


class Trie(NamedTuple):
    levels: Tokens
    """The n-grams of length n are the nodes levels[n] up to levels[n + 1]."""
    token: Tokens
    """Each node's last token. Siblings are in ascending order."""
    share: Floats
    cumulative: Floats
    """The sum of `share` over a node and its earlier siblings, to sample by bisection."""
    first_child: Tokens
    """For nodes below the top level, and one more: the children of n end where those of n + 1 start."""
    backoff: Floats
    """For nodes below the top level."""

    @property
    def order(self) -> int:
        return len(self.levels) - 2


def save(folder: Path, trie: Trie, vocabulary: list[str]) -> None:
    for name, array in trie._asdict().items():
        np.save(folder / f"{name}.npy", array)
    (folder / "vocabulary.txt").write_text("\n".join(vocabulary), encoding="utf-8")


def load(folder: Path) -> tuple[Trie, list[str]]:
    arrays = (np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in Trie._fields)
    return Trie(*arrays), (folder / "vocabulary.txt").read_text(encoding="utf-8").split("\n")
