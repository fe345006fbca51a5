"""The Inspect tab: a few pages, each built when it is first turned to."""

from collections.abc import Callable

from PySide6.QtWidgets import QStackedWidget, QWidget

from playground.analysis.inside.filters import pictured_layers
from playground.files.by_hand import page_for
from playground.ui import theme
from playground.ui.panels.inspect.example import ExampleView
from playground.ui.panels.inspect.filters import FiltersView
from playground.ui.panels.inspect.functions import FunctionsView
from playground.ui.panels.inspect.layers import LayersView
from playground.ui.panels.inspect.page import PageView
from playground.ui.panels.inspect.spaces import SpacesView
from playground.ui.widgets import STRETCH, Segments, column, row
from playground.ui.workspace import Workspace

PAGES: dict[str, tuple[Callable[[Workspace], QWidget], str]] = {
    "Step by step": (lambda workspace: ExampleView(workspace).page(), "Follow one example, with the real numbers."),
    "Layer health": (lambda workspace: LayersView(workspace).page(), "Weights, activations and gradients, over time."),
    "Weight pictures": (FiltersView, "See what each filter or unit looks for."),
    "Hidden spaces": (SpacesView, "See how each layer rearranges the data."),
    "Activation functions": (FunctionsView, "Play with one neuron's weight, bias and activation."),
    "NumPy page": (PageView, "Read this network as one page of code, to save and run."),
}


class InspectTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._built: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        self._pages = Segments(
            {name: help for name, (_, help) in PAGES.items()}, lambda: self.turn_to(self._pages.chosen)
        )
        for chip in self._pages.chips.values():
            chip.setFixedHeight(26)
        self.setLayout(column(row(self._pages, STRETCH), (self._stack, 1), gap=8))
        workspace.changed.connect(self._offer_pages)
        self._offer_pages()

    def turn_to(self, name: str) -> None:
        if name not in self._built:
            page = self._built[name] = PAGES[name][0](self._workspace)
            self._stack.addWidget(page)
            theme.restyle(page)
        self._pages.chips[name].setChecked(True)
        self._stack.setCurrentWidget(self._built[name])

    def _offer_pages(self) -> None:
        blueprint, chips = self._workspace.blueprint, self._pages.chips
        chips["Weight pictures"].setVisible(bool(blueprint and pictured_layers(blueprint)))
        chips["NumPy page"].setVisible(page_for(self._workspace.experiment) is not None)
        choice = self._pages.chosen
        self.turn_to(next(iter(PAGES)) if chips[choice].isHidden() else choice)
