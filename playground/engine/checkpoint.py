"""A moment of training, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Arrays = dict[str, np.ndarray]  # by names such as "0.weight"; the output is the last layer


@dataclass(frozen=True)
class Checkpoint:
    """All that training needs to carry on bit for bit."""

    step: int
    epoch: int
    row: int  # rows of this epoch that have been learned from
    weights: Arrays
    moments: Sequence[Arrays]
