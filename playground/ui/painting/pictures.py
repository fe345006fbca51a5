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
    brush = QBrush(picture)
    across, down = box.width() / picture.width(), box.height() / picture.height()
    brush.setTransform(QTransform(across, 0, 0, down, box.x(), box.y()))
    painter.setBrush(brush)
    painter.drawRoundedRect(box, radius, radius)


def icon_of(picture: QImage) -> QIcon:
    pixmap = QPixmap.fromImage(picture.scaled(90, 90, Qt.AspectRatioMode.KeepAspectRatio))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt would tint it
    return icon
