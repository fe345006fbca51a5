"""For pictures: a few of them, with what the network makes of each."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from playground.data import Dataset, Encoding
from playground.ui import theme
from playground.ui.pictures import image_of, paint_picture
from playground.ui.view import View
from playground.ui.widgets import describe, tool
from playground.ui.workspace import Workspace

COUNT = 30
CAPTION = 22  # pixels under each picture


class Gallery(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pictures: list[QImage] = []
        self.truths: list[str] = []
        self.guesses: list[tuple[str, int]] = []  # class, and how sure in per cent
        describe(self, "Samples", "Under each picture is the network's answer, and how sure it is. Wrong ones are red.")

    def _grid(self) -> tuple[int, float]:
        """The number of columns that makes the pictures largest, and the side of each."""
        sides = {n: min(self.width() / n - 8, self.height() / (COUNT / n) - CAPTION - 2) for n in (3, 5, 6, 10, 15)}
        return max(sides.items(), key=lambda item: item[1])

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, (columns, side) = theme.colours(), self._grid()
        width, height = self.width() / columns, self.height() / (COUNT / columns)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.steady_font(12 if width > 70 else 11, theme.MEDIUM))
            for index, (picture, truth) in enumerate(zip(self.pictures, self.truths, strict=True)):
                line, place = divmod(index, columns)
                box = QRectF(int((place + 0.5) * width - side / 2), int(line * height) + 2, int(side), int(side))
                guess, sure = self.guesses[index] if self.guesses else (truth, None)
                painter.setPen(Qt.PenStyle.NoPen if guess == truth else QPen(QColor(colours.danger), 3))
                paint_picture(painter, picture, box)
                if sure is not None:
                    painter.setPen(QColor(colours.ink if guess == truth else colours.danger))
                    text = f"{guess} · {sure}%" if guess == truth else f"{guess}, not {truth}"
                    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(width) - 2)
                    painter.drawText(
                        QRectF(place * width, box.bottom(), width, CAPTION), Qt.AlignmentFlag.AlignCenter, text
                    )


class SamplesView(View):
    heading = "Sample predictions"
    least_rest = 0.3  # captions that change faster cannot be read

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.gallery = Gallery()
        self._page = 0
        self._shown: tuple[Dataset, int] | None = None
        self.lay_out(
            self.gallery, tool("Other samples", "Show other pictures.", self._turn_page, "shuffle-variant", 26)
        )

    @staticmethod
    def suits(encoding: Encoding) -> bool:
        return encoding.is_image and bool(encoding.classes)

    def _turn_page(self) -> None:
        self._page += 1
        self.invalidate()

    def refresh(self) -> None:
        dataset, snapshot, gallery = self.workspace.dataset, self.workspace.snapshot, self.gallery
        if dataset is None or not self.suits(dataset.encoding):
            gone = "This model's pictures could not be loaded, but it can still read yours in the Draw tab."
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
            self.note.setText(f"{source} pictures")
            self.note.setToolTip(f"These are {source} pictures.")
            gallery.update()

        def caption(probabilities: NDArray[np.floating]) -> None:
            guesses = [(classes[row.argmax()], round(100 * row.max())) for row in np.nan_to_num(probabilities)]
            if guesses != gallery.guesses:
                gallery.guesses = guesses
                right = sum(guess == truth for (guess, _), truth in zip(guesses, gallery.truths, strict=True))
                self.note.setText(f"{right} of {len(guesses)} right")
                gallery.update()

        if snapshot:
            self.compute(lambda: snapshot.model.answers(inputs), caption)
