"""A picture of values over a grid, as the background of a plot."""

from collections.abc import Iterable

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from playground.ui.plots.plot import Plot


class Shading(pg.ImageItem):  # type: ignore[misc]
    def __init__(self, plot: Plot) -> None:
        super().__init__(axisOrder="row-major")
        self.setZValue(-1)
        plot.add(self)
        plot.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)

    def display(self, picture: NDArray[np.uint8], limits: Iterable[Iterable[float]]) -> None:
        """The limits are those of the square grid's places, across and then up."""
        (left, right), (bottom, top) = limits
        # Each pixel is centred on its place, so the picture overhangs by half a pixel.
        x, y = np.array([right - left, top - bottom]) / (len(picture) - 1) / 2
        self.setImage(picture, levels=None, autoLevels=False)
        self.setRect(QRectF(left, bottom, right - left, top - bottom).adjusted(-x, -y, x, y))
