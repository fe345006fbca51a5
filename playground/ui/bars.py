"""The likeliest classes, each with a bar for its probability."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from playground.ui import theme
from playground.ui.saving import Sheet
from playground.ui.widgets import describe

MOST_BARS = 10


class Bars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars: list[tuple[str, float]] = []
        describe(self, "Probabilities", "How likely the network thinks each answer is.")

    def display(self, classes: Sequence[str], probabilities: NDArray[np.floating]) -> None:
        likeliest = np.sort(np.argsort(-probabilities, kind="stable")[:MOST_BARS])
        self.bars = [(classes[index], float(probabilities[index])) for index in likeliest]
        self.update()

    def numbers(self) -> Sheet:
        return [("Class", "Probability"), *self.bars]

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, best = theme.colours(), max((share for _, share in self.bars), default=0)
        height, middle = min(self.height() / max(len(self.bars), 1), 48), Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.steady_font(14, theme.MEDIUM))
            metrics = painter.fontMetrics()
            left = (
                min(max((metrics.horizontalAdvance(name) for name, _ in self.bars), default=0), self.width() // 3) + 14
            )
            for index, (name, share) in enumerate(self.bars):
                line, leads = QRectF(0, index * height, self.width(), height), share == best > 0
                painter.setPen(QColor(colours.ink if leads else colours.muted))
                painter.drawText(line, middle, metrics.elidedText(name, Qt.TextElideMode.ElideRight, left - 10))
                figure = f"{share:.1%}" if 0.995 <= share < 0.9995 else f"{share:.0%}"  # nearly sure is not sure
                painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, figure if best else "")
                painter.setPen(Qt.PenStyle.NoPen)
                for length, shade in [(1, colours.field), (min(share, 1), colours.accent if leads else colours.faint)]:
                    painter.setBrush(QColor(shade))
                    painter.drawRoundedRect(
                        QRectF(left, line.center().y() - 7, length * (self.width() - left - 52), 14), 4, 4
                    )
