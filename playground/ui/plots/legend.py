"""The keys to a plot's colours and markers."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from playground.analysis.names import class_names
from playground.data import Encoding
from playground.ui import theme
from playground.ui.plots.markers import paint_marker

Key = tuple[str, str, str]  # text, colour, and a marker, "hollow" or "line"


def class_keys(encoding: Encoding) -> list[Key]:
    names = enumerate(class_names(encoding))
    return [(name, theme.class_colour(index), theme.class_marker(index)) for index, name in names]


class Legend(QWidget):
    """One line of keys, which ends in a count of those that do not fit."""

    def __init__(self) -> None:
        super().__init__()
        self.keys: Sequence[Key] = ()
        self.setFixedHeight(20)
        self.setFont(theme.steady_font(12))

    def display(self, keys: Sequence[Key]) -> None:
        if keys != self.keys:
            self.keys = keys
            self.setAccessibleName(", ".join(text for text, _, _ in keys))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, left, middle = self.fontMetrics(), 0, self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (text, colour, marker) in enumerate(self.keys):
                text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, 180)
                width, remaining = metrics.horizontalAdvance(text), len(self.keys) - index
                fits = left + 17 + width + (56 if remaining > 1 else 0) <= self.width()
                if fits:
                    paint_marker(painter, QPointF(left + 6, middle), colour, marker)
                painter.setPen(QColor(theme.colours().ink))
                area = QRectF(left + 17 * fits, 0, self.width(), self.height())
                painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text if fits else f"+{remaining} more")
                if not fits:
                    break
                left += width + 32


class PairLegend(Legend):
    """Two keys, one over the other where they do not fit side by side."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(26)

    def paintEvent(self, event: QPaintEvent) -> None:
        if sum(self.fontMetrics().horizontalAdvance(text) + 32 for text, _, _ in self.keys) + 24 <= self.width():
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.steady_font(11))
            height = self.height() / max(1, len(self.keys))
            full = [text for text, _, _ in self.keys]
            short = [f"{text[:5]}. {text.split()[-1]}" for text in full]
            fitting = (
                each
                for each in (full, short)
                if max(map(painter.fontMetrics().horizontalAdvance, each)) + 15 <= self.width()
            )
            texts = next(fitting, [text.split()[-1] for text in full]) if full else []
            for line, (text, (_, colour, marker)) in enumerate(zip(texts, self.keys, strict=True)):
                paint_marker(painter, QPointF(6, (line + 0.5) * height), colour, marker)
                painter.setPen(QColor(theme.colours().ink))
                area = QRectF(15, line * height, self.width(), height)
                painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)
