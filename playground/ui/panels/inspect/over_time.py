"""Layers over the course of the run."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg

from playground.analysis.inside.statistics import SHARES, LayerHistory, LayerState
from playground.analysis.inside.working import figure
from playground.analysis.names import layer_name
from playground.analysis.shown_rows import padded_range
from playground.ui import theme
from playground.ui.controls.widgets import Segments, column
from playground.ui.painting.number_text import epoch_text, small_percent
from playground.ui.painting.paint import colour, faded
from playground.ui.plots import Legend, Plot, pen
from playground.ui.views.card import Card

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
MOST_LINES = 12  # of a readout
BANDS = {0.05: 0.16, 0.25: 0.3}  # the share of numbers that lie below each, and its opacity


class OverTimeCard(Card):
    def __init__(self, kinds: Mapping[str, str]) -> None:
        super().__init__()
        self.history: LayerHistory | None = None
        self.layer = 0
        self.plot, self.legend = Plot(self.heading, self._explain), Legend()
        self.plot.tighten()
        self.kinds = Segments(kinds, self.restyle)
        self.lay_out(column((self.plot, 1), self.legend, gap=0), self.kinds)

    def draw(self, history: LayerHistory) -> str:
        """Returns why there is nothing to draw, if so."""
        raise NotImplementedError

    def describe(self, history: LayerHistory, point: int) -> list[str]:
        raise NotImplementedError

    def display(self, history: LayerHistory | None, layer: int) -> None:
        self.history, self.layer = history, layer
        if history:
            self.hint(self.draw(history) or "Train, to see how this changes." * (len(history.epochs) < 2))

    def restyle(self) -> None:
        self.display(self.history, self.layer)

    def frame(self, history: LayerHistory, name: str, values: np.ndarray) -> None:
        self.plot.name_axes("Epoch", name)
        self.plot.set_limits(
            (history.epochs[0], max(history.epochs[-1], history.epochs[0] + 1e-9)), padded_range(values)
        )

    def _explain(self, x: float, y: float) -> str:
        if self.history is None:
            return ""
        point = int(np.abs(np.array(self.history.epochs) - x).argmin())
        return "\n".join([f"Epoch {epoch_text(self.history.epochs[point])}", *self.describe(self.history, point)])


class SpreadCard(OverTimeCard):
    heading = "One layer over time"

    def __init__(self) -> None:
        super().__init__(SPREADS)
        self.lines = {share: self.plot.add_line() for share in SHARES[1:-1]}
        self._bands = {share: pg.FillBetweenItem(self.lines[share], self.lines[1 - share]) for share in BANDS}
        for band in self._bands.values():
            self.plot.add(band)

    def _quantiles(self, history: LayerHistory) -> np.ndarray:
        spreads = [getattr(states[self.layer], self.kinds.chosen.lower()) for states in history.states]
        return np.array([spread.quantiles[1:-1] for spread in spreads if spread])

    def draw(self, history: LayerHistory) -> str:
        self.title.setText(layer_name(history.blueprint, self.layer))
        self.note.setText("over time")
        if not len(quantiles := self._quantiles(history)):
            return "This layer has no weights. Look at its activations."
        for (share, line), values in zip(self.lines.items(), quantiles.T, strict=True):
            look = pen(theme.colours().accent, 2) if share == 0.5 else pg.mkPen(None)
            line.setData(np.array(history.epochs), values, pen=look, name=f"{share:.0%} lie below")
        for share, band in self._bands.items():
            band.setBrush(colour("accent", BANDS[share]))
        bands = [(f"Middle {1 - 2 * share:.0%}", faded("accent", 1.4 * BANDS[share]), "s") for share in reversed(BANDS)]
        self.legend.display([("Median", theme.colours().accent, "line"), *bands])
        self.frame(history, self.kinds.chosen, quantiles)
        return ""

    def describe(self, history: LayerHistory, point: int) -> list[str]:
        lowest, low, median, high, highest = (figure(value, 3) for value in self._quantiles(history)[point])
        return [f"Median {median}", f"50% from {low} to {high}", f"90% from {lowest} to {highest}"]


class TrendCard(OverTimeCard):
    heading = "All layers"

    def __init__(self) -> None:
        super().__init__(TRENDS)
        self.lines: list[pg.PlotCurveItem] = []

    def _value(self, state: LayerState) -> float:
        size = state.gradients.size if state.gradients else np.nan
        return {"Updates": 100 * state.update, "Gradient size": size, "Dead": 100 * state.dead}[self.kinds.chosen]

    def _values(self, history: LayerHistory) -> dict[int, np.ndarray]:
        values = {layer: np.array([self._value(each[layer]) for each in history.states]) for layer in history.states[0]}
        return {layer: each for layer, each in values.items() if np.isfinite(each).any()}

    def draw(self, history: LayerHistory) -> str:
        kind, values, colours = self.kinds.chosen, self._values(history), theme.colours()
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
                np.array(history.epochs)[known], each[known], pen=look, name=layer_name(history.blueprint, layer)
            )
            line.setZValue(chosen)
        drawn = np.concatenate([[0, 10] if kind == "Dead" else [], *heights.values()])
        if not heights or not np.isfinite(drawn).any():
            return "Only ReLU units can die, and this network has none." if kind == "Dead" else "Nothing is changing."
        name = {"Updates": "Update ÷ weights", "Gradient size": "Gradient size", "Dead": "Dead units"}[kind]
        own = [(layer_name(history.blueprint, self.layer), colours.accent, "line")] * (self.layer in heights)
        self.legend.display(own + [("Other layers", colours.faint, "line")] * (len(heights) > len(own)))
        self.frame(history, name, drawn[np.isfinite(drawn)])
        return ""

    def describe(self, history: LayerHistory, point: int) -> list[str]:
        values = [(at, each[point]) for at, each in self._values(history).items() if np.isfinite(each[point])]
        return [f"{layer_name(history.blueprint, at)}: {self._text(value)}" for at, value in values[:MOST_LINES]]

    def _text(self, value: float) -> str:
        return small_percent(value / 100) if self.plot.up.suffix else figure(value, 3)
