"""Arrays of pixels as pictures with rounded corners."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QIcon, QImage, QPainter, QPixmap, QTransform

from playground.analysis.boundary import tint
from playground.ui import theme


def shades(values: np.ndarray, largest: float = 1) -> np.ndarray:
    """Bytes of red, green and blue for each number: one colour above zero, and another below."""
    colours = theme.colours()
    with np.errstate(all="ignore"):
        return tint(values / (largest or 1), *map(theme.rgb, (colours.negative, colours.field, colours.positive)))


def image_of(pixels: NDArray[np.generic]) -> QImage:
    """From bytes by height, width and channel."""
    height, width, channels = pixels.shape
    colour = np.ascontiguousarray(pixels[..., :3] if channels >= 3 else pixels[..., :1].repeat(3, axis=2))
    borrowed = QImage(colour.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888)
    return borrowed.convertToFormat(QImage.Format.Format_RGB32)


def paint_picture(painter: QPainter, picture: QImage, box: QRectF, radius: float = 7) -> None:
    """It fills the box, and is edged with the painter's pen."""
    # A brush repeats, so the far edge would show along the near one. The picture is therefore stretched over every
    # pixel that the box touches and, if it is smoothed, by the half pixel of its own that would blend with that edge.
    to_screen = painter.deviceTransform()
    covered = to_screen.inverted()[0].mapRect(QRectF(to_screen.mapRect(box).toAlignedRect()))
    trim = 0.5 * painter.testRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    across = covered.width() / max(1, picture.width() - 2 * trim)
    down = covered.height() / max(1, picture.height() - 2 * trim)
    brush = QBrush(picture)
    brush.setTransform(QTransform(across, 0, 0, down, covered.x(), covered.y()).translate(-trim, -trim))
    painter.setBrush(brush)
    painter.drawRoundedRect(box, radius, radius)


def icon_of(picture: QImage) -> QIcon:
    pixmap = QPixmap.fromImage(picture.scaled(90, 90, Qt.AspectRatioMode.KeepAspectRatio))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt would tint it
    return icon
