"""Pen strokes as a picture, made the way MNIST's were: fitted to a box, at one pen width, and centred by mass.

A pixel's ink depends only on its distance from the nearest stroke, so neither the order and direction of the strokes
nor the number of points along them can change it.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playground.errors import InputError
from playground.experiment import Shape

Strokes = Iterable[ArrayLike]  # each a list of (x, y) points, with y down
Ink = NDArray[np.uint8]  # light on black; height × width, or a stack of those
Box = tuple[float, float, float, float]  # left, top, width and height

# As shares of the picture's side, which in MNIST is 28 pixels.
BOX = 20 / 28
PEN = 2.2 / 28

MAX_POINTS = 100_000

_SPECK = 0.03  # of the drawing's size
_PIXELS_AT_ONCE = 65_536  # few enough to stay in the processor's cache


def render(strokes: Strokes, shape: Shape = (28, 28, 1)) -> Ink:
    """What a network is given. Where the drawing lies, its size and how it was drawn make no difference."""
    return with_channels(centred(fit_strokes(strokes, shape)), shape)


def fit_strokes(strokes: Strokes, shape: Shape) -> Ink:
    points, down = _path(_without_specks(as_lines(strokes)))
    return fit_paths(points[None], down[None], np.array([PEN]), shape)[0]  # type: ignore[no-any-return]


def shrink_strokes(strokes: Strokes, shape: Shape, canvas: Box, pen: float) -> Ink:
    """The whole canvas at the picture's size, with no normalisation. The pen's width is in the canvas's units."""
    points, down = _path(as_lines(strokes))
    scale = np.array([shape[1] / canvas[2], shape[0] / canvas[3]])
    points = ((points - canvas[:2]) * scale - 0.5).clip(-max(shape), 2 * max(shape))
    return _inked(points[None], down[None], np.array([min(pen * scale.min(), max(shape))]), shape)[0]  # type: ignore[no-any-return]


def fit_paths(points: np.ndarray, down: np.ndarray, pens: np.ndarray, shape: Shape) -> Ink:
    """Many drawings at once: drawings × points × 2, whether the pen is down from each point to the next, and pens."""
    low, high = points.min(axis=1, keepdims=True), points.max(axis=1, keepdims=True)
    size, side = (high - low).max(axis=2, keepdims=True), min(shape[:2])
    points = (points - low - (high - low) / 2) / np.where(size > 0, size, 1) * (BOX - pens[:, None, None]) * side
    return _inked(points + (np.array(shape[1::-1], points.dtype) - 1) / 2, down, pens * side, shape)


def centred(ink: Ink) -> Ink:
    """Moved by whole pixels until the centre of mass is where MNIST has it, at pixel 14 of 0 to 27."""
    stack = ink.reshape(-1, *ink.shape[-2:])
    count, height, width = stack.shape
    # The odd thousandth keeps a symmetrical drawing from a tie.
    starts = (centre_of_mass(stack) + np.array([[height], [width]]) / 2 + 0.501).astype(np.intp)
    padded = np.pad(stack, ((0, 0), (height, height), (width, width)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (height, width), (1, 2))
    return windows[np.arange(count), *starts].reshape(ink.shape)  # type: ignore[no-any-return]


def centre_of_mass(stack: Ink) -> np.ndarray:
    """The rows, then the columns."""
    profiles = stack.sum(axis=2, dtype=float), stack.sum(axis=1, dtype=float)
    return np.array([ink @ np.arange(ink.shape[1]) / ink.sum(axis=1).clip(1) for ink in profiles])


def with_channels(ink: Ink, shape: Shape) -> Ink:
    return np.repeat(ink[..., None], shape[2], axis=-1)


def erase(strokes: Strokes, centre: tuple[float, float], radius: float) -> list[list[tuple[float, float]]]:
    """The strokes less whatever lies within this circle. One that crosses it is cut in two at its edge."""
    kept = []
    for line in as_lines(strokes, may_be_empty=True):
        offsets, steps = line - centre, np.diff(line, axis=0)
        outside = np.hypot(*offsets.T) >= radius
        # Each step is inside the circle between the two roots of a quadratic.
        a, b = (steps**2).sum(axis=1).clip(1e-18), (offsets[:-1] * steps).sum(axis=1)
        root = np.sqrt((b**2 - a * ((offsets[:-1] ** 2).sum(axis=1) - radius**2)).clip(0))
        enters, leaves = ((-b - root) / a).clip(0, 1), ((-b + root) / a).clip(0, 1)
        pieces, head, start = [], line[:0], 0
        for cut in np.flatnonzero((leaves - enters > 1e-9) | ~outside[:-1] | ~outside[1:]).tolist():
            if outside[cut]:
                pieces.append(np.vstack([head, line[start : cut + 1], line[cut] + enters[cut] * steps[cut]]))
            head, start = line[cut] + leaves[cut] * steps[cut], cut + 1
        if outside[-1]:
            pieces.append(np.vstack([head, line[start:]]))
        # A crumb on the circle's edge would be invisible, and still count towards the drawing's size.
        whole = (piece for piece in pieces if not start or np.ptp(piece, axis=0).max() > radius / 100)
        kept += [[(x, y) for x, y in piece.tolist()] for piece in whole]
    return kept


def as_lines(strokes: Strokes, may_be_empty: bool = False) -> list[np.ndarray]:
    """Each stroke that has any points, as an array of them."""
    try:
        lines = [line for line in (np.asarray(stroke, np.float64) for stroke in strokes) if line.size]
    except TypeError, ValueError, OverflowError:
        lines = [np.empty(0)]
    if not all(line.ndim == 2 and line.shape[1] == 2 and abs(line).max() < 1e300 for line in lines):
        raise InputError("A drawing is a list of strokes, each a list of (x, y) points.")
    if not lines and not may_be_empty:
        raise InputError("The drawing is empty.")
    if (points := sum(map(len, lines))) > MAX_POINTS:
        raise InputError(f"The drawing has {points:,} points; the limit is {MAX_POINTS:,}.")
    return lines


def _without_specks(lines: list[np.ndarray]) -> list[np.ndarray]:
    """A stray tap, well away from the rest, would otherwise shrink the drawing to make room for itself."""
    points, starts = np.concatenate(lines), np.cumsum([0, *map(len, lines[:-1])])
    lows, highs = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    sizes = (highs - lows).max(axis=1)
    large = sizes >= _SPECK * sizes.max()
    low, high = lows[large].min(axis=0), highs[large].max(axis=0)
    size = (high - low).max()
    far = np.maximum(low - highs, lows - high).max(axis=1) > size / 2
    if not size or sizes[far].sum() > 2 * _SPECK * size:
        return lines
    return [line for line, stray in zip(lines, far, strict=True) if not stray]


def _path(lines: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """All the points, and whether the pen is down from each to the next. A lone point is doubled, to leave a dot."""
    lines = [line if len(line) > 1 else line[[0, 0]] for line in lines]
    down = np.ones(sum(map(len, lines)), bool)
    down[np.cumsum([len(line) for line in lines]) - 1] = False
    return np.concatenate(lines), down[:-1]


def _inked(points: np.ndarray, down: np.ndarray, pens: np.ndarray, shape: Shape) -> Ink:
    """Steps are cut into short pieces, so that each need look only at a small window of the pixels around it."""
    height, width = shape[:2]
    reach = float(pens.max()) / 2 + 0.5
    window = math.ceil(2.4 * reach + 0.6)
    owners, starts, steps = np.nonzero(down)[0], points[:, :-1][down].T, np.diff(points, axis=1)[down].T
    cuts = (abs(steps).max(axis=0) / (window - 2 * reach)).astype(np.intp) + 1
    owners, starts, steps = (a.repeat(cuts, axis=-1) for a in (owners, starts, steps / cuts.astype(steps.dtype)))
    starts += steps * (np.arange(len(owners)) - (np.cumsum(cuts) - cuts).repeat(cuts))
    last = np.array([[width - 1], [height - 1]], starts.dtype)
    corners = np.ceil(np.minimum(starts, starts + steps) - reach).clip(0, last)

    nearest = np.full((len(points), height + window, width + window), np.inf, points.dtype)  # squared distances
    across, stride = np.arange(window, dtype=points.dtype)[:, None], width + window
    within = (np.arange(window)[:, None] * stride + np.arange(window))[..., None]
    firsts = (owners * (height + window) + corners[1].astype(np.intp)) * stride + corners[0].astype(np.intp)
    offsets, at_once = corners - starts, 1 + _PIXELS_AT_ONCE // window**2
    for first in range(0, len(owners), at_once):
        some = slice(first, first + at_once)
        (dx, dy), x, y = steps[:, some], offsets[0, some] + across, (offsets[1, some] + across)[:, None]
        length = np.maximum(dx * dx + dy * dy, 1e-20)
        along = (x * (dx / length) + y * (dy / length)).clip(0, 1)
        squares = (x - along * dx) ** 2 + (y - along * dy) ** 2
        np.minimum.at(nearest.reshape(-1), (firsts[some] + within).ravel(), squares.ravel())
    pens = pens[:, None, None]
    coverage = (pens / 2 + 0.5 - np.sqrt(nearest[:, :height, :width])).clip(0, np.minimum(pens, 1))
    return (255 * coverage + 0.501).astype(np.uint8)  # type: ignore[no-any-return]
