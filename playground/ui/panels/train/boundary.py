"""The decision boundary, with the rows that fall on the wrong side of it."""

import numpy as np
import pyqtgraph as pg

from playground.analysis.boundary import borders, shade
from playground.analysis.names import class_names
from playground.analysis.shown_rows import ShownRows
from playground.data import Encoding
from playground.data.tables.column import Floats
from playground.ui import theme
from playground.ui.controls.widgets import toggle
from playground.ui.painting.paint import faded
from playground.ui.panels.train.plane_view import PlaneView, Regions, Shader
from playground.ui.plots import Key, class_keys, pen
from playground.ui.state.workspace import Workspace

MOST_RINGS = 1000
FEW_RINGS = 30  # more are drawn faintly, or they would hide the data


class BoundaryView(PlaneView):
    heading = "Decision boundary"

    def __init__(self, workspace: Workspace) -> None:
        help = "Colour each place by the answer alone, however unsure the network is of it."
        hard = toggle("Hard edges", help, lambda: self.invalidate(), "feature")
        hard.setAccessibleName("Hard boundary")
        super().__init__(workspace, hard)
        self._hard = hard
        self.wrong = np.empty((0, 2))  # where those rows are
        self._rings = self.plot.add(pg.ScatterPlotItem(antialias=True, brush=None))
        self._rings.setZValue(self.dots.zValue() - 0.5)

    @staticmethod
    def suits(encoding: Encoding) -> bool:
        return len(encoding.classes) > 1 and len(encoding.axes) > 1

    def restyle(self) -> None:
        self.border.setPen(pen(theme.colours().muted, 1.5))
        super().restyle()

    def shader(self, encoding: Encoding) -> Shader:
        colours = np.array([theme.rgb(theme.class_colour(index)) for index in range(len(encoding.classes))])
        background, hard = theme.rgb(theme.colours().card), self._hard.isChecked()
        return lambda chances, xs, ys: (shade(chances, colours, background, hard), borders(chances, xs, ys))

    def draw_rows(self, rows: ShownRows, x: Floats, y: Floats) -> None:
        self.dots.display(x, y, rows.held_back, rows.targets, size=self.dot_size())

    def keys(self, encoding: Encoding) -> tuple[list[Key], list[Key]]:
        judged = self.regions and self.regions.rows and self.workspace.snapshot and self.workspace.snapshot.step
        wrong = [(f"{len(self.wrong):,} wrong", theme.colours().danger, "hollow")] if judged else []
        classes = class_keys(encoding) if self.brush.isHidden() else []  # the brushes are a key themselves
        return classes, self.held_back_keys("muted") + wrong

    def show_regions(self, regions: Regions | None) -> None:
        snapshot = self.workspace.snapshot
        self.wrong = np.empty((0, 2))
        if regions and regions.rows and self.plane:
            mistaken = regions.row_answers.argmax(axis=1) != regions.rows.targets
            self.wrong = np.column_stack(self.plane.positions(regions.rows))[mistaken]
        # Before the first step every answer is a guess, and rings on half of them would hide the data.
        x, y = self.wrong[: MOST_RINGS if snapshot and snapshot.step else 0].T
        edge = pen(theme.colours().danger, 1.3) if len(x) <= FEW_RINGS else pen(faded("danger", 0.6), 1)
        self._rings.setData(x=x, y=y, size=self.dots.size * 1.3 + 3, pen=edge)
        super().show_regions(regions)

    def explain(self, x: float, y: float) -> str:
        if (chances := self.answer_at(x, y)) is None or not self.plotted:
            return ""
        likeliest = sorted(zip(chances, class_names(self.plotted.encoding), strict=False), reverse=True)[:6]
        return "\n".join(f"{name}: {chance:.0%}" for chance, name in likeliest)
