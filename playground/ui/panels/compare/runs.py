"""The kept runs: a table to tick them in, and their curves above it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache
from itertools import count

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QFrame, QLineEdit

from playground.analysis.differences import differences
from playground.analysis.listing import Field
from playground.files.kept_runs import BUDGET, KeptRun, PartName
from playground.ui import theme
from playground.ui.controls.widgets import action, button, column, tooltip
from playground.ui.panels.compare.overlay import Entry, Overlay
from playground.ui.panels.compare.table import Table, TableCard, number_field, setting_field, text_field, worded_field
from playground.ui.panels.compare.wording import score_text, seconds_text, setting_of
from playground.ui.state.keeper import PARTS
from playground.ui.state.workspace import Workspace

MOST_TICKED = 10  # there are no more colours
TICKED_AT_FIRST = 4
TICK_WIDTH = 30


class RunsPage(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._keeper = workspace, workspace.keeper
        self.runs: list[KeptRun] = []
        self.ticked: dict[str, int] = {}  # each one's colour, by id, from the first ticked to the last
        self._deleted: list[KeptRun] = []
        self.overlay, self.table = Overlay(), Table("Kept runs")
        self.table.cells.icon = self._tick_icon
        self.table.clicked.connect(self._click)
        self.table.doubleClicked.connect(lambda index: None if self._on_tick(index) else self._begin_renaming())
        self.table.selectionModel().selectionChanged.connect(self._offer)
        for keys, chosen in {"Space": self._flip, "F2": self._begin_renaming, "Del": self._delete}.items():
            action(self.table, keys, "", chosen, keys).setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._editor = QLineEdit(self.table.viewport(), maxLength=100)
        self._editor.setAccessibleName("Run name")
        self._editor.hide()
        self._editor.editingFinished.connect(self._end_renaming)
        escape = action(self._editor, "Cancel", "", lambda: self._end_renaming(keep=False), "Esc")
        escape.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._renaming: KeptRun | None = None
        self._undo = button("Undo delete", "Bring back the run that was deleted last.", self._undelete, "undo", "link")
        self._actions = [
            button("Restore", "Put this run's settings in the editor.", self._restore, "import", "link"),
            button("Rename", "Give this run a name (F2).", self._begin_renaming, "pencil-outline", "link"),
            button("Delete", "Forget this run (Del).", self._delete, "trash-can-outline", "link"),
        ]
        self.card = TableCard("Runs", self.table, self._undo, *self._actions)
        budget = f"Runs are kept up to {BUDGET // 10**6} MB. Then the oldest go first, and those with names last."
        self.card.note.setToolTip(tooltip(budget))
        self.setLayout(column((self.overlay, 6), (self.card, 5), gap=theme.GAP))
        self._keeper.changed.connect(self._catch_up)

    @property
    def picked(self) -> KeptRun | None:
        return None if self.table.picked is None else self.runs[self.table.picked]

    def showEvent(self, event: QShowEvent) -> None:
        self._keeper.refresh()
        self._catch_up()

    def restyle(self) -> None:
        _tick.cache_clear()

    def _catch_up(self) -> None:
        if not self.isVisible():
            return
        runs, picked, known = self._keeper.runs or [], self.picked, {run.id for run in self.runs}
        sources = {run.id: run.experiment.data.source for run in runs}
        new = [run for run in runs if run.id not in known][: MOST_TICKED if known else TICKED_AT_FIRST]
        # A new run is most likely to be set beside earlier ones on the same data.
        wanted = {sources[new[0].id]} if new else set(sources.values())
        self.ticked = {id: colour for id, colour in self.ticked.items() if sources.get(id) in wanted}
        for run in reversed(new):
            if sources[run.id] in wanted:
                self._tick(run)
        self.table.clearSelection()
        self.runs = runs
        self._display()
        self.table.pick(next((place for place, run in enumerate(runs) if picked and run.id == picked.id), None))

    def _display(self) -> None:
        ticked = [run for run in self.runs if run.id in self.ticked]
        labels = differences([run.experiment for run in ticked])
        self.table.fill(_fields(self.runs, labels), range(len(self.runs)))
        names = _legend(ticked)
        self.overlay.display([Entry(run, name, self.ticked[run.id]) for run, name in zip(ticked, names, strict=True)])
        empty = (
            "No runs yet. Press Train, change a setting, and train again." if self._keeper.runs == [] else "Reading…"
        )
        self.card.hint("" if self.runs else empty)
        unticked = (
            "Tick runs in the table below to overlay their curves." if self.runs else "Each run will be a curve here."
        )
        self.overlay.hint("" if ticked else unticked)
        alike = "the ticked ones have the same settings" if not labels else f"the ticked ones differ in {_few(labels)}"
        self.card.note.setText(f"{len(self.runs):,} kept" + f" · {alike}" * (len(ticked) > 1) if self.runs else "")
        self._offer()

    def _offer(self) -> None:
        self._undo.setVisible(bool(self._deleted))
        for each in self._actions:
            each.setEnabled(self.table.picked is not None)

    def _tick_icon(self, row: int) -> QIcon:
        return _tick(self.ticked.get(self.runs[row].id))

    def _tick(self, run: KeptRun) -> None:
        if len(self.ticked) == MOST_TICKED:
            del self.ticked[next(iter(self.ticked))]
        self.ticked[run.id] = next(colour for colour in count() if colour not in self.ticked.values())

    def _on_tick(self, index: QModelIndex) -> bool:
        return index.column() == 0 and self.table.pressed_at.x() < TICK_WIDTH

    def _click(self, index: QModelIndex) -> None:
        if self._on_tick(index):
            self._flip()

    def _flip(self) -> None:
        if run := self.picked:
            if self.ticked.pop(run.id, None) is None:
                self._tick(run)
            self._display()

    def _restore(self) -> None:
        if run := self.picked:
            self._workspace.restart(run.experiment.replace(title=run.name or run.experiment.title))

    def _begin_renaming(self) -> None:
        if run := self.picked:
            cell = self.table.selectionModel().selectedRows()[0]
            self.table.scrollTo(cell)
            self._renaming = run
            self._editor.setGeometry(self.table.visualRect(cell).adjusted(TICK_WIDTH - 6, 0, 0, 0))
            self._editor.setText(run.title)
            self._editor.selectAll()
            self._editor.show()
            self._editor.setFocus()

    def _end_renaming(self, keep: bool = True) -> None:
        run, self._renaming = self._renaming, None
        if run and keep and self._editor.text() != run.title:
            self._keeper.rename(run, self._editor.text())
        if self._editor.hasFocus():
            self.table.setFocus()
        self._editor.hide()

    def _delete(self) -> None:
        if run := self.picked:
            self._deleted.append(run)
            self._keeper.delete(run)

    def _undelete(self) -> None:
        self._keeper.keep(self._deleted.pop())
        self._offer()


@cache
def _tick(colour: int | None) -> QIcon:
    if colour is None:
        return theme.icon("checkbox-blank-outline", "faint")
    return theme.icon("checkbox-marked", theme.class_colour(colour))


def _few(labels: Sequence[str]) -> str:
    return ", ".join(labels).lower() if len(labels) <= 3 else f"{len(labels)} settings"


def _legend(runs: Sequence[KeptRun]) -> list[str]:
    """Runs of one title are told apart by their settings. Where several differ, only the values fit."""

    def name(run: KeptRun) -> str:
        namesakes = [other.experiment for other in runs if other.title == run.title]
        labels = differences(namesakes)
        values = " · ".join(setting_of(run.experiment, label) for label in labels)
        return f"{labels[0]} {values}" if len(labels) == 1 else values or run.title

    return [name(run) for run in runs]


def _fields(runs: Sequence[KeptRun], labels: Sequence[str]) -> list[Field]:
    def scores(name: str, part: PartName) -> Field:
        values = [run.scores[part].score if part in run.scores else None for run in runs]

        def text(row: int) -> str:
            value, classifies = values[row], runs[row].measure == "accuracy"
            before = "RMSE " * (not classifies) + "≈" * (runs[row].status == "unfinished")
            return "–" if value is None else before + score_text(value, classifies)

        help = "Accuracy, or RMSE in the target's units. For an unfinished run, it is the last point of the curve."
        return worded_field(name, values, text, help)

    states = [_state(run) for run in runs]
    state = text_field("State", states, "How it ended. An adjusted run was changed while it trained.")
    return [
        text_field("Run", [run.title for run in runs]),
        *(scores(name, part) for name, part in PARTS.items() if any(part in run.scores for run in runs)),
        number_field("Parameters", [run.parameters for run in runs], "{:,}".format),
        number_field("Time", [run.train_seconds for run in runs], seconds_text, "Spent in the training loop."),
        *([replace(state, is_wrong=lambda row: runs[row].status == "diverged")] if any(states) else []),
        *(setting_field([run.experiment for run in runs], label) for label in labels),
        replace(
            text_field("When", [_when(run.began) for run in runs]), keys=lambda: np.array([run.began for run in runs])
        ),
    ]


def _state(run: KeptRun) -> str:
    ending = {"finished": "", "unfinished": f"left at epoch {run.epochs:,.0f}"}.get(run.status, run.status)
    return ", ".join(filter(None, [ending, "adjusted" * run.adjusted])).capitalize()


def _when(began: float) -> str:
    moment = datetime.fromtimestamp(began)
    return f"{moment:%H:%M}" if moment.date() == datetime.now().date() else f"{moment.day} {moment:%b %H:%M}"
