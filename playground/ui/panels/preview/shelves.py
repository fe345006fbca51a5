"""Sample pictures of each class, at the size and in the colours that the network gets."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from playground.analysis.survey import Shelf
from playground.data.notes import counted
from playground.ui import theme
from playground.ui.painting.pictures import image_of, paint_picture

SIDE, GAP, NAMES = 64, 8, 160  # pixels: a picture's side, the room around it, and the room for the class's name
PITCH = SIDE + GAP


class Shelves(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shelves: Sequence[Shelf] = ()
        self.setAccessibleName("Sample pictures")

    def display(self, shelves: Sequence[Shelf]) -> None:
        self.shelves = shelves
        self.setMinimumHeight(len(shelves) * PITCH)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        most = max((shelf.count for shelf in self.shelves), default=1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index in range(event.rect().top() // PITCH, min(event.rect().bottom() // PITCH + 1, len(self.shelves))):
                self._paint_shelf(painter, index, most)

    def _paint_shelf(self, painter: QPainter, index: int, most: int) -> None:
        colours, shelf, top, room = theme.colours(), self.shelves[index], index * PITCH + GAP / 2, NAMES - 20
        for text, down, font, shade in [
            (shelf.name, 8, theme.font(*theme.TYPE["strong"]), colours.ink),
            (counted(shelf.count, "picture"), 27, theme.font(12), colours.muted),
        ]:
            painter.setFont(font)
            painter.setPen(QColor(shade))
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room)
            painter.drawText(QRectF(0, top + down, room, 18), Qt.AlignmentFlag.AlignVCenter, text)
        painter.setPen(Qt.PenStyle.NoPen)
        for share, shade in [(1, colours.field), (shelf.count / most, theme.class_colour(index))]:
            painter.setBrush(QColor(shade))
            painter.drawRoundedRect(QRectF(0, top + 50, max(share * room, 4), 4), 2, 2)
        painter.setPen(QColor(colours.line))
        for place, pixels in enumerate(shelf.samples[: max(0, (self.width() - NAMES + GAP) // PITCH)]):
            height, width = (SIDE * side / max(pixels.shape[:2]) for side in pixels.shape[:2])
            box = QRectF(NAMES + place * PITCH, top + (SIDE - height) / 2, width, height)
            paint_picture(painter, image_of(pixels), box)
