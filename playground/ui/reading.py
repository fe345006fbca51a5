"""What the Data and Predict tabs share: the choices of how a file is read, its notes, and its rows."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from playground.analysis.listing import Listing, Order
from playground.data import Note
from playground.experiment import Data
from playground.ui.background import Background
from playground.ui.listing_view import ListingView
from playground.ui.widgets import STRETCH, Choice, Glyph, column, describe, frame, label, row, set_kind

CONTROLS = {control.name: control for control in Data.controls()}
HEADERS = {"auto": "Auto", True: "Names", False: "Values"}
DECIMALS = {"auto": "Auto", "point": "Point: 1.5", "comma": "Comma: 1,5"}
MOST_NOTES = 50


class Pick(QWidget):
    """A drop-down list under its label, whose options depend on the file."""

    def __init__(self, name: str, help: str, picked: Callable[[Any], None]) -> None:
        super().__init__()
        self._options: dict[Any, str] = {}
        self._choice = Choice()
        describe(self._choice, name, help)
        self._choice.activated.connect(lambda index: picked(list(self._options)[index]))
        caption = label(name, "caption")
        caption.setFixedHeight(17)
        self.setLayout(column(row(caption, margins=(2, 0, 0, 0)), self._choice, gap=2))

    def display(self, options: Mapping[Any, str], value: Any) -> None:
        if list(options.items()) != list(self._options.items()):
            self._options = dict(options)
            self._choice.clear()
            self._choice.addItems(list(options.values()))
            longest = self.fontMetrics().horizontalAdvance(max(options.values(), key=len, default=""))
            self._choice.view().setMinimumWidth(min(longest + 40, 420))
        self._choice.setCurrentIndex(list(options).index(value) if value in options else -1)


def reading_picks(change: Callable[..., None]) -> tuple[Pick, Pick, Pick]:
    """For the sheet, the header and the decimal mark. `change` is given the setting by its name."""
    return (
        Pick("Sheet", "Which of the workbook's sheets holds the table.", lambda sheet: change(sheet=sheet)),
        Pick("First row", CONTROLS["header"].setting.help, lambda header: change(header=header)),
        Pick("Decimal mark", CONTROLS["decimal"].setting.help, lambda decimal: change(decimal=decimal)),
    )


class Notes(QScrollArea):
    """Warnings first. It takes the room that they need, and scrolls past a few lines."""

    def __init__(self, name: str, most_height: int = 112) -> None:
        super().__init__(widgetResizable=True)
        self.notes: Sequence[Note] = ()
        self._most_height = most_height
        self.setAccessibleName(name)
        set_kind(self, "notes")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()

    def display(self, notes: Sequence[Note]) -> None:
        notes = sorted(notes, key=lambda note: not note.warning)
        if len(notes) > MOST_NOTES + 1:
            notes[MOST_NOTES:] = [Note("more", f"There are {len(notes) - MOST_NOTES:,} more notes.")]
        if notes != self.notes:
            self.notes = notes
            self.setWidget(frame(column(*map(_note_line, notes), STRETCH, gap=4)))
            self._fit()
        self.setVisible(bool(notes))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def minimumSizeHint(self) -> QSize:
        return QSize(1, 1)

    def _fit(self) -> None:
        if content := self.widget():
            self.setFixedHeight(max(0, min(content.heightForWidth(self.width()), self._most_height)))


def _note_line(note: Note) -> QWidget:
    glyph = Glyph("alert-outline", "caution", 16) if note.warning else Glyph("information-outline", "muted", 16)
    text = label(note.message, "warning" if note.warning else "note", wrap=True)
    return frame(row(column(glyph, STRETCH, gap=0), (text, 1)))


class SortedListing(ListingView):
    """Sorts its own rows, in the background."""

    def __init__(self, name: str, background: Background) -> None:
        super().__init__(name)
        self._background = background
        self._unsorted = self.cells.listing
        self.ordered.connect(self._sort)

    def fill(self, listing: Listing) -> None:
        self._background.cancel(self)
        self._unsorted = listing
        self.display(listing, None, afresh=True)

    def _sort(self, order: Order | None) -> None:
        self._background.cancel(self)
        if order is None:
            self.display(self._unsorted, None, afresh=False)
        else:
            work = partial(self._unsorted.sorted_by, order)
            self._background.submit(self, work, partial(self.display, order=order, afresh=True))
