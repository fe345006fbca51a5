"""A titled card, which can be saved as a picture or as numbers."""

from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QFrame, QLayout, QMenu, QStackedWidget, QWidget

from playground.ui import theme
from playground.ui.controls.widgets import Item, Line, column, frame, label, row, set_kind, tool
from playground.ui.files import view_saving


class Card(QFrame):
    heading: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        self.title = label(self.heading, "title")
        self.note = Line("muted")
        self._pages = QStackedWidget()
        self._hint = label(kind="muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        set_kind(self, "card")
        self.setAccessibleName(self.heading)
        self.save_menu = QMenu(self)
        self.save_menu.aboutToShow.connect(self._offer_saving)
        help = "Save this as a picture, or its numbers for a spreadsheet."
        self._save = tool(f"Save {self.heading.lower()}", help, self.save_menu, "tray-arrow-down")

    def lay_out(self, body: QWidget | QLayout, *tools: Item) -> None:
        self._pages.addWidget(frame(body) if isinstance(body, QLayout) else body)
        self._pages.addWidget(self._hint)
        self.header = header = row(self.title, (self.note, 1), row(*tools, self._save, gap=4), gap=8)
        header.addStrut(26)
        for control in (*tools, self._save):
            if isinstance(control, QAbstractButton):
                control.setProperty(view_saving.UNSAVED, True)
        self.setLayout(column(header, (self._pages, 1), margins=(16, 10, theme.GAP, theme.GAP)))

    def hint(self, text: str) -> None:
        """Say how to fill the card, in place of its body; with no text, bring the body back."""
        self._hint.setText(text)
        self._pages.setCurrentIndex(bool(text))
        self._save.setEnabled(not text)

    def _offer_saving(self) -> None:
        view_saving.fill_menu(self.save_menu, self)
