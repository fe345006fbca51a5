"""The Compare tab's parts, each built when it is first chosen."""

from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from playground.ui import theme
from playground.ui.panels.compare.fair import FairPart
from playground.ui.panels.compare.queue import QueuePart
from playground.ui.panels.compare.runs import RunsPart
from playground.ui.panels.compare.search import SearchPart
from playground.ui.widgets import Line, Segments, column, row
from playground.ui.workspace import Workspace

PARTS = {
    "Runs": (RunsPart, "Every run is kept. Tick some to overlay them and to see how their settings differ."),
    "Queue": (QueuePart, "Train several experiments in turn. Each result is kept among the runs."),
    "Fair test": (FairPart, "One run can be lucky. Try each value of a setting on the same seeds."),
    "Search": (SearchPart, "Let Optuna look for better settings. It never sees the test rows."),
}


class CompareTab(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._built: dict[str, QWidget] = {}
        self._pages, self._purpose = QStackedWidget(), Line("muted")
        self._parts = Segments({name: help for name, (_, help) in PARTS.items()}, self._turn)
        bar = row(self._parts, (self._purpose, 1), gap=theme.GAP)
        self.setLayout(column(bar, (self._pages, 1), gap=8))
        self._turn()

    def _turn(self) -> None:
        name = self._parts.chosen
        make, purpose = PARTS[name]
        if name not in self._built:
            part = self._built[name] = make(self._workspace)
            self._pages.addWidget(part)
            theme.restyle(part)
        self._pages.setCurrentWidget(self._built[name])
        self._purpose.setText(purpose)
