"""Pen strokes as a picture, made the way MNIST's were: fitted to a box, at one pen width, and centred by mass."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playground.errors import InputError
from playground.experiment import Shape

Strokes = Iterable[ArrayLike]  # each a list of (x, y) points, with y down

# As shares of the picture's side, which in MNIST is 28 pixels.
BOX = 20 / 28
PEN = 2.6 / 28


def render(strokes: Strokes, shape: Shape = (28, 28, 1), pen: float = PEN) -> NDArray[np.uint8]:
    """Light ink on black. Where the drawing lies, its size and the order of its strokes make no difference."""
    height, width, channels = shape
    lines, side = _lines(strokes), min(height, width)
    points = np.concatenate(lines)
    low, high = points.min(axis=0), points.max(axis=0)
    scale = (BOX - pen) * side / (np.max(high - low) or 1)
    lines = [_thinned((line - (low + high) / 2) * scale) for line in lines]
    starts = np.concatenate([line[:-1] for line in lines])
    ends = np.concatenate([line[1:] for line in lines])

    xs, ys = np.meshgrid(np.arange(width) - (width - 1) / 2, np.arange(height) - (height - 1) / 2)
    ink = _ink(xs, ys, starts, ends, pen * side)
    mass = ink.sum() or 1
    # MNIST's centre of mass is pixel 14 of 0 to 27: half a pixel past the middle.
    ink = _ink(xs + (ink * xs).sum() / mass - 0.5, ys + (ink * ys).sum() / mass - 0.5, starts, ends, pen * side)
    return np.full((height, width, channels), np.rint(255 * ink[..., None]), np.uint8)


def _lines(strokes: Strokes) -> list[np.ndarray]:
    try:
        lines = [line for line in (np.asarray(stroke, np.float64) for stroke in strokes) if line.size]
    except (TypeError, ValueError):
        lines = [np.empty(0)]
    if not all(line.ndim == 2 and line.shape[1] == 2 and np.isfinite(line).all() for line in lines):
        raise InputError("A drawing is a list of strokes, each a list of (x, y) points.")
    if not lines:
        raise InputError("The drawing is empty.")
    return lines


def _thinned(line: np.ndarray) -> np.ndarray:
    """At least two points, and about four to the pixel at most: a slow hand leaves far more than show."""
    travelled = np.cumsum(np.hypot(*np.diff(line, axis=0, prepend=line[:1]).T))
    return line[[*np.unique(np.floor(4 * travelled), return_index=True)[1], -1]]


def _ink(xs: np.ndarray, ys: np.ndarray, starts: np.ndarray, ends: np.ndarray, pen: float) -> np.ndarray:
    """How much of the pixel at each (x, y) the pen covers, going by its distance from the nearest segment."""
    nearest = np.full(xs.shape, np.inf, np.float32)
    for block in range(0, len(starts), 64):
        x0, y0, x1, y1 = np.hstack([starts, ends])[block : block + 64].T.astype(np.float32)[..., None, None]
        dx, dy, px, py = x1 - x0, y1 - y0, xs.astype(np.float32) - x0, ys.astype(np.float32) - y0
        along = ((px * dx + py * dy) / np.maximum(dx * dx + dy * dy, 1e-12)).clip(0, 1)
        nearest = np.minimum(nearest, ((px - along * dx) ** 2 + (py - along * dy) ** 2).min(axis=0))
    coverage: np.ndarray = (pen / 2 + 0.5 - np.sqrt(nearest)).clip(0, 1)
    return coverage
