"""The pens and the markers that data is drawn with."""

from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPen, QPixmap, QTransform

from playground.ui import theme


def pen(colour: str, width: float) -> QPen:
    """pyqtgraph measures pens in the screen's own pixels, which would thin them at 200%."""
    result: QPen = pg.mkPen(colour, width=width * QGuiApplication.primaryScreen().devicePixelRatio())
    return result


def dashed_pen(colour: str) -> QPen:
    """For a line that is a guide, not data."""
    result = pen(colour, 1)
    result.setDashPattern([4, 4])
    result.setCapStyle(Qt.PenCapStyle.FlatCap)
    return result


def paint_marker(painter: QPainter, centre: QPointF, colour: str, marker: str, size: float = 10) -> None:
    painter.setPen(QPen(QColor(colour), 1.6) if marker == "hollow" else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if marker == "hollow" else QColor(colour))
    if marker == "line":
        painter.drawRoundedRect(QRectF(centre.x() - 6, centre.y() - 1.5, 12, 3), 1.5, 1.5)
    elif marker == "dashed":
        for left in (-6, -1.5, 3):
            painter.drawRect(QRectF(centre.x() + left, centre.y() - 1, 3, 2))
    elif marker == "hollow":
        painter.drawEllipse(centre, 4, 4)
    else:
        painter.drawPath(QTransform(size, 0, 0, size, centre.x(), centre.y()).map(Symbols[marker]))


@cache
def marker_icon(colour: str, marker: str) -> QIcon:
    picture = QPixmap(48, 48)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_marker(painter, QPointF(22, 24), colour, marker, 36)
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)  # or Qt would tint it
    return icon


class Dots(pg.ScatterPlotItem):  # type: ignore[misc]
    """Rows as markers: filled for training rows, hollow for validation rows."""

    size = 0

    def display(
        self,
        x: NDArray[Any],
        y: NDArray[Any],
        held_back: NDArray[Any],
        classes: NDArray[Any] | None,
        within: tuple[float, float] | None = None,
        size: int = 0,
    ) -> None:
        """A dot above or below `within` is drawn at its edge."""
        self.heights = y  # as they are, for saving
        y = np.nan_to_num(y).clip(*within) if within else y
        colours = theme.colours()
        size = self.size = size or (18 if len(x) <= 20 else 11 if len(x) <= 200 else 9 if len(x) <= 500 else 7)
        kinds, places = np.unique(held_back + (0 if classes is None else 2 * classes.astype(int)), return_inverse=True)
        looks = np.empty((len(kinds), 3), object)
        for look, (index, hollow) in zip(looks, (divmod(kind, 2) for kind in kinds), strict=True):
            shade = (colours.ink if hollow else colours.accent) if classes is None else theme.class_colour(index)
            fill, edge = (colours.card, shade) if hollow else (shade, colours.card)
            look[:] = theme.class_marker(index), pg.mkBrush(fill), pen(edge, size / (6 if hollow else 12))
        symbol, brush, edges = looks[places].T
        self.setData(x=x, y=y, size=size, symbol=symbol, brush=brush, pen=edges, antialias=True)
