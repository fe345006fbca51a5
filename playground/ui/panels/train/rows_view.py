"""The base of the views that plot a table's rows beside the network's answers."""

from PySide6.QtWidgets import QGraphicsItem

from playground.analysis.plotted import PlottedData
from playground.analysis.shown_rows import ShownRows
from playground.data import Encoding
from playground.ui import theme
from playground.ui.plots import Dots, Key, Legend, Plot
from playground.ui.state.workspace import Workspace
from playground.ui.views.view import View


class RowsView(View):
    def __init__(self, workspace: Workspace, grid: bool = True) -> None:
        super().__init__(workspace)
        self.rows: ShownRows | None = None  # None if a model has outlived its data
        self.plot = Plot(f"{self.heading} plot", self.explain, grid)
        self.dots = self.plot.add(Dots())
        self.dots.setZValue(1)
        self.dots.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)  # they seldom move, and may be many
        self.legend = Legend()
        self.plotted: PlottedData | None = None

    def data_changed(self, encoding: Encoding) -> None:
        """Offer the choices that suit the new data."""

    def draw(self, encoding: Encoding) -> None:
        raise NotImplementedError

    def explain(self, x: float, y: float) -> str:
        return ""

    def tell_sample(self, text: str) -> None:
        self.note.setText(text)

    def refresh(self) -> None:
        plotted = self.workspace.plotted
        if plotted is None or not self.suits(encoding := plotted.encoding):
            self.hint("Pick some data on the left." if self.workspace.data_error else "Loading the data…")
            return
        self.hint("")
        if plotted is not self.plotted:
            self.plotted, self.rows = plotted, plotted.rows
            self.data_changed(encoding)
        sampled = self.rows and self.rows.total > len(self.rows.targets)
        self.tell_sample(f"{len(self.rows.targets):,} of {self.rows.total:,} rows" if self.rows and sampled else "")
        self.draw(encoding)

    def dot_size(self) -> int:
        """On a generated set it holds steady under the brush. 0 leaves it to the number of rows."""
        if not (self.plotted and self.plotted.is_generated):
            return 0
        samples = self.plotted.data.samples
        return 11 if samples <= 100 else 8 if samples <= 750 else 6

    def held_back_keys(self, colour: str) -> list[Key]:
        shade = getattr(theme.colours(), colour)
        return [("Validation", shade, "hollow")] if self.rows and self.rows.held_back.any() else []
