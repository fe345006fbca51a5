"""What the tab's pages share."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFrame, QSpinBox

from playground.analysis.inside.functions import activation_of
from playground.analysis.names import INPUT, shape_of
from playground.data import Dataset
from playground.data.notes import counted
from playground.experiment import Blueprint, shape_text
from playground.run import Snapshot
from playground.ui.controls.forms import spelling
from playground.ui.controls.widgets import describe, label, row, set_kind
from playground.ui.views.view import View


class Counter(QFrame):
    """Picks one of several things. It counts from 0, shows the count from 1, and hides if there is no choice."""

    def __init__(self, name: str, help: str, picked: Callable[[int], None]) -> None:
        super().__init__()
        set_kind(self, "pill")
        self._noun, self._box = label(name, "caption"), QSpinBox()
        self._box.setWrapping(True)
        self._box.setKeyboardTracking(False)
        describe(self._box, name, help)
        self._box.valueChanged.connect(lambda number: picked(number - 1))
        self.setLayout(row(self._noun, self._box, gap=4, margins=(8, 0, 0, 0)))
        self._shown: tuple[str, int, int] | None = None

    def display(self, noun: str, index: int, total: int) -> None:
        if (noun, index, total) != self._shown:  # or a number could not be typed while training runs
            self._shown = noun, index, total
            self._noun.setText(noun)
            self._box.setAccessibleName(noun)
            with QSignalBlocker(self._box):
                self._box.setRange(1, total)
                self._box.setSuffix(f" of {total:,}")
                self._box.setValue(index + 1)
            self.setVisible(total > 1)


class InsideView(View):
    """A view of the network at work on its data."""

    def look(self, dataset: Dataset, snapshot: Snapshot) -> None:
        """Take the hint away once there is something to show."""
        raise NotImplementedError

    def refresh(self) -> None:
        workspace = self.workspace
        if workspace.dataset and workspace.snapshot and not workspace.obstacle:
            self.look(workspace.dataset, workspace.snapshot)
        elif workspace.data_error and not workspace.unpainted:
            self.hint("Looking inside needs the data, which could not be loaded.")
        elif workspace.obstacle or not workspace.dataset or workspace.engine_progress is not None:
            self.hint(workspace.obstacle or "Preparing the network…")


def about_layer(blueprint: Blueprint, layer: int) -> str:
    if layer == INPUT:
        return shape_text(shape) if len(shape := shape_of(blueprint, layer)) > 1 else counted(shape[0], "number")
    title = blueprint.layers[layer].layer.title.replace("Convolution", "Conv")
    function = activation_of(blueprint, layer)
    return title if function == "linear" else f"{title} · {spelling(function)}"
