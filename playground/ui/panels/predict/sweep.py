"""How the answer for a typed row would change with one of its numbers."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from playground.analysis.listing import shortened
from playground.analysis.names import column_label
from playground.analysis.shown_rows import padded_range
from playground.analysis.typed_row import Sweep
from playground.data import Encoding
from playground.data.tables.column import Floats
from playground.ui import theme
from playground.ui.controls.widgets import STRETCH, Choice, column, describe, label, row
from playground.ui.painting.number_text import number
from playground.ui.plots import Legend, Plot, dashed_pen, pen

MOST_CURVES = 6  # of the classes that become likeliest


class SweepPlot(QWidget):
    def __init__(self, changed: Callable[[], None]) -> None:
        super().__init__()
        self._features = Choice()
        self._features.setMaximumWidth(380)
        describe(self._features, "Feature to vary", "The others stay as you typed them.")
        self._features.activated.connect(lambda: changed())
        self.plot, self.legend = Plot("Answer against one feature", self._explain), Legend()
        self._lines = [self.plot.add_line() for _ in range(MOST_CURVES)]
        self._typed = self.plot.add(pg.InfiniteLine())
        heading = row(label("The answer at other values of", "strong"), (self._features, 9), STRETCH, gap=8)
        self.setLayout(column(heading, (self.plot, 1), self.legend, gap=2))
        self.sweep: Sweep | None = None
        self._curves: dict[str, Floats] = {}  # by the name of the class, or of the target
        self._shares = False

    @property
    def feature(self) -> str | None:
        name: str | None = self._features.currentData()
        return name

    def offer(self, encoding: Encoding) -> None:
        chosen = self.feature
        self._features.clear()
        for axis in encoding.axes:
            self._features.addItem(column_label(axis.name), axis.name)
        self.vary(chosen)
        self.display(encoding, None)

    def vary(self, feature: str | None) -> None:
        if (place := self._features.findData(feature)) >= 0:
            self._features.setCurrentIndex(place)

    def display(self, encoding: Encoding, sweep: Sweep | None) -> None:
        self.sweep, self._shares, self._curves = sweep, bool(encoding.classes), {}
        self.setVisible(sweep is not None)
        if sweep is None:
            return
        colours = theme.colours()
        if encoding.classes:
            drawn = np.sort(np.argsort(-sweep.answers.max(axis=0), kind="stable")[:MOST_CURVES])
            curves = [(encoding.classes[i], theme.class_colour(i), 100 * sweep.answers[:, i]) for i in drawn]
        else:
            curves = [(encoding.target_name, colours.accent, sweep.answers)]
        self._curves = {name: heights for name, _, heights in curves}
        for line, (name, shade, heights) in zip(self._lines, curves, strict=False):
            line.setData(sweep.values, heights, pen=pen(shade, 2), name=name)
        for place, line in enumerate(self._lines):
            line.setVisible(place < len(curves))
        self._typed.setPen(dashed_pen(colours.ink))
        self._typed.setValue(sweep.typed)
        self.plot.up.suffix = "%" if encoding.classes else ""
        self.plot.name_axes(sweep.feature, "Probability" if encoding.classes else f"Predicted {encoding.target_name}")
        self.plot.set_limits(tuple(sweep.values[[0, -1]]), _height_range(encoding, sweep))
        keys = [(shortened(name, 20), shade, "line") for name, shade, _ in curves]
        self.legend.display([("This row", colours.ink, "dashed"), *keys])

    def _explain(self, x: float, y: float) -> str:
        if not self.sweep:
            return ""
        place = np.abs(self.sweep.values - x).argmin()
        write = "{:.1f}%".format if self._shares else number
        lines = [(column_label(self.sweep.feature), number(self.sweep.values[place]))]
        lines += [(name, write(heights[place])) for name, heights in self._curves.items()]
        return "\n".join(f"{shortened(name, 40)}: {value}" for name, value in lines)


def _height_range(encoding: Encoding, sweep: Sweep) -> tuple[float, float]:
    """For a number, it takes in the target's usual spread, so that a feature that matters little looks flat."""
    if encoding.classes:
        return -3, 103
    return padded_range(np.append(sweep.answers, sweep.answers.mean() + encoding.target_spread * np.array([-1, 1])))
