"""A surface to draw on."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from playground.ui import theme

Stroke = list[tuple[float, float]]

PEN = 0.045  # of the shorter side


class Canvas(QWidget):
    """Strokes are measured from the centre in shares of the shorter side, so they outlast a change of size."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.strokes: list[Stroke] = []
        self._drawing = False
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(240, 240)

    def clear(self) -> None:
        self._keep([])

    def undo(self) -> None:
        self._keep(self.strokes[:-1])

    def _keep(self, strokes: list[Stroke]) -> None:
        self.strokes, self._drawing = strokes, False
        self.update()
        self.changed.emit()

    def _side(self) -> int:
        return min(self.width(), self.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self.clear()
        elif event.button() == Qt.MouseButton.LeftButton:
            self.strokes.append([])
            self._drawing = True
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drawing:
            place = (event.position() - QRectF(self.rect()).center()) / self._side()
            self.strokes[-1].append((place.x(), place.y()))
            self.update()
            self.changed.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drawing = False

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, side, area = theme.colours(), self._side(), QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.field))
            painter.drawRoundedRect(area, 10, 10)
            if not self.strokes:
                painter.setPen(QColor(colours.muted))
                painter.setFont(theme.font(16))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "Draw a digit here, at any size")
            painter.setPen(
                QPen(QColor(colours.ink), PEN * side, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
            )
            for stroke in self.strokes:
                points = [area.center() + QPointF(x, y) * side for x, y in stroke]
                painter.drawPoint(points[0])
                painter.drawPolyline(points)
