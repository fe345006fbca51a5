"""Fewer points for a curve that is drawn many times a second."""

import numpy as np
from numpy.typing import NDArray


def thinned(values: NDArray[np.floating], most: int) -> NDArray[np.intp]:
    """The places to keep: both ends, and the highest and lowest of each stretch, so that no spike is hidden."""
    if len(values) <= most:
        return np.arange(len(values))
    # A power of two keeps the stretches still while the curve grows.
    width = 2 ** int(np.ceil(np.log2(2 * len(values) / (most - 2))))
    stretches = np.pad(values, (0, -len(values) % width), mode="edge").reshape(-1, width)
    starts = np.arange(len(stretches)) * width
    return np.unique(np.r_[0, starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1), len(values) - 1])
