"""For a model with one weight: its cost as a curve and as a surface, with the path that training has taken."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg

from playground.analysis import descent
from playground.analysis.boundary import contours, tint
from playground.analysis.inside.working import figure
from playground.data import Dataset
from playground.data.tables.column import Floats
from playground.model import Model
from playground.run import Snapshot
from playground.ui import theme
from playground.ui.controls.widgets import row
from playground.ui.painting.number_text import number
from playground.ui.plots import Plot, pen
from playground.ui.plots.shading import Shading
from playground.ui.state.workspace import Workspace
from playground.ui.views.view import View

PLACES = 49  # along each side
LEVELS = np.linspace(0.06, 0.96, 9)  # of the cost's square root, so that a bowl gets evenly spaced rings


@dataclass(frozen=True, eq=False)
class CostSurface:
    dataset: Dataset
    limits: Floats  # of the weight, then of the bias
    costs: Floats  # biases × weights

    @property
    def ticks(self) -> list[Floats]:
        return [np.linspace(low, high, PLACES) for low, high in self.limits]


class DescentView(View):
    heading = "Descent"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.curve_plot = Plot("Cost curve", lambda weight, _: self._explain(weight, None))
        self.surface_plot = Plot("Cost surface", self._explain, grid=False)
        self.surface: CostSurface | None = None
        self._picture = Shading(self.surface_plot)
        self._rings, self.path = self.surface_plot.add_line(), self.surface_plot.add_line()
        self.curve = self.curve_plot.add_line()
        self._balls = [
            plot.add(pg.ScatterPlotItem(antialias=True, size=11, name="Now"))
            for plot in (self.curve_plot, self.surface_plot)
        ]
        for line, name in ((self._rings, "Contour"), (self.path, "Path"), (self.curve, "Cost")):
            line.opts["name"] = name
        self._visited: dict[int, tuple[float, float]] = {}  # by step; the timeline forgets some as the run goes on
        self._run = -1  # the generation that they belong to
        for plot, up in ((self.curve_plot, "Cost"), (self.surface_plot, "Bias")):
            plot.name_axes("Weight", up)
            plot.tighten()
        self.lay_out(row((self.curve_plot, 1), (self.surface_plot, 1)))

    def restyle(self) -> None:
        colours = theme.colours()
        self._rings.setPen(pen(colours.faint, 1))
        self.path.setPen(pen(colours.accent, 2))
        self.curve.setPen(pen(colours.muted, 2))
        for ball in self._balls:
            ball.setPen(pen(colours.card, 1.5))
            ball.setBrush(colours.accent)
        self.surface = None
        super().restyle()

    def refresh(self) -> None:
        snapshot, dataset = self.workspace.snapshot, self.workspace.dataset
        self.hint("This view needs the model's data." if self.workspace.data_error else "")
        if not (snapshot and dataset and descent.has_one_weight(snapshot.model.blueprint)):
            return
        model, path, known = snapshot.model, self._path(snapshot), self.surface
        self.surface_plot.setVisible("0.bias" in model.weights)

        def measure() -> tuple[CostSurface, Floats]:
            limits, surface = descent.surroundings(model, dataset.train, path), known
            weights, biases = (np.linspace(low, high, PLACES) for low, high in limits)
            if not (surface and surface.dataset is dataset and np.array_equal(surface.limits, limits)):
                costs = descent.costs(model, dataset.train, weights, biases)
                surface = CostSurface(dataset, limits, np.nan_to_num(costs))
            return surface, descent.costs(model, dataset.train, np.append(weights, path[-1, 0]), path[-1:, 1])[0]

        self.compute(measure, lambda found: self._show(model, path, *found))

    def _path(self, snapshot: Snapshot) -> Floats:
        if self._run != self.workspace.frame.generation:
            self._run, self._visited, self.surface = self.workspace.frame.generation, {}, None
        for moment in snapshot.timeline:
            if moment.step not in self._visited:
                self._visited[moment.step] = descent.position(moment.model)
        earlier = [place for step, place in sorted(self._visited.items()) if step < snapshot.step]
        return np.nan_to_num([*earlier, descent.position(snapshot.model)])

    def _show(self, model: Model, path: Floats, surface: CostSurface, costs: Floats) -> None:
        if surface is not self.surface:
            self._show_surface(surface)
        (weight, bias), top = path[-1], float(np.nan_to_num(costs).max()) or 1
        self.curve_plot.set_limits(tuple(surface.limits[0]), (-0.06 * top, 1.03 * top))
        self.curve.setData(surface.ticks[0], costs[:-1])
        self.path.setData(*path.clip(-descent.LARGEST, descent.LARGEST).T)
        for ball, height in zip(self._balls, (costs[-1], bias), strict=True):
            ball.setData(x=[weight], y=[np.nan_to_num(height)])
        self.note.setText(f"weight {figure(weight, 4)}" + f", bias {figure(bias, 4)}" * ("0.bias" in model.weights))

    def _show_surface(self, surface: CostSurface) -> None:
        self.surface, colours = surface, theme.colours()
        heights = np.sqrt((surface.costs - surface.costs.min()) / (np.ptp(surface.costs) or 1))
        floor, ceiling = theme.rgb(colours.card), theme.rgb(colours.faint)
        self._picture.display(tint(0.75 * heights, floor, floor, ceiling), surface.limits)
        self._rings.setData(*contours(heights, LEVELS, *surface.ticks).reshape(-1, 2).T, connect="pairs")
        self.surface_plot.set_limits(*map(tuple, surface.limits))

    def _explain(self, weight: float, bias: float | None) -> str:
        if not self.surface:
            return ""
        weights, biases = self.surface.ticks
        across = np.abs(weights - weight).argmin()
        if bias is None:
            return f"Weight {figure(weights[across], 4)}\nCost {number(self.curve.getData()[1][across])}"
        up = np.abs(biases - bias).argmin()
        cost = self.surface.costs[up, across]
        return f"Weight {figure(weights[across], 4)}, bias {figure(biases[up], 4)}\nCost {number(cost)}"
