"""What the tab's hand-painted parts share."""

from functools import cache

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QSizePolicy, QToolTip

from playground.ui import theme
from playground.ui.widgets import tooltip

LEFT, CENTRE, RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter
    for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight)
)
SMALLEST_TYPE = 9


class Sketch(QAbstractScrollArea):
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

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def extent(self) -> float:
        return 0

    def explain(self, point: QPointF) -> str:
        return ""

    def point_at(self, point: QPointF | None) -> None:
        text = self.explain(point) if point else ""
        QToolTip.showText(self.mapToGlobal(point or QPointF()).toPoint(), tooltip(text), self)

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

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.point_at(event.position())

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.point_at(None)
        return super().viewportEvent(event)


@cache
def _font(pixels: int, weight: int) -> QFont:
    return theme.steady_font(pixels, weight)


def colour(name: str, opacity: float = 1) -> QColor:
    """`name` is a field of the theme's colours, or a colour's own name."""
    result = QColor(getattr(theme.colours(), name, name))
    result.setAlphaF(opacity)
    return result


def signed(value: float, opacity: float = 1) -> QColor:
    return colour("negative" if value < 0 else "positive", opacity)


def strength(value: float, largest: float) -> float:
    """From 0 to 1, even for numbers that have overflowed."""
    share = abs(float(value)) / float(largest) if largest else 0.0
    return min(share, 1.0) if share == share else 1.0


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    side: Qt.AlignmentFlag = LEFT,
    shade: str = "ink",
    pixels: int = 12,
    weight: int = theme.REGULAR,
    shrink: bool = False,
) -> float:
    """Text that is too wide is cut short or, if its every digit counts, shrunk. Returns its width."""
    painter.setFont(_font(pixels, weight))
    width = painter.fontMetrics().horizontalAdvance(text)
    if width > box.width() and shrink and pixels > SMALLEST_TYPE:
        return write(painter, box, text, side, shade, pixels - 1, weight, shrink)
    if width > box.width():
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(box.width()))
    painter.setPen(colour(shade))
    painter.drawText(box, side, text)
    return min(width, box.width())


def fill(painter: QPainter, box: QRectF, shade: QColor, radius: float = 6) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(shade)
    painter.drawRoundedRect(box, radius, radius)


def outline(painter: QPainter, box: QRectF, shade: str, width: float = 2, radius: float = 6) -> None:
    painter.setPen(colour(shade))
    pen = painter.pen()
    pen.setWidthF(width)
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(box, radius, radius)
