"""A surface to draw on. Qt delivers a pen or a finger to it as a mouse."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QWidget

from playground.data.digits.drawing import MAX_POINTS, Box
from playground.reader import Drawing, Picture, erase
from playground.ui import theme
from playground.ui.painting.pictures import paint_picture
from playground.ui.panels.draw.ink import fitted, ink_image

Stroke = list[tuple[float, float]]

# As shares of the shorter side.
PEN, ERASER = 0.05, 0.06
MOST_UNDOS = 100
PIECE = 16  # steps that are painted at once; Qt slows down on a long path that crosses itself


class Canvas(QWidget):
    """Strokes are measured from the centre in shares of the shorter side, so they outlast a change of size."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.erasing = False
        self._content: list[Stroke] | Picture = []
        self._before: list[list[Stroke] | Picture] = []
        self._page = QImage()
        self._pointer: QPointF | None = None  # while the button is down
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(200, 180)

    @property
    def drawing(self) -> Drawing | None:
        """It is never changed afterwards, so another thread may read it."""
        return self._content or None

    @property
    def box(self) -> Box:
        """The square around the whole canvas, in the strokes' units."""
        side = max(self.width(), self.height()) / self._side()
        return -side / 2, -side / 2, side, side

    def clear(self) -> None:
        if self._content:
            self.replace([])

    def undo(self) -> None:
        if self._before:
            self._pointer = None
            self._show(self._before.pop())

    def replace(self, content: list[Stroke] | Picture) -> None:
        self._before, self._pointer = [*self._before[-MOST_UNDOS:], self._content], None
        self._show(content)

    def restyle(self) -> None:
        if isinstance(self._content, Picture):
            self._page = ink_image(self._content.page)

    def _show(self, content: list[Stroke] | Picture) -> None:
        self._content = content
        self.restyle()
        self.update()
        self.changed.emit()

    def _side(self) -> int:
        return min(self.width(), self.height())

    def event(self, event: QEvent) -> bool:
        """While the canvas has the focus, undo is for strokes rather than for the network."""
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Undo):
            if event.type() == QEvent.Type.KeyPress:
                self.undo()
            event.accept()
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        strokes = self._content if isinstance(self._content, list) else []
        if event.button() == Qt.MouseButton.RightButton:
            self.clear()
        elif event.button() == Qt.MouseButton.LeftButton and (strokes or not self.erasing):
            self._before = [*self._before[-MOST_UNDOS:], self._content]
            self._content, self._pointer = strokes if self.erasing else [*strokes, []], event.position()
            self.mouseMoveEvent(event)
            if not strokes:
                self.update()  # the invitation or the picture goes

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pointer is None or not isinstance(strokes := self._content, list):
            return
        start, end = (
            (point - QRectF(self.rect()).center()) / self._side() for point in (self._pointer, event.position())
        )
        touched = QRectF(self._pointer, event.position()).normalized()
        self._pointer = event.position()
        if self.erasing:  # a quick hand reports its place seldom, so the way between is rubbed out too
            rubs = 1 + int((end - start).manhattanLength() / ERASER)
            for centre in (start + (end - start) * (rub + 1) / rubs for rub in range(rubs)):
                strokes = erase(strokes, (centre.x(), centre.y()), ERASER + PEN / 2)
        elif sum(map(len, strokes)) < MAX_POINTS:
            strokes = [*strokes[:-1], [*strokes[-1], (end.x(), end.y())]]
        self._content = strokes
        self._update_around(touched if strokes else QRectF(self.rect()))
        self.changed.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pointer is not None:
            self._update_around(QRectF(self._pointer, self._pointer))
        self._pointer = None

    def _update_around(self, touched: QRectF) -> None:
        """Painting all of a long scribble at every move would lag behind the hand."""
        reach = 2 + self._side() * (ERASER + PEN if self.erasing else 1.5 * PEN)
        self.update(touched.adjusted(-reach, -reach, reach, reach).toAlignedRect())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, side, area = theme.colours(), self._side(), QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.field))
            painter.drawRoundedRect(area, 10, 10)
            if isinstance(self._content, Picture):
                paint_picture(painter, self._page, fitted(self._page, area))
                return
            if not self._content:
                painter.setPen(QColor(colours.muted))
                painter.setFont(theme.font(15))
                painter.drawText(
                    area, Qt.AlignmentFlag.AlignCenter, "Draw a digit here, at any size,\nor drop a picture of one"
                )
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if self.erasing and self._pointer is not None:
                painter.setPen(QPen(QColor(colours.muted), 1))
                painter.drawEllipse(self._pointer, ERASER * side, ERASER * side)
            painter.setPen(
                QPen(QColor(colours.ink), PEN * side, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
            )
            near = QRectF(event.rect()).adjusted(-PEN * side, -PEN * side, PEN * side, PEN * side)
            for stroke in filter(None, self._content):
                for points in _pieces(np.multiply(stroke, side) + area.center().toTuple(), near):
                    painter.drawPoint(points[0])
                    painter.drawPath(_smoothed(points, PEN * side))


def _pieces(line: np.ndarray, near: QRectF) -> Iterator[list[QPointF]]:
    """Those that come into this box. They meet in the middle of a step, where the line is straight."""
    middles = (line[:-1] + line[1:]) / 2
    for start in range(0, len(line), PIECE):
        end = start + PIECE
        piece = np.vstack([middles[start - 1 : start], line[start:end], middles[end - 1 : end]])
        if QRectF(*piece.min(axis=0), *np.ptp(piece, axis=0) + 1).intersects(near):
            yield [QPointF(x, y) for x, y in piece.tolist()]


def _smoothed(points: list[QPointF], reach: float) -> QPainterPath:
    """Each corner is rounded off, within this distance, so that what shows is still what the network is given."""
    path = QPainterPath(points[0])
    for corner, following in pairwise(points):
        step = following - corner
        step *= min(0.5, reach / (step.manhattanLength() or 1))
        path.quadTo(corner, corner + step)
        path.lineTo(following - step)
    path.lineTo(points[-1])
    return path
