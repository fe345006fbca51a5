"""A hand that writes in a given style, never twice alike."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.random import RandomState

from playground.data.digits.penmanship.styles import STYLES

Paths = tuple[np.ndarray, np.ndarray]  # drawings × points as x + yi, and whether the pen is down after each point

_CHOICE = re.compile(r"\(([^()]*)\)")
_COPIES = 8  # of one set of choices, which are written together for speed


def written(digit: int, count: int, random: RandomState) -> Iterator[Paths]:
    """This many of a digit, a few at a time, in a box about 1 high."""
    weights, styles = zip(*STYLES[digit], strict=True)
    for start in range(0, count, _COPIES):
        style = styles[random.choice(len(styles), p=np.array(weights) / sum(weights))]
        while choice := _CHOICE.search(style):
            options = choice[1].split("|")
            style = style.replace(choice[0], options[random.randint(len(options))], 1)
        copies = min(_COPIES, count - start)
        yield joined([_stroke(stroke, copies, random) for stroke in style.split("/")])


def joined(strokes: list[np.ndarray]) -> Paths:
    points = np.hstack(strokes)
    down = np.ones(points.shape, bool)
    down[:, np.cumsum([stroke.shape[1] for stroke in strokes]) - 1] = False
    return points, down


def scatter(random: RandomState, *shape: int) -> np.ndarray:
    return random.normal(size=shape) + 1j * random.normal(size=shape)


@cache
def spline(count: int, corners: tuple[int, ...] = ()) -> np.ndarray:
    """The matrix that turns this many points into a Catmull-Rom curve through them, with four steps between each."""
    points, t = np.eye(count), np.arange(4)[:, None] / 4
    pieces = []
    for i in range(count - 1):
        chord = points[i + 1] - points[i]
        leaving = chord if i in (0, *corners) else (points[i + 1] - points[i - 1]) / 2
        arriving = chord if i + 1 in (count - 1, *corners) else (points[i + 2] - points[i]) / 2
        pieces.append(points[i] + t * chord + t * (1 - t) * ((1 - t) * (leaving - chord) + t * (chord - arriving)))
    return np.vstack([*pieces, points[-1:]]).T


def _stroke(text: str, copies: int, random: RandomState) -> np.ndarray:
    words = text.split()
    plan = np.array([complex(*map(float, word.rstrip("!").split(","))) for word in words]) / 10
    care = random.uniform(0.3, 1, (copies, 1))
    slips = 0.04 * scatter(random, copies, len(plan)) + 0.04 * scatter(random, copies, 1)
    points = plan + care * (slips.real + 0.7j * slips.imag)
    hooks = []
    for end, inner in ((0, 1), (-1, -2)):
        # The pen stops short or runs on, and may flick as it lands or lifts.
        step = points[:, end] - points[:, inner]
        points[:, end] += step / abs(step).clip(0.3) * random.normal(0, 0.06, copies)
        hooks.append(points[:, end] + 0.06 * scatter(random, copies) * (random.rand(copies) < 0.25))
    corners = tuple(i for i, word in enumerate(words) if word.endswith("!") and random.rand() < 0.75)
    if random.rand() < 0.06:  # in straight runs, as with a mouse
        corners = tuple(range(len(words)))
    return np.column_stack([hooks[0], points @ spline(len(plan), corners), hooks[1]])


def distorted(paths: Paths, random: RandomState) -> Paths:
    """With one writer's proportions and slant, and one device's jitter and skips."""
    points, down = paths
    count, length = points.shape

    def each(mean: float, spread: float) -> np.ndarray:
        return random.normal(mean, spread, (count, 1))

    x, y = points.real - 0.5, points.imag - 0.5
    x = x * (1 + each(0, 0.25) * y) + each(0, 0.2) * y * y  # wider at one end, and bowed
    y = y + each(0, 0.27) * y * y + each(-0.02, 0.06) * x  # a high or low waist, and rising bars
    x = x * np.exp(each(-0.4, 0.24).clip(-0.75, 0.15)) - each(0.12, 0.18) * y
    points = (x + 1j * y) * np.exp(1j * each(0, 0.05))
    points += scatter(random, count, length) * random.exponential(0.003, (count, 1))
    skipped = abs(np.arange(length) - random.uniform(0, 15 * length, (count, 1))) < 1
    return points, down & ~(skipped & (down.sum(axis=1, keepdims=True) > 20))
