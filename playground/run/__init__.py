"""An experiment being trained."""

from playground.model import Curve
from playground.run.run import Run
from playground.run.scores import Scores
from playground.run.snapshot import Snapshot, Status

__all__ = ["Curve", "Run", "Scores", "Snapshot", "Status"]
