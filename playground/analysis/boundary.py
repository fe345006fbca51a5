"""From a grid of answers to a picture, and the lines between its regions."""

import numpy as np
from numpy.typing import NDArray

from playground.data.tables.column import Floats


def shade(
    probabilities: NDArray[np.floating], colours: Floats, background: Floats, hard: bool = False
) -> NDArray[np.uint8]:
    """Each place takes its likeliest class's colour, and unless `hard`, more strongly the further it leads."""
    best = second = np.zeros(probabilities.shape[:-1])
    for chances in np.moveaxis(probabilities, -1, 0):
        best, second = np.maximum(best, chances), np.maximum(second, np.minimum(best, chances))
    strength = 0.31 if hard else 0.05 + 0.26 * (best - second).clip(0, 1)[..., None]
    picture: Floats = background + strength * (colours - background)[probabilities.argmax(-1)]
    return picture.astype(np.uint8)


def tint(shares: NDArray[np.floating], below: Floats, zero: Floats, above: Floats) -> NDArray[np.uint8]:
    """A colour for each number, on a scale from -1 through 0 to 1."""
    scale = np.concatenate([np.linspace(below, zero, 128)[:-1], np.linspace(zero, above, 128)]).astype(np.uint8)
    picture: NDArray[np.uint8] = scale.take((np.nan_to_num(shares).clip(-1, 1) * 127 + 127.5).astype(np.intp), axis=0)
    return picture


def contours(heights: NDArray[np.floating], levels: Floats, xs: Floats, ys: Floats) -> Floats:
    """Where the heights cross these evenly spaced levels, as `borders` gives them."""
    middles = np.append(levels, 2 * levels[-1] - levels[-2]) - (levels[1] - levels[0]) / 2
    return borders(-((heights[..., None] - middles) ** 2), xs, ys)


def borders(probabilities: NDArray[np.floating], xs: Floats, ys: Floats) -> Floats:
    """Where the likeliest class changes, as segments × their two ends × (x, y). This is marching squares."""
    winner = probabilities.argmax(-1)
    first = winner[:-1, :-1]
    rows, columns = np.nonzero((first != winner[:-1, 1:]) | (first != winner[1:, :-1]) | (first != winner[1:, 1:]))
    # The corners of each square that a border runs through, going round it, and for each the corner that follows.
    here = (np.add.outer(rows, [0, 0, 1, 1]), np.add.outer(columns, [0, 1, 1, 0]))
    there = (np.roll(here[0], -1, axis=1), np.roll(here[1], -1, axis=1))
    ours, theirs = winner[here], winner[there]
    crossed = ours != theirs
    lead = probabilities[(*here, ours)] - probabilities[(*here, theirs)]
    lag = probabilities[(*there, theirs)] - probabilities[(*there, ours)]
    share = (lead / np.maximum(lead + lag, 1e-30))[..., None]
    start, end = (np.stack([xs[corner[1]], ys[corner[0]]], axis=-1) for corner in (here, there))
    crossings = start + share * (end - start)
    # Joining each crossing to the middle of them all also serves a square where three classes meet.
    middles = (crossings * crossed[..., None]).sum(axis=1, keepdims=True) / crossed.sum(axis=1)[:, None, None]
    segments: Floats = np.stack([crossings, np.broadcast_to(middles, crossings.shape)], axis=2)[crossed]
    return segments
