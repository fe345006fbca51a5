"""What a model remembers of its training."""

from dataclasses import dataclass, field

import numpy as np

from playground.engine.checkpoint import Arrays
from playground.experiment import Value


@dataclass(frozen=True, eq=False)
class Curve:
    """A row of epochs, cost, score and seconds for each point."""

    points: np.ndarray = field(default_factory=lambda: np.empty((0, 4)))

    @property
    def epochs(self) -> np.ndarray:
        return self.points[:, 0]

    @property
    def cost(self) -> np.ndarray:
        return self.points[:, 1]

    @property
    def score(self) -> np.ndarray:
        """Accuracy from 0 to 1, or RMSE in the target's units."""
        return self.points[:, 2]

    @property
    def seconds(self) -> np.ndarray:
        return self.points[:, 3]

    def plus(self, *point: float) -> Curve:
        """With this as its last point, in the place of any at the same epoch."""
        return Curve(np.concatenate([self.before(point[0]).points, [point]]))

    def before(self, epoch: float, inclusive: bool = False) -> Curve:
        return Curve(self.points[: np.searchsorted(self.epochs, epoch, "right" if inclusive else "left")])


@dataclass(frozen=True)
class History:
    train: Curve = field(default_factory=Curve)
    validation: Curve | None = None

    def before(self, epoch: float, inclusive: bool = False) -> History:
        validation = self.validation and self.validation.before(epoch, inclusive)
        return History(self.train.before(epoch, inclusive), validation)


@dataclass(frozen=True)
class Best:
    """The lowest validation cost at the end of an epoch, for early stopping."""

    epoch: int
    cost: float
    weights: Arrays


class Change(Value):
    """A live setting that was changed during training; or "weights" or "points", changed by hand, with no values."""

    epoch: float
    setting: str  # as a [[try]] table names it, such as "learning_rate" or "layer.2.rate"
    before: int | float | str
    after: int | float | str


@dataclass(frozen=True)
class Record:
    step: int = 0
    epoch: int = 0
    row: int = 0  # rows of that epoch that have been learned from
    planned_epochs: int = 0  # what the schedule was laid out for
    train_seconds: float = 0.0
    history: History = field(default_factory=History)
    moments: tuple[Arrays, ...] = ()  # the optimiser's; left out where size matters
    best: Best | None = None
    changes: tuple[Change, ...] = ()
    end_epoch: int | None = None  # where the run ends, which training on moves past the experiment's epochs
    stopped_early: bool = False
    fingerprint: str = ""  # of the data that it was trained on
