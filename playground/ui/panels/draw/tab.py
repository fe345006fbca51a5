"""The Draw tab: a canvas, what networks make of it, and pages that say why."""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from playground.data import load_dataset
from playground.data.pictures import is_picture
from playground.errors import InputError
from playground.experiment import Data
from playground.model import Model
from playground.reader import Picture, read_picture
from playground.ui import theme
from playground.ui.background import explaining
from playground.ui.card import Card
from playground.ui.filing import filing_of
from playground.ui.panels.draw.answers import DIGITS, Answer
from playground.ui.panels.draw.canvas import PEN, Canvas
from playground.ui.panels.draw.layers import LayersPage
from playground.ui.panels.draw.personal import PersonalPage
from playground.ui.panels.draw.sight import SightPage
from playground.ui.panels.draw.state import DrawState, reads_pictures
from playground.ui.widgets import (
    STRETCH,
    Segments,
    action,
    button,
    column,
    describe,
    label,
    row,
    show_text,
    toggle,
    tool,
)
from playground.ui.workspace import Workspace

PAGE_HEIGHT = 214
PAGES = {
    SightPage.heading: "How the drawing becomes the network's input, and what decided the answer.",
    LayersPage.heading: "What each layer makes of the drawing.",
    PersonalPage.heading: "Score a network on your own handwriting, and teach it.",
}


class CanvasCard(Card):
    heading = "Your handwriting"


class AnswerCard(Card):
    heading = "Answer"


class DrawTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.state = workspace, DrawState(workspace, self)
        self._test_image: tuple[Picture, str] | None = None
        self._error = label(kind="error", wrap=True)
        self._error.hide()
        self.personal = PersonalPage(self.state)
        self.personal.failed.connect(self._show_error)
        top = row((self._canvas_card(), 2), (self._answer_card(), 3), gap=theme.GAP)
        self.setLayout(column((top, 3), (self._pages(), 2), gap=theme.GAP))
        self.setAcceptDrops(True)
        workspace.ticked.connect(lambda: self.state.ask() if self.isVisible() else None)

    def _canvas_card(self) -> QWidget:
        self.canvas, self._card = Canvas(), CanvasCard()
        describe(self.canvas, "Digit canvas", "Draw with the left button. The right button clears.")
        self.canvas.setToolTip("")  # it would pop up over the drawing
        self.canvas.changed.connect(self._drawn)
        tools = Segments(
            {"Pen": "Draw.", "Eraser": "Rub out."}, lambda: setattr(self.canvas, "erasing", tools.chosen == "Eraser")
        )
        pictures = QMenu(self)
        action(pictures, "Random test image", "One of MNIST's, which no network was trained on.", self._show_test_image)
        paste = action(pictures, "Paste a picture", "From the clipboard.", self._paste, "Ctrl+V")
        self.addAction(paste)
        action(
            pictures,
            "Open a picture…",
            "A photo or a scan of one digit.",
            lambda: filing_of(self).choose_picture(self.open),
        )
        buttons = [
            tool("Undo stroke", "Take back the last change to the drawing.", self.canvas.undo, "undo", 28),
            button("Clear", "Wipe the canvas. A right click on it does too.", self.canvas.clear, kind="soft"),
            button("Picture", "Read a picture instead of a drawing.", pictures, "image-outline", "soft"),
        ]
        self._card.lay_out(column((self.canvas, 1), self._error, row(tools, STRETCH, *buttons, gap=4), gap=8))
        return self._card

    def _answer_card(self) -> QWidget:
        card, self.answers = AnswerCard(), [Answer(self.state, place, self._open_model) for place in (0, 1)]
        self.answers[1].hide()

        def compare() -> None:
            self.answers[1].setVisible(comparing.isChecked())
            self.state.compare(comparing.isChecked())

        comparing = toggle("Compare two", "Have a second network read the same drawing.", compare)
        self._digit_buttons = [
            button(d, f"Keep this drawing as a {d}.", partial(self._keep, d), kind="chip") for d in DIGITS
        ]
        for each in self._digit_buttons:
            each.setAccessibleName(f"That was a {each.text()}")
            each.setEnabled(False)
        keeping = row(label("That was a", "muted"), *((each, 1) for each in self._digit_buttons), gap=4)
        card.lay_out(column((row(*((answer, 1) for answer in self.answers), gap=20), 1), keeping, gap=8), comparing)
        return card

    def _pages(self) -> QWidget:
        stack, pages = QStackedWidget(), (SightPage(self.state), LayersPage(self.state), self.personal)
        stack.setMinimumHeight(PAGE_HEIGHT)

        def turn() -> None:
            page = pages[list(PAGES).index(switch.chosen)]
            page.header.insertWidget(0, switch)
            stack.setCurrentWidget(page)

        switch = Segments(PAGES, turn)
        for page in pages:
            page.title.hide()
            stack.addWidget(page)
        turn()
        return stack

    def _drawn(self) -> None:
        drawing = self.state.drawing = self.canvas.drawing
        true_class = self._test_image[1] if self._test_image and self._test_image[0] is drawing else ""
        self._card.note.setText(f"Test image of a {true_class}" if true_class else "")
        self._show_error("")
        self._allow_keeping(drawing is not None and not true_class)  # a test image must never be trained on
        self.state.adjust(canvas=self.canvas.box, pen=PEN)

    def _allow_keeping(self, allowed: bool) -> None:
        for each in self._digit_buttons:
            each.setEnabled(allowed)

    def _keep(self, digit: str) -> None:
        self.personal.keep(digit)
        self._allow_keeping(False)
        self._card.note.setText(f"Kept as a {digit}")

    def _show_error(self, message: str) -> None:
        show_text(self._error, message)

    def open(self, path: str) -> None:
        self._load(partial(read_picture, Path(path)))

    def _load(self, reader: Callable[[], Picture]) -> None:
        def show(picture: Picture) -> None:
            if picture.mark.size:
                self.canvas.replace(picture)
            else:
                self._show_error("There seems to be no digit in that picture.")

        self._workspace.loader.submit(self, reader, show, explaining(self._show_error))

    def _show_test_image(self) -> None:
        def pick() -> Picture:
            test = load_dataset(Data(source="mnist")).test
            assert test
            index = random.randrange(len(test))
            picture = read_picture(Image.fromarray(test.inputs[index].reshape(28, 28)))
            self._test_image = picture, str(int(test.targets[index]))
            return picture

        self._load(pick)

    def _paste(self) -> None:
        if not self._take(QGuiApplication.clipboard().mimeData()):
            self._show_error("The clipboard holds no picture.")

    def _take(self, content: QMimeData | None) -> bool:
        if content and (path := picture_in(content)):
            self.open(path)
        elif content and content.hasImage() and not (image := QImage(content.imageData())).isNull():
            self._load(lambda: read_picture(_as_pillow(image)))
        else:
            return False
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if picture_in(event.mimeData()) or event.mimeData().hasImage():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(self._take(event.mimeData()))

    def _open_model(self, place: int) -> None:
        def read(path: Path) -> Model:
            if not reads_pictures(model := Model.load(path)):
                raise InputError(f"{path.name} does not classify pictures, so it cannot read a drawing.")
            return model

        def chosen(name: str) -> None:
            add = partial(self.state.add_file, place, Path(name))
            self._workspace.loader.submit(object(), partial(read, Path(name)), add, explaining(self._show_error))

        filing_of(self).choose_model(chosen)


def picture_in(content: QMimeData) -> str:
    return next((url.toLocalFile() for url in content.urls() if is_picture(Path(url.toLocalFile()))), "")


def _as_pillow(image: QImage) -> Image.Image:
    colours = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return Image.fromarray(np.array(colours.constBits(), np.uint8).reshape(colours.height(), colours.width(), 4))
