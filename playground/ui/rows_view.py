"""The base of the views that plot a table's rows beside the network's answers."""

from playground.analysis.shown_rows import ShownRows, shown_rows
from playground.data import Encoding
from playground.ui import theme
from playground.ui.plots import Dots, Key, Legend, Plot
from playground.ui.view import View
from playground.ui.workspace import Workspace


class RowsView(View):
    def __init__(self, workspace: Workspace, grid: bool = True) -> None:
        super().__init__(workspace)
        self.rows: ShownRows | None = None  # None if a model has outlived its data
        self.plot = Plot(f"{self.heading} plot", self.explain, grid)
        self.dots = self.plot.add(Dots())
        self.dots.setZValue(1)
        self.legend = Legend()
        self._source: object = None

    def data_changed(self, encoding: Encoding) -> None:
        """Offer the choices that suit the new data."""

    def draw(self, encoding: Encoding) -> None:
        raise NotImplementedError

    def explain(self, x: float, y: float) -> str:
        return ""

    def refresh(self) -> None:
        dataset, encoding = self.workspace.dataset, self.workspace.encoding
        if encoding is None or not self.suits(encoding):
            self.hint("Pick some data on the left." if self.workspace.data_error else "Loading the data…")
            return
        self.hint("")
        if (dataset or encoding) is not self._source:
            self._source, self.rows = dataset or encoding, shown_rows(dataset) if dataset else None
            self.data_changed(encoding)
        sampled = self.rows and self.rows.total > len(self.rows.targets)
        self.note.setText(f"{len(self.rows.targets):,} of {self.rows.total:,} rows" if self.rows and sampled else "")
        self.draw(encoding)

    def held_back_keys(self, colour: str) -> list[Key]:
        shade = getattr(theme.colours(), colour)
        return [("Validation", shade, "hollow")] if self.rows and self.rows.held_back.any() else []
