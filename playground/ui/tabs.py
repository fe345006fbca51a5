"""The tabs, and which panels go where in them."""

from functools import cached_property
from pkgutil import resolve_name
from typing import Any, cast

from PySide6.QtCore import QEvent
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from playground.ui.controls.widgets import column
from playground.ui.panels.train.lesson import Lesson
from playground.ui.panels.train.tab import train_tab
from playground.ui.panels.train.timeline import PastSign
from playground.ui.state.workspace import Workspace
from playground.ui.theme import TAB_MARGINS, TYPE, font, restyle


class BuiltWhenShown(QWidget):
    """A tab that costs nothing, not even its imports, until it is first opened."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self._workspace, self._name = workspace, name

    @cached_property
    def content(self) -> Any:
        content = resolve_name(f"playground.ui.panels.{self._name}")(self._workspace)
        self.setLayout(layout := column(content, margins=TAB_MARGINS))
        restyle(content)
        content.show()
        layout.activate()
        return content

    def showEvent(self, event: QShowEvent) -> None:
        self.content.show()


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

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # Qt would repaint the whole tab whenever a label in it changed
            self.updateGeometry()
            return True
        return super().event(event)

    def turn_to(self, name: str) -> None:
        self.setCurrentIndex(list(TABS).index(name))

    def content_of(self, name: str) -> Any:
        """Turn to a tab other than the first, and give what it holds."""
        self.turn_to(name)
        return cast(BuiltWhenShown, self.currentWidget()).content
