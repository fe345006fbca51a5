"""The Inspect tab: a few pages, each built when it is first turned to."""

from playground.analysis.neurons import pictured_layers
from playground.files.by_hand import page_for
from playground.ui.controls.pages import Makers, Pages
from playground.ui.panels.inspect.example import ExampleView
from playground.ui.panels.inspect.filters import FiltersView
from playground.ui.panels.inspect.functions import FunctionsView
from playground.ui.panels.inspect.layers import LayersView
from playground.ui.panels.inspect.page import PageView
from playground.ui.panels.inspect.spaces import SpacesView
from playground.ui.state.workspace import Workspace

PAGES: Makers = {
    "Step by step": (lambda workspace: ExampleView(workspace).page(), "Follow one example, with the real numbers."),
    "Layer health": (lambda workspace: LayersView(workspace).page(), "Weights, activations and gradients, over time."),
    "Weight pictures": (FiltersView, "See what each filter or unit looks for."),
    "Hidden spaces": (SpacesView, "See how each layer rearranges the data."),
    "Activation functions": (FunctionsView, "Play with one neuron's weight, bias and activation."),
    "NumPy page": (PageView, "Read this network as one page of code, to save and run."),
}


class InspectTab(Pages):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, PAGES)
        for chip in self.switch.chips.values():
            chip.setFixedHeight(26)
        workspace.changed.connect(self._offer_pages)
        self._offer_pages()

    def _offer_pages(self) -> None:
        blueprint, chips = self._workspace.blueprint, self.switch.chips
        chips["Weight pictures"].setVisible(bool(blueprint and pictured_layers(blueprint)))
        chips["NumPy page"].setVisible(page_for(self._workspace.experiment) is not None)
        if chips[self.switch.chosen].isHidden():
            self.turn_to(next(iter(PAGES)))
