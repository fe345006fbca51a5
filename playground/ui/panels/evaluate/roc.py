"""ROC curves: each class against the rest, or for two classes one curve with the threshold's point on it."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from playground.analysis.evaluation import Classified, Curve
from playground.analysis.names import class_names
from playground.analysis.report import Report
from playground.ui import theme
from playground.ui.panels.evaluate.cards import ReportCard
from playground.ui.plots import Legend, Plot, pen
from playground.ui.saving import Sheet
from playground.ui.widgets import column, toggle

MOST_CURVES = 10
CORNER = 20  # per cent of each axis that zooming shows
AXES = ("False positive rate", "True positive rate")


class RocCard(ReportCard):
    heading = "ROC curve"

    def __init__(self, picked: Callable[[], int | None]) -> None:
        super().__init__()
        self._picked = picked
        self.plot = Plot("ROC plot", self._explain)
        self.plot.name_axes(*AXES)
        self.plot.across.suffix = self.plot.up.suffix = "%"
        self._guessing = self.plot.add_line()
        self._guessing.setZValue(-2)
        self._guessing.setData([0, 100], [0, 100])
        self._lines = [self.plot.add_line() for _ in range(MOST_CURVES + 1)]
        self.point = self.plot.add(pg.ScatterPlotItem(antialias=True))
        self.point.setZValue(2)
        self.legend = Legend()
        self._zoom = toggle("Zoom", "Look closely at the top left corner, where good curves differ.", self._choose_zoom)
        self._zoom_chosen = False
        self.lay_out(column((self.plot, 1), self.legend, gap=2), self._zoom)
        self.curves: dict[int, Curve] = {}  # those that are drawn, by class
        self._evaluation: Classified | None = None

    def display(self, report: Report) -> None:
        evaluation, colours = report.evaluation, theme.colours()
        assert isinstance(evaluation, Classified)
        self._evaluation, names, areas = evaluation, class_names(evaluation.dataset.encoding), evaluation.areas
        two, known = len(names) == 2, np.flatnonzero(~np.isnan(areas)).tolist()
        self.hint("" if known else "A ROC curve needs rows of more than one class, and these are all of one.")
        picked = self._picked() if not two and self._picked() in known else None
        drawn = known[1:] if two else sorted(known, key=lambda index: areas[index])[:MOST_CURVES]
        drawn = [index for index in drawn if index != picked] + ([] if picked is None else [picked])
        self.curves = {index: evaluation.curves[index] for index in drawn}
        for line in self._lines[len(drawn) :]:
            line.hide()
        for line, (index, curve) in zip(self._lines, self.curves.items(), strict=False):
            shade = theme.class_colour(index) if picked in (None, index) else colours.hover
            line.setData(100 * curve.false_rates, 100 * curve.true_rates, pen=pen(shade, 3 if index == picked else 2))
            line.setZValue(1 if index == picked else -curve.area)  # the weakest on top
            line.show()
        dashes = pen(colours.faint, 1)
        dashes.setStyle(Qt.PenStyle.DashLine)
        self._guessing.setPen(dashes)
        self.point.setVisible(two)
        if two and known:
            specificity, recall = 100 * evaluation.confusion.recall
            look = {"size": 14, "brush": colours.ink, "pen": pen(colours.card, 2)}
            self.point.setData(x=[100 - specificity], y=[recall], **look)
        if not self._zoom_chosen:
            self._zoom.setChecked(not two and len(evaluation.expected) >= 1000 and bool((areas[known] > 0.98).all()))
        span = CORNER if self._zoom.isChecked() else 100
        self.plot.set_limits((-0.025 * span, 1.02 * span), (100 - 1.03 * span, 100 + 0.05 * span))
        named = drawn if picked is None else [picked]
        keys = [(f"{names[index][:18]}: area {areas[index]:.3f}", theme.class_colour(index), "line") for index in named]
        self.legend.display(
            [*keys, ("Threshold", colours.ink, "o"), ("Guessing", colours.faint, "line")] if two else keys
        )
        self.title.setText("ROC curve" if two else "ROC curves")
        worst = f"The {MOST_CURVES} weakest classes" if len(known) > MOST_CURVES else "Each class"
        self.note.setText(f"For finding {names[1]}" if two else f"{worst} against the rest")
        self.plot.update_readout()

    def _choose_zoom(self) -> None:
        """Until now it has zoomed by itself on curves that all hug the corner."""
        self._zoom_chosen = True
        self.choose()

    def numbers(self) -> Sheet:
        """Every corner of every class's curve."""
        evaluation = self._evaluation
        assert evaluation

        def lines() -> Sheet:
            yield ["Class", "Area", "Threshold", *AXES]
            for index, name in enumerate(evaluation.dataset.encoding.classes):
                roc = evaluation.roc(index)
                area, corners = roc.area, roc.corners()
                for point in np.column_stack([corners.clip(0, 1), *roc.rates(corners)]).tolist():
                    yield [name, area, *point]

        return lines()

    def _explain(self, x: float, y: float) -> str:
        if not (self.curves and self._evaluation):
            return ""
        gaps = {i: np.hypot(100 * c.false_rates - x, 100 * c.true_rates - y) for i, c in self.curves.items()}
        index = min(gaps, key=lambda index: gaps[index].min())
        curve, place = self.curves[index], gaps[index].argmin()
        return (
            f"{class_names(self._evaluation.dataset.encoding)[index]}: area {curve.area:.4f}\n"
            f"A threshold of {np.clip(curve.thresholds[place], 0, 1):.1%} finds {curve.true_rates[place]:.1%} of it,\n"
            f"and takes {curve.false_rates[place]:.1%} of the rest for it"
        )
