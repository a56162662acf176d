"""Choosing tokens from a distribution under a mask."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from barsmith.common.arrays import Flags, Floats, Tokens
from barsmith.lm.randomness import uniform

# Gumbel noise is below _USUAL_NOISE unless its uniform draw is above _USUAL_DRAW.
_USUAL_DRAW = 0.998
_USUAL_NOISE = -math.log(-math.log(_USUAL_DRAW))
# For up to this many choices, it pays to know the score to beat.
_SHORTLIST = 64
_LEAST_EXACT_MASS = 1e-30


class Choices(NamedTuple):
    tokens: Tokens
    log_probs: Floats
    log_mass: float


def choose(log_probs: Floats, allowed: Flags, bias: Floats, count: int, temperature: float, seed: int) -> Choices:
    """See `Row` in lm.proto. Sampling without replacement is the top of the scores plus Gumbel noise."""
    count = count or len(allowed)
    tokens = np.flatnonzero(allowed)
    contenders, keys = _contenders(log_probs, tokens, bias, count, temperature, np.uint64(seed))
    chosen = contenders[np.argsort(-keys, kind="stable")[:count]]
    scores = log_probs.take(tokens)
    mass = float(np.exp(scores).sum())
    log_mass = math.log(mass) if mass > _LEAST_EXACT_MASS else float(np.logaddexp.reduce(scores))
    return Choices(chosen, log_probs[chosen], log_mass)


@njit(cache=True, nogil=True)
def _contenders(
    log_probs: Floats, tokens: NDArray[np.intp], bias: Floats, count: int, temperature: float, seed: np.uint64
) -> tuple[Tokens, NDArray[np.float64]]:
    """Tokens that include the top `count`, and what to rank them by. Most others need no logarithm."""
    contenders, keys, found = np.empty(len(tokens), np.int32), np.empty(len(tokens)), 0
    leaders, bar = np.full(min(count, _SHORTLIST), -np.inf), -np.inf
    sharpness = 1 / temperature if temperature else 1.0
    for token in tokens.view(np.uintp):
        key = (log_probs[token] + bias[token]) * sharpness
        if temperature:
            draw = uniform(seed, token)
            if draw < _USUAL_DRAW and key + _USUAL_NOISE < bar:
                continue
            key -= math.log(-math.log(draw))
        if key > bar:
            contenders[found], keys[found] = token, key
            found += 1
            if count <= _SHORTLIST:
                leaders[leaders.argmin()] = key
                bar = leaders.min()
    return contenders[:found], keys[:found]
