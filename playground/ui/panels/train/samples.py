"""For pictures: a few of them, with what the network makes of each."""

import math

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from playground.data import Dataset, Encoding
from playground.ui import theme
from playground.ui.controls.widgets import tool
from playground.ui.files.view_saving import Sheet
from playground.ui.painting.paint import CENTRE, LEFT, RIGHT, colour, write
from playground.ui.painting.painted_area import PaintedArea
from playground.ui.painting.pictures import image_of, paint_picture
from playground.ui.state.workspace import Workspace
from playground.ui.views.view import View

COUNT = 30
LINE = 14  # pixels for a line of a caption
SHORT_NAME = 1  # characters in a class's name, up to which a caption takes one line
LARGEST = 120  # pixels along a picture's side


class SampleGrid(PaintedArea):
    def __init__(self) -> None:
        super().__init__(
            "Samples", "Under each picture is the network's answer, and how sure it is. Wrong ones are red."
        )
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.pictures: list[QImage] = []
        self.truths: list[str] = []
        self.guesses: list[tuple[str, int]] = []  # class, and how sure in per cent
        self.lines = 1  # of each caption

    def _cells(self) -> list[QRectF]:
        """For each picture with its caption, in the number of columns that makes the pictures largest."""
        count = max(len(self.pictures), 1)
        sizes = {n: (self.width() / n, self.height() / math.ceil(count / n)) for n in range(1, count + 1)}
        columns = max(sizes, key=lambda n: self._side(*sizes[n]))
        width, height = sizes[columns]
        return [QRectF(at % columns * width, at // columns * height, width, height) for at in range(len(self.pictures))]

    def _side(self, width: float, height: float) -> int:
        return int(min(width - 8, height - LINE * self.lines - 9, LARGEST))

    def draw(self, painter: QPainter) -> None:
        for at, cell in enumerate(self._cells()):
            side, truth = self._side(cell.width(), cell.height()), self.truths[at]
            box = QRectF(int(cell.center().x() - side / 2), int(cell.top()) + 2, side, side)
            guess, sure = self.guesses[at] if self.guesses else (truth, None)
            painter.setPen(Qt.PenStyle.NoPen if guess == truth else QPen(colour("danger"), 3))
            paint_picture(painter, self.pictures[at], box)
            if sure is not None:
                self._draw_caption(painter, QRectF(cell.x() + 2, box.bottom() + 3, cell.width() - 4, LINE), at)

    def _draw_caption(self, painter: QPainter, line: QRectF, at: int) -> None:
        (guess, sure), truth = self.guesses[at], self.truths[at]
        detail, shades = (f"{sure}%", ("ink", "muted")) if guess == truth else (f"not {truth}", ("danger", "danger"))
        if self.lines == 1:
            line = line.adjusted(margin := max(1, line.width() / 2 - 22), 0, -margin, 0)
            write(painter, line, guess, LEFT, shades[0], 12, theme.BOLD)
            write(painter, line, detail, RIGHT, shades[1], 11)
        else:
            write(painter, line, guess, CENTRE, shades[0], 11, theme.MEDIUM)
            write(painter, line.translated(0, LINE), detail, CENTRE, shades[1], 11)

    def explain(self, point: QPointF) -> str:
        for cell, truth, (guess, sure) in zip(self._cells(), self.truths, self.guesses, strict=False):
            if cell.contains(point):
                return f"Expected: {truth}\nPredicted: {guess}, {sure}% sure"
        return ""

    def numbers(self) -> Sheet:
        answers = zip(self.truths, self.guesses, strict=False)
        return [("Expected", "Predicted", "Probability (%)"), *((truth, *guess) for truth, guess in answers)]


class SamplesView(View):
    heading = "Sample predictions"
    least_rest = 0.3  # captions that change faster cannot be read

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.gallery = SampleGrid()
        self._page = 0
        self._shown: tuple[Dataset, int] | None = None
        shuffle = tool("Other samples", "Show other pictures.", self._turn_page, "shuffle-variant", 26)
        self.lay_out(self.gallery, shuffle)

    @staticmethod
    def suits(encoding: Encoding) -> bool:
        return encoding.is_image and bool(encoding.classes)

    def _turn_page(self) -> None:
        self._page += 1
        self.invalidate()

    def refresh(self) -> None:
        dataset, snapshot, gallery = self.workspace.dataset, self.workspace.snapshot, self.gallery
        if dataset is None or not self.suits(dataset.encoding):
            gone = "This model's pictures could not be loaded, but it can still read yours in the Predict tab."
            self.hint(gone if self.workspace.data_error else "Loading the pictures…")
            self.note.setText("")
            return
        self.hint("")
        part, classes = dataset.validation or dataset.train, dataset.encoding.classes
        chosen = (self._page * COUNT + np.arange(min(COUNT, len(part)))) % len(part)
        inputs, source = part.inputs[chosen], "validation" if dataset.validation else "training"
        if self._shown != (dataset, self._page) or snapshot is None:
            self._shown = (dataset, self._page)
            gallery.pictures = [image_of(pixels.reshape(dataset.encoding.input_shape)) for pixels in inputs]
            gallery.truths, gallery.guesses = [classes[int(target)] for target in part.targets[chosen]], []
            gallery.lines = 1 if max(map(len, classes)) <= SHORT_NAME else 2
            self.note.setText(f"{source} pictures")
            self.note.setToolTip(f"These are {source} pictures.")
            gallery.redraw()

        def caption(probabilities: NDArray[np.floating]) -> None:
            guesses = [(classes[row.argmax()], round(100 * row.max())) for row in np.nan_to_num(probabilities)]
            if guesses != gallery.guesses:
                gallery.guesses = guesses
                right = sum(guess == truth for (guess, _), truth in zip(guesses, gallery.truths, strict=True))
                self.note.setText(f"{right} of {len(guesses)} right")
                gallery.redraw()

        if snapshot:
            self.compute(lambda: snapshot.model.answers(inputs), caption)
