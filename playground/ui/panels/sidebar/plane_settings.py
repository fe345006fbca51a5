"""The controls that shape a generated set, and the switches for the inputs that are made from two numbers."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from playground.analysis.names import column_label
from playground.data.planes.plane import PLANES
from playground.data.terms import RECIPES
from playground.experiment import Control, Data
from playground.experiment.data import Term
from playground.ui import theme
from playground.ui.controls.wheel import WheelNeedsFocus
from playground.ui.controls.widgets import STRETCH, column, describe, frame, label, row, toggle
from playground.ui.state.workspace import Workspace

STOPS: dict[str, tuple[float, ...]] = {
    "noise": tuple(step / 50 for step in range(51)),
    "samples": (10, 20, 30, 40, 50, 75, 100, 150, 200, 300, 400, 500, 750, 1000, 1500, 2000, 3000, 5000, 10_000),
    "classes": (2, 3, 4, 5, 6),
}


class Slider(QSlider):
    """One drag is one step to undo."""

    def __init__(self, workspace: Workspace, control: Control) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(len(STOPS[control.name]) - 1)
        self.setPageStep(1)
        self._workspace, self._name, self._figure = workspace, control.name, label()
        self._dragged = False  # since it was pressed
        self._figure.setFont(theme.steady_font(11, theme.MEDIUM))
        describe(self, control.setting.label, control.setting.help)
        WheelNeedsFocus(self)
        self.captioned = frame(column(row(label(control.setting.label, "caption"), STRETCH, self._figure), self, gap=0))
        self.sliderPressed.connect(lambda: setattr(self, "_dragged", False))
        self.valueChanged.connect(self._edit)

    def display(self, data: Data) -> None:
        value, stops = getattr(data, self._name), STOPS[self._name]
        self._figure.setText(f"{value:,g}")
        self.blockSignals(True)
        self.setValue(min(range(len(stops)), key=lambda place: abs(stops[place] - value)))
        self.blockSignals(False)

    def _edit(self, place: int) -> None:
        amending, self._dragged = self._dragged and self.isSliderDown(), True
        data = self._workspace.experiment.data
        self._workspace.shape_data(data.replace(**{self._name: STOPS[self._name][place]}), amending)


class PlaneSettings(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._plain: list[Term] = []  # the inputs while none are chosen
        self._sliders = {each.name: Slider(workspace, each) for each in Data.controls() if each.name in STOPS}
        self._chips = {
            term: toggle(RECIPES[term].label(), "", partial(self._flip, term), "feature") for term in RECIPES
        }
        self._shapes = frame(
            row(*((each.captioned, 1) for each in self._sliders.values()), gap=14, margins=(2, 0, 2, 0))
        )
        self._features = frame(
            row(label("Inputs ", "caption"), *self._chips.values(), STRETCH, gap=3, margins=(2, 0, 0, 0))
        )
        self.setLayout(column(self._shapes, self._features, gap=5))
        self.hide()
        workspace.changed.connect(self._sync)

    def _sync(self) -> None:
        data, plotted = self._workspace.experiment.data, self._workspace.plotted
        plane = PLANES.get(data.source)
        for name, slider in self._sliders.items():
            slider.captioned.setVisible(bool(plane and name in plane.settings))
            slider.display(data)
        self._shapes.setVisible(plane is not None)
        if plotted or not self._workspace.loading:  # while a table is read anew, the chips stay where they are
            possible = plotted.encoding.possible_terms if plotted else []
            names = [column_label(each.name) for each in plotted.encoding.features] if plotted and possible else []
            for term, chip in self._chips.items():
                chip.setVisible(term in possible)
                if term in possible:
                    describe(chip, f"Input {term}", f"Give the network {RECIPES[term].label(names)} as an input.")
            self._plain = possible[: len(names)]
            self._features.setVisible(bool(possible))
            self.setVisible(bool(plane or possible))
        for term, chip in self._chips.items():
            chip.setChecked(term in (data.features or self._plain))

    def _flip(self, term: Term) -> None:
        """The last input cannot be switched off."""
        data = self._workspace.experiment.data
        if chosen := {*(data.features or self._plain)} ^ {term}:
            self._workspace.shape_data(data.replace(features=[] if chosen == {*self._plain} else [*chosen]))
        self._sync()
