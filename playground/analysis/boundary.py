"""From a grid of class probabilities to a picture of the regions, and the lines between them."""

import numpy as np
from numpy.typing import NDArray

from playground.data.column import Floats


def shade(probabilities: NDArray[np.floating], colours: Floats, background: Floats) -> NDArray[np.uint8]:
    """Each place takes its likeliest class's colour, the more strongly the further that class leads."""
    ranked = np.sort(probabilities, axis=-1)
    strength = 0.05 + 0.26 * (ranked[..., -1:] - ranked[..., -2:-1]).clip(0, 1)
    picture: NDArray[np.uint8] = (background + strength * (colours - background)[probabilities.argmax(-1)]).astype(
        np.uint8
    )
    return picture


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
