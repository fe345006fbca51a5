"""The rows that live views draw. Test rows are never among them: they are only reported."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.data import Dataset, Part

MOST_ROWS = 800


@dataclass(frozen=True, eq=False)
class ShownRows:
    inputs: NDArray[Any]
    plain: NDArray[Any]  # as `Part.plain`
    targets: NDArray[np.float32]
    held_back: NDArray[np.bool_]  # a validation row
    total: int  # of which these are a sample


def shown_rows(dataset: Dataset, choose: Callable[[Part], NDArray[np.bool_]] | None = None) -> ShownRows:
    """Those that are chosen, or else an even sample."""
    parts = [part for part in (dataset.train, dataset.validation) if part is not None]
    total = sum(map(len, parts))
    chosen = [(part, choose(part) if choose else slice(None, None, -(-total // MOST_ROWS))) for part in parts]
    return ShownRows(
        np.concatenate([part.inputs[rows] for part, rows in chosen]),
        np.concatenate([part.plain[rows] for part, rows in chosen]),
        np.concatenate([part.targets[rows] for part, rows in chosen]),
        np.concatenate([np.full(len(part.targets[rows]), part is not dataset.train) for part, rows in chosen]),
        total,
    )


def padded_range(values: NDArray[np.number], share: float = 0.08) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    margin = (high - low) * share or abs(high) * share or 1
    return low - margin, high + margin
