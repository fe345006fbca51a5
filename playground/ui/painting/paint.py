"""Text and boxes in the theme's colours, for the widgets that paint themselves."""

from functools import cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from playground.ui import theme

LEFT, CENTRE, RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter
    for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight)
)
SMALLEST_TYPE = 9


@cache
def _font(pixels: int, weight: int) -> QFont:
    return theme.steady_font(pixels, weight)


def colour(name: str, opacity: float = 1) -> QColor:
    """`name` is a field of the theme's colours, or a colour's own name."""
    result = QColor(getattr(theme.colours(), name, name))
    result.setAlphaF(opacity)
    return result


def faded(name: str, opacity: float) -> str:
    """As it would look on a card. A line that is really translucent darkens wherever its pieces overlap."""
    ink, paper = theme.rgb(colour(name).name()), theme.rgb(theme.colours().card)
    return QColor(*(paper + opacity * (ink - paper)).astype(int).tolist()).name()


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
    painter.setPen(QPen(colour(shade), width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(box, radius, radius)
