"""What a network has to beat: always answering the commonest class, or the mean."""

import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics

from playground.ui import theme
from playground.ui.controls.widgets import tooltip
from playground.ui.painting.paint import colour
from playground.ui.plots import Plot
from playground.ui.plots.markers import dashed_pen


class Baseline:
    """A dashed line across a plot, with its meaning written at its right end."""

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self.line, self.words = plot.add(pg.PlotCurveItem()), plot.add(pg.TextItem())
        self.words.setFont(theme.font(11))
        self.words.textItem.document().setDocumentMargin(2)
        self.words.setZValue(-0.5)
        self.line.setZValue(-1)
        self._shown = (0.0, "")
        plot.plotItem.vb.sigResized.connect(lambda: self.display(*self._shown) if self.line.isVisible() else None)
        self.hide()

    def hide(self) -> None:
        self.line.hide()
        self.words.hide()

    def display(self, height: float, text: str) -> None:
        """Call once the plot's limits are set."""
        self._shown = height, text
        (left, right), (low, high) = self._plot.viewRange()
        self.line.setData([left, right], [height, height], pen=dashed_pen(theme.colours().muted), name=text)
        fits = QFontMetrics(theme.font(11)).horizontalAdvance(text) + 8 <= self._plot.plotItem.vb.width()
        self.words.fill = pg.mkBrush(colour("card", 0.8))
        self.words.setText(text if fits else f"Baseline {text.split()[-1]}", theme.colours().muted)
        self.words.setToolTip(tooltip(text))
        self.words.setAnchor((1, -0.1 if height - low > 0.2 * (high - low) else 1.1))
        self.words.setPos(right, height)
        self.line.show()
        self.words.show()
