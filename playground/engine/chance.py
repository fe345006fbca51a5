"""Random numbers as functions of the seed and the clock, so that a run has no random state to keep or to share."""

import numpy as np

from playground.engine.compiler import subroutine
from playground.engine.pointers import Offsets


@subroutine
def mix(key: int, number: int) -> int:
    """A new key, unrelated to either (the SplitMix64 hash)."""
    bits = np.uint64(key) + np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ bits >> np.uint64(31))  # type: ignore[return-value]


@subroutine
def either_way(key: int, number: int) -> float:
    """Anything from -1 to 1."""
    return mix(key, number) / 2.0**63


@subroutine
def shuffle(order: Offsets, rows: int, key: int) -> None:
    """Fill `order` with the numbers below `rows`, each order as likely as any other."""
    for i in range(rows):
        j = (mix(key, i) & 0xFFFFFFFF) * (i + 1) >> 32
        order[i] = order[j]
        order[j] = i
