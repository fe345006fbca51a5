"""What a network has to beat: always answering the commonest class, or the mean."""

import pyqtgraph as pg
from PySide6.QtCore import Qt

from playground.ui import theme
from playground.ui.plots import Plot, pen


class Baseline:
    """A dashed line across a plot, with its meaning written at its right end."""

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self.line, self.words = plot.add(pg.PlotCurveItem()), plot.add(pg.TextItem())
        self.words.setFont(theme.font(11))
        self.line.setZValue(-1)
        self.hide()

    def hide(self) -> None:
        self.line.hide()
        self.words.hide()

    def display(self, height: float, text: str) -> None:
        """Call once the plot's limits are set."""
        (left, right), (low, high) = self._plot.viewRange()
        dashed = pen(theme.colours().muted, 1)
        dashed.setDashPattern([4, 4])
        dashed.setCapStyle(Qt.PenCapStyle.FlatCap)
        self.line.setData([left, right], [height, height], pen=dashed)
        self.words.setText(text, theme.colours().muted)
        self.words.setAnchor((1, 0 if height - low > 0.2 * (high - low) else 1))
        self.words.setPos(right, height)
        self.line.show()
        self.words.show()
