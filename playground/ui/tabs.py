"""The tabs, and which panels go where in them."""

from functools import cached_property
from pkgutil import resolve_name
from typing import Any, cast

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from playground.ui.board import Board
from playground.ui.panels.boundary import BoundaryView
from playground.ui.panels.confidence import ConfidenceView
from playground.ui.panels.findings import FindingsBar
from playground.ui.panels.fit import FitView
from playground.ui.panels.lesson import Lesson
from playground.ui.panels.samples import SamplesView
from playground.ui.panels.scores import FinalScores
from playground.ui.panels.surface import SurfaceView
from playground.ui.theme import GAP, TYPE, font, restyle
from playground.ui.timeline import PastSign
from playground.ui.view import View
from playground.ui.widgets import column, frame
from playground.ui.workspace import Workspace

MARGINS = (GAP, 8, GAP, GAP)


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


class BuiltWhenShown(QWidget):
    """A tab that costs nothing, not even its imports, until it is first opened."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self._workspace, self._name = workspace, name

    @cached_property
    def content(self) -> Any:
        content = resolve_name(f"playground.ui.panels.{self._name}")(self._workspace)
        self.setLayout(layout := column(content, margins=MARGINS))
        restyle(content)
        content.show()
        layout.activate()
        return content

    def showEvent(self, event: QShowEvent) -> None:
        self.content.show()


def train_tab(workspace: Workspace) -> QWidget:
    views = Board(workspace, FirstThatSuits(workspace, BoundaryView, SamplesView, SurfaceView, FitView, ConfidenceView))
    scores = FinalScores(workspace)
    return frame(
        column(Lesson(workspace), (views, 1), FindingsBar(workspace, scores), scores, gap=GAP, margins=MARGINS)
    )


TABS = {  # the class in `panels`, and help
    "Train": (None, "Watch the network learn."),
    "Draw": ("draw.tab:DrawTab", "Have a network read your handwriting."),
    "Evaluate": ("evaluate.tab:EvaluateTab", "See how well it does, and where it goes wrong."),
    "Inspect": ("inspect.tab:InspectTab", "Look inside the network, and follow its arithmetic."),
    "Compare": ("compare.tab:CompareTab", "Set runs side by side, test settings fairly, and search for better ones."),
    "Predict": ("predict.tab:PredictTab", "Get its answers for new rows or pictures."),
    "Data": ("preview.tab:PreviewTab", "See how the data is read, and change that."),
}


class Tabs(QTabWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.tabBar().setDrawBase(False)
        self.tabBar().setFont(font(*TYPE["title"]))
        self.tabBar().setAccessibleName("Tabs")
        for number, (name, (kind, help)) in enumerate(TABS.items(), 1):
            self.setTabToolTip(
                self.addTab(BuiltWhenShown(workspace, kind) if kind else train_tab(workspace), name),
                f"{help[:-1]} (Ctrl+{number}).",
            )
        PastSign(workspace, self)
        for lesson in self.findChildren(Lesson):
            lesson.page_wanted.connect(lambda: self.content_of("Inspect").turn_to("NumPy page"))

    def turn_to(self, name: str) -> None:
        self.setCurrentIndex(list(TABS).index(name))

    def content_of(self, name: str) -> Any:
        """Turn to a tab other than the first, and give what it holds."""
        self.turn_to(name)
        return cast(BuiltWhenShown, self.currentWidget()).content
