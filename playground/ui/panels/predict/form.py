"""A form with an entry for each feature."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QScrollArea, QWidget

from playground.analysis.listing import shortened
from playground.analysis.names import column_label
from playground.analysis.typed_row import TypedRow
from playground.data import Number
from playground.data.encoding import Feature
from playground.data.notes import counted
from playground.ui.controls.widgets import (
    STRETCH,
    Choice,
    Line,
    button,
    column,
    describe,
    frame,
    label,
    row,
    set_kind,
    show_text,
)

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
        describe(self._editor, feature.name, f"{column_label(feature.name)}\n{help}")
        caption, self._remark = Line("caption"), label(wrap=True)
        caption.setText(shortened(column_label(feature.name), 44))
        self.setLayout(column(row(caption, margins=(2, 0, 0, 0)), self._editor, self._remark, gap=2))
        self._remark.hide()

    def remark(self, error: str, remark: str) -> None:
        set_kind(self._editor, "refused" if error else "entry")
        set_kind(self._remark, "error" if error else "note")
        show_text(self._remark, error or remark)


class RowForm(QScrollArea):
    def __init__(self, edited: Callable[[str], None]) -> None:
        """`edited` is given the name of the feature."""
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        set_kind(self, "notes")
        self._edited = edited
        self._features: tuple[Feature, ...] = ()
        self._typed: dict[tuple[str, str], str] = {}  # by a feature's name and type, so that it outlasts other edits
        self._entries: list[Entry] = []

    def build(self, features: tuple[Feature, ...]) -> None:
        self._features, self._entries, self._column = features, [], column(gap=8)
        self._more = button("More features", "Until then they have their usual values.", self._extend, kind="add")
        self.setWidget(frame(column(self._column, self._more, STRETCH, gap=10, margins=(0, 0, 4, 0))))
        self._extend()

    def forget(self) -> None:
        """From the next build on."""
        self._typed = {}

    def texts(self) -> list[str]:
        return [self._text(feature) for feature in self._features]

    def remark(self, typed: TypedRow) -> None:
        for entry in self._entries:
            entry.remark(typed.errors.get(entry.feature.name, ""), typed.remarks.get(entry.feature.name, ""))

    def _text(self, feature: Feature) -> str:
        text = self._typed.get((feature.name, feature.type))
        if text is None or not (isinstance(feature, Number) or text in ("", *feature.categories)):
            return usual_text(feature)
        return text

    def _extend(self) -> None:
        earlier = len(self._entries)
        for feature in self._features[earlier : earlier + AT_A_TIME]:
            self._entries.append(entry := Entry(feature, self._text(feature), partial(self._edit, feature)))
            self._column.addWidget(entry)
        self._more.setVisible(bool(left := len(self._features) - len(self._entries)))
        self._more.setText(f"Show more of the other {counted(left, 'feature')}")

    def _edit(self, feature: Feature, text: str) -> None:
        self._typed[feature.name, feature.type] = text
        self._edited(feature.name)
