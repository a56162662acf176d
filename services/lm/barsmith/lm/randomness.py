"""Random numbers as a pure function of a seed and a counter, so that no sample depends on its batch."""

import numpy as np
from numba import njit


@njit(cache=True, inline="always")
def uniform(seed: np.uint64, counter: int) -> float:
    """SplitMix64, scaled to lie strictly between 0 and 1."""
    bits = seed + (np.uint64(counter) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return (float(np.int64(bits >> np.uint64(12))) + 0.5) / 2.0**52
