"""The keys to a plot's colours and markers."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from playground.analysis.names import class_names
from playground.data import Encoding
from playground.ui import theme
from playground.ui.controls.widgets import tooltip
from playground.ui.painting.paint import write
from playground.ui.plots.markers import paint_marker

MARKER, LONGEST, GAP = 17, 180, 15  # pixels for a key's marker, for its text, and between keys
MOST_KEYS = 30

Key = tuple[str, str, str]  # text, colour, and a marker, "hollow", "line" or "dashed"


def class_keys(encoding: Encoding) -> list[Key]:
    names = enumerate(class_names(encoding))
    return [(name, theme.class_colour(index), theme.class_marker(index)) for index, name in names]


class Legend(QWidget):
    """One line of keys, which ends in a count of those that do not fit. Its tooltip then lists them."""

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

    def width_of(self, keys: Sequence[Key]) -> int:
        return sum(min(self.fontMetrics().horizontalAdvance(text), LONGEST) + MARKER + GAP for text, _, _ in keys) - GAP

    def fitting(self) -> int:
        """How many of the keys there is room for."""
        if len(self.keys) <= MOST_KEYS and self.width_of(self.keys) <= self.width():
            return len(self.keys)
        room = self.width() - GAP - self.fontMetrics().horizontalAdvance(f"+{len(self.keys)} more")
        return sum(self.width_of(self.keys[:count]) <= room for count in range(1, MOST_KEYS + 1))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            names = (text for text, _, _ in self.keys[:MOST_KEYS])
            self.setToolTip(tooltip("\n".join(names)) if self.fitting() < len(self.keys) else "")
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        count, left = self.fitting(), 0.0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for text, colour, marker in self.keys[:count]:
                paint_marker(painter, QPointF(left + 6, self.height() / 2), colour, marker)
                left += MARKER + write(painter, QRectF(left + MARKER, 0, LONGEST, self.height()), text) + GAP
            if count < len(self.keys):
                write(painter, QRectF(left, 0, LONGEST, self.height()), f"+{len(self.keys) - count} more")


class PairLegend(Legend):
    """Two keys of a name and a value each, one over the other where they do not fit side by side."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(26)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.keys or self.width_of(self.keys) <= self.width():
            super().paintEvent(event)
            return
        height, room = self.height() / len(self.keys), self.width() - MARKER + 2
        metrics = QFontMetrics(theme.steady_font(11))
        wordings = zip(*((text, f"{text[:5]}. {text.split()[-1]}") for text, _, _ in self.keys), strict=True)
        fitting = (texts for texts in wordings if max(map(metrics.horizontalAdvance, texts)) <= room + 4)
        texts = next(fitting, [text.split()[-1] for text, _, _ in self.keys])  # or the values alone
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line, (text, (_, colour, marker)) in enumerate(zip(texts, self.keys, strict=True)):
                paint_marker(painter, QPointF(6, (line + 0.5) * height), colour, marker)
                write(painter, QRectF(MARKER - 2, line * height, room, height), text, pixels=11, shrink=True)
