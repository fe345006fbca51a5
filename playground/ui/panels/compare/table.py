"""The Compare tab's tables, and the kinds of column in them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFocusEvent, QMouseEvent
from PySide6.QtWidgets import QLayout, QSizePolicy, QWidget

from playground.analysis.listing import Field, Listing
from playground.experiment import Experiment
from playground.ui.controls.widgets import Item
from playground.ui.panels.compare.wording import setting_of
from playground.ui.tables.listing_view import ListingView
from playground.ui.views.card import Card

RIGHT = "g"  # any number style sets a column to the right, where it cannot crowd the figures before it


class TableCard(Card):
    def __init__(self, heading: str, body: QWidget | QLayout, *tools: Item) -> None:
        self.heading = heading  # type: ignore[misc]
        super().__init__()
        self.lay_out(body, *tools)


class Table(ListingView):
    """Short enough to sort itself. Rows are known by their place in what it was given."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._given = Listing((), np.empty(0, np.intp))
        self.pressed_at = QPoint()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.ordered.connect(lambda: self.fill(self._given.fields, self._given.rows))

    @property
    def picked(self) -> int | None:
        selected = self.selectionModel().selectedRows()
        return int(self.cells.listing.rows[selected[0].row()]) if selected else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed_at = event.position().toPoint()
        super().mousePressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Keys act on the picked row, so Tab picks the one that has the cursor."""
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.selectRow(self.currentIndex().row())

    def pick(self, place: int | None) -> None:
        if place is None:
            self.clearSelection()
        elif place != self.picked:
            self.setAutoScroll(False)
            self.selectRow(self.cells.listing.rows.tolist().index(place))
            self.setAutoScroll(True)

    def fill(self, fields: Sequence[Field], rows: Iterable[int]) -> None:
        """The reader keeps their place, and their order if its column is still where it was."""
        names, order = [field.name for field in self._given.fields], self.order
        picked, scrolled = self.picked, self.verticalScrollBar().value()
        self._given = Listing(fields, np.fromiter(rows, np.intp))
        if order and [field.name for field in fields][: order.place + 1] != names[: order.place + 1]:
            order = None
        self.display(self._given.sorted_by(order), order, afresh=names != [field.name for field in fields])
        self._measure()
        self.pick(picked if picked in self._given.rows else None)
        self.verticalScrollBar().setValue(scrolled)


@dataclass(frozen=True)
class WordedField(Field):
    """Figures that are shown in words of their own, but sorted and saved as numbers."""

    wording: Callable[[int], str] = str

    def text(self, row: int) -> str:
        return self.wording(row)


def worded_field(name: str, keys: Sequence[float | None], text: Callable[[int], str], help: str = "") -> Field:
    numbers = np.array(keys, float)
    return WordedField(name, numbers.item, lambda: numbers, RIGHT, help, wording=text)


def number_field(name: str, values: Sequence[float | None], text: Callable[[Any], str], help: str = "") -> Field:
    return worded_field(name, values, lambda row: "–" if values[row] is None else text(values[row]), help)


def text_field(name: str, texts: Sequence[str], help: str = "") -> Field:
    return Field(name, texts.__getitem__, lambda: np.unique(texts, return_inverse=True)[1], RIGHT, help)


def setting_field(experiments: Sequence[Experiment], label: str) -> Field:
    """Worked out only for the rows in sight, unless it is sorted by."""

    def keys() -> np.ndarray:
        texts = [setting_of(experiment, label) for experiment in experiments]
        try:
            return np.array([text.replace("–", "nan") for text in texts], float)
        except ValueError:
            return np.unique(texts, return_inverse=True)[1]

    return Field(label, lambda row: setting_of(experiments[row], label), keys, RIGHT, "A setting that differs.")
