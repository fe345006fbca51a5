"""The Draw tab: a canvas, what networks make of it, and pages that say why."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from playground.ui import theme
from playground.ui.controls.widgets import (
    Segments,
    column,
    row,
)
from playground.ui.panels.draw.answers import AnswerCard
from playground.ui.panels.draw.canvas_card import CanvasCard, picture_in
from playground.ui.panels.draw.layers import LayersPage
from playground.ui.panels.draw.personal import PersonalPage
from playground.ui.panels.draw.sight import SightPage
from playground.ui.panels.draw.state import DrawState
from playground.ui.state.workspace import Workspace

PAGE_HEIGHT = 214
PAGES = {
    SightPage.heading: "How the drawing becomes the network's input, and what decided the answer.",
    LayersPage.heading: "What each layer makes of the drawing.",
    PersonalPage.heading: "Score a network on your own handwriting, and teach it.",
}


class DrawTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.state = state = DrawState(workspace, self)
        self.canvas_card, self.answer_card, self.personal = CanvasCard(state), AnswerCard(state), PersonalPage(state)
        self.canvas_card.drawn.connect(self.answer_card.allow_keeping)
        self.answer_card.labelled.connect(self._keep)
        for part in (self.answer_card, self.personal):
            part.failed.connect(self.canvas_card.show_error)
        top = row((self.canvas_card, 2), (self.answer_card, 3), gap=theme.GAP)
        self._pages = dict(zip(PAGES, (SightPage(state), LayersPage(state), self.personal), strict=True))
        self._stack, self._switch = QStackedWidget(), Segments(PAGES, self._turn)
        self._stack.setMinimumHeight(PAGE_HEIGHT)
        for page in self._pages.values():
            page.title.hide()
            self._stack.addWidget(page)
        self.setLayout(column((top, 3), (self._stack, 2), gap=theme.GAP))
        self._turn()
        self.setAcceptDrops(True)
        workspace.ticked.connect(lambda: state.ask() if self.isVisible() else None)

    def open(self, path: str) -> None:
        self.canvas_card.open(path)

    def _turn(self) -> None:
        """The switch moves into the header of the page that it chooses."""
        switch, page = self._switch, self._pages[self._switch.chosen]
        focused = any(chip.hasFocus() for chip in switch.chips.values())
        page.header.insertWidget(0, switch)
        self._stack.setCurrentWidget(page)
        if focused:
            switch.chips[switch.chosen].setFocus()

    def _keep(self, digit: str) -> None:
        self.personal.keep(digit)
        self.canvas_card.note.setText(f"Kept, labelled {digit}")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if picture_in(event.mimeData()) or event.mimeData().hasImage():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(self.canvas_card.take(event.mimeData()))
