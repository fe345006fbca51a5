"""A button that shows some data in miniature, among others of its kind."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QAbstractButton

from playground.analysis.boundary import shade
from playground.analysis.thumbnail import HIGH, LOW, Thumbnail
from playground.ui import theme
from playground.ui.controls.widgets import describe
from playground.ui.keyboard import ARROWS
from playground.ui.painting.pictures import image_of, paint_picture
from playground.ui.plots import paint_marker


class ThumbnailButton(QAbstractButton):
    def __init__(self, name: str, help: str, height: int) -> None:
        super().__init__()
        self.thumbnail: Thumbnail | None = None
        self.setText(name)
        describe(self, name, help)
        self.setCheckable(True)
        self.setFixedHeight(height)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def nextCheckState(self) -> None:
        """It is checked when what it shows is open, not when it is clicked."""

    def display(self, thumbnail: Thumbnail) -> None:
        self.thumbnail = thumbnail
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            self._pass_focus(*ARROWS[Qt.Key(event.key())])
        else:
            super().keyPressEvent(event)

    def _pass_focus(self, right: int, down: int) -> None:
        """To the nearest of its kind that lies that way, preferring one in line with this."""
        here, distances = self.mapToGlobal(self.rect().center()), {}
        for other in self.window().findChildren(type(self)):
            step = other.mapToGlobal(other.rect().center()) - here
            ahead, aside = step.x() * right + step.y() * down, abs(step.x() * down + step.y() * right)
            if ahead > self.height() / 2 and other.isVisible():
                distances[other] = ahead + 3 * aside
        min(distances, key=distances.__getitem__, default=self).setFocus(Qt.FocusReason.ShortcutFocusReason)

    def paint_thumbnail(self, painter: QPainter, box: QRectF) -> None:
        if (thumbnail := self.thumbnail) is None:
            return
        colours = theme.colours()
        if thumbnail.picture is not None:
            paint_picture(painter, image_of(thumbnail.picture), box)
        if thumbnail.regions is not None:
            inks = np.array([theme.rgb(theme.class_colour(index)) for index in range(thumbnail.task.classes)])
            paint_picture(painter, image_of(shade(thumbnail.regions[::-1], inks, theme.rgb(colours.card))), box)
        if (points := thumbnail.points) is not None:
            size = 9 if len(points) < 7 else 6 if len(points) < 20 else min(3, box.width() / 14)
            for x, y, kind in points:
                centre = QPointF(box.left() + x * box.width(), box.bottom() - y * box.height())
                colour = {HIGH: colours.accent, LOW: colours.negative}.get(kind) or theme.class_colour(int(kind))
                paint_marker(painter, centre, colour, theme.class_marker(max(int(kind), 0)), size)
