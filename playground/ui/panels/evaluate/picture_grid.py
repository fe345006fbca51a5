"""Pictures in a grid, each with the network's answer under it."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from playground.analysis.evaluation import Classified, Evaluation
from playground.ui import theme
from playground.ui.controls.widgets import set_kind
from playground.ui.painting.pictures import image_of, paint_picture

TILE, GAP, LINE = 84, 14, 15  # pixels: the least width of a picture's place, the room beside it, and a line of words
BRIEF = 3  # characters in a class's name, up to which two fit on one line


def picture_of(evaluation: Evaluation, row: int) -> QImage:
    return image_of(evaluation.part.inputs[row].reshape(evaluation.dataset.encoding.input_shape))


class PictureGrid(QAbstractScrollArea):
    """Paints only the pictures in sight."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Pictures")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        set_kind(self, "listing")
        self.rows = np.empty(0, np.intp)
        self._evaluation: Classified | None = None
        self._brief = True

    def display(self, evaluation: Classified, rows: np.ndarray, afresh: bool) -> None:
        self._evaluation, self.rows = evaluation, rows
        self._brief = max(map(len, evaluation.dataset.encoding.classes)) <= BRIEF
        self._measure()
        if afresh:
            self.verticalScrollBar().setValue(0)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def _tiling(self) -> tuple[int, int, int]:
        """How many across, and the width and height of each. The scroll bar has its room whether it shows or not."""
        room = self.width() - self.verticalScrollBar().sizeHint().width()
        across = max(1, room // (TILE if self._brief else TILE + 20))
        return across, room // across, room // across - 4 + LINE * (2 if self._brief else 3)

    def _measure(self) -> None:
        (across, _, height), bar = self._tiling(), self.verticalScrollBar()
        bar.setRange(0, max(0, -(-len(self.rows) // across) * height - self.viewport().height()))
        bar.setPageStep(self.viewport().height())
        bar.setSingleStep(height // 3)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (evaluation := self._evaluation):
            return
        across, width, height = self._tiling()
        first, offset = divmod(self.verticalScrollBar().value(), height)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, row in enumerate(self.rows[first * across : (first + self.height() // height + 2) * across]):
                left, top = index % across * width, index // across * height - offset
                box = QRectF(left + GAP / 2, top, width - GAP, width - GAP)
                painter.setPen(Qt.PenStyle.NoPen)
                paint_picture(painter, picture_of(evaluation, row), box)
                self._paint_caption(painter, evaluation, row, QRectF(left, box.bottom() + 2, width, LINE + 1))

    def _paint_caption(self, painter: QPainter, evaluation: Classified, row: int, first_line: QRectF) -> None:
        colours, names = theme.colours(), evaluation.dataset.encoding.classes
        truth, guess = names[evaluation.expected[row]], names[evaluation.predicted[row]]
        wrong = [f"{guess}, not {truth}"] if self._brief else [guess, f"not {truth}"]
        for place, text in enumerate(
            [*([guess] if guess == truth else wrong), f"{evaluation.confidence[row]:.1%} sure"]
        ):
            painter.setFont(theme.steady_font(11) if place else theme.steady_font(12, theme.MEDIUM))
            painter.setPen(QColor(colours.muted if place else colours.ink if guess == truth else colours.danger))
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(first_line.width()) - 8)
            painter.drawText(first_line.translated(0, LINE * place), Qt.AlignmentFlag.AlignCenter, text)
