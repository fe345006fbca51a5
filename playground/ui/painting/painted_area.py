"""The base of the widgets that paint their own content, and say what is under the pointer."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QSizePolicy

from playground.ui.painting.readout import Readout


class PaintedArea(QAbstractScrollArea):
    """It scrolls if its `extent` is more than its height, and shows what `explain` says beside the pointer."""

    def __init__(self, name: str, help: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAccessibleDescription(help)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setMouseTracking(True)
        self.verticalScrollBar().setSingleStep(22)
        self.verticalScrollBar().valueChanged.connect(self.redraw)
        self.readout = Readout(self)
        self._pointer: QPointF | None = None

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def extent(self) -> float:
        return 0

    def explain(self, point: QPointF) -> str:
        return ""

    def point_at(self, point: QPointF | None) -> None:
        self._pointer = point
        self.readout.display(self.explain(point) if point else "", point)

    @property
    def area(self) -> QRectF:
        return QRectF(self.viewport().rect())

    @property
    def scrolled(self) -> int:
        return self.verticalScrollBar().value()

    def redraw(self) -> None:
        self.verticalScrollBar().setRange(0, max(0, int(self.extent() - self.height())))
        self.verticalScrollBar().setPageStep(self.height())
        self.viewport().update()
        if self._pointer:  # what is under it may have changed
            self.point_at(self._pointer)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._pointer = None
        self.readout.hide()
        self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.point_at(event.position())

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Leave, QEvent.Type.Hide):
            self.point_at(None)
        return super().viewportEvent(event)
