"""One row, typed into a form, with the answer following each key."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QScrollArea, QWidget

from playground.analysis.typed_row import TypedRow, read_typed
from playground.data import Encoding, Number
from playground.data.column import Floats
from playground.data.dataset import counted
from playground.data.encoding import Feature
from playground.model import Model
from playground.ui.bars import Bars
from playground.ui.number_text import number
from playground.ui.panels.predict.among import AmongTargets
from playground.ui.view import View
from playground.ui.widgets import (
    STRETCH,
    Choice,
    Line,
    button,
    column,
    describe,
    frame,
    grid,
    label,
    row,
    set_kind,
    show_text,
    tab_through,
)
from playground.ui.workspace import Workspace

AT_A_TIME = 40  # entries; a wide table's others are built when they are asked for
LONGEST = 200  # characters in an entry


def usual_text(feature: Feature) -> str:
    return f"{feature.median:.10g}" if isinstance(feature, Number) else next(iter(feature.categories), "")


class Entry(QWidget):
    def __init__(self, feature: Feature, text: str, edited: Callable[[str], None]) -> None:
        super().__init__()
        self.feature = feature
        self._editor: QLineEdit | Choice
        if isinstance(feature, Number):
            self._editor = QLineEdit(text, placeholderText=f"Missing, so {usual_text(feature)}", maxLength=LONGEST)
            set_kind(self._editor, "entry")
            self._editor.textChanged.connect(edited)
            help = "A number. If it is left empty, the median of the training rows stands in."
        else:
            options = [*feature.categories, ""]
            self._editor = Choice()
            self._editor.addItems([option or "(missing)" for option in options])
            self._editor.setCurrentIndex(options.index(text))
            self._editor.currentIndexChanged.connect(lambda index: edited(options[index]))
            help = "One of the values that the training rows had."
        describe(self._editor, feature.name, f"{feature.name}\n{help}")
        caption, self._remark = Line("caption"), label(wrap=True)
        caption.setText(feature.name)
        self.setLayout(column(row(caption, margins=(2, 0, 0, 0)), self._editor, self._remark, STRETCH, gap=2))
        self._remark.hide()

    def remark(self, error: str, remark: str) -> None:
        set_kind(self._editor, "refused" if error else "entry")
        set_kind(self._remark, "error" if error else "note")
        show_text(self._remark, error or remark)


def _answer(model: Model, texts: list[str]) -> tuple[TypedRow, Floats | None]:
    typed = read_typed(model.encoding, texts)
    return typed, None if typed.inputs is None else model.answers(typed.inputs)[0]


class RowView(View):
    heading = "One row"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._encoding: Encoding | None = None
        self._typed: dict[tuple[str, str], str] = {}  # by a feature's name and type, so that it outlasts other edits
        self._entries: list[Entry] = []
        self._form = QScrollArea(widgetResizable=True)
        self._form.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        set_kind(self._form, "notes")
        self._subject, self.answer, self._detail = Line("muted"), Line("verdict"), label(kind="muted", wrap=True)
        self.answer.setAccessibleName("Answer")
        self._detail.setAccessibleName("About the answer")
        self.bars, self.among = Bars(), AmongTargets()
        words = column(self._subject, self.answer, self._detail, gap=2)
        answer = column(words, (self.bars, 1), (self.among, 1), gap=14, margins=(0, 0, 8, 0))
        reset = button("Reset", "Go back to the medians and the first categories.", self._reset, "restore", "link")
        self.lay_out(row((self._form, 1), (answer, 1), gap=32, margins=(0, 4, 0, 0)), reset)

    def refresh(self) -> None:
        encoding, snapshot = self.workspace.encoding, self.workspace.snapshot
        if encoding is None or encoding.is_image:
            self.hint(self.workspace.obstacle or "Loading the data…")
            return
        self.hint("")
        if encoding is not self._encoding and encoding != self._encoding:
            self._build(encoding)
        steps = snapshot.step if snapshot else 0
        untrained = "The network is untrained, so it only guesses. Press Train."
        self.note.setText(f"Answered after {counted(steps, 'step')}" if steps else untrained)
        if snapshot and self.workspace.engine_progress is None:
            texts = [self._text(feature) for feature in encoding.features]
            self.compute(partial(_answer, snapshot.model, texts), lambda result: self._display(encoding, *result))
        else:
            self._say(encoding, self.workspace.obstacle or "Preparing the network…")

    def _text(self, feature: Feature) -> str:
        text = self._typed.get((feature.name, feature.type))
        known = text is not None and (isinstance(feature, Number) or not text or text in feature.categories)
        return text or "" if known else usual_text(feature)

    def _reset(self) -> None:
        self._typed, self._encoding = {}, None
        self.invalidate()

    def _build(self, encoding: Encoding) -> None:
        self._encoding, self._entries, self._grid = encoding, [], grid(10, 8)
        for side in range(2):
            self._grid.setColumnStretch(side, 1)
        self._more = button("More features", "The others have their usual values.", self._extend, kind="add")
        self._form.setWidget(frame(column(self._grid, self._more, STRETCH, gap=10, margins=(0, 0, 4, 0))))
        self._subject.setText(f"Predicted {encoding.target_name}")
        self._extend()

    def _extend(self) -> None:
        assert self._encoding
        features = self._encoding.features
        for feature in features[len(self._entries) :][:AT_A_TIME]:
            entry = Entry(feature, self._text(feature), partial(self._edit, feature))
            self._grid.addWidget(entry, *divmod(len(self._entries), 2))
            self._entries.append(entry)
        self._more.setVisible(bool(left := len(features) - len(self._entries)))
        self._more.setText(f"Show more of the other {counted(left, 'feature')}")
        tab_through(*self._entries, self._more)

    def _edit(self, feature: Feature, text: str) -> None:
        self._typed[feature.name, feature.type] = text
        self.invalidate()

    def _say(self, encoding: Encoding, text: str) -> None:
        self.answer.setText("?")
        self.answer.setEnabled(False)
        self._detail.setText(text)
        self._draw(encoding, None)

    def _draw(self, encoding: Encoding, answer: Floats | None) -> None:
        dataset = None if encoding.classes else self.workspace.dataset
        self.bars.setVisible(dataset is None)
        self.among.setVisible(dataset is not None)
        if dataset:
            self.among.display(dataset, None if answer is None else float(answer))
        shares = answer if encoding.classes and answer is not None else np.zeros(len(encoding.classes))
        self.bars.display(encoding.classes, shares)

    def _display(self, encoding: Encoding, typed: TypedRow, answer: Floats | None) -> None:
        for entry in self._entries:
            entry.remark(typed.errors.get(entry.feature.name, ""), typed.remarks.get(entry.feature.name, ""))
        if answer is None or not np.isfinite(answer).all():
            self._say(encoding, "Fix what is marked in red." if answer is None else "It is too large to be a number.")
            return
        self.answer.setEnabled(True)
        self.answer.setText(encoding.classes[int(answer.argmax())] if encoding.classes else number(float(answer)))
        sure = [f"{answer.max():.1%} sure"] if encoding.classes else []
        self._detail.setText(
            "  ·  ".join([*sure, *[f"{counted(typed.missing, 'value')} missing"] * bool(typed.missing)])
        )
        set_kind(self.answer, "verdict" if max(map(len, encoding.classes), default=0) <= 20 else "figure")
        self._draw(encoding, answer)
