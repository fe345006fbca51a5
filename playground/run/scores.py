"""How well the current weights do on a part of the data."""

import math
from dataclasses import dataclass

import numpy as np

from playground.data import Encoding


@dataclass(frozen=True)
class Scores:
    cost: float  # without penalties
    accuracy: float | None = None
    rmse: float | None = None  # in the target's units
    r2: float | None = None  # None too where the targets are all the same

    @classmethod
    def of(cls, cost: float, mark: float, encoding: Encoding, targets: np.ndarray | None = None) -> Scores:
        """`mark` is the accuracy, or else the mean squared error of the scaled targets."""
        if encoding.classes:
            return cls(cost, accuracy=mark)
        variance = 0 if targets is None else float(targets.var(dtype=np.float64))
        return cls(cost, rmse=math.sqrt(mark) * encoding.target_spread, r2=1 - mark / variance if variance else None)

    @property
    def score(self) -> float:
        """The one that curves show."""
        return self.rmse if self.rmse is not None else self.accuracy or 0.0

    def as_json(self) -> dict[str, float | None]:
        names = ("cost", "accuracy") if self.rmse is None else ("cost", "rmse", "r2")
        values = {name: getattr(self, name) for name in names}
        return {name: value if value is not None and math.isfinite(value) else None for name, value in values.items()}
