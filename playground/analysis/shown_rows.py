"""The rows that live views draw. Test rows are never among them: they are only reported."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.data import Dataset

MOST_ROWS = 800


@dataclass(frozen=True, eq=False)
class ShownRows:
    inputs: NDArray[Any]
    plain: NDArray[Any]  # as `Part.plain`
    targets: NDArray[np.float32]
    held_back: NDArray[np.bool_]  # a validation row
    total: int  # of which these are a sample


def shown_rows(dataset: Dataset) -> ShownRows:
    parts = [part for part in (dataset.train, dataset.validation) if part]
    total = sum(map(len, parts))
    every = -(-total // MOST_ROWS)
    return ShownRows(
        np.concatenate([part.inputs[::every] for part in parts]),
        np.concatenate([part.plain[::every] for part in parts]),
        np.concatenate([part.targets[::every] for part in parts]),
        np.concatenate([np.full(len(part.targets[::every]), part is not dataset.train) for part in parts]),
        total,
    )


def padded_range(values: NDArray[np.number], share: float = 0.08) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    margin = (high - low) * share or abs(high) * share or 1
    return low - margin, high + margin
