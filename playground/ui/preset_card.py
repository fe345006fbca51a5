"""A preset as a card in the gallery: its data and its network in miniature, above its title."""

import math
from itertools import pairwise, product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from playground.analysis.boundary import shade
from playground.analysis.thumbnail import Thumbnail
from playground.experiment import Conv, Dense, Dropout, Experiment, draw_up
from playground.ui import theme
from playground.ui.pictures import image_of, paint_picture
from playground.ui.plots import paint_marker
from playground.ui.widgets import describe

HEIGHT = 142
SIDE = 64  # of the data's picture
MARGIN = 10
MOST_COLUMNS = 10
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class PresetCard(QAbstractButton):
    def __init__(self, experiment: Experiment, name: str, caption: str) -> None:
        super().__init__()
        self.experiment, self._caption = experiment, caption
        self.thumbnail: Thumbnail | None = None
        self.setText(" ".join(experiment.title.split())[:200] or name)
        describe(self, self.text(), experiment.description[:1000] or "Open this preset.")
        self.setCheckable(True)
        self.setFixedHeight(HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def nextCheckState(self) -> None:
        """It is checked when its lesson is open, not when it is clicked."""

    def display(self, thumbnail: Thumbnail) -> None:
        self.thumbnail = thumbnail
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        elif event.key() in ARROWS:
            self._pass_focus(*ARROWS[Qt.Key(event.key())])
        else:
            super().keyPressEvent(event)

    def _pass_focus(self, right: int, down: int) -> None:
        """To the nearest card that lies that way, preferring one in line with this."""
        here, distances = self.mapToGlobal(self.rect().center()), {}
        for card in self.window().findChildren(PresetCard):
            step = card.mapToGlobal(card.rect().center()) - here
            ahead, aside = step.x() * right + step.y() * down, abs(step.x() * down + step.y() * right)
            if ahead > HEIGHT / 2 and card.isVisible():
                distances[card] = ahead + 3 * aside
        min(distances, key=distances.__getitem__, default=self).setFocus(Qt.FocusReason.TabFocusReason)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, box = theme.colours(), QRectF(self.rect()).adjusted(1, 1, -1, -1)
        edge = colours.accent if self.isChecked() or self.underMouse() else colours.line
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.ink if self.hasFocus() else edge), 1.5 if self.isChecked() else 1))
            painter.setBrush(QColor(colours.wash if self.isChecked() else colours.card))
            painter.drawRoundedRect(box, 12, 12)
            inside = box.adjusted(MARGIN, MARGIN, -MARGIN, -8)
            self._paint_data(painter, QRectF(inside.left(), inside.top(), SIDE, SIDE))
            self._paint_network(
                painter, QRectF(inside.left() + SIDE + 8, inside.top(), inside.width() - SIDE - 6, SIDE)
            )
            self._paint_words(painter, inside.adjusted(0, SIDE + 7, 0, 0))

    def _paint_words(self, painter: QPainter, box: QRectF) -> None:
        painter.setFont(theme.font(*theme.TYPE["strong"]))
        painter.setPen(QColor(theme.colours().ink))
        first, rest = _first_line(self.text(), painter.fontMetrics(), box.width())
        lines = (
            painter.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, int(box.width()))
            for line in (first, rest)
        )
        painter.drawText(box, "\n".join(lines))
        painter.setFont(theme.font(*theme.TYPE["caption"]))
        painter.setPen(QColor(theme.colours().muted))
        caption = painter.fontMetrics().elidedText(self._caption, Qt.TextElideMode.ElideMiddle, int(box.width()))
        painter.drawText(box, Qt.AlignmentFlag.AlignBottom, caption)

    def _paint_data(self, painter: QPainter, box: QRectF) -> None:
        colours, thumbnail = theme.colours(), self.thumbnail
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.field))
        painter.drawRoundedRect(box, 7, 7)
        if thumbnail is None:
            theme.icon("table-large", "faint").paint(painter, box.adjusted(16, 16, -16, -16).toRect())
            return
        if thumbnail.picture is not None:
            paint_picture(painter, image_of(thumbnail.picture), box)
        if thumbnail.regions is not None:
            shades = [colours.card, *map(theme.class_colour, range(thumbnail.task.classes))]
            paper, *inks = np.array([QColor(each).getRgb() for each in shades], float)[:, :3]
            paint_picture(painter, image_of(shade(thumbnail.regions[::-1], np.array(inks), paper)), box)
        if (points := thumbnail.points) is not None:
            size = 9 if len(points) < 7 else 6.5 if len(points) < 20 else 3
            for x, y, index in points:
                centre = QPointF(box.left() + x * box.width(), box.bottom() - y * box.height())
                colour = colours.accent if index < 0 else theme.class_colour(int(index))
                paint_marker(painter, centre, colour, theme.class_marker(max(int(index), 0)), size)

    def _paint_network(self, painter: QPainter, box: QRectF) -> None:
        """A column of dots for a dense layer, with gaps for dropout, and of squares for a convolution."""
        colours, columns = theme.colours(), self._columns()
        step = min(26, (box.width() - 8) / max(len(columns) - 1, 1))
        places = [
            [
                box.center() + QPointF((across - (len(columns) - 1) / 2) * step, (down - (len(marks) - 1) / 2) * 8.2)
                for down in range(len(marks))
            ]
            for across, marks in enumerate(columns)
        ]
        link = QColor(colours.accent)
        link.setAlpha(60)
        painter.setPen(QPen(link, 0.6))
        painter.drawLines([QLineF(*ends) for pair in pairwise(places) for ends in product(*pair)])
        for marks, centres in zip(columns, places, strict=True):
            for mark, centre in zip(marks, centres, strict=True):
                colour = {"i": colours.muted, "-": colours.line}.get(mark, colours.accent)
                paint_marker(painter, centre, colour, "s" if mark == "s" else "o", min(6, 0.5 * step))

    def _columns(self) -> list[str]:
        """A letter for each mark: an input, a unit (o), a dropped one (-), or a filter (s)."""
        task = self.thumbnail.task if self.thumbnail else None
        columns = ["i" * _marks(math.prod(task.input_shape))] if task else []
        for layer in self.experiment.layers:
            if isinstance(layer, Dense):
                columns.append("o" * _marks(layer.units))
            elif isinstance(layer, Conv):
                columns.append("s" * _marks(layer.filters))
            elif isinstance(layer, Dropout) and columns:
                marks = enumerate(columns[-1], len(columns))
                columns[-1] = "".join(mark if place % 3 else "-" for place, mark in marks)
        return columns[: MOST_COLUMNS - 1] + (["o" * _marks(draw_up(self.experiment, task).outputs)] if task else [])


def _marks(count: int) -> int:
    """Small layers are drawn whole; larger ones gain a mark each time that they grow about threefold."""
    return count if count <= 4 else min(8, round(2.6 + math.log(count, 3.2)))


def _first_line(text: str, metrics: QFontMetrics, width: float) -> tuple[str, str]:
    words = text.split()
    fitting = max(
        count for count in range(len(words) + 1) if metrics.horizontalAdvance(" ".join(words[:count])) <= width
    )
    return " ".join(words[: fitting or 1]), " ".join(words[fitting or 1 :])
