"""The Predict tab. It needs a network, but not the data that the network was trained on."""

from functools import partial

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QWidget

from playground.files.opening import kind_of
from playground.ui.panels.predict.file import FileView
from playground.ui.panels.predict.row import RowView
from playground.ui.view import View
from playground.ui.widgets import STRETCH, column, frame, row, toggle
from playground.ui.workspace import Workspace


class PredictTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.row, self.file = RowView(workspace), FileView(workspace)
        self._wanted: View = self.row
        self._of_pictures = False
        self._views, group = QStackedWidget(), QButtonGroup(self)
        self._chips = {
            view: toggle(name, help, partial(self._turn_to, view))
            for view, name, help in [
                (self.row, "Type a row", "Fill in a form, and watch the answer follow."),
                (self.file, "Open a file", "Get an answer for every row of a file, to save as CSV."),
            ]
        }
        for view, chip in self._chips.items():
            chip.setFixedHeight(26)
            group.addButton(chip)
            self._views.addWidget(view)
        self._bar = frame(row(frame(row(*self._chips.values(), gap=2, margins=2), "segments"), STRETCH))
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
        self._turn_to(self.file)

    def _turn_to(self, view: View) -> None:
        self._wanted = view
        self._sync()

    def _sync(self) -> None:
        if encoding := self._workspace.encoding:
            self._of_pictures = encoding.is_image  # which nobody types
        self._bar.setVisible(not self._of_pictures)
        view = self.file if self._of_pictures else self._wanted
        self._views.setCurrentWidget(view)
        self._chips[view].setChecked(True)
