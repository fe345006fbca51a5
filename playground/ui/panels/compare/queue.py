"""Experiments that the user lines up to train in turn, above the MNIST ladder."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFrame, QMenu

from playground.analysis.differences import differences
from playground.errors import InputError
from playground.experiment import Experiment
from playground.files.kept_runs import title_of
from playground.files.presets import CHAPTERS, read_preset
from playground.ui import theme
from playground.ui.controls.widgets import action, button, column
from playground.ui.files.filing import filing_of
from playground.ui.panels.compare.in_turn import Ended, train_in_turn
from playground.ui.panels.compare.job import JobControl, Work
from playground.ui.panels.compare.ladder import Ladder
from playground.ui.panels.compare.table import Table, TableCard, setting_field, text_field
from playground.ui.state.workspace import Workspace

MOST_DIFFERENCES = 4
LADDER_HEIGHT = 342  # its rows, with the heading and the button


class Queue(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.waiting: list[Experiment] = []
        self.ended: list[Ended] = []
        self.table = Table("Queued experiments")
        self.job = JobControl(workspace, "Run the queue", "Train each of these in turn, at full speed.", self._plan)
        self.job.advanced.connect(self._advance)
        self.job.busy_changed.connect(self._display)
        self.table.selectionModel().selectionChanged.connect(self._offer)
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._list_presets)
        self._add = button("Add", "Line up the editor's experiment, or a preset.", self._menu, "plus", "link")
        self._remove = button("Remove", "Take this out of the queue.", self._take_out, "close", "link")
        self.card = TableCard("Queue", column((self.table, 1), self.job), self._add, self._remove)
        self.setLayout(column(self.card))
        self._display()

    def _list_presets(self) -> None:
        self._menu.clear()
        for old in self._menu.findChildren(QMenu):
            old.deleteLater()
        help = "As it is now. Change a setting and add it again, to line up variations."
        action(self._menu, "The experiment in the editor", help, lambda: self._line_up(self._workspace.experiment))
        self._menu.addSeparator()
        for chapter, names in {**CHAPTERS, "Your presets": filing_of(self).own_presets()}.items():
            menu = self._menu.addMenu(chapter)
            menu.setEnabled(bool(names))
            for name in names:
                action(menu, Path(name).stem, "", partial(self._line_up, name))

    def _line_up(self, preset: Experiment | str) -> None:
        try:
            self.waiting.append(read_preset(preset) if isinstance(preset, str) else preset)
        except InputError as error:
            self.card.note.setText(str(error))
        else:
            self.job.say("")
            self.card.note.setText("")
            self._display()

    def _take_out(self) -> None:
        if (place := self.table.picked) is not None:
            if place < len(self.ended):
                del self.ended[place]
            else:
                del self.waiting[place - len(self.ended)]
            self._display()

    def _plan(self) -> Work:
        if not self.waiting:
            raise InputError("Everything here has been trained. Add another first.")
        self.ended = []
        return partial(train_in_turn, self._workspace.keeper, tuple(self.waiting))

    def _advance(self, ended: tuple[Ended, ...]) -> None:
        if fresh := len(ended) - len(self.ended):
            self.ended, self.waiting = list(ended), self.waiting[fresh:]
            self._display()

    def _display(self) -> None:
        experiments = [each.experiment for each in self.ended] + self.waiting
        results = [each.result for each in self.ended] + ["Waiting"] * len(self.waiting)
        if self.job.busy and self.waiting:
            results[len(self.ended)] = "Training…"
        settings = [setting_field(experiments, label) for label in differences(experiments)[:MOST_DIFFERENCES]]
        failed = {place for place, each in enumerate(self.ended) if each.failed}
        result = replace(text_field("Result", results), is_wrong=failed.__contains__)
        fields = [text_field("Experiment", [*map(title_of, experiments)]), *settings, result]
        self.table.fill(fields, range(len(experiments)))
        self.card.hint("" if experiments else "Add presets, or variations on the experiment in the editor.")
        self._offer()

    def _offer(self) -> None:
        self._add.setEnabled(not self.job.busy)
        self._remove.setEnabled(not self.job.busy and self.table.picked is not None)


class QueuePage(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.queue, self.ladder = Queue(workspace), Ladder(workspace)
        self.ladder.setFixedHeight(LADDER_HEIGHT)
        self.setLayout(column((self.queue, 1), self.ladder, gap=theme.GAP))
