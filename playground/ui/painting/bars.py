"""The likeliest classes, each with a bar for its probability."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from playground.ui import theme
from playground.ui.controls.widgets import describe
from playground.ui.files.view_saving import Sheet
from playground.ui.painting.paint import LEFT, RIGHT, colour, fill, write

MOST_BARS = 10
TYPE = (14, theme.MEDIUM)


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
        best, metrics = max((share for _, share in self.bars), default=0), QFontMetrics(theme.steady_font(*TYPE))
        height = min(self.height() / max(len(self.bars), 1), 48)
        names = min(max((metrics.horizontalAdvance(name) for name, _ in self.bars), default=0), self.width() // 3)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (name, share) in enumerate(self.bars):
                line, leads = QRectF(0, index * height, self.width(), height), share == best > 0
                shade = "ink" if leads else "muted"
                write(painter, QRectF(0, line.y(), names + 4, height), name, LEFT, shade, *TYPE)
                figure = f"{share:.1%}" if 0.995 <= share < 0.9995 else f"{share:.0%}"  # nearly sure is not sure
                write(painter, line, figure if best else "", RIGHT, shade, *TYPE)
                bar = QRectF(names + 14, line.center().y() - 7, self.width() - names - 66, 14)
                fill(painter, bar, colour("field"), 4)
                bar.setWidth(min(share, 1) * bar.width())
                fill(painter, bar, colour("accent" if leads else "faint"), 4)
