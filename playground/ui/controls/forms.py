"""Forms, generated from the settings that a `Value` declares."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractSpinBox, QCheckBox, QFrame, QPushButton, QWidget

from playground.errors import InputError
from playground.experiment import Control, Experiment, Problem, Value
from playground.ui import theme
from playground.ui.controls import numbers
from playground.ui.controls.wheel import WheelNeedsFocus
from playground.ui.controls.widgets import (
    STRETCH,
    Choice,
    button,
    column,
    describe,
    grid,
    label,
    row,
    scroll_to_soon,
    set_kind,
    show_text,
    tooltip,
)

# Keywords whose usual spelling is not just a capital first letter.
SPELLINGS = {
    word.lower().replace(" ", "-"): word
    for word in ("ReLU", "Leaky ReLU", "GELU", "SGD", "RMSprop", "AdamW", "MSE", "MAE")
}


def spelling(option: str | bool) -> str:
    if isinstance(option, bool):
        return "On" if option else "Off"
    return SPELLINGS.get(option, option.capitalize())


class NumberBox(QAbstractSpinBox):
    """Takes a number, or one of the setting's words."""

    edited = Signal(object)

    def __init__(self, control: Control) -> None:
        super().__init__()
        self._control = control
        self._value: float | str = 0
        self.last_number: float = 10
        WheelNeedsFocus(self)
        self.setMinimumWidth(44)
        self.editingFinished.connect(self._read_text)

    def display(self, value: float | str) -> None:
        self._value = value
        if not isinstance(value, str):
            self.last_number = value
        self.lineEdit().setText(numbers.shown(value))
        self.lineEdit().setCursorPosition(0)

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return QAbstractSpinBox.StepEnabledFlag.StepUpEnabled | QAbstractSpinBox.StepEnabledFlag.StepDownEnabled

    def stepBy(self, steps: int) -> None:
        self._read_text()
        from_word = isinstance(self._value, str)
        self.edited.emit(self.last_number if from_word else numbers.stepped(self._control, self.last_number, steps > 0))

    def _read_text(self) -> None:
        if self.text() != numbers.shown(self._value):
            self.edited.emit(numbers.typed(self._control, self.text()))


class Field(QFrame):
    """One setting: under its label, or as a pill with the label inside."""

    def __init__(self, control: Control, edited: Callable[[Any], None], pill: bool) -> None:
        super().__init__()
        self.control = control
        self._options: tuple[str | bool, ...] = (*control.words, True, False) if control.kind is bool else control.words
        self._editor = editor = self._make_editor(edited)
        setting = control.setting
        describe(editor, setting.label, setting.help + (" Applies at once, even mid-run." if setting.live else ""))
        self.setToolTip(editor.toolTip())
        caption = label(setting.label, "caption")
        self._words = {word: self._word_button(word, edited) for word in control.words if isinstance(editor, NumberBox)}
        if not pill:
            caption.setFixedHeight(17)
            self.setLayout(column(row(caption, STRETCH, *self._words.values(), margins=(2, 0, 0, 0)), editor, gap=2))
        elif isinstance(editor, Choice):
            self.setLayout(row(editor))
        else:
            set_kind(self, "pill")
            self.setLayout(row(caption, (editor, 1), gap=2, margins=(7, 0, 0, 0)))

    def _make_editor(self, edited: Callable[[Any], None]) -> QWidget:
        if self._options == (True, False):
            box = QCheckBox()
            box.clicked.connect(edited)
            return box
        if self.control.kind in (None, bool):
            choice = Choice()
            choice.addItems([spelling(option) for option in self._options])
            choice.activated.connect(lambda index: edited(self._options[index]))
            return choice
        number = NumberBox(self.control)
        number.edited.connect(edited)
        return number

    def _word_button(self, word: str, edited: Callable[[Any], None]) -> QPushButton:
        def choose() -> None:
            if chip.hasFocus():  # it is about to be hidden
                self._editor.setFocus()
            edited(word)

        chip = button(f"set to {word}", f'Use "{word}" in place of a number.', choose, kind="word")
        chip.setAccessibleName(f"{self.control.setting.label}: {word}")
        return chip

    def display(self, value: Any) -> None:
        if isinstance(self._editor, QCheckBox):
            self._editor.setChecked(value)
            self._editor.setText(spelling(value))
        elif isinstance(self._editor, Choice):
            self._editor.setCurrentIndex(self._options.index(value))
        elif isinstance(self._editor, NumberBox):
            self._editor.display(value)
        for word, chip in self._words.items():
            chip.setHidden(word == value)


class Form(QWidget):
    """Edits some settings of a value. What the value refuses is explained under the fields, and changes nothing."""

    def __init__(self, controls: Sequence[Control], changed: Callable[[Any], None], pills: bool = False) -> None:
        super().__init__()
        self._changed = changed
        self._value: Value | None = None
        self._columns = len(controls) if pills else 2
        self._fields = [Field(control, self._setter(control), pills) for control in controls]
        for field in self._fields:
            field.setParent(self)  # or one that is never placed would outlive the form, and keep it alive
            field.hide()
        self._placed: list[Field] = []
        self._grid = grid(5 if pills else 8, 6)
        for index in range(self._columns):
            self._grid.setColumnStretch(index, 1)
        self._error = label(kind="error", wrap=True)
        self.setLayout(column(self._grid, self._error, gap=4))
        self._error.hide()

    def display(self, value: Value) -> None:
        if value == self._value:
            return  # leave alone what is being typed
        self._value = value
        self._fill(value, "")
        if (wanted := [field for field in self._fields if field.control.matters(value)]) != self._placed:
            for field in self._placed:
                self._grid.removeWidget(field)
                field.setVisible(field in wanted)
            for index, field in enumerate(wanted):
                self._grid.addWidget(field, *divmod(index, self._columns))
                field.show()
            self._placed = wanted

    def _fill(self, value: Value, error: str) -> None:
        show_text(self._error, error)
        for field in self._fields:
            field.display(getattr(value, field.control.name))

    def _setter(self, control: Control) -> Callable[[Any], None]:
        def edit(entry: Any) -> None:
            assert self._value is not None
            try:
                value = self._value.replace(**{control.name: entry})
            except InputError as error:
                self._fill(self._value, str(error).replace(control.name, control.setting.label, 1))
            else:
                self._fill(value, "")
                self._changed(value)

        return edit


class FoldedForm(QWidget):
    """A value's rare settings. They are built when first unfolded, as most never are."""

    def __init__(self, controls: Sequence[Control], changed: Callable[[Any], None]) -> None:
        super().__init__()
        self._make = partial(Form, controls, changed)
        self._form: Form | None = None
        self._value: Value | None = None
        self._box = column()
        self.setLayout(self._box)
        self.hide()

    def display(self, value: Value) -> None:
        self._value = value
        if self._form:
            self._form.display(value)

    def flip(self) -> None:
        if self._form is None and self._value is not None:
            self._form = self._make()
            self._box.addWidget(self._form)
            self._form.display(self._value)
        self.setVisible(self.isHidden())

    def link(self, subject: str) -> QPushButton:
        """A button that folds and unfolds it."""

        def flip() -> None:
            self.flip()
            theme.set_icon(result, "chevron-down" if self.isHidden() else "chevron-up", "accent")

        result = button("More", "", flip, "chevron-down", "link")
        describe(result, f"More {subject} settings", f"Show or hide the {subject} settings that are seldom needed.")
        return result


def split_controls(kind: type[Value]) -> tuple[list[Control], list[Control]]:
    """The everyday settings, and the rare ones."""
    controls = kind.controls()
    return [each for each in controls if not each.setting.rare], [each for each in controls if each.setting.rare]


class ProblemNote(QFrame):
    """Why the stack cannot work, with a button that puts it right."""

    def __init__(self, edit: Callable[[Experiment], None]) -> None:
        super().__init__()
        set_kind(self, "problem")
        self._problem: Problem | None = None
        self._reason = label(kind="error", wrap=True)
        self._fix = button("Fix", "", lambda: edit(self._problem.fixed) if self._problem else None, kind="fix")
        self.setLayout(column(self._reason, row(self._fix, STRETCH), margins=8))
        self.hide()

    def display(self, problem: Problem | None) -> None:
        if problem and not self._problem:
            scroll_to_soon(self)
        self._problem = problem
        self.setVisible(problem is not None)
        if problem:
            self._reason.setText(problem.reason)
            self._fix.setText(problem.fix)
            self._fix.setAccessibleName(problem.fix)
            self._fix.setToolTip(tooltip("Make this change. Undo takes it back."))
