"""The tabs, and which panels go where in them."""

from collections.abc import Callable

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
        encoding = self._workspace.outlook.encoding if self._workspace.outlook else None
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

    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build

    def showEvent(self, event: QShowEvent) -> None:
        if self.layout() is None:
            content = self._build()
            self.setLayout(layout := column(content, margins=MARGINS))
            restyle(content)
            content.show()
            layout.activate()


def train_tab(workspace: Workspace) -> QWidget:
    views = Board(workspace, FirstThatSuits(workspace, BoundaryView, SamplesView, SurfaceView, FitView, ConfidenceView))
    scores = FinalScores(workspace)
    return frame(
        column(Lesson(workspace), (views, 1), FindingsBar(workspace, scores), scores, gap=GAP, margins=MARGINS)
    )


def draw_tab(workspace: Workspace) -> QWidget:
    def build() -> QWidget:
        from playground.ui.panels.draw.tab import DrawTab

        return DrawTab(workspace, getattr(tab.window(), "filing"))  # noqa: B009

    return (tab := BuiltWhenShown(build))


def evaluate_tab(workspace: Workspace) -> QWidget:
    def build() -> QWidget:
        from playground.ui.panels.evaluate.tab import EvaluateTab

        return EvaluateTab(workspace)

    return BuiltWhenShown(build)


def inspect_tab(workspace: Workspace) -> QWidget:
    def build() -> QWidget:
        from playground.ui.panels.inspect.tab import InspectTab

        return InspectTab(workspace)

    return BuiltWhenShown(build)


def predict_tab(workspace: Workspace) -> QWidget:
    def build() -> QWidget:
        from playground.ui.panels.predict.tab import PredictTab

        return PredictTab(workspace)

    return BuiltWhenShown(build)


def data_tab(workspace: Workspace) -> QWidget:
    def build() -> QWidget:
        from playground.ui.panels.preview.tab import PreviewTab

        return PreviewTab(workspace)

    return BuiltWhenShown(build)


def compare_tab(workspace: Workspace) -> QWidget:
    def build() -> QWidget:
        from playground.ui.panels.compare.tab import CompareTab

        return CompareTab(workspace)

    return BuiltWhenShown(build)


TABS = {
    "Train": (train_tab, "Watch the network learn."),
    "Draw": (draw_tab, "Have a network read your handwriting."),
    "Evaluate": (evaluate_tab, "See how well it does, and where it goes wrong."),
    "Inspect": (inspect_tab, "Look inside the network, and follow its arithmetic."),
    "Compare": (compare_tab, "Set runs side by side, test settings fairly, and search for better ones."),
    "Predict": (predict_tab, "Get its answers for new rows or pictures."),
    "Data": (data_tab, "See how the data is read, and change that."),
}


def make_tabs(workspace: Workspace) -> QTabWidget:
    tabs = QTabWidget()
    tabs.tabBar().setDrawBase(False)
    tabs.tabBar().setFont(font(*TYPE["title"]))
    for name, (make, help) in TABS.items():
        tabs.setTabToolTip(tabs.addTab(make(workspace), name), help)
    PastSign(workspace, tabs)
    for lesson in tabs.findChildren(Lesson):
        lesson.page_wanted.connect(lambda: _open_numpy_page(tabs))
    return tabs


def _open_numpy_page(tabs: QTabWidget) -> None:
    from playground.ui.panels.inspect.tab import InspectTab

    tabs.setCurrentIndex(list(TABS).index("Inspect"))
    for inspect in tabs.findChildren(InspectTab):
        inspect.turn_to("NumPy page")
