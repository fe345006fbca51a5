"""The layout that fair tests and searches share: choices and a plot, above a table."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Literal

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from playground.data import Dataset
from playground.data.loading import MAX_FOLDS
from playground.errors import InputError
from playground.experiment import Experiment, Setting, Value
from playground.ui import theme
from playground.ui.controls.forms import Field, Form, spelling
from playground.ui.controls.widgets import STRETCH, column, frame, grid, label, row, toggle
from playground.ui.panels.compare.job import JobControl, Work
from playground.ui.plots import Legend, Plot
from playground.ui.state.workspace import Workspace
from playground.ui.views.card import Card

CHOICES_WIDTH = 412


class Effort(Value):
    seeds: Annotated[int, Setting("Seeds", "How many times each value is trained.", 1, 200)] = 10
    trials: Annotated[int, Setting("Trials", "How many combinations of settings to try.", 1, 10_000)] = 100
    folds: Annotated[
        int | Literal["off"],
        Setting("Folds", "Cross-validate: cut a table into this many parts, and score on each in turn.", 2, MAX_FOLDS),
    ] = "off"

    @property
    def fold_count(self) -> int:
        return 0 if self.folds == "off" else self.folds


class Chips(QWidget):
    """A choice of any of a setting's words."""

    def __init__(self, words: Sequence[str], chosen: Iterable[str], name: Callable[[str], str] = spelling) -> None:
        super().__init__()
        self._chips = {word: toggle(name(word), "Include this, or leave it out.", lambda: None) for word in words}
        cells = grid(4, 4)
        cells.setContentsMargins(0, 0, 0, 0)
        for place, (word, chip) in enumerate(self._chips.items()):
            chip.setChecked(word in chosen)
            cells.addWidget(chip, *divmod(place, 4))
        self.setLayout(cells)

    def values(self) -> list[str]:
        return [word for word, chip in self._chips.items() if chip.isChecked()]


class ResultPlot[Result](Card):
    """Says what it will show until it has a result."""

    def __init__(self, promise: str, grid: bool = True) -> None:
        super().__init__()
        self.result: Result | None = None
        self.plot, self.legend = Plot(f"{self.heading} plot", self._explain, grid), Legend()
        self.note.hide()
        self.lay_out(column(self.plot), (self.legend, 1))
        self.hint(promise)

    def draw(self, result: Result) -> None:
        raise NotImplementedError

    def explain(self, result: Result, across: float, up: float) -> str:
        raise NotImplementedError

    def display(self, result: Result) -> None:
        self.result = result
        self.hint("")
        self.draw(result)

    def restyle(self) -> None:
        if self.result:
            self.draw(self.result)

    def _explain(self, across: float, up: float) -> str:
        return self.explain(self.result, across, up) if self.result else ""


class TrialsPage(QFrame):
    """It follows the editor only while it is showing."""

    def __init__(self, workspace: Workspace, verb: str, help: str, count: str) -> None:
        super().__init__()
        self.workspace, self.effort = workspace, Effort()
        self._lacking = ""  # why the choices are greyed out
        self.job = JobControl(workspace, verb, help, self._plan)
        self.effort_form = Form([c for c in Effort.controls() if c.name in (count, "folds")], self._set_effort)
        self.effort_form.display(self.effort)
        workspace.changed.connect(self._catch_up)

    def follow(self, experiment: Experiment, dataset: Dataset) -> None:
        raise NotImplementedError

    def plan(self, experiment: Experiment) -> Work:
        raise NotImplementedError

    def lay_out(self, heading: str, choices: QLayout, plot: QWidget, table: QWidget) -> None:
        title = label(heading, "title")
        title.setFixedHeight(26)
        self._choices = frame(column(choices, self.effort_form, gap=7))
        body = column(title, self._choices, STRETCH, self.job, gap=7, margins=(16, 10, 16, theme.GAP))
        card = frame(body, "card")
        card.setFixedWidth(CHOICES_WIDTH)
        self.job.setContentsMargins(0, 4, 0, 0)
        self.setLayout(column((row(card, (plot, 1), gap=theme.GAP), 6), (table, 5), gap=theme.GAP))

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _catch_up(self) -> None:
        if not self.isVisible():
            return
        self._choices.setEnabled(self.workspace.dataset is not None)
        lacking = self.workspace.obstacle if self.workspace.data_error else ""
        if lacking != self._lacking and not self.job.busy:
            self._lacking = lacking
            self.job.say(lacking)
        if dataset := self.workspace.dataset:
            if dataset.encoding.is_image:
                self._set_effort(self.effort.replace(folds="off"))
            self.effort_form.findChildren(Field)[-1].setEnabled(not dataset.encoding.is_image)
            self.follow(self.workspace.experiment, dataset)

    def _set_effort(self, effort: Effort) -> None:
        self.effort = effort
        self.effort_form.display(effort)

    def _plan(self) -> Work:
        if self.workspace.obstacle or not self.workspace.dataset:
            raise InputError(self.workspace.obstacle or "The data is still loading.")
        return self.plan(self.workspace.experiment)
