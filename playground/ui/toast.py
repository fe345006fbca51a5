"""A message that floats over the foot of the window, and asks for no answer."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtWidgets import QFrame, QWidget

from playground.ui.controls.widgets import button, describe, label, row, set_kind, tool

SECONDS = 8
MOST_WIDTH = 560
MOST_CHARACTERS = 700


class Offer(NamedTuple):
    """A button beside a warning."""

    text: str
    help: str
    take: Callable[[], None]


class Toast(QFrame):
    popped = Signal()

    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self._over = over
        set_kind(self, "toast")
        self.message = label(wrap=True)
        self.message.setAccessibleName("Message")
        self._action: Callable[[], None] | None = None
        self._undo_button = button("Bring it back", "Undo the change.", self._act, "undo", "link")
        self._offer_button = button("", "", self._act, kind="fix")
        close = tool("Dismiss", "Hide this message.", self.hide, "close")
        self.setLayout(
            row((self.message, 1), self._undo_button, self._offer_button, close, gap=8, margins=(14, 9, 8, 9))
        )
        self._timer = QTimer(self, singleShot=True, interval=SECONDS * 1000)
        self._timer.timeout.connect(self.hide)
        over.installEventFilter(self)
        self.hide()

    def tell(self, text: str, undo: Callable[[], None] | None = None) -> None:
        self._pop(text, "toast", undo)
        self._timer.start()

    def warn(self, text: str, offer: Offer | None = None) -> None:
        """It stays until it is dismissed, or the next change is made."""
        if offer:
            self._offer_button.setText(offer.text)
            describe(self._offer_button, offer.text, offer.help)
        self._pop(text, "alarm", offer.take if offer else None)
        self._timer.stop()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _act(self) -> None:
        self.hide()
        if self._action:
            self._action()

    def _pop(self, text: str, kind: str, undo: Callable[[], None] | None) -> None:
        set_kind(self, kind)
        self.message.setText(text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…")
        self._action = undo
        self._undo_button.setVisible(undo is not None and kind == "toast")
        self._offer_button.setVisible(undo is not None and kind == "alarm")
        self.show()
        self.raise_()
        self.popped.emit()
        self._place()

    def _place(self) -> None:
        text = self.fontMetrics().horizontalAdvance(self.message.text())
        offers = [offer for offer in (self._undo_button, self._offer_button) if not offer.isHidden()]
        width = min(text, MOST_WIDTH) + 70 + sum(offer.sizeHint().width() + 8 for offer in offers)
        height = self.heightForWidth(width)
        self.setGeometry((self._over.width() - width) // 2, self._over.height() - height - 88, width, height)
