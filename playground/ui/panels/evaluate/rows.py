"""Rows with their answers: the mistakes, those of one cell of the matrix, or all of them."""

from PySide6.QtWidgets import QStackedWidget

from playground.analysis.evaluation import EVEN_ODDS, Classified
from playground.analysis.listing import shortened
from playground.analysis.report import Report
from playground.data.notes import counted
from playground.ui.controls.widgets import button
from playground.ui.files.view_saving import Sheet, save_numbers
from playground.ui.painting.pictures import icon_of
from playground.ui.panels.evaluate.cards import ReportCard, coverage
from playground.ui.panels.evaluate.picture_grid import PictureGrid, picture_of
from playground.ui.tables.listing_view import ROW_HEIGHT, ListingView


class RowsCard(ReportCard):
    heading = "Rows"

    def __init__(self) -> None:
        super().__init__()
        self.table, self.pictures = ListingView("Table of rows"), PictureGrid()
        self.table.ordered.connect(lambda order: self.choose(order=order))
        self._bodies = QStackedWidget()
        self._bodies.addWidget(self.table)
        self._bodies.addWidget(self.pictures)
        help = "Leave this cell, and list every mistake."
        self._back = button("All mistakes", help, lambda: self.choose(cell=None, order=None), kind="link")
        help = "Every row that is listed, as CSV."
        self._save_table = button("Save the table…", help, lambda: save_numbers(self), kind="link")
        self.lay_out(self._bodies, self._back, self._save_table)
        self._shown: object = None

    def display(self, report: Report) -> None:
        evaluation, choices, listing = report.evaluation, report.choices, report.rows
        assert listing is not None
        shown = evaluation.part, choices.page, choices.cell, choices.order
        afresh, self._shown = shown != self._shown, shown
        pictures = evaluation.dataset.encoding.is_image
        self.table.cells.icon = (lambda row: icon_of(picture_of(evaluation, row))) if pictures else None
        if afresh:
            self.table.set_row_height(36 if pictures else ROW_HEIGHT)
        self.table.display(listing, choices.order, afresh)
        if pictures and choices.page == "Mistakes" and isinstance(evaluation, Classified):
            self._bodies.setCurrentWidget(self.pictures)
            self.pictures.display(evaluation, listing.rows, afresh)
        else:
            self._bodies.setCurrentWidget(self.table)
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


def _title(report: Report) -> str:
    choices, names = report.choices, report.evaluation.dataset.encoding.classes
    if choices.page == "All rows":
        return "All rows"
    if choices.cell:
        expected, predicted = (shortened(names[each], 14) for each in choices.cell)
        return f"{expected}, predicted {'rightly' if choices.cell[0] == choices.cell[1] else f'as {predicted}'}"
    return "Mistakes" if choices.order else "Most confident mistakes" if names else "Largest misses"
