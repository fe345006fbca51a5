"""Drawings that are no digit. Each kind makes this many, of a complexity that it picks at random."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import RandomState

from playground.data.digits.penmanship.hand import Paths, joined, scatter, spline

Kind = Callable[[int, RandomState], Paths]


def anywhere(random: RandomState, *shape: int) -> np.ndarray:
    return random.rand(*shape) + 1j * random.rand(*shape)


def turned(paths: Paths, random: RandomState) -> Paths:
    """Squashed and turned at random."""
    points, down = paths
    each = (len(points), 1)
    points = points.real + 1j * points.imag * random.uniform(0.7, 1, each)
    return points * np.exp(1j * random.uniform(0, math.tau, each)), down


def tangle(count: int, random: RandomState) -> Paths:
    turns = random.randint(8, 20)
    return joined([anywhere(random, count, turns) @ spline(turns)])


def jagged(count: int, random: RandomState) -> Paths:
    return joined([anywhere(random, count, random.randint(7, 20))])


def wander(count: int, random: RandomState) -> Paths:
    walk = scatter(random, count, random.randint(20, 100)).cumsum(axis=1)
    return joined(
        [walk.real / np.ptp(walk.real, axis=1)[:, None] + 1j * walk.imag / np.ptp(walk.imag, axis=1)[:, None]]
    )


def zigzag(count: int, random: RandomState) -> Paths:
    steps = np.arange(random.randint(7, 18))
    points = steps / len(steps) + 1j * (steps % 2) * random.uniform(0.4, 1.2, (count, 1))
    return joined([points + 0.06 * scatter(random, count, len(steps))])


def coil(count: int, random: RandomState) -> Paths:
    """Loops that drift, as in crossing something out, or shrink into a spiral."""
    t, each = np.linspace(0, 1, 70), (count, 1)
    drift = random.uniform(1.2, 4, each) * (random.rand(*each) < 0.6)
    radius = np.where(drift, 1, 1 - 0.95 * t)
    return joined([radius * np.exp(1j * math.tau * t * random.uniform(2.7, 6, each)) + drift * t])


def sticks(count: int, random: RandomState) -> Paths:
    bends = random.randint(2, 4)
    return joined([anywhere(random, count, bends) @ spline(bends) for _ in range(random.randint(4, 9))])


def blot(count: int, random: RandomState) -> Paths:
    """Gone over until it is filled in."""
    shape = (count, random.randint(25, 70))
    return joined([random.rand(*shape) ** 0.3 * np.exp(1j * math.tau * random.rand(*shape))])


def dots(count: int, random: RandomState) -> Paths:
    return joined([anywhere(random, count, 1).repeat(2, axis=1) for _ in range(random.choice([1, 1, 2, 3, 6, 12]))])


KINDS: dict[Kind, float] = {
    tangle: 0.22,
    jagged: 0.16,
    wander: 0.16,
    zigzag: 0.1,
    coil: 0.12,
    sticks: 0.14,
    blot: 0.07,
    dots: 0.03,
}
