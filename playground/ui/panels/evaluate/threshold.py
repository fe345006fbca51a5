"""For two classes: how each one's rows are scored, and where to draw the line between them."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QSlider

from playground.analysis.evaluation import EVEN_ODDS, Classified, Histogram
from playground.analysis.names import class_names
from playground.analysis.report import Report
from playground.data.notes import counted
from playground.ui import theme
from playground.ui.controls.widgets import button, column, describe, row
from playground.ui.files.view_saving import Sheet
from playground.ui.panels.evaluate.cards import ReportCard
from playground.ui.plots import Legend, Plot, pen

STEPS = 100
SIDES = (-1, 1)  # the first class hangs below the axis, and the second stands on it


class ScorePlot(Plot):
    """Dragging in it moves the slider."""

    slider: QSlider

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.slider.setValue(round(self.plotItem.vb.mapSceneToView(event.position()).x() / 100 * STEPS))
        super().mouseMoveEvent(event)


class ThresholdCard(ReportCard):
    heading = "Threshold"

    def __init__(self) -> None:
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(STEPS)
        help = "Lower it to miss fewer rows of the second class, at the price of more false alarms."
        describe(self.slider, "Threshold slider", help)
        self.slider.valueChanged.connect(lambda value: self.choose(threshold=value / STEPS))
        self.plot = ScorePlot("Score histograms", self._explain, grid=False)
        self.plot.up.counting = True
        self.plot.slider = self.slider
        self.plot.across.suffix = self.plot.up.suffix = "%"
        self.plot.set_limits((0, 100), (-1, 1))
        self._wrong, *self.bars = (self.plot.add(pg.BarGraphItem(x=[0], height=0, width=1)) for _ in range(3))
        self._wrong.setOpacity(0.65)  # it shades the two corners that hold the mistakes
        self._line = self.plot.add_line()
        self._tallies = [self.plot.add(pg.TextItem(anchor=anchor)) for anchor in [(1, 1), (0, 0)]]
        self.legend = Legend()
        self._reset = button("Back to 50%", "Answer whichever class is the likelier.", self._even_out, kind="link")
        under_the_axis = row(self.slider, margins=(int(self.plot.up.maximumWidth()) - 7, 0, 17, 0))
        self.lay_out(column(under_the_axis, (self.plot, 1), self.legend, gap=0), self._reset)
        self._histograms: tuple[Histogram, ...] = ()
        self._names: list[str] = []

    def _even_out(self) -> None:
        self.slider.setValue(round(EVEN_ODDS * STEPS))

    def display(self, report: Report) -> None:
        evaluation, colours = report.evaluation, theme.colours()
        assert isinstance(evaluation, Classified)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(evaluation.threshold * STEPS))
        self._histograms, self._names = evaluation.histograms, class_names(evaluation.dataset.encoding)
        # As shares of each class, so that a rare one can be seen beside a common one.
        shares = [100 * each.counts / max(int(each.counts.sum()), 1) for each in self._histograms]
        tallest = max(each.max() for each in shares)
        bottom, top = (side * (each.max() + 0.45 * tallest) for side, each in zip(SIDES, shares, strict=True))
        for index, (bars, histogram) in enumerate(zip(self.bars, self._histograms, strict=True)):
            width, look = 88 * histogram.edges[1], {"brush": theme.class_colour(index), "pen": pg.mkPen(None)}
            bars.setOpts(x=100 * histogram.middles, width=width, height=SIDES[index] * shares[index], **look)
        at, wash = 100 * evaluation.threshold, {"brush": colours.danger_wash, "pen": pg.mkPen(None)}
        self._wrong.setOpts(x=[(100 + at) / 2, at / 2], width=[100 - at, at], height=[bottom, top], **wash)
        self._line.setData([at, at], [bottom, top], pen=pen(colours.ink, 2))
        (_, alarms), (missed, _) = evaluation.confusion.counts.tolist()
        places = [(counted(alarms, "false alarm"), 100, bottom), (f"{missed:,} missed", 0, top)]
        for tally, (text, x, y) in zip(self._tallies, places, strict=True):
            tally.setFont(theme.steady_font(12, theme.MEDIUM))
            tally.setText(text, colours.danger)
            tally.setPos(x, y)
        self.plot.name_axes(f"Probability given to {self._names[1]}", "Share of class")
        self.plot.set_limits((0, 100), (bottom, top))
        self.legend.display([(f"Expected {self._names[index]}", theme.class_colour(index), "s") for index in (1, 0)])
        self.note.setText(f"Answers {self._names[1]} above {evaluation.threshold:.0%}")
        self._reset.setVisible(evaluation.threshold != EVEN_ODDS)

    def numbers(self) -> Sheet:
        first, second = self._histograms
        lines = np.column_stack([first.edges[:-1], first.edges[1:], first.counts, second.counts]).tolist()
        return [["Probability from", "Probability to", *(f"Rows of {name}" for name in self._names)], *lines]

    def _explain(self, x: float, y: float) -> str:
        return f"{self._names[y > 0]}: {self._histograms[y > 0].explain(x / 100, '.0%')}" if self._histograms else ""
