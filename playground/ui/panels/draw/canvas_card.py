"""The canvas with its tools, and the ways to put a picture on it."""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QMimeData, Signal
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu

from playground.data import load_dataset
from playground.data.images.pictures import is_picture
from playground.experiment import Data
from playground.reader import Picture, read_picture
from playground.ui.controls.widgets import (
    STRETCH,
    Segments,
    action,
    button,
    column,
    describe,
    label,
    row,
    show_text,
    tool,
)
from playground.ui.files.filing import filing_of
from playground.ui.panels.draw.canvas import PEN, Canvas
from playground.ui.panels.draw.state import DrawState
from playground.ui.state.background import explaining
from playground.ui.views.card import Card


class CanvasCard(Card):
    heading = "Your handwriting"
    drawn = Signal(bool)  # whether there is now a drawing that may be kept

    def __init__(self, state: DrawState) -> None:
        super().__init__()
        self._state = state
        self._test_image: tuple[Picture, str] | None = None
        self._error = label(kind="error", wrap=True)
        self._error.hide()
        self.canvas = Canvas()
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
        self.lay_out(column((self.canvas, 1), self._error, row(tools, STRETCH, *buttons, gap=4), gap=8))

    def _drawn(self) -> None:
        drawing = self._state.drawing = self.canvas.drawing
        true_class = self._test_image[1] if self._test_image and self._test_image[0] is drawing else ""
        self.note.setText(f"Test image, labelled {true_class}" if true_class else "")
        self.show_error("")
        self.drawn.emit(drawing is not None and not true_class)  # a test image must never be trained on
        self._state.adjust(canvas=self.canvas.box, pen=PEN)

    def show_error(self, message: str) -> None:
        show_text(self._error, message)

    def open(self, path: str) -> None:
        self._load(partial(read_picture, Path(path)))

    def _load(self, reader: Callable[[], Picture]) -> None:
        def show(picture: Picture) -> None:
            if picture.mark.size:
                self.canvas.replace(picture)
            else:
                self.show_error("There seems to be no digit in that picture.")

        self._state.workspace.loader.submit(self, reader, show, explaining(self.show_error))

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
        if not self.take(QGuiApplication.clipboard().mimeData()):
            self.show_error("The clipboard holds no picture.")

    def take(self, content: QMimeData | None) -> bool:
        if content and (path := picture_in(content)):
            self.open(path)
        elif content and content.hasImage() and not (image := QImage(content.imageData())).isNull():
            self._load(lambda: read_picture(_as_pillow(image)))
        else:
            return False
        return True


def picture_in(content: QMimeData) -> str:
    return next((url.toLocalFile() for url in content.urls() if is_picture(Path(url.toLocalFile()))), "")


def _as_pillow(image: QImage) -> Image.Image:
    colours = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return Image.fromarray(np.array(colours.constBits(), np.uint8).reshape(colours.height(), colours.width(), 4))
