"""The Train tab: the lesson, the cards that follow the run, and what has come of it."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from playground.ui.controls.widgets import column, frame
from playground.ui.panels.train.board import Board
from playground.ui.panels.train.boundary import BoundaryView
from playground.ui.panels.train.confidence import ConfidenceView
from playground.ui.panels.train.findings import FindingsBar
from playground.ui.panels.train.fit import FitView
from playground.ui.panels.train.lesson import Lesson
from playground.ui.panels.train.samples import SamplesView
from playground.ui.panels.train.scores import FinalScores
from playground.ui.panels.train.surface import SurfaceView
from playground.ui.state.workspace import Workspace
from playground.ui.theme import GAP, TAB_MARGINS, restyle
from playground.ui.views.view import View


class FirstThatSuits(QStackedWidget):
    """Shows the first of some views that suits the data. Each is built when it is first needed."""

    def __init__(self, workspace: Workspace, *kinds: type[View]) -> None:
        super().__init__()
        self._workspace, self._kinds = workspace, kinds
        self._views: dict[type[View], View] = {}
        workspace.changed.connect(self._choose)

    def _choose(self) -> None:
        encoding = self._workspace.plotted.encoding if self._workspace.plotted else None
        if encoding is None and self._views:
            return
        kind = next(kind for kind in self._kinds if encoding is None or kind.suits(encoding))
        if kind not in self._views:
            view = self._views[kind] = kind(self._workspace)
            self.addWidget(view)
            restyle(view)
        self.setCurrentWidget(self._views[kind])


def train_tab(workspace: Workspace) -> QWidget:
    scores = FinalScores(workspace)
    findings = FindingsBar(workspace, scores)  # first to hear of a new run, so that the views draw at their new size
    answers = FirstThatSuits(workspace, BoundaryView, SamplesView, SurfaceView, FitView, ConfidenceView)
    board = Board(workspace, answers, scores)
    return frame(column(Lesson(workspace), (board, 1), findings, gap=GAP, margins=TAB_MARGINS))
