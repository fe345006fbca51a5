"""The network as it learns: each neuron's response, and each link's weight."""

from functools import partial

import numpy as np

from playground.analysis.neurons import Parameter
from playground.analysis.plotted import PlottedData
from playground.analysis.sampling import affordable_places
from playground.analysis.slices import Slice
from playground.run.altering import with_weight
from playground.ui import theme
from playground.ui.controls.widgets import tool
from playground.ui.diagram.layout import Layout
from playground.ui.diagram.scene import compose
from playground.ui.diagram.widget import Diagram
from playground.ui.files.view_saving import Sheet
from playground.ui.plots import Legend
from playground.ui.state.workspace import Workspace
from playground.ui.views.view import View

PLACES, PLACES_ENLARGED = 24, 64  # along each side of a neuron's picture
MULTIPLICATIONS = 2e8  # for one frame: a larger network gets coarser pictures


class NetworkView(View):
    heading = "Network"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.diagram, self._legend = Diagram(), Legend()
        self.diagram.outdated.connect(self.invalidate)
        self.diagram.edited.connect(self._set)
        self._layout: Layout | None = None
        self._firsts = self.diagram.firsts
        self._row = 0
        help = "Follow another example through."
        self._shuffle = tool("Another example", help, self._next_row, "shuffle-variant", 26)
        self.note.hide()
        self._shuffle.hide()
        self.lay_out(self.diagram, (self._legend, 1), self._shuffle)

    def restyle(self) -> None:
        colours = theme.colours()
        self._legend.display([("Positive", colours.positive, "line"), ("Negative", colours.negative, "line")])
        super().restyle()

    def numbers(self) -> Sheet:
        """Every weight and bias."""
        weights = self.diagram.scene.model.weights if self.diagram.scene else {}

        def lines() -> Sheet:
            yield ["Layer", "Array", "From", "To unit", "Value"]
            for key, array in weights.items():
                layer, name = key.split(".")
                for (source, unit), value in np.ndenumerate(array.reshape(-1, array.shape[-1])):
                    yield [int(layer) + 1, name, source + 1 if array.ndim > 1 else "", unit + 1, float(value)]

        return lines()

    def refresh(self) -> None:
        workspace, diagram = self.workspace, self.diagram
        snapshot, plotted = workspace.snapshot, workspace.plotted
        if not (snapshot and plotted and snapshot.model.encoding.input_shape == plotted.encoding.input_shape):
            if workspace.obstacle or workspace.engine_progress is not None or not plotted:
                waiting = "The network appears once there is a point to learn from." if workspace.unpainted else ""
                self.hint(waiting or workspace.obstacle or "Getting ready…")
                diagram.display(None)
            return
        self.hint("")
        model, layout, subject = snapshot.model, self._layout, self._subject(plotted)
        self._shuffle.setVisible(not isinstance(subject, Slice) and workspace.dataset is not None)
        self.least_rest = 0.5 if plotted.encoding.is_image else 0  # filters change slowly, and training needs the cores
        diagram.editable = workspace.dataset is not None
        wanted = model.blueprint.layers, plotted.encoding, diagram.size(), diagram.firsts
        if not layout or (layout.blueprint.layers, layout.encoding, layout.size, self._firsts) != wanted:
            self._firsts = diagram.firsts
            layout = self._layout = Layout(model.blueprint, plotted.encoding, diagram.size(), diagram.firsts)
        sharp = diagram.spot or not (workspace.frame.playing or workspace.past)
        places = affordable_places(model.blueprint, 8, PLACES_ENLARGED if sharp else PLACES, MULTIPLICATIONS)
        self.compute(partial(compose, layout, model, subject, places), self.diagram.display)

    def _subject(self, plotted: PlottedData) -> Slice | np.ndarray:
        """Pictures and categories make no plane, so one example stands in for it."""
        if plotted.slice:
            return plotted.slice
        if dataset := self.workspace.dataset:
            part = dataset.validation or dataset.train
            example: np.ndarray = part.inputs[self._row % len(part)]
            return example
        return np.zeros(np.prod(plotted.encoding.input_shape), np.uint8 if plotted.encoding.is_image else np.float32)

    def _next_row(self) -> None:
        self._row += 1
        self.invalidate()

    def _set(self, parameter: Parameter, value: float) -> None:
        if snapshot := self.workspace.snapshot:
            self.workspace.alter(
                partial(with_weight, array=parameter.array, place=parameter.place(snapshot.model), value=value)
            )
