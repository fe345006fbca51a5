"""One row, typed into a form, with the answer following each key."""

from functools import partial

import numpy as np

from playground.analysis.listing import shortened
from playground.analysis.typed_row import TypedRow, answer_typed
from playground.data import Encoding
from playground.data.notes import counted
from playground.ui.controls.widgets import Line, button, column, label, row, set_kind
from playground.ui.painting.bars import MOST_BARS, Bars
from playground.ui.painting.number_text import number
from playground.ui.panels.predict.answers import caution
from playground.ui.panels.predict.form import RowForm
from playground.ui.panels.predict.sweep import SweepPlot
from playground.ui.state.workspace import Workspace
from playground.ui.views.view import View

FORM_WIDTH = 270
SHORT_NAME = 20  # characters in a class's name, up to which it is written large


class RowView(View):
    heading = "One row"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._encoding: Encoding | None = None
        self._form = RowForm(self._edited)
        self._form.setFixedWidth(FORM_WIDTH)
        self._subject, self.answer, self._detail = Line("muted"), Line("verdict"), label(kind="muted", wrap=True)
        self.answer.setAccessibleName("Answer")
        self._detail.setAccessibleName("About the answer")
        self.bars, self.sweep = Bars(), SweepPlot(self.invalidate)
        words = column(self._subject, self.answer, self._detail, gap=2)
        answer = column(words, self.bars, (self.sweep, 1), gap=12, margins=(0, 0, 8, 0))
        answer.addStretch()  # for when there is no plot
        self._reset = button(
            "Reset", "Go back to the medians and the first categories.", self._start_again, "restore", "link"
        )
        self.lay_out(row(self._form, (answer, 1), gap=28, margins=(0, 4, 0, 0)), self._reset)

    def refresh(self) -> None:
        workspace, encoding, snapshot = self.workspace, self.workspace.encoding, self.workspace.snapshot
        if encoding is None or encoding.is_image:
            self.hint(workspace.obstacle or "Loading the data…")
            return
        self.hint("")
        if encoding is not self._encoding and encoding != self._encoding:
            self._build(encoding)
        steps, warning = snapshot.step if snapshot else 0, caution(snapshot)
        self.note.setText(warning.message if warning else f"Answered after {counted(steps, 'step')}")
        if snapshot and workspace.engine_progress is None:
            work = partial(answer_typed, snapshot.model, workspace.dataset, self._form.texts(), self.sweep.feature)
            self.compute(work, partial(self._display, encoding))
        else:
            self._say(encoding, workspace.obstacle or "Preparing the network…")

    def _build(self, encoding: Encoding) -> None:
        self._encoding, classes = encoding, len(encoding.classes)
        self._form.build(encoding.features)
        self.sweep.offer(encoding)
        self._subject.setText(f"Predicted {encoding.target_name}")
        set_kind(self.answer, "verdict" if max(map(len, encoding.classes), default=0) <= SHORT_NAME else "figure")
        self.bars.setVisible(bool(classes))
        self.bars.setFixedHeight(min(classes, MOST_BARS) * (28 if classes <= 5 else 20))

    def _start_again(self) -> None:
        self._form.forget()
        self._encoding = None
        self.invalidate()

    def _edited(self, feature: str) -> None:
        self.sweep.vary(feature)
        self.invalidate()

    def _say(self, encoding: Encoding, text: str) -> None:
        self.answer.setText("?")
        self.answer.setEnabled(False)
        self._detail.setText(text)
        self.bars.display(encoding.classes, np.zeros(len(encoding.classes)))
        self.sweep.display(encoding, None)

    def _display(self, encoding: Encoding, typed: TypedRow) -> None:
        self._form.remark(typed)
        if (answer := typed.answer) is None:
            self._say(encoding, "Fix what is marked in red." if typed.errors else "It is too large to be a number.")
            return
        details = [f"{counted(typed.missing, 'value')} missing"] if typed.missing else []
        if encoding.classes:
            self.answer.setText(shortened(encoding.classes[answer.argmax()], 54))
            self.bars.display(encoding.classes, answer)
            details.insert(0, f"{answer.max():.1%} sure")
        else:
            self.answer.setText(number(float(answer)))
        self.answer.setEnabled(True)
        self._detail.setText("  ·  ".join(details))
        self.sweep.display(encoding, typed.sweep)
