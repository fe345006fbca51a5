"""A run as it stood at one moment."""

from dataclasses import dataclass, replace
from typing import Literal

from playground.model import Curve, Model
from playground.run.changes import changes_between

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
    timeline: tuple[Snapshot, ...] = ()  # the moments kept so far, oldest first. Training can carry on from each

    @property
    def has_untried_settings(self) -> bool:
        """Whether live settings have been changed since the last step. Only a timeline can tell."""
        return bool(self.timeline) and any(
            changes_between(self.timeline[-1].model.experiment, self.model.experiment, 0)
        )

    def rewound(self, index: int) -> Snapshot:
        """One of its moments, with the timeline up to there."""
        return replace(self.timeline[index], timeline=self.timeline[: index + 1])
