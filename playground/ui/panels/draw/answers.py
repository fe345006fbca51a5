"""A network's answer for the drawing, with the choice of network."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QBoxLayout, QWidget

from playground.ui.bars import Bars
from playground.ui.panels.draw.state import DrawState
from playground.ui.widgets import STRETCH, Choice, Line, column, describe, label, row, set_kind

FROM_A_FILE = "Open a model…"
DIGITS = tuple("0123456789")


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
        self.bars.display(classes, np.nan_to_num(reading.probabilities) if reading else np.zeros(len(classes)))
        self.prediction.setText(reading.answer[:12] + "?" * reading.unsure if reading else "–")
        self.prediction.setEnabled(bool(reading and not reading.unsure))
        self._arrange(wide=len(state.choices) == 1)
        if reading:
            share = np.nan_to_num(reading.probabilities).max()
            self._sureness.setText(f"Unsure: {share:.0%} at most" if reading.unsure else f"{share:.1%} sure")
        else:
            waiting = state.drawing and state.workspace.engine_progress is not None
            self._sureness.setText("Preparing the engine…" if waiting else "Nothing drawn yet")
        self._detail.setText(f"{model.blueprint.parameters:,} parameters, {model.record.step:,} steps" if model else "")

    def _arrange(self, wide: bool) -> None:
        """Alone, the answer stands large beside the bars. In a comparison it goes above them."""
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        set_kind(self.prediction, "figure" if len(self.prediction.text()) > 3 else "answer" if wide else "verdict")
        self._body.setDirection(across if wide else down)
        self._words.setDirection(down if wide else across)
        for layout, shares in [
            (self._body, (2, 3) if wide else (0, 1)),
            (self._words, (1, 0, 0, 1) if wide else (0, 0, 1, 0)),
        ]:
            for place, share in enumerate(shares):
                layout.setStretch(place, share)
