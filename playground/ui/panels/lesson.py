"""The lesson in a few sentences, above the views."""

from PySide6.QtWidgets import QFrame

from playground.ui.widgets import STRETCH, Glyph, Line, column, label, row, set_kind, tool, tooltip
from playground.ui.workspace import Workspace

MOST_CHARACTERS = 450  # the tooltip has the rest


class Lesson(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._text = ("", "")
        set_kind(self, "lesson")
        self.setAccessibleName("Lesson")
        self._title, self._body = Line("heading"), label(wrap=True)
        close = tool("Hide the lesson", "Hide this text, to give the plots more room.", self.hide, "close")
        bulb, words = Glyph("lightbulb-on-outline", "accent", 22), column(self._title, self._body, gap=2)
        self.setLayout(row(column(bulb, STRETCH), (words, 1), column(close, STRETCH), gap=10, margins=(14, 10, 8, 11)))
        self.hide()
        workspace.changed.connect(self._sync)
        workspace.shown.connect(lambda: self.setVisible(bool(self._body.text())))

    def _sync(self) -> None:
        experiment = self._workspace.experiment
        if (text := (experiment.title, " ".join(experiment.description.split()))) != self._text:
            title, body = self._text = text
            self._title.setText(title)
            self._title.setVisible(bool(title))
            self._body.setText(body if len(body) <= MOST_CHARACTERS else body[:MOST_CHARACTERS] + "…")
            self._body.setToolTip(tooltip(experiment.description) if len(body) > MOST_CHARACTERS else "")
            self.setVisible(bool(body))
