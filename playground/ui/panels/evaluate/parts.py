"""The choice of rows to judge the network on, with a line on what each kind is for."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from playground.data import Dataset, Part
from playground.ui import theme
from playground.ui.controls.widgets import Segments, label, row, tooltip
from playground.ui.state.trainer import parts_of
from playground.ui.state.workspace import Workspace

PURPOSES = {
    "Validation": "Held back, to choose settings by.",
    "Training": "The network has learned from these rows, so they flatter it.",
    "Test": "Look once, at the end: settings chosen to suit these rows would flatter the final score.",
}
KEPT_FOR_LAST = " Test rows are kept for last, so that their score is fair."
ONLY_TRAINING = "No rows are held back, so these are the rows that the network learns from."
UNTRAINED = "The network is still untrained. Press Train, and watch these change."
DIVERGED = "Training has diverged, so these mean little. The Train tab says what to change."


class PartChoice(QWidget):
    """Each look at the test rows takes a click of its own: they give way as soon as the network changes."""

    def __init__(self, workspace: Workspace, changed: Callable[[], None]) -> None:
        super().__init__()
        self._workspace, self._changed = workspace, changed
        self._switch = Segments(PURPOSES, self._choose)
        for name, chip in self._switch.chips.items():
            chip.setAccessibleName(f"{name} rows")
        self.why = label(kind="caption", wrap=True)
        self.why.setFixedHeight(30)
        self.setLayout(row(self._switch, (self.why, 1), gap=theme.GAP))
        self._chosen, self._chosen_at = "Validation", self._moment()

    def reset(self) -> None:
        self._chosen = "Validation"

    def settle(self, dataset: Dataset) -> Part:
        """Show which rows are in force now, and give them."""
        parts, playing, snapshot = parts_of(dataset), self._workspace.frame.playing, self._workspace.snapshot
        if self._chosen == "Test" and (playing or self._moment() != self._chosen_at):
            self.reset()
        for name, chip in self._switch.chips.items():
            must_pause = name == "Test" and playing
            purpose = "Pause to look at them." if must_pause else PURPOSES[name]
            help = f"{len(parts[name]):,} rows. {purpose}" if name in parts else "This data has no such rows."
            chip.setEnabled(name in parts and not must_pause)
            chip.setToolTip(tooltip(help))
        shown = self._chosen if self._chosen in parts else "Training"
        self._switch.chips[shown].setChecked(True)
        purpose = PURPOSES[shown] + KEPT_FOR_LAST * (shown == "Validation" and "Test" in parts)
        if snapshot and snapshot.status == "diverged":
            purpose = DIVERGED
        elif snapshot and not snapshot.step and shown != "Test":
            purpose = UNTRAINED
        elif len(parts) == 1:
            purpose = ONLY_TRAINING
        self.why.setText(purpose)
        return parts[shown]

    def _choose(self) -> None:
        self._chosen, self._chosen_at = self._switch.chosen, self._moment()
        self._changed()

    def _moment(self) -> tuple[int, int]:
        snapshot = self._workspace.snapshot
        return self._workspace.frame.generation, snapshot.step if snapshot else 0
