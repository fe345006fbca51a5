"""One neuron to play with: each activation function and its derivative, under a weight and a bias."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QAbstractButton, QButtonGroup, QSlider

from playground.analysis.inside.functions import WRITTEN, activate
from playground.analysis.inside.working import figure, line
from playground.analysis.shown_rows import padded_range
from playground.ui import theme
from playground.ui.controls.forms import spelling
from playground.ui.controls.widgets import button, column, describe, label, row
from playground.ui.painting.paint import CENTRE, colour, fill, outline, write
from playground.ui.plots import Key, Legend, Plot, dashed_pen, pen
from playground.ui.state.workspace import Workspace
from playground.ui.views.view import View

INPUTS = np.linspace(-5, 5, 501, dtype=np.float32)
NOTCHES = 10  # of a slider, for each whole number

Curves = tuple[np.ndarray, np.ndarray]  # values and slopes at each of INPUTS


@dataclass(frozen=True, eq=False)
class Neuron:
    function: str
    weight: float
    bias: float
    curves: Curves
    plain: dict[str, Curves]  # of every function, with a weight of 1 and no bias

    @classmethod
    def of(cls, function: str, weight: float, bias: float) -> Neuron:
        plain = {name: activate(name, INPUTS) for name in WRITTEN}
        return cls(function, weight, bias, activate(function, weight * INPUTS + bias), plain)


class FunctionButton(QAbstractButton):
    """A function's name under a small picture of it and its derivative."""

    def __init__(self, function: str) -> None:
        super().__init__()
        self.function = function
        self.curves: Curves | None = None
        describe(self, spelling(function), WRITTEN[function].remark)
        self.setCheckable(True)
        self.setFixedHeight(78)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        box = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            fill(painter, box, colour("wash") if self.isChecked() else colour("field", 0.6), 9)
            if self.isChecked():
                outline(painter, box, "accent", 1.5, 9)
            name = QRectF(0, box.bottom() - 22, self.width(), 20)
            shade = "accent" if self.isChecked() else "ink"
            write(painter, name, spelling(self.function), CENTRE, shade, 12, theme.MEDIUM)
            if self.curves:
                middle = np.array(self.curves)[:, 100:-100:4]
                across = np.linspace(box.left() + 14, box.right() - 14, middle.shape[1])
                values, slopes = np.interp(middle, (middle.min(), middle.max()), (box.bottom() - 27, box.top() + 10))
                for heights, look in [(slopes, QPen(colour("muted"), 1.2)), (values, QPen(colour("accent"), 2))]:
                    painter.setPen(look)
                    painter.drawPolyline(QPolygonF([*map(QPointF, across, heights, strict=True)]))


class FunctionsView(View):
    heading = "One neuron"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.neuron: Neuron | None = None
        self._buttons, group = [FunctionButton(function) for function in WRITTEN], QButtonGroup(self)
        for choice in self._buttons:
            group.addButton(choice)
            choice.setChecked(choice.function == "sigmoid")
        group.buttonToggled.connect(lambda *_: self.invalidate())
        self._remark = label(wrap=True)
        self._formulas = [label(kind="strong") for _ in range(2)]
        self._plots = [Plot(name, self._explain) for name in ("Activation", "Derivative")]
        self._lines = [[plot.add_line() for _ in range(2)] for plot in self._plots]
        self._middles = [plot.add(pg.InfiniteLine()) for plot in self._plots]
        self._legend = Legend()
        self._weight = self._slider("Weight", "A larger weight makes the curve steeper. A negative one mirrors it.")
        self._bias = self._slider("Bias", "The bias slides the curve sideways.")
        self._figures = [label(kind="strong") for _ in range(2)]
        for each in self._figures:
            each.setFixedWidth(104)
        self._reset()
        reset = button("Reset", "A weight of 1, and no bias.", self._reset, kind="soft")
        sliders = row(self._figures[0], (self._weight, 1), self._figures[1], (self._bias, 1), reset, gap=16)
        plots = (column(formula, (plot, 1)) for formula, plot in zip(self._formulas, self._plots, strict=True))
        buttons = row(*((choice, 1) for choice in self._buttons), gap=8)
        both = row(*((plot, 1) for plot in plots), gap=theme.GAP)
        self.lay_out(column(buttons, self._remark, (both, 1), self._legend, sliders, gap=10))
        self.hint("Preparing the engine…")

    def _slider(self, name: str, help: str) -> QSlider:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(-5 * NOTCHES, 5 * NOTCHES)
        describe(slider, name, help)
        slider.valueChanged.connect(lambda _: self.invalidate())
        return slider

    def _reset(self) -> None:
        self._weight.setValue(NOTCHES)
        self._bias.setValue(0)

    def restyle(self) -> None:
        self.neuron = None
        super().restyle()

    def refresh(self) -> None:
        function = next(choice.function for choice in self._buttons if choice.isChecked())
        wanted, shown = (function, self._weight.value() / NOTCHES, self._bias.value() / NOTCHES), self.neuron
        if shown is None or wanted != (shown.function, shown.weight, shown.bias):
            self.compute(partial(Neuron.of, *wanted), self._show)

    def _show(self, neuron: Neuron) -> None:
        self.hint("")
        self.neuron, written, colours = neuron, WRITTEN[neuron.function], theme.colours()
        for choice in self._buttons:
            choice.curves = neuron.plain[choice.function]
            choice.update()
        self._remark.setText(written.remark)
        self.note.setText(
            "z = wx + b, here " + line("", "z", "{w} × x + {b}", {"w": neuron.weight, "b": neuron.bias}, 0).numbers
        )
        self._figures[0].setText(f"Weight w = {figure(neuron.weight)}")
        self._figures[1].setText(f"Bias b = {figure(neuron.bias)}")
        keys: list[Key] = [("This neuron", colours.accent, "line"), ("With w = 1 and b = 0", colours.faint, "line")]
        self._legend.display([*keys, ("Where z = 0", colours.ink, "dashed")])
        captions = [("Activation", "a", written.value), ("Derivative", "da/dz", written.slope)]
        for at, (plot, (name, symbol, template)) in enumerate(zip(self._plots, captions, strict=True)):
            self._formulas[at].setText(f"{name}:  {symbol} = {template.format(z='z', a='a')}")
            curves = neuron.plain[neuron.function][at], neuron.curves[at]
            for each, curve, (text, shade, _), width in zip(self._lines[at], curves, keys[::-1], (1.5, 3), strict=True):
                each.setData(INPUTS, curve, pen=pen(shade, width), name=text)
            self._middles[at].setPen(dashed_pen(colours.ink))
            self._middles[at].setValue(-neuron.bias / neuron.weight if neuron.weight else 99)
            plot.name_axes("Input x", symbol)
            plot.set_limits((-5, 5), padded_range(np.append(curves[0], 0), 0.1))  # it holds still as the curve moves

    def _explain(self, x: float, y: float) -> str:
        if (neuron := self.neuron) is None:
            return ""
        at = int(np.abs(INPUTS - x).argmin())
        x, (value, slope) = round(float(INPUTS[at]), 2), (curve[at] for curve in neuron.curves)
        numbers = {
            "x": x,
            "z": neuron.weight * x + neuron.bias,
            "a": value,
            "da/dz": slope,
            "da/dx": neuron.weight * slope,
        }
        return "\n".join(f"{name} = {figure(number, 4)}" for name, number in numbers.items())
