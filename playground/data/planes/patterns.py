"""The shapes of the generated sets, before any noise.

Each takes every point's class, the number of classes, and two numbers from 0 to 1 for each point, drawn at random.
It gives two columns: x1 and x2 for classes, x1 and y for the curve; or three for the surface: x1, x2 and y.
"""

from collections.abc import Callable

import numpy as np

from playground.data.tables.column import Floats, Indices

Pattern = Callable[[Indices, int, Floats, Floats], Floats]

REACH = 5.0  # from the middle of the plane


def circles(labels: Indices, classes: int, along: Floats, across: Floats) -> Floats:
    """Rings as wide as the gaps between them, filled evenly."""
    width = REACH / (2 * classes - 1)
    inner, outer = 2 * labels * width, (2 * labels + 1) * width
    return _polar(np.sqrt(inner**2 + across * (outer**2 - inner**2)), along)


def moons(labels: Indices, classes: int, along: Floats, across: Floats) -> Floats:
    """Arches and bowls in turn, each hooked into the one before."""
    spacing = 1.0 if classes == 2 else 1.25  # in radii; with more classes, the arches must clear each other
    radius, upward = 1.9 * REACH / (2 + (classes - 1) * spacing), 1 - 2 * (labels % 2)
    x, y = _polar(radius * (0.92 + 0.16 * across), along / 2).T
    return np.column_stack([x + (labels - (classes - 1) / 2) * spacing * radius, upward * (y / radius - 0.25) * REACH])


def quadrants(labels: Indices, classes: int, along: Floats, across: Floats) -> Floats:
    """Opposite slices of a square share a class. With two classes, that is XOR."""
    opposite, share = np.divmod(2 * along, 1)
    start = (labels + classes * opposite) / (2 * classes)
    direction = _polar(np.ones(len(labels)), start + share / (2 * classes))
    inside = direction / np.abs(direction).max(axis=1, keepdims=True) * (REACH - 0.5) * np.sqrt(across)[:, None]
    parted: Floats = inside + _polar(np.full(len(labels), 0.25 * classes), start + 1 / (4 * classes))
    return parted


def blobs(labels: Indices, classes: int, along: Floats, across: Floats) -> Floats:
    """Gaussian clouds, by Box and Muller's transform, set round a circle."""
    centres = _polar(np.full(len(labels), 2.7 + 0.15 * classes), 1 / 8 + labels / classes)
    return centres + _polar((1 - 0.08 * classes) * np.sqrt(-2 * np.log1p(-across)), along)


def spirals(labels: Indices, classes: int, along: Floats, across: Floats) -> Floats:
    """The more arms, the fewer turns, so that there is room between them."""
    outwards = along**0.7  # the outer turns are longer, so they get more of the points
    return _polar(0.35 + (REACH - 0.35) * outwards, labels / classes + outwards * 3.2 / classes)


def curve(labels: Indices, classes: int, along: Floats, across: Floats) -> Floats:
    x = REACH * (2 * along - 1)
    return np.column_stack([x, 2.5 * np.sin(x) + 0.4 * x])


def surface(labels: Indices, classes: int, along: Floats, across: Floats) -> Floats:
    """Two hills and two hollows."""
    x1, x2 = REACH * (2 * along - 1), REACH * (2 * across - 1)
    bumps = [(2.5, 2.0, 5.0), (-2.5, -2.5, 3.5), (-2.0, 2.5, -5.0), (2.5, -2.5, -3.5)]
    y = sum(height * np.exp(-((x1 - a) ** 2 + (x2 - b) ** 2) / 6) for a, b, height in bumps)
    return np.column_stack([x1, x2, y])


def _polar(radius: Floats, turns: Floats) -> Floats:
    return np.column_stack([radius * np.cos(2 * np.pi * turns), radius * np.sin(2 * np.pi * turns)])
