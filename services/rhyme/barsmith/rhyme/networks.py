"""The learned part of the detector: how likely a listener is to hear two syllables as a rhyme.

One small network judges each pair alone. A second judges the likelier pairs again, knowing what the first
made of their neighbours. scripts/train-detector fits both.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from barsmith.rhyme.features import Context, Features, candidates
from barsmith.rhyme.one_thread import one_thread
from barsmith.rhyme.shipped import Array
from barsmith.rhyme.sound_scores import SoundScores
from barsmith.rhyme.verses import Batch

_WORTH_A_SECOND_LOOK = 0.04
_CHUNK = 4096  # pairs whose features fit the processor's cache


class Links(NamedTuple):
    """Pairs of syllables, `a` before `b`."""

    a: Array
    b: Array
    chance: Array


class Question(NamedTuple):
    """What one network is asked."""

    a: Array
    b: Array
    syllables: Array
    pairs: Callable[[Array, Array], Array]

    def rows(self, part: slice) -> Array:
        a, b = self.a[part], self.b[part]
        return np.concatenate([self.syllables[a], self.syllables[b], self.pairs(a, b)], 1)


def first_question(batch: Batch) -> Question:
    scores = SoundScores(batch)
    features = Features(batch, scores)
    return Question(*candidates(batch, scores), np.ascontiguousarray(features.syllables), features.pairs)


def second_question(batch: Batch, first: Question, chances: Array) -> Question:
    keep = chances > _WORTH_A_SECOND_LOOK
    a, b = first.a[keep], first.b[keep]
    context = Context(batch, a, b, chances[keep])
    return Question(
        a,
        b,
        np.concatenate([first.syllables, context.syllables], 1),
        lambda a, b: np.concatenate([first.pairs(a, b), context.pairs(a, b)], 1),
    )


@one_thread()
def answer(question: Question, weights: Mapping[str, Array], network: str) -> Array:
    logits = np.zeros(len(question.a), np.float32)
    for start in range(0, len(logits), _CHUNK):
        part = slice(start, start + _CHUNK)
        values = question.rows(part)
        for layer in range(3):
            values = values @ weights[f"{network}_{layer}"]
            values += weights[f"{network}_{layer}_bias"]
            if layer < 2:
                np.maximum(values, 0, out=values)
        logits[part] = values[:, 0]
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def likely_links(batch: Batch, weights: Mapping[str, Array]) -> Links:
    first = first_question(batch)
    second = second_question(batch, first, answer(first, weights, "first"))
    return Links(second.a, second.b, answer(second, weights, "second"))
