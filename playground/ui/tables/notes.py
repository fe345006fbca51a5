"""What was noticed while a file was read."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from playground.data import Note
from playground.ui.controls.widgets import STRETCH, Glyph, column, frame, label, row, set_kind

MOST_NOTES = 50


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
