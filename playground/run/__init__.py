"""An experiment being trained."""

from playground.model import Curve
from playground.run.run import Run, Snapshot, Status
from playground.run.scores import Scores

__all__ = ["Curve", "Run", "Scores", "Snapshot", "Status"]
