"""For a numeric target: the fitted curve along a feature, or predicted against expected."""

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray

from playground.analysis.names import column_label
from playground.analysis.shown_rows import ShownRows, padded_range
from playground.analysis.slices import Slice, slice_along
from playground.data import Axis, Encoding
from playground.data.tables.column import Floats
from playground.ui import theme
from playground.ui.controls.widgets import Choice, column, describe
from playground.ui.painting.number_text import number
from playground.ui.panels.train.brush import Brush
from playground.ui.panels.train.rows_view import RowsView
from playground.ui.plots import Key, pen
from playground.ui.plots.baseline import Baseline
from playground.ui.state.workspace import Workspace

PLACES = 200
AGAINST_EXPECTED = "Predicted against expected"


class FitView(RowsView):
    heading = "Fit"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.line = self.plot.add_line()
        self.line.setZValue(2)
        self.baseline = Baseline(self.plot)
        self.baseline.words.setZValue(3)  # over the dots
        self._mean: float | None = None  # of the training rows' targets
        self.outside = self.plot.add(pg.TextItem("The predictions are off the scale", anchor=(0.5, 0.5)))
        self.outside.setFont(theme.font(12, theme.MEDIUM))
        self.outside.hide()
        self._choice = Choice()
        self._choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self._choice.setMaximumWidth(200)
        describe(self._choice, "Fit view", "Compare predictions with the truth, or follow them along one feature.")
        self._choice.activated.connect(self.invalidate)
        self._axes: list[Axis | None] = []  # for each choice; None is predicted against expected
        self._dotted: object = None  # what the dots show, along a feature
        self.plot.tighten()
        self.brush = Brush(workspace, self.plot)
        self.lay_out(column(self.brush, (self.plot, 1), self.legend, gap=3), self._choice)

    @staticmethod
    def suits(encoding: Encoding) -> bool:
        return not encoding.classes

    def data_changed(self, encoding: Encoding) -> None:
        self._axes = [*([None] if self.rows else []), *encoding.axes]
        dataset = self.workspace.dataset
        self._mean = float(encoding.decode_targets(dataset.train.targets.mean(dtype=np.float64))) if dataset else None
        self._choice.clear()
        self._choice.addItems([f"Along {column_label(axis.name)}" if axis else AGAINST_EXPECTED for axis in self._axes])
        self._choice.setCurrentIndex(len(self._axes) - 1 if len(encoding.features) == 1 else 0)
        self.dots.setOpacity(0.6 if self.rows and len(self.rows.targets) > 200 else 1)  # so that the line stands out
        self._choice.setHidden(bool(self.plotted and self.plotted.is_generated))  # the brush needs the curve

    def draw(self, encoding: Encoding) -> None:
        if not self.workspace.snapshot:
            self.outside.hide()
        if not self._axes:
            self.hint("This view needs the model's data.")
        elif axis := self._axes[self._choice.currentIndex()]:
            self._draw_curve(encoding, axis)
        elif self.rows:
            self._draw_against_expected(encoding, self.rows)
        if self._mean is None or not self.brush.isHidden():  # a plane is kept clear for painting
            self.baseline.hide()
        else:
            self.baseline.display(self._mean, "Always the mean")

    def _draw_against_expected(self, encoding: Encoding, rows: ShownRows) -> None:
        expected = encoding.decode_targets(rows.targets)
        limits, self._dotted = padded_range(expected), None
        self._label(f"Expected {encoding.target_name}", f"Predicted {encoding.target_name}", "Perfect", "faint")
        self.plot.set_limits(limits, limits)
        self.line.setData(np.array(limits), np.array(limits))
        self.line.show()

        def place(predicted: NDArray[np.floating]) -> None:
            self.dots.display(expected, predicted, rows.held_back, None, within=limits)
            self.dots.show()
            self._note_if_outside(predicted, limits)

        if snapshot := self.workspace.snapshot:
            self.compute(lambda: snapshot.model.answers(rows.inputs), place)
        else:
            self.dots.hide()

    def _draw_curve(self, encoding: Encoding, axis: Axis) -> None:
        assert self.plotted
        rows, generated = self.rows, self.plotted.is_generated
        along = self.plotted.slice if generated and self.plotted.slice else slice_along((axis,), encoding, rows)
        meaning = "Prediction" if len(encoding.features) == 1 else "Fit, other features average"
        self._label(axis.name, encoding.target_name, meaning, "ink")
        targets = encoding.decode_targets(rows.targets if rows else np.array([-2.5, 2.5]))
        heights = self.plotted.edges(targets) if generated else padded_range(targets)
        self.plot.set_limits(along.limits[0], heights)
        self.dots.setVisible(rows is not None)
        if rows:
            self._draw_rows(along, rows, targets)

        def place(predicted: NDArray[np.floating]) -> None:
            low, high = heights
            self.line.setData(along.ticks(PLACES)[0], np.nan_to_num(predicted).clip(2 * low - high, 2 * high - low))
            self._note_if_outside(predicted, heights)
            self.line.show()

        if snapshot := self.workspace.snapshot:
            self.compute(lambda: along.answers(snapshot.model, PLACES), place)
        else:
            self.line.hide()

    def _note_if_outside(self, predicted: NDArray[np.floating], limits: tuple[float, float]) -> None:
        """As after divergence, when the plot would be empty for no reason that shows."""
        inside = float(np.mean((limits[0] <= predicted) & (predicted <= limits[1])))
        self.outside.setVisible(inside < 0.05)
        self.outside.setColor(theme.colours().caution)
        self.outside.setPos(np.mean(self.plot.viewRange()[0]), np.interp(0.7, (0, 1), limits))

    def _draw_rows(self, along: Slice, rows: ShownRows, targets: Floats) -> None:
        if self._dotted != (wanted := (rows, along.axes, theme.colours())):
            self._dotted = wanted
            self.dots.display(along.positions(rows)[0], targets, rows.held_back, None, size=self.dot_size())

    def explain(self, x: float, y: float) -> str:
        xs, ys = self.line.getData()
        if not (self.plotted and self.line.isVisible() and len(xs) == PLACES):
            return ""
        return f"Predicts {number(np.interp(x, xs, ys))} at {number(x)}"

    def _label(self, across: str, up: str, meaning: str, colour: str) -> None:
        shade = getattr(theme.colours(), colour)
        self.plot.name_axes(across, up)
        self.line.setPen(pen(shade, 2))
        training: list[Key] = [("Training", theme.colours().accent, "o")] if self.rows else []
        self.legend.display([*training, *self.held_back_keys("ink"), (meaning, shade, "line")])
