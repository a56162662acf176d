"""How close words are in meaning, by the word vectors that scripts/build-search made."""

from collections.abc import Mapping

import numpy as np

from barsmith.common.errors import invalid
from barsmith.rhyme.lexicon import Lexicon
from barsmith.rhyme.one_thread import one_thread
from barsmith.rhyme.shipped import Array, read_arrays
from barsmith.rhyme.spelling import normalise
from barsmith.rhyme.word_classes import is_function_word

_UNRELATED, _CLOSE = 0.1, 0.6  # cosines


class Meanings:
    def __init__(self, ids: Mapping[str, int]) -> None:
        self._ids = ids
        self._vectors = read_arrays("meanings.npz")["vectors"]

    @one_thread()
    def closeness(self, topic: str, words: Array, lexicon: Lexicon) -> Array:
        """From 0 to 1, for each column of word ids. An id with no vector counts for nothing."""
        entries = lexicon.look_up_known(map(normalise, topic.split()))
        known = [
            (is_function_word(entry.word), self._ids[form])
            for entry in entries
            if (form := next((form for form in (entry.word, entry.stem) if form in self._ids), None))
        ]
        if not known:
            raise invalid("about", f"the meaning of {topic!r} is not known: try a commoner word")
        centre = self._unit(np.array([index for weak, index in known if weak == min(known)[0]])).sum(0)
        has_vector = (words >= 0) & (words < len(self._vectors))
        distinct, inverse = np.unique(words[has_vector], return_inverse=True)
        cosines = np.zeros(words.shape)
        cosines[has_vector] = (self._unit(distinct) @ centre / np.linalg.norm(centre))[inverse]
        # A phrase is as close as its closest word, less a little for the others.
        cosine = 0.6 * cosines.max(0) + 0.4 * cosines.sum(0) / np.maximum(has_vector.sum(0), 1)
        return np.asarray(np.clip((cosine - _UNRELATED) / (_CLOSE - _UNRELATED), 0, 1))

    def _unit(self, ids: Array) -> Array:
        vectors = self._vectors[ids].astype(np.float32)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
