"""Ink, and numbers laid over it, in the theme's colours."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from playground.data.digits.drawing import Ink
from playground.ui import theme
from playground.ui.painting.pictures import image_of, paint_picture, shades


def ink_image(ink: Ink) -> QImage:
    paper, colour = theme.rgb(theme.colours().field), theme.rgb(theme.colours().ink)
    return image_of(np.linspace(paper, colour, 256).astype(np.uint8)[ink])


def overlay_image(ink: Ink, shares: np.ndarray) -> QImage:
    """Faint ink, coloured wherever the shares are far from zero."""
    colours, strength = theme.colours(), np.sqrt(abs(shares))[..., None]
    faint = np.linspace(theme.rgb(colours.field), theme.rgb(colours.faint), 256)[ink]
    return image_of((faint + strength * (shades(np.sign(shares)) - faint)).astype(np.uint8))


def fitted(picture: QImage, room: QRectF) -> QRectF:
    """The largest box of the picture's proportions, in the middle of the room."""
    box = QRectF(room.topLeft(), picture.size().toSizeF().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
    box.moveCenter(room.center())
    return box


def paint_pixels(painter: QPainter, picture: QImage, room: QRectF) -> None:
    """Enlarged without blurring."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    paint_picture(painter, picture, fitted(picture, room))
