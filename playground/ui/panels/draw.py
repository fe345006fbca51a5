"""The Draw tab: a canvas, and what a network makes of it as you draw."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtWidgets import QButtonGroup

from playground.model import Model
from playground.ui.bars import Bars
from playground.ui.canvas import Canvas, Stroke
from playground.ui.view import View
from playground.ui.widgets import STRETCH, Line, button, column, describe, label, row, set_kind, toggle
from playground.ui.workspace import Workspace

DIGITS = tuple("0123456789")

Reading = tuple[Sequence[str], NDArray[np.floating]]  # classes, and their probabilities


@cache
def _bundled_reader() -> Model:
    return Model.load("digits")


def _read(model: Model | None, strokes: list[Stroke]) -> Reading:
    model = model or _bundled_reader()
    return model.classes, np.nan_to_num(model.read_drawing(strokes))


class DrawView(View):
    heading = "Your handwriting"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.canvas = Canvas()
        describe(self.canvas, "Digit canvas", "Draw with the left button. The right button clears.")
        self.canvas.setToolTip("")  # it would pop up over the drawing
        self.canvas.changed.connect(self._drawing_changed)
        self.prediction = label(kind="answer")
        self.prediction.setAccessibleName("Prediction")
        self._sureness, self._reader = Line("heading"), Line("muted")
        self.bars = Bars()
        self._wants_own: bool | None = None  # until the user chooses, their network reads once it has been trained
        self._bundled = toggle(
            "Bundled reader", "Read with the network that comes trained.", lambda: self._choose(False)
        )
        self._own = toggle(
            "Your network",
            "Read with your own network. It needs picture data, such as MNIST.",
            lambda: self._choose(True),
        )
        readers = QButtonGroup(self)
        for choice in (self._bundled, self._own):
            readers.addButton(choice)
        undo = button("Undo stroke", "Take back the last stroke.", self.canvas.undo, "undo", "soft")
        clear = button("Clear", "Wipe the canvas. A right click on it does too.", self.canvas.clear, "eraser", "soft")
        words = column(STRETCH, self._sureness, self._reader, STRETCH, gap=2)
        answer = column(row(self.prediction, (words, 1), gap=18), (self.bars, 1), margins=(0, 0, 12, 0))
        drawing = column((self.canvas, 1), row(clear, undo, STRETCH), gap=10)
        self.lay_out(row((drawing, 6), (answer, 5), gap=28), label("Read by", "muted"), row(self._bundled, self._own))

    def _choose(self, own: bool) -> None:
        self._wants_own = own
        self.invalidate()

    def _drawing_changed(self) -> None:
        if not self.canvas.strokes:
            self.invalidate()
        self.refresh()

    def refresh(self) -> None:
        snapshot = self.workspace.snapshot
        if snapshot and not (snapshot.model.encoding.is_image and snapshot.model.classes):
            snapshot = None
        self._own.setEnabled(snapshot is not None)
        if snapshot and not (snapshot.step if self._wants_own is None else self._wants_own):
            snapshot = None
        model = snapshot.model if snapshot else None
        (self._own if model else self._bundled).setChecked(True)
        self._reader.setText(f"Your network, after {snapshot.step:,} steps" if snapshot else "The bundled digit reader")
        strokes = [list(stroke) for stroke in self.canvas.strokes]
        if not strokes or self.workspace.engine_progress is not None:
            classes = model.classes if model else DIGITS
            self.prediction.setText("?")
            self.prediction.setEnabled(False)
            self._sureness.setText("Preparing the engine…" if strokes else "Nothing drawn yet")
            self.bars.display(classes, np.zeros(len(classes)))
        if strokes:
            self.compute(lambda: _read(model, strokes), self._answer)

    def _answer(self, reading: Reading) -> None:
        classes, probabilities = reading
        answer = classes[int(probabilities.argmax())]
        self.prediction.setText(answer)
        self.prediction.setEnabled(True)
        set_kind(self.prediction, "figure" if len(answer) > 3 else "answer")
        self._sureness.setText(f"{probabilities.max():.1%} sure")
        self.bars.display(classes, probabilities)
