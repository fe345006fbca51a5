"""The lesson in a few sentences, above the views, with its changes to try."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from playground.errors import InputError
from playground.experiment import Experiment, Try
from playground.files.by_hand import page_for
from playground.ui.controls import widgets
from playground.ui.controls.widgets import STRETCH, Glyph, Line, column, label, row, set_kind, toggle, tool, tooltip
from playground.ui.state.workspace import Workspace

MOST_CHARACTERS = 450  # the tooltip has the rest
MOST_TITLE_WIDTH = 330
MOST_LABEL_WIDTH = 220
LINE, GAP = 28, 6


class Flow(QWidget):
    """Lays its parts out in lines, which are flush right."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[QWidget] = []
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def fill(self, parts: list[QWidget]) -> None:
        for old in self.parts:
            old.hide()
            old.deleteLater()
        self.parts = parts
        for part in parts:
            part.setParent(self)
            part.show()
        self.updateGeometry()
        self._place()

    def sizeHint(self) -> QSize:
        return QSize(0, LINE)

    def heightForWidth(self, width: int) -> int:
        return LINE * len(self._lines(width))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def _lines(self, width: int) -> list[list[QWidget]]:
        lines: list[list[QWidget]] = [[]]
        for part in self.parts:
            if lines[-1] and _width([*lines[-1], part]) > width:
                lines.append([])
            lines[-1].append(part)
        return lines

    def _place(self) -> None:
        for number, line in enumerate(self._lines(self.width())):
            for place, part in enumerate(line):
                part.setGeometry(self.width() - _width(line[place:]), number * LINE + 2, _width([part]), LINE - 4)


def _width(parts: list[QWidget]) -> int:
    return sum(part.sizeHint().width() + GAP for part in parts) - GAP


class Lesson(QFrame):
    """One change is tried at a time, on top of the user's own edits."""

    page_wanted = Signal()  # the network as a page of NumPy

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: tuple[str, str, tuple[Try, ...]] = ("", "", ())
        self._buttons: list[QPushButton] = []
        self._before: dict[Try, Experiment] = {}  # how things stood when each was last clicked, oldest first
        set_kind(self, "lesson")
        self.setAccessibleName("Lesson")
        self._title, self.body, self._tries = Line("heading"), label(wrap=True), Flow()
        self._title.setFixedHeight(LINE)
        self._close = tool("Hide the lesson", "Hide this text, to give the plots more room.", self.hide, "close", LINE)
        bulb = column(Glyph("lightbulb-on-outline", "accent", 22), STRETCH, margins=(0, 3, 0, 0))
        top = row(self._title, (self._tries, 1), self._close, gap=8)
        for part in (self._title, self._close):
            top.setAlignment(part, Qt.AlignmentFlag.AlignTop)
        help = "Read this very network as one page of code, which you can save and run."
        self._page = widgets.button("Read it in NumPy", help, self.page_wanted.emit, "language-python", "link")
        words = row((self.body, 1), self._page)
        self.setLayout(row(bulb, (column(top, words, gap=2), 1), gap=10, margins=(14, 7, 8, 11)))
        self.hide()
        workspace.changed.connect(self._sync)
        workspace.shown.connect(self._reveal)

    def _sync(self) -> None:
        experiment = self._workspace.experiment
        if (lesson := (experiment.title, experiment.description, experiment.tries)) != self._shown:
            self._shown = lesson
            title = " ".join(experiment.title.split())
            self._title.setText(title)
            self._title.setFixedWidth(min(self._title.fontMetrics().horizontalAdvance(title) + 2, MOST_TITLE_WIDTH))
            self._buttons = [self._button(suggestion) for suggestion in experiment.tries]
            self._tries.fill([label("Try", "muted"), *self._buttons] if self._buttons else [])
            self._reveal()
        self._page.setVisible(page_for(experiment) is not None)
        tried, _ = self._tried()
        for suggestion, button in zip(experiment.tries, self._buttons, strict=True):
            button.setChecked(suggestion == tried)
        self._say((tried and tried.description) or experiment.description)

    def _reveal(self) -> None:
        experiment = self._workspace.experiment
        self.setVisible(bool(experiment.description.strip() or experiment.tries))

    def _say(self, text: str) -> None:
        brief = " ".join(text.split())
        self.body.setText(brief if len(brief) <= MOST_CHARACTERS else brief[:MOST_CHARACTERS] + "…")
        self.body.setToolTip(tooltip(text) if len(brief) > MOST_CHARACTERS else "")

    def _button(self, suggestion: Try) -> QPushButton:
        help = f"Train afresh with {suggestion.summary}. Click again, or undo, to go back."
        button = toggle(name := " ".join(suggestion.label.split()), help, partial(self._try, suggestion), "try")
        brief = button.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, MOST_LABEL_WIDTH)
        button.setText(brief.replace("&", "&&"))
        return button

    def _tried(self) -> tuple[Try | None, Experiment]:
        """The change that is in effect, if any, and the experiment without it."""
        now = self._workspace.experiment
        for suggestion, before in reversed(self._before.items()):
            if suggestion in now.tries and (without := now.without(suggestion, before)) != now:
                return suggestion, without
        return None, now

    def _try(self, suggestion: Try) -> None:
        tried, before = self._tried()
        try:
            experiment = before if suggestion == tried else before.trying(suggestion)
        except InputError as error:
            self._sync()
            self._say(f'"{suggestion.label}" does not fit the network as it is now. {error}')
            return
        self._before.pop(suggestion, None)
        self._before[suggestion] = before
        # What a change does is told of a whole run, so even a live setting starts a new one.
        self._workspace.restart(experiment)
        self._workspace.play(suggestion != tried)
