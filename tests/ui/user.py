"""Works the window as a person would: by the names of its controls, with mouse and keyboard."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QMessageBox, QWidget

from playground.ui.panels.sidebar.network_editor import NetworkEditor

LEFT = Qt.MouseButton.LeftButton
THREE = [[(100, 80), (170, 50), (230, 80), (225, 130), (160, 170), (230, 200), (240, 260), (190, 310), (100, 295)]]
SEVEN = [[(80, 70), (170, 68), (250, 65), (210, 160), (150, 330)]]


def send_drop(widget, paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(600, 300), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(widget, event)


class User:
    def __init__(self, window, qtbot):
        self.window, self.workspace, self.qtbot = window, window.workspace, qtbot

    @property
    def experiment(self):
        return self.workspace.experiment

    @property
    def snapshot(self):
        return self.workspace.snapshot

    @property
    def cards(self):
        return self.window.findChild(NetworkEditor).cards

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)

    def settle(self):
        self.wait(lambda: not self.workspace.loading and self.snapshot and self.workspace.engine_progress is None)

    def find(self, name, within=None):
        QApplication.processEvents()
        parts = (within or self.window).findChildren(QWidget)
        return next(part for part in parts if part.accessibleName() == name and part.isVisible())

    def labels(self):
        return [label for label in self.window.findChildren(QLabel) if label.isVisible()]

    def view(self, kind):
        self.wait(lambda: (view := self.window.findChild(kind)) and view.isVisible())
        return self.window.findChild(kind)

    def click(self, name, within=None):
        control = self.find(name, within)
        assert control.isEnabled()
        QTest.mouseClick(control, LEFT)

    def choose(self, button, entry):
        if button == "Lessons":  # it opens a page of cards
            self.click(button)
            self.click(entry)
            return
        menu = self.find(button).menu()
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text().startswith(entry)).trigger()

    def type(self, name, text, within=None):
        box = self.find(name, within)
        box.selectAll()
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)

    def pick(self, title):
        self.click(title)
        self.wait(lambda: self.workspace.dataset and self.workspace.dataset.title == title)

    def train(self):
        """To the end of the run."""
        self.settle()
        step = self.snapshot.step
        self.click("Train")
        self.wait(
            lambda: self.snapshot.step > step and self.snapshot.status != "ready" and not self.workspace.frame.playing
        )

    def hurry(self):
        self.find("Pace").setValue(self.find("Pace").maximum())

    def step(self, stride):
        step = self.snapshot.step
        self.click(f"Step one {stride}")
        self.wait(lambda: self.snapshot.step > step)

    def drag(self, widget, points):
        """Through points measured from where the widget is at the start."""
        first, *others = (widget.mapToGlobal(QPoint(*point)) for point in points)
        QTest.mousePress(widget, LEFT, pos=widget.mapFromGlobal(first))
        for point in others:
            QTest.mouseMove(widget, widget.mapFromGlobal(point))
        QTest.mouseRelease(widget, LEFT, pos=widget.mapFromGlobal(others[-1]))

    def draw(self, strokes):
        self.window.tabs.setCurrentIndex(1)
        self.click("Clear")
        canvas = self.find("Digit canvas")
        for stroke in strokes:
            self.drag(canvas, stroke)
        self.wait(lambda: not self.workspace.reader.busy("reading") and self.find("Prediction").text() != "–")
        return self.find("Prediction").text()

    def drop(self, *paths, onto=None):
        send_drop(onto or self.window, paths)
        self.wait(lambda: not self.workspace.loading)

    def dialog(self, kind=QMessageBox):
        return next((dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()), None)

    def answer(self, text):
        self.wait(self.dialog)
        next(button for button in self.dialog().buttons() if button.text().replace("&", "") == text).click()

    def name_file(self, path):
        self.wait(lambda: self.dialog(QFileDialog))
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QWidget, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.wait(lambda: not self.window.filing.saving and not self.workspace.loading)

    def save(self, noun, path):
        self.choose("Save", f"Save the {noun}")
        self.name_file(path)
