"""The values under the pointer, in a small box beside it."""

import textwrap

from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLabel, QWidget

from playground.ui.controls.widgets import set_kind

GAP = 14  # pixels from the pointer
WIDTH = 70  # characters, past which a line wraps


class Readout(QLabel):
    """It floats over the whole window, since it may be larger than the plot that it is about."""

    def __init__(self, subject: QWidget) -> None:
        super().__init__(subject, textFormat=Qt.TextFormat.PlainText)
        self._subject = subject
        set_kind(self, "readout")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        subject.destroyed.connect(self.deleteLater)

    def display(self, text: str, pointer: QPointF | None) -> None:
        """`pointer` is a place in the subject. With no text or no pointer, the box goes away."""
        if not text or pointer is None:
            self.hide()
            return
        if (window := self._subject.window()) is not self.parent():
            self.setParent(window)
        self.setText("\n".join(textwrap.fill(line, WIDTH) for line in text.splitlines()))
        self.adjustSize()
        at = self._subject.mapTo(window, pointer.toPoint())
        left = at.x() + GAP if at.x() + GAP + self.width() < window.width() else at.x() - GAP - self.width()
        top = at.y() + GAP if at.y() + GAP + self.height() < window.height() else at.y() - GAP - self.height()
        self.move(max(0, left), max(0, top))
        if self.isHidden():
            self.show()
            self.raise_()
