"""Rows with their answers: the mistakes, those of one cell of the matrix, or all of them."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QStackedWidget

from playground.analysis.evaluation import EVEN_ODDS, Classified, Evaluation
from playground.analysis.report import Report
from playground.data.dataset import counted
from playground.ui import theme
from playground.ui.listing_view import ROW_HEIGHT, ListingView
from playground.ui.panels.evaluate.cards import ReportCard, coverage
from playground.ui.pictures import icon_of, image_of, paint_picture
from playground.ui.saving import Sheet, save_numbers
from playground.ui.widgets import button, set_kind

TILE, CAPTION = 84, 40  # pixels: the least width of a picture's place, and the room under it


def _picture(evaluation: Evaluation, row: int) -> QImage:
    return image_of(evaluation.part.inputs[row].reshape(evaluation.dataset.encoding.input_shape))


class Gallery(QAbstractScrollArea):
    """Paints only the pictures in sight."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Pictures")
        set_kind(self, "listing")
        self.rows = np.empty(0, np.intp)
        self._evaluation: Classified | None = None

    def display(self, evaluation: Classified, rows: np.ndarray, afresh: bool) -> None:
        self._evaluation, self.rows = evaluation, rows
        self._measure()
        if afresh:
            self.verticalScrollBar().setValue(0)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def _tiling(self) -> tuple[int, int, int]:
        """How many across, and the width and height of each. The scroll bar has its room whether it shows or not."""
        room = self.width() - self.verticalScrollBar().sizeHint().width()
        across = max(1, room // TILE)
        return across, room // across, room // across - 14 + CAPTION

    def _measure(self) -> None:
        (across, _, height), bar = self._tiling(), self.verticalScrollBar()
        bar.setRange(0, max(0, -(-len(self.rows) // across) * height - self.viewport().height()))
        bar.setPageStep(self.viewport().height())
        bar.setSingleStep(height // 3)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (evaluation := self._evaluation):
            return
        colours, names, (across, width, height) = theme.colours(), evaluation.dataset.encoding.classes, self._tiling()
        first, offset = divmod(self.verticalScrollBar().value(), height)
        rows = self.rows[first * across : (first + self.height() // height + 2) * across]
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (row, sure) in enumerate(zip(rows, evaluation.confidence[rows], strict=True)):
                left, top = index % across * width, index // across * height - offset
                box = QRectF(left + 7, top, width - 14, width - 14)
                painter.setPen(Qt.PenStyle.NoPen)
                paint_picture(painter, _picture(evaluation, row), box)
                truth, guess = names[evaluation.expected[row]], names[evaluation.predicted[row]]
                if guess == truth:
                    lines = [guess, f"{sure:.1%} sure"]
                elif len(guess + truth) <= 6:
                    lines = [f"{guess}, not {truth}", f"{sure:.1%} sure"]
                else:
                    lines = [f"{guess} {sure:.0%}", f"not {truth}"]
                looks = [(colours.ink if guess == truth else colours.danger, 12), (colours.muted, 11)]
                for line, (text, (shade, pixels)) in enumerate(zip(lines, looks, strict=True)):
                    painter.setFont(theme.steady_font(pixels, theme.REGULAR if line else theme.MEDIUM))
                    painter.setPen(QColor(shade))
                    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, width - 2)
                    painter.drawText(
                        QRectF(left, box.bottom() + 2 + 15 * line, width, 16), Qt.AlignmentFlag.AlignCenter, text
                    )


class RowsCard(ReportCard):
    heading = "Rows"

    def __init__(self) -> None:
        super().__init__()
        self.table, self.gallery = ListingView("Table of rows"), Gallery()
        self.table.ordered.connect(lambda order: self.choose(order=order))
        self._bodies = QStackedWidget()
        self._bodies.addWidget(self.table)
        self._bodies.addWidget(self.gallery)
        help = "Leave this cell, and list every mistake."
        self._back = button("All mistakes", help, lambda: self.choose(cell=None, order=None), kind="link")
        self._save_table = button("Save the table…", "Every row that is listed, as CSV.", self._save_rows, kind="link")
        self.lay_out(self._bodies, self._back, self._save_table)
        self._shown: object = None

    def display(self, report: Report) -> None:
        evaluation, choices, listing = report.evaluation, report.choices, report.rows
        assert listing is not None
        shown = evaluation.part, choices.page, choices.cell, choices.order
        afresh, self._shown = shown != self._shown, shown
        pictures, classified = evaluation.dataset.encoding.is_image, isinstance(evaluation, Classified)
        self.table.cells.icon = (lambda row: icon_of(_picture(evaluation, row))) if pictures else None
        if afresh:
            self.table.set_row_height(36 if pictures else ROW_HEIGHT)
        self.table.display(listing, choices.order, afresh)
        as_gallery = pictures and choices.page == "Mistakes" and classified
        self._bodies.setCurrentWidget(self.gallery if as_gallery else self.table)
        if as_gallery and isinstance(evaluation, Classified):
            self.gallery.display(evaluation, listing.rows, afresh)
        self._back.setVisible(choices.cell is not None)
        self._save_table.setVisible(choices.page == "All rows")
        self.title.setText(_title(report))
        moved = f"threshold {choices.threshold:.0%}" if choices.threshold != EVEN_ODDS else ""
        count = counted(len(listing), "picture" if pictures else "row")
        whole = choices.page == "All rows"
        self.note.setText(" · ".join(filter(None, [(whole and coverage(evaluation)) or count, moved])))
        self.hint("" if len(listing) else "No row is in this cell." if choices.cell else "Every answer is right.")

    def numbers(self) -> Sheet:
        return self.table.numbers()

    def _save_rows(self) -> None:
        save_numbers(self)


def _title(report: Report) -> str:
    choices, names = report.choices, report.evaluation.dataset.encoding.classes
    if choices.page == "All rows":
        return "All rows"
    if choices.cell:
        expected, predicted = (
            name if len(name) <= 14 else f"{name[:13]}…" for name in (names[each] for each in choices.cell)
        )
        return f"{expected}, predicted {'rightly' if choices.cell[0] == choices.cell[1] else f'as {predicted}'}"
    return "Mistakes" if choices.order else "Most confident mistakes" if names else "Largest misses"
