"""Precision, recall and F1 for each class."""

from playground.analysis.evaluation import Classified
from playground.analysis.report import Report, class_listing
from playground.ui import theme
from playground.ui.controls.widgets import button
from playground.ui.panels.evaluate.cards import ReportCard
from playground.ui.plots import marker_icon
from playground.ui.tables.listing_view import HEADER_HEIGHT, ListingView

ROW_HEIGHT, MOST_ROWS = 20, 10


class ClassesCard(ReportCard):
    heading = "Each class"

    def __init__(self) -> None:
        super().__init__()
        self.table = ListingView("Scores of each class", ROW_HEIGHT)
        self.table.first_gives_way = True
        self.table.cells.icon = lambda index: marker_icon(theme.class_colour(index), theme.class_marker(index))
        self.table.ordered.connect(lambda: self.choose())
        self.table.selectionModel().selectionChanged.connect(self._pick)
        self.table.horizontalScrollBar().rangeChanged.connect(self._set_height)
        self._picked: int | None = None
        self._shown: object = None
        self._unpick = button("All curves", "Stop picking out one class.", self.table.clearSelection, kind="link")
        self.lay_out(self.table, self._unpick)

    def display(self, report: Report) -> None:
        assert isinstance(report.evaluation, Classified)
        encoding = report.evaluation.dataset.encoding
        classes, other = encoding.classes, encoding is not self._shown
        self._shown, order = encoding, None if other else self.table.order
        listing = class_listing(report.evaluation).sorted_by(order)
        self.table.display(listing, order, afresh=other)
        self._picked = report.choices.picked
        if self._picked is not None:  # the class stays picked as it moves about a sorted table
            self.table.setAutoScroll(False)
            self.table.selectRow(listing.rows.tolist().index(self._picked))
            self.table.setAutoScroll(True)
        self._set_height()
        self._unpick.setVisible(len(classes) > 2 and self._picked is not None)
        self.note.setText("Click one to pick out its curve" if len(classes) > 2 else "")

    def _set_height(self) -> None:
        classes, bar = len(self.table.cells.listing), self.table.horizontalScrollBar()
        edges = HEADER_HEIGHT + (bar.sizeHint().height() if bar.maximum() else 0)
        self.table.setMinimumHeight(edges + ROW_HEIGHT * min(classes, 4))
        self.setMaximumHeight(56 + edges + ROW_HEIGHT * min(classes, MOST_ROWS))

    def _pick(self) -> None:
        selected = self.table.selectionModel().selectedRows()
        picked = int(self.table.cells.listing.rows[selected[0].row()]) if selected else None
        if picked != self._picked:
            self._picked = picked
            self.choose(picked=picked)
