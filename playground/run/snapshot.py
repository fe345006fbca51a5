"""A run as it stood at one moment."""

from dataclasses import dataclass, replace
from typing import Literal

from playground.model import Curve, Model

Status = Literal["ready", "finished", "stopped early", "diverged"]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """It shares nothing that the run will change."""

    step: int
    epoch: float
    end_epoch: int
    status: Status
    learning_rate: float  # after the schedule
    train_seconds: float
    model: Model  # its experiment has the live settings of the time
    train: Curve
    validation: Curve | None
    timeline: tuple["Snapshot", ...] = ()  # the moments kept so far, oldest first. Training can carry on from each

    def rewound(self, index: int) -> "Snapshot":
        """One of its moments, with the timeline up to there."""
        return replace(self.timeline[index], timeline=self.timeline[: index + 1])
