"""The cards of the Train tab, placed so that the plane stays about square at any size of window."""

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from playground.analysis.descent import has_one_weight
from playground.ui.panels.train.curves import CostView, ScoreView
from playground.ui.panels.train.descent import DescentView
from playground.ui.panels.train.network import NetworkView
from playground.ui.state.workspace import Workspace
from playground.ui.theme import GAP, restyle

TALLER = 72  # than it is wide, is the card round a square plane
ONE_NEURON = 124
LEAST_NETWORK, LEAST_CURVES, MOST_CURVES = 160, 180, 280  # pixels of height
LEAST_SCORES = 340  # pixels of width


class Board(QWidget):
    """The network and its answers, over the curves and the scores.

    Where that would squash the answers, they have a column to themselves, with the scores if those fit.
    """

    def __init__(self, workspace: Workspace, answers: QWidget, scores: QWidget) -> None:
        super().__init__()
        self._workspace, self._network, self._answers = workspace, NetworkView(workspace), answers
        self._curves = CostView(workspace), ScoreView(workspace)
        self._descent: DescentView | None = None  # built when it is first needed
        self._scores = scores
        for card in (self._network, answers, *self._curves, scores):
            card.setParent(self)
        workspace.changed.connect(self._sync)

    def minimumSizeHint(self) -> QSize:
        return QSize(700, 300)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _sync(self) -> None:
        blueprint = self._workspace.blueprint
        wanted = bool(blueprint and has_one_weight(blueprint))
        if wanted and not self._descent:
            self._descent = DescentView(self._workspace)
            self._descent.setParent(self)
            restyle(self._descent)
        if self._descent:
            self._descent.setVisible(wanted)
            self._arrange()

    def _arrange(self) -> None:
        width, bottom = self.width(), self.height()
        height = bottom if self._scores.isHidden() else bottom - self._scores.height() - GAP
        curves = min(max(LEAST_CURVES, int(0.35 * height)), MOST_CURVES, height // 2)
        upper = height - curves - GAP
        spanning = upper - TALLER >= 0.32 * width
        side = int(min(max(upper - TALLER, 0.35 * width), 0.45 * width) if spanning else 0.4 * width)
        if scores_beside := not spanning and side >= LEAST_SCORES:  # the curves then reach the bottom
            whole = height + GAP + self._scores.height()  # a finding is about the curves, so takes no room from them
            curves = min(max(LEAST_CURVES, int(0.44 * whole)), MOST_CURVES, whole // 2, bottom - GAP - LEAST_NETWORK)
            upper = bottom - curves - GAP
        left = QRect(0, 0, width - side - GAP, upper)
        right = QRect(width - side, 0, side, upper if spanning else height)
        if self._descent and not self._descent.isHidden():  # one neuron needs little room, so it gives up its place
            self._descent.setGeometry(left)
            self._network.setGeometry(right.left(), 0, side, ONE_NEURON)
            right.setTop(ONE_NEURON + GAP)
        else:
            self._network.setGeometry(left)
        self._answers.setGeometry(right)
        across = width if spanning else left.width()
        start = right.left() if scores_beside else 0
        self._scores.setGeometry(start, height + GAP, width - start, self._scores.height())
        first = (across - GAP) // 2 - (0 if spanning else 16)  # the second has the longer title
        self._curves[0].setGeometry(0, upper + GAP, first, curves)
        self._curves[1].setGeometry(first + GAP, upper + GAP, across - first - GAP, curves)
