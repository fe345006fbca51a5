"""ROC curves: each class against the rest, or for two classes one curve with the threshold's point on it."""

import numpy as np
import pyqtgraph as pg

from playground.analysis.evaluation import Classified, Curve
from playground.analysis.listing import shortened
from playground.analysis.names import class_name
from playground.analysis.report import Report
from playground.data.tables.column import Column
from playground.ui import theme
from playground.ui.controls.widgets import column, label, row, show_text, toggle
from playground.ui.files.view_saving import Sheet
from playground.ui.panels.evaluate.cards import ReportCard
from playground.ui.plots import Legend, Plot, dashed_pen, pen

MOST_CURVES = 10
CORNER = 20  # per cent of each axis that zooming shows
AXES = ("False positive rate", "True positive rate")


class RocCard(ReportCard):
    heading = "ROC curve"

    def __init__(self) -> None:
        super().__init__()
        self.plot = Plot("ROC plot", self._explain)
        self.plot.name_axes(*AXES)
        self.plot.across.suffix = self.plot.up.suffix = "%"
        self._guessing = self.plot.add_line()
        self._guessing.setZValue(-2)
        self._guessing.setData([0, 100], [0, 100])
        self._lines = [self.plot.add_line() for _ in range(MOST_CURVES + 1)]
        self.point = self.plot.add(pg.ScatterPlotItem(antialias=True))
        self.point.setZValue(2)
        self.legend, self._legend_title = Legend(), label(kind="note")
        self._zoom = toggle("Zoom", "Look closely at the top left corner, where good curves differ.", self._choose_zoom)
        self._zoom_chosen = False
        self.lay_out(column((self.plot, 1), row(self._legend_title, (self.legend, 1), gap=8), gap=2), self._zoom)
        self.curves: dict[int, Curve] = {}  # those that are drawn, by class
        self._evaluation: Classified | None = None

    def display(self, report: Report) -> None:
        evaluation = report.evaluation
        assert isinstance(evaluation, Classified)
        self._evaluation, areas = evaluation, evaluation.areas
        two, known = len(areas) == 2, np.flatnonzero(~np.isnan(areas)).tolist()
        self.title.setText("ROC curve" if two else "ROC curves")
        self.hint("" if known else "A ROC curve needs rows of more than one class.\nThese are all of the same one.")
        self.point.setVisible(two)
        self._zoom.setVisible(bool(known))
        if not known:
            self.note.clear()
        elif two:
            self._display_two(evaluation)
        else:
            self._display_many(evaluation, known, report.choices.picked if report.choices.picked in known else None)
        if not self._zoom_chosen:
            self._zoom.setChecked(not two and len(evaluation.expected) >= 1000 and bool((areas[known] > 0.98).all()))
        span = CORNER if self._zoom.isChecked() else 100
        self.plot.set_limits((-0.025 * span, 1.02 * span), (100 - 1.03 * span, 100 + 0.05 * span))

    def _display_two(self, evaluation: Classified) -> None:
        colours, (specificity, recall) = theme.colours(), 100 * evaluation.confusion.recall
        self._draw({1: evaluation.curves[1]}, None)
        self.point.setData(x=[100 - specificity], y=[recall], size=14, brush=colours.ink, pen=pen(colours.card, 2))
        self.note.setText(f"For finding {class_name(evaluation.dataset.encoding, 1)}")
        self._legend_title.hide()
        curve = (f"Area {evaluation.areas[1]:.3f}", theme.class_colour(1), "line")
        self.legend.display([curve, ("Threshold", colours.ink, "o"), ("Guessing", colours.faint, "dashed")])

    def _display_many(self, evaluation: Classified, known: list[int], picked: int | None) -> None:
        names, areas = evaluation.dataset.encoding.classes, evaluation.areas
        weakest = sorted(known, key=lambda index: areas[index])[:MOST_CURVES]
        named = weakest if picked is None else [picked]
        self._draw({index: evaluation.curves[index] for index in [*weakest, *named]}, picked)
        which = f"The {MOST_CURVES} weakest classes" if len(known) > MOST_CURVES else "Each class"
        self.note.setText(f"{which} against the rest")
        show_text(self._legend_title, "Lowest areas" if picked is None else "Area")
        keys = [(f"{shortened(names[i], 15)}: {areas[i]:.3f}", theme.class_colour(i), "line") for i in named]
        self.legend.display(keys)

    def _draw(self, curves: dict[int, Curve], picked: int | None) -> None:
        self.curves, colours = curves, theme.colours()
        for line, (index, curve) in zip(self._lines, curves.items(), strict=False):
            shade = theme.class_colour(index) if picked in (None, index) else colours.hover
            line.setData(100 * curve.false_rates, 100 * curve.true_rates, pen=pen(shade, 3 if index == picked else 2))
            line.setZValue(1 if index == picked else -curve.area)  # the weakest on top
        for place, line in enumerate(self._lines):
            line.setVisible(place < len(curves))
        self._guessing.setPen(dashed_pen(colours.faint))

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
                corners = roc.corners()
                numbers = [np.full(len(corners), roc.area), corners.clip(0, 1), *roc.rates(corners)]
                yield [Column("", np.zeros(len(corners), np.intp), [name]), *(Column("", each) for each in numbers)]

        return lines()

    def _explain(self, x: float, y: float) -> str:
        if not (self.curves and self._evaluation):
            return ""
        gaps = {i: np.hypot(100 * c.false_rates - x, 100 * c.true_rates - y) for i, c in self.curves.items()}
        index = min(gaps, key=lambda index: gaps[index].min())
        curve, place = self.curves[index], gaps[index].argmin()
        return (
            f"{class_name(self._evaluation.dataset.encoding, index)}: area {curve.area:.4f}\n"
            f"A threshold of {np.clip(curve.thresholds[place], 0, 1):.1%} finds {curve.true_rates[place]:.1%} of it,\n"
            f"and takes {curve.false_rates[place]:.1%} of the rest for it"
        )
