"""The Predict tab. It needs a network, but not the data that the network was trained on."""

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from playground.files.opening import kind_of
from playground.ui.controls.widgets import STRETCH, Segments, column, frame, row
from playground.ui.panels.predict.file import FileView
from playground.ui.panels.predict.row import RowView
from playground.ui.state.workspace import Workspace

PAGES = {
    "Type a row": "Fill in a form, and watch the answer follow.",
    "Open a file": "Get an answer for every row of a file, to save as CSV.",
}


class PredictTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.row, self.file = RowView(workspace), FileView(workspace)
        self._of_pictures = False
        self._views, self._switch = QStackedWidget(), Segments(PAGES, self._sync)
        self._views.addWidget(self.row)
        self._views.addWidget(self.file)
        self._bar = frame(row(self._switch, STRETCH))
        self.setLayout(column(self._bar, (self._views, 1), gap=8))
        self.setAcceptDrops(True)
        workspace.changed.connect(self._sync)
        self._sync()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """A preset or a model is left for the window to open."""
        urls = event.mimeData().urls()
        if urls and all(url.isLocalFile() and kind_of(url.toLocalFile()) == "data" for url in urls):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.open([url.toLocalFile() for url in event.mimeData().urls()])

    def open(self, names: list[str]) -> None:
        self.file.open(names)
        self._switch.chips["Open a file"].setChecked(True)
        self._sync()

    def _sync(self) -> None:
        if encoding := self._workspace.encoding:
            self._of_pictures = encoding.is_image  # which nobody types
        self._bar.setVisible(not self._of_pictures)
        typing = self._switch.chosen == "Type a row" and not self._of_pictures
        self._views.setCurrentWidget(self.row if typing else self.file)
