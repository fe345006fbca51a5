"""A sortable table that only ever asks for the cells in sight, so a million rows cost no more than ten."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from playground.analysis.listing import Listing, Order, shortened, told_apart
from playground.analysis.names import column_label
from playground.ui import theme
from playground.ui.controls.widgets import set_kind, tooltip
from playground.ui.files.view_saving import Sheet

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

ROOT = QModelIndex()
ROW_HEIGHT, HEADER_HEIGHT = 24, 26
LONGEST = 80  # characters shown of a cell
MEASURED_ROWS, MEASURED_COLUMNS, WIDEST = 30, 60, 200
MOST_SPARE = 80  # pixels added to a column: the eye cannot follow a row across a wider gap
LEAST_NAME = 120  # pixels that a first column keeps when it gives way
_SIDES = [
    int(side | Qt.AlignmentFlag.AlignVCenter) for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
]


class ListingModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.listing = Listing((), np.empty(0, np.intp))
        self.order: Order | None = None
        self.icon: Callable[[int], QIcon] | None = None  # for a row's first cell
        self.headings: list[str] = []
        self.names_rows = True  # the first column does, even if it holds numbers

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listing)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listing.fields)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ANSWERED:
            return None
        row, field = int(self.listing.rows[index.row()]), self.listing.fields[index.column()]
        if role == Role.DisplayRole:
            return self.indent(index.column()) + shortened(field.text(row), LONGEST)
        if role == Role.TextAlignmentRole:
            return _SIDES[self._is_right(index.column())]
        if role == Role.ForegroundRole:
            return QColor(theme.colours().danger) if field.is_wrong(row) else None
        if role == Role.ToolTipRole:
            return tooltip(text[:1000]) if len(text := field.text(row)) > 8 else None
        return self.icon(row) if self.icon and index.column() == 0 else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.listing.fields):
            return None
        field = self.listing.fields[section]
        if role == Role.ToolTipRole:
            return tooltip(f"{field.help or column_label(field.name)}\nClick to sort.")
        if role == Role.DisplayRole:
            return self.heading(section)
        return _SIDES[self._is_right(section)] if role == Role.TextAlignmentRole else None

    def heading(self, place: int) -> str:
        arrow = "↑↓"[self.order.descending] if self.order and self.order.place == place else ""
        return self.indent(place) + arrow + self.headings[place]

    def indent(self, place: int) -> str:
        """It keeps words clear of the numbers to their left."""
        return "\N{EM SPACE}" if place and self._is_right(place - 1) and not self._is_right(place) else ""

    def _is_right(self, place: int) -> bool:
        """Numbers go to the right, but for those that only name the row."""
        return bool(self.listing.fields[place].style and (place or not (self.names_rows or self.icon)))


_ANSWERED = {Role.DisplayRole, Role.TextAlignmentRole, Role.ForegroundRole, Role.ToolTipRole, Role.DecorationRole}


class ListingView(QTableView):
    """It asks its owner to sort, as that can take a while. A third click on a heading brings back the usual order."""

    ordered = Signal(object)  # an `Order`, or None

    def __init__(self, name: str, row_height: int = ROW_HEIGHT) -> None:
        super().__init__()
        self.cells = ListingModel(self)
        self.setModel(self.cells)
        self.setAccessibleName(name)
        self.setAccessibleDescription("Enter sorts by the column that has the cursor.")
        set_kind(self, "listing")
        self.setFont(theme.steady_font(12))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # long names often differ only at the end
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setMinimumSize(1, 1)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.set_row_height(row_height)
        self.header = header = self.horizontalHeader()
        header.setFont(theme.font(12, theme.MEDIUM))
        header.setFixedHeight(HEADER_HEIGHT)
        header.setMinimumSectionSize(20)
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header.setHighlightSections(False)
        header.setSectionsClickable(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(lambda: self.ordered.emit(self.order))
        self.first_gives_way = False  # its first column narrows before it scrolls sideways
        self._names: list[str] = []
        self._widths: list[int] = []

    @property
    def order(self) -> Order | None:
        place = self.header.sortIndicatorSection()
        return Order(place, self.header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder) if place >= 0 else None

    def set_row_height(self, height: int) -> None:
        self.verticalHeader().setDefaultSectionSize(height)
        self.setIconSize(QSize(height - 6, height - 6))

    def display(self, listing: Listing, order: Order | None, afresh: bool) -> None:
        """Unless `afresh`, it is a later state of the same table, so the reader keeps their place in it."""
        cells, names = self.cells, [field.name for field in listing.fields]
        before, after = len(cells.listing), len(listing)
        if afresh or names != self._names:
            cells.beginResetModel()
            cells.listing, self._names = listing, names
            cells.headings = told_apart([*map(column_label, names)])
            cells.endResetModel()
            self.scrollToTop()
        elif after > before:
            cells.beginInsertRows(ROOT, before, after - 1)
            cells.listing = listing
            cells.endInsertRows()
        elif after < before:
            cells.beginRemoveRows(ROOT, after, before - 1)
            cells.listing = listing
            cells.endRemoveRows()
        else:
            cells.listing = listing
        resorted, cells.order = order != cells.order, order
        if afresh or resorted or not before:
            self._measure()
            self.header.viewport().update()
        if afresh and order != self.order:
            direction = Qt.SortOrder.DescendingOrder if order and order.descending else Qt.SortOrder.AscendingOrder
            self.header.setSortIndicator(order.place if order else -1, direction)
        self.viewport().update()

    def numbers(self) -> Sheet:
        return self.cells.listing.sheet()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            place = max(self.currentIndex().column(), 0)
            again = self.order == Order(place, False)
            self.header.setSortIndicator(place, Qt.SortOrder.DescendingOrder if again else Qt.SortOrder.AscendingOrder)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _measure(self) -> None:
        listing, metrics, heading = self.cells.listing, self.fontMetrics(), self.header.fontMetrics()
        rows = listing.rows[:: 1 + len(listing) // MEASURED_ROWS].tolist()
        self._widths = []
        for place, field in enumerate(listing.fields[:MEASURED_COLUMNS]):
            texts = dict.fromkeys([format(1, field.style), *(field.text(row)[:LONGEST] for row in rows)])
            longest = max(map(metrics.horizontalAdvance, sorted(texts, key=len)[-30:]))  # letters differ in width
            icon = self.iconSize().width() + 8 if self.cells.icon and not place else 0
            longest += icon + metrics.horizontalAdvance(self.cells.indent(place))
            self._widths.append(min(max(longest, heading.horizontalAdvance(self.cells.heading(place))) + 14, WIDEST))
        self._fit()

    def _fit(self) -> None:
        """Share any spare room among the columns."""
        spare = self.viewport().width() - sum(self._widths)
        for place, width in enumerate(self._widths):
            if spare >= 0:
                width += min(spare // len(self._widths), MOST_SPARE)
            elif self.first_gives_way and not place:
                width = max(width + spare, min(width, LEAST_NAME))
            self.setColumnWidth(place, width)
