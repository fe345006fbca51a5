"""A preset as a card in the gallery: its data and its network in miniature, above its title."""

import math
from itertools import pairwise, product

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy

from playground.experiment import Conv, Dense, Dropout, Experiment, draw_up
from playground.ui import theme
from playground.ui.controls.thumbnail_button import ThumbnailButton
from playground.ui.plots import paint_marker

HEIGHT = 142
SIDE = 64  # of the data's picture
MARGIN = 10
MOST_COLUMNS = 10


class PresetCard(ThumbnailButton):
    def __init__(self, experiment: Experiment, name: str, caption: str) -> None:
        title = " ".join(experiment.title.split())[:200] or name
        super().__init__(title, experiment.description[:1000] or "Open this preset.", HEIGHT)
        self.experiment, self._caption = experiment, caption
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, box = theme.colours(), QRectF(self.rect()).adjusted(1, 1, -1, -1)
        edge = colours.accent if self.isChecked() or self.underMouse() else colours.line
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(edge), 1.5 if self.isChecked() else 1))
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
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.colours().field))
        painter.drawRoundedRect(box, 7, 7)
        if self.thumbnail is None:
            theme.icon("table-large", "faint").paint(painter, box.adjusted(16, 16, -16, -16).toRect())
        self.paint_thumbnail(painter, box)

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
