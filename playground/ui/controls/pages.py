"""A switch above some pages, each built when it is first turned to."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QStackedWidget, QWidget

from playground.ui import theme
from playground.ui.controls.widgets import Line, Segments, column, row
from playground.ui.state.workspace import Workspace

Makers = Mapping[str, tuple[Callable[[Workspace], QWidget], str]]  # by name: what builds the page, and what it is for


class Pages(QWidget):
    def __init__(self, workspace: Workspace, makers: Makers, explained: bool = False) -> None:
        """If `explained`, a page's purpose stands beside the switch."""
        super().__init__()
        self._workspace, self._makers, self._explained = workspace, makers, explained
        self._built: dict[str, QWidget] = {}
        self._stack, self._purpose = QStackedWidget(), Line("muted")
        helps = {name: purpose for name, (_, purpose) in makers.items()}
        self.switch: Segments = Segments(helps, lambda: self.turn_to(self.switch.chosen))
        self.setLayout(column(row(self.switch, (self._purpose, 1), gap=theme.GAP), (self._stack, 1), gap=8))
        self.turn_to(self.switch.chosen)

    def turn_to(self, name: str) -> None:
        make, purpose = self._makers[name]
        if name not in self._built:
            page = self._built[name] = make(self._workspace)
            self._stack.addWidget(page)
            theme.restyle(page)
        self.switch.chips[name].setChecked(True)
        self._stack.setCurrentWidget(self._built[name])
        self._purpose.setText(purpose if self._explained else "")
