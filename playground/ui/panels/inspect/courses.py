"""Layers over the course of the run."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg

from playground.analysis.inside.statistics import SHARES, Course, LayerState
from playground.analysis.inside.working import figure
from playground.analysis.names import layer_name
from playground.analysis.shown_rows import padded_range
from playground.ui import theme
from playground.ui.card import Card
from playground.ui.number_text import epoch_text
from playground.ui.panels.inspect.sketch import colour
from playground.ui.plots import Plot, pen
from playground.ui.widgets import Segments

SPREADS = {
    "Weights": "The layer's weights, without its biases. For batch norm, its scales.",
    "Activations": "What the layer puts out, for a sample of training rows.",
    "Gradients": "How fast the cost of those rows changes with each weight.",
}
TRENDS = {
    "Updates": "How far one step moves each layer's weights, against their size.",
    "Gradient size": "The root mean square of each layer's gradients. Far apart, they vanish or explode.",
    "Dead": "The share of each ReLU layer's units that give 0 for every row tried.",
}
BANDS = {0.05: 0.16, 0.25: 0.3}  # the share of numbers that lie below each, and its opacity


def small_percent(share: float) -> str:
    return figure(100 * share, 2 if share < 0.1 else 4) + "%"


class CourseCard(Card):
    def __init__(self, kinds: Mapping[str, str]) -> None:
        super().__init__()
        self.course: Course | None = None
        self.layer = 0
        self.plot = Plot(self.heading, self._explain)
        self.kinds = Segments(kinds, self.restyle)
        self.lay_out(self.plot, self.kinds)

    def draw(self, course: Course) -> str:
        """Returns why there is nothing to draw, if so."""
        raise NotImplementedError

    def describe(self, course: Course, point: int) -> list[str]:
        raise NotImplementedError

    def display(self, course: Course | None, layer: int) -> None:
        self.course, self.layer = course, layer
        if course:
            self.hint(self.draw(course) or "Train, and its course appears here." * (len(course.epochs) < 2))

    def restyle(self) -> None:
        self.display(self.course, self.layer)

    def frame(self, course: Course, name: str, values: np.ndarray) -> None:
        self.plot.name_axes("Epoch", name)
        self.plot.set_limits((course.epochs[0], max(course.epochs[-1], course.epochs[0] + 1e-9)), padded_range(values))

    def _explain(self, x: float, y: float) -> str:
        if self.course is None:
            return ""
        point = int(np.abs(np.array(self.course.epochs) - x).argmin())
        return "\n".join([f"Epoch {epoch_text(self.course.epochs[point])}", *self.describe(self.course, point)])


class SpreadCard(CourseCard):
    heading = "One layer over time"

    def __init__(self) -> None:
        super().__init__(SPREADS)
        self.lines = {share: self.plot.add_line() for share in SHARES[1:-1]}
        self._bands = {share: pg.FillBetweenItem(self.lines[share], self.lines[1 - share]) for share in BANDS}
        for band in self._bands.values():
            self.plot.add(band)

    def _quantiles(self, course: Course) -> np.ndarray:
        spreads = [getattr(states[self.layer], self.kinds.chosen.lower()) for states in course.states]
        return np.array([spread.quantiles[1:-1] for spread in spreads if spread])

    def draw(self, course: Course) -> str:
        self.title.setText(layer_name(course.blueprint, self.layer))
        self.note.setText("over time")
        if not len(quantiles := self._quantiles(course)):
            return "This layer has no weights. Look at its activations."
        for (share, line), values in zip(self.lines.items(), quantiles.T, strict=True):
            look = pen(theme.colours().accent, 2) if share == 0.5 else pg.mkPen(None)
            line.setData(np.array(course.epochs), values, pen=look, name=f"{share:.0%} lie below")
        for share, band in self._bands.items():
            band.setBrush(colour("accent", BANDS[share]))
        self.frame(course, "Middle 50%, 90%", quantiles)
        return ""

    def describe(self, course: Course, point: int) -> list[str]:
        lowest, low, median, high, highest = (figure(value, 3) for value in self._quantiles(course)[point])
        return [f"Median {median}", f"50% from {low} to {high}", f"90% from {lowest} to {highest}"]


class TrendCard(CourseCard):
    heading = "All layers"

    def __init__(self) -> None:
        super().__init__(TRENDS)
        self.lines: list[pg.PlotCurveItem] = []
        self.plot.up.setWidth(76)

    def _value(self, state: LayerState) -> float:
        size = state.gradients.size if state.gradients else np.nan
        return {"Updates": 100 * state.update, "Gradient size": size, "Dead": 100 * state.dead}[self.kinds.chosen]

    def _values(self, course: Course) -> dict[int, np.ndarray]:
        values = {layer: np.array([self._value(each[layer]) for each in course.states]) for layer in course.states[0]}
        return {layer: each for layer, each in values.items() if np.isfinite(each).any()}

    def draw(self, course: Course) -> str:
        kind, values, colours = self.kinds.chosen, self._values(course), theme.colours()
        self.plot.up.logarithmic, self.plot.up.suffix = kind != "Dead", "%" * (kind != "Gradient size")
        with np.errstate(divide="ignore"):
            heights = {layer: each if kind == "Dead" else np.log10(each) for layer, each in values.items()}
        self.lines += [self.plot.add_line() for _ in range(len(heights) - len(self.lines))]
        for place, line in enumerate(self.lines):
            line.setVisible(place < len(heights))
        for line, (layer, each) in zip(self.lines, heights.items(), strict=False):
            chosen, known = layer == self.layer, np.isfinite(each)
            look = pen(colours.accent, 2.5) if chosen else pen(colours.faint, 1.5)
            line.setData(
                np.array(course.epochs)[known], each[known], pen=look, name=layer_name(course.blueprint, layer)
            )
            line.setZValue(chosen)
        drawn = np.concatenate([[0, 10] if kind == "Dead" else [], *heights.values()])
        if not heights or not np.isfinite(drawn).any():
            return "Only ReLU units can die, and this network has none." if kind == "Dead" else "Nothing is changing."
        name = {"Updates": "Update ÷ weights", "Gradient size": "Gradient size", "Dead": "Dead units"}[kind]
        self.frame(course, name, drawn[np.isfinite(drawn)])
        return ""

    def describe(self, course: Course, point: int) -> list[str]:
        values = list(self._values(course).items())[:8]
        return [
            f"{layer_name(course.blueprint, at)}: {figure(each[point], 3)}{self.plot.up.suffix}" for at, each in values
        ]
