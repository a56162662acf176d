"""Choosing tokens from a distribution under a mask."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from barsmith.common.arrays import Flags, Floats, Tokens
from barsmith.lm.randomness import uniform

# Gumbel noise is below _USUAL_NOISE unless its uniform draw is above _USUAL_DRAW.
_USUAL_DRAW = 0.99
_USUAL_NOISE = -math.log(-math.log(_USUAL_DRAW))
# Up to this many, a sorted shortlist beats sorting every candidate.
_SHORTLIST = 64


class Choices(NamedTuple):
    tokens: Tokens
    log_probs: Floats
    log_mass: float


def choose(log_probs: Floats, allowed: Flags, bias: Floats, count: int, temperature: float, seed: int) -> Choices:
    """See `Row` in lm.proto. Sampling without replacement is the top of the scores plus Gumbel noise."""
    tokens = np.flatnonzero(allowed)
    scores = log_probs.take(tokens)
    best = scores.max(initial=-np.inf)
    if best == -np.inf:
        return Choices(np.empty(0, np.int32), np.empty(0, np.float32), -math.inf)
    log_mass = float(best) + math.log(np.exp(scores - best).sum())
    count = min(count or len(tokens), len(tokens))
    keys = _keys(scores + bias.take(tokens), tokens, min(count, _SHORTLIST + 1), temperature, np.uint64(seed))
    contenders = np.flatnonzero(keys > -np.inf)
    chosen = contenders[np.argsort(-keys[contenders], kind="stable")[:count]]
    return Choices(tokens[chosen].astype(np.int32), scores[chosen], log_mass)


@njit(cache=True, nogil=True)
def _keys(
    scores: Floats, tokens: NDArray[np.intp], count: int, temperature: float, seed: np.uint64
) -> NDArray[np.float64]:
    """What to rank by; -inf for tokens that cannot be among the top `count`, whose logarithms are skipped."""
    keys = np.full(len(scores), -np.inf)
    leaders = np.full(count, -np.inf)
    bar = -np.inf
    sharpness = 1 / temperature if temperature else 1.0
    for index in range(len(scores)):
        key = scores[index] * sharpness
        if temperature:
            draw = uniform(seed, tokens[index])
            if draw < _USUAL_DRAW and key + _USUAL_NOISE < bar:
                continue
            key -= math.log(-math.log(draw))
        if key > bar:
            keys[index] = key
            if count <= _SHORTLIST:
                leaders[leaders.argmin()] = key
                bar = leaders.min()
    return keys
