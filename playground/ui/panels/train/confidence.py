"""For classes with no plane to draw a boundary on: how sure the network is of each row's true class."""

import numpy as np
from numpy.typing import NDArray

from playground.analysis.shown_rows import padded_range
from playground.data import Encoding
from playground.ui.controls.widgets import column
from playground.ui.panels.train.rows_view import RowsView
from playground.ui.plots import class_keys
from playground.ui.state.workspace import Workspace


class ConfidenceView(RowsView):
    heading = "Confidence"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.plot.up.suffix = "%"
        self.lay_out(column((self.plot, 1), self.legend, gap=4))

    def draw(self, encoding: Encoding) -> None:
        rows, snapshot = self.rows, self.workspace.snapshot
        if rows is None:
            self.hint("This view needs the model's data.")
            return
        truth, axis = rows.targets.astype(int), next(iter(encoding.axes), None)
        x = axis.decode(rows.plain[:, axis.index]) if axis else truth.argsort(kind="stable").argsort() + 1.0
        self.plot.name_axes(axis.name if axis else "Rows, sorted by class", "Probability of the true class")
        self.plot.set_limits(padded_range(x, 0.04), (-4, 104))
        self.legend.display(class_keys(encoding) + self.held_back_keys("muted"))
        self.dots.setVisible(snapshot is not None)

        def place(probabilities: NDArray[np.floating]) -> None:
            chances = np.nan_to_num(probabilities[np.arange(len(truth)), truth]).clip(0, 1)
            self.dots.display(x, 100 * chances, rows.held_back, truth)

        if snapshot:
            self.compute(lambda: snapshot.model.answers(rows.inputs), place)
