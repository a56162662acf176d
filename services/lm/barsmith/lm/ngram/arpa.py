"""Writing a trie as an ARPA file, whose numbers are logarithms to base ten."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from barsmith.common.arrays import Tokens
from barsmith.lm.ngram.query import probabilities_of_last
from barsmith.lm.ngram.trie import Trie

_GRAMS_AT_ONCE = 50_000
_NEVER = 1e-99  # ARPA's convention for the start marker, which is never predicted


def arpa_pieces(trie: Trie, vocabulary: Sequence[str]) -> Iterator[bytes]:
    words = pa.array(vocabulary)
    sizes = "".join(f"ngram {length}={size}\n" for length, size in enumerate(np.diff(trie.levels[1:]), 1))
    yield f"\\data\\\n{sizes}".encode()
    for length in range(1, trie.order + 1):
        yield f"\n\\{length}-grams:\n".encode()
        first, last = trie.levels[length : length + 2]
        for start in range(first, last, _GRAMS_AT_ONCE):
            nodes = np.arange(start, min(start + _GRAMS_AT_ONCE, last), dtype=np.int32)
            grams = _tokens_of(trie, nodes, length)
            text = pc.binary_join_element_wise(*(words.take(column) for column in grams.T), " ")
            columns = [_log10(probabilities_of_last(trie, grams)), text]
            if length < trie.order:
                columns.append(_log10(trie.backoff[nodes]))
            rows = pc.binary_join_element_wise(*columns, "\t")
            yield (pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "\n")[0].as_py().encode() + b"\n")
    yield b"\n\\end\\\n"


def _tokens_of(trie: Trie, nodes: Tokens, length: int) -> Tokens:
    grams = np.empty((len(nodes), length), np.int32)
    for place in reversed(range(length)):
        grams[:, place] = trie.token[nodes]
        nodes = (np.searchsorted(trie.first_child, nodes, side="right") - 1).astype(np.int32)
    return grams


def _log10(values: NDArray[Any]) -> pa.Array:
    logarithms = np.log10(np.clip(values.astype(np.float64), _NEVER, 1))
    return pa.array(logarithms.astype(np.float32)).cast(pa.string())
