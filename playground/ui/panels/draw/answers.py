"""What one or two networks answer for the drawing, and the buttons that say what it really was."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QWidget

from playground.errors import InputError
from playground.model import Model
from playground.ui.controls.widgets import STRETCH, Choice, Line, button, column, describe, label, row, set_kind, toggle
from playground.ui.files.filing import filing_of
from playground.ui.painting.bars import Bars
from playground.ui.panels.draw.state import DrawState, reads_pictures
from playground.ui.state.background import explaining
from playground.ui.views.card import Card

FROM_A_FILE = "Open a model…"
DIGITS = tuple("0123456789")
LONGEST_ANSWER = 12  # characters


class AnswerCard(Card):
    heading = "Answer"
    labelled = Signal(str)  # the digit that the drawing really was
    failed = Signal(str)

    def __init__(self, state: DrawState) -> None:
        super().__init__()
        self._state = state
        self.answers = [Answer(state, place, self._open_model) for place in (0, 1)]
        self.answers[1].hide()
        self._comparing = toggle("Compare two", "Have a second network read the same drawing.", self._compare)
        self._digits = [
            button(digit, f"Keep this drawing, labelled {digit}.", partial(self._label, digit), kind="chip")
            for digit in DIGITS
        ]
        for each in self._digits:
            each.setAccessibleName(f"That was a {each.text()}")
            each.setMinimumWidth(22)
        self.allow_keeping(False)
        answers = row(*((answer, 1) for answer in self.answers), gap=20)
        keeping = row(label("That was a", "muted"), *((each, 1) for each in self._digits), gap=4)
        self.lay_out(column((answers, 1), keeping, gap=8), self._comparing)
        state.changed.connect(self._advise)

    def allow_keeping(self, allowed: bool) -> None:
        for each in self._digits:
            each.setEnabled(allowed)

    def _label(self, digit: str) -> None:
        self.allow_keeping(False)
        self.labelled.emit(digit)

    def _compare(self) -> None:
        self.answers[1].setVisible(self._comparing.isChecked())
        self._state.compare(self._comparing.isChecked())

    def _advise(self) -> None:
        lacking = self._comparing.isChecked() and len(self._state.readers) == 1
        self.note.setText("Train on MNIST to get a second network" if lacking else "")

    def _open_model(self, place: int) -> None:
        def read(path: Path) -> Model:
            if not reads_pictures(model := Model.load(path)):
                raise InputError(f"{path.name} does not classify pictures, so it cannot read a drawing.")
            return model

        def chosen(name: str) -> None:
            add = partial(self._state.add_file, place, Path(name))
            self._state.workspace.loader.submit(object(), partial(read, Path(name)), add, explaining(self.failed.emit))

        filing_of(self).choose_model(chosen)


class Answer(QWidget):
    def __init__(self, state: DrawState, place: int, open_model: Callable[[int], None]) -> None:
        super().__init__()
        self._state, self._place, self._open_model = state, place, open_model
        second = "Second " * place
        self.reader = Choice()
        describe(
            self.reader,
            f"{second}reader".capitalize(),
            "The network that reads. Yours needs picture data, such as MNIST.",
        )
        self.reader.textActivated.connect(self._choose)
        self.prediction = label(kind="verdict")
        self.prediction.setMinimumHeight(42)  # so that two columns of bars are level, whatever the size of its type
        self.prediction.setAccessibleName(f"{second}prediction".capitalize())
        self._sureness, self._detail, self.bars = Line("strong"), Line("caption"), Bars()
        self._words = column(STRETCH, self.prediction, column(self._sureness, self._detail, gap=0), STRETCH)
        self._body = row(self._words, self.bars)
        self.setLayout(column(self.reader, (self._body, 1)))
        state.changed.connect(self._sync)
        self._sync()

    def _choose(self, name: str) -> None:
        if name == FROM_A_FILE:
            self._sync()
            self._open_model(self._place)
        else:
            self._state.choose(self._place, name)

    def _sync(self) -> None:
        state, names = self._state, self._state.names
        entries = [*state.readers, FROM_A_FILE]
        if not self.reader.view().isVisible():
            if entries != [self.reader.itemText(index) for index in range(self.reader.count())]:
                self.reader.clear()
                self.reader.addItems(entries)
            self.reader.setCurrentText(names[self._place] if self._place < len(names) else "")
        model, reading = state.readings[self._place] if self._place < len(state.readings) else (None, None)
        classes = model.classes if model else DIGITS
        diverged = bool(reading and not np.isfinite(reading.probabilities).all())
        reading = None if diverged else reading
        self.bars.display(classes, reading.probabilities if reading else np.zeros(len(classes)))
        self.prediction.setText(_shortened(reading.answer) + "?" * reading.unsure if reading else "–")
        # A long answer is in small type, which could not be read if it were greyed out.
        self.prediction.setEnabled(bool(reading and (not reading.unsure or len(reading.answer) > 2)))
        self._arrange(wide=len(state.choices) == 1)
        if reading:
            share = reading.probabilities.max()
            self._sureness.setText(f"Unsure: {share:.0%} at most" if reading.unsure else f"{share:.1%} sure")
        elif diverged:
            self._sureness.setText("Training has diverged")
        else:
            waiting = state.drawing and state.workspace.engine_progress is not None
            self._sureness.setText("Preparing the engine…" if waiting else "Nothing drawn yet")
        self._detail.setText(f"{model.blueprint.parameters:,} parameters, {model.record.step:,} steps" if model else "")

    def _arrange(self, wide: bool) -> None:
        """Alone, the answer stands large beside the bars. In a comparison it goes above them."""
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        short, long = ("answer", "figure") if wide else ("verdict", "strong")
        set_kind(self.prediction, long if len(self.prediction.text()) > 3 else short)
        self._body.setDirection(across if wide else down)
        self._words.setDirection(down if wide else across)
        for layout, shares in [
            (self._body, (2, 3) if wide else (0, 1)),
            (self._words, (1, 0, 0, 1) if wide else (0, 0, 1, 0)),
        ]:
            for place, share in enumerate(shares):
                layout.setStretch(place, share)


def _shortened(name: str) -> str:
    return name if len(name) <= LONGEST_ANSWER else f"{name[: LONGEST_ANSWER // 2]}…{name[1 - LONGEST_ANSWER // 2 :]}"
