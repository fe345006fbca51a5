"""Every layer's weights, activations and gradients as histograms, with the size of its updates and its dead units."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from playground.analysis.inside.statistics import BINS, Distribution, LayerHistory, LayerRecorder, LayerState
from playground.analysis.inside.working import figure
from playground.analysis.names import layer_name
from playground.data import Dataset
from playground.run import Snapshot
from playground.ui import theme
from playground.ui.controls.widgets import column, frame, row
from playground.ui.files.view_saving import Sheet
from playground.ui.painting.number_text import epoch_text, small_percent
from playground.ui.painting.paint import CENTRE, LEFT, RIGHT, colour, fill, signed, write
from playground.ui.painting.painted_area import PaintedArea
from playground.ui.panels.inspect.controls import InsideView, about_layer
from playground.ui.panels.inspect.over_time import SPREADS, SpreadCard, TrendCard
from playground.ui.state.workspace import Workspace

HEAD, LOWEST, TALLEST = 22, 46, 200
EDGES = np.cumsum([0, 14, 21, 21, 21, 12, 11]) / 100
COLUMNS = {
    "": "Click a layer to follow it over time, below.",
    **SPREADS,
    "Update ÷ weights": "How far one step moves the weights, against their size. A rule of thumb is about 0.1%.",
    "Dead units": "ReLU units or filters that give 0 for every row tried, and so get no gradient.",
}


def _spreads(state: LayerState) -> list[Distribution | None]:
    return [state.weights, state.activations, state.gradients]


class LayerTable(PaintedArea):
    chose = Signal()

    def __init__(self) -> None:
        super().__init__("Layer table", COLUMNS[""])
        self.history: LayerHistory | None = None
        self.chosen = 0
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def states(self) -> list[tuple[int, LayerState]]:
        return list(self.history.states[-1].items()) if self.history else []

    @property
    def pitch(self) -> float:
        return float(np.clip((self.height() - HEAD) // max(len(self.states), 1), LOWEST, TALLEST))

    def extent(self) -> float:
        return HEAD + self.pitch * len(self.states)

    def cell(self, line: int, place: int) -> QRectF:
        left, right = EDGES[place : place + 2] * self.area.width()
        return QRectF(left, HEAD + line * self.pitch - self.scrolled, right - left, self.pitch).adjusted(14, 4, -14, -2)

    def draw(self, painter: QPainter) -> None:
        for place, heading in enumerate(COLUMNS):
            box = self.cell(0, place)
            head = QRectF(box.x() - 14, 0, box.width() + 28, HEAD)
            write(painter, head, heading, CENTRE, "muted", 12, theme.BOLD, shrink=True)
        painter.setClipRect(self.area.adjusted(0, HEAD, 0, 0))
        for line, (layer, state) in enumerate(self.states):
            band = QRectF(0, HEAD + line * self.pitch - self.scrolled, self.area.width() - 2, self.pitch)
            if band.intersects(self.area):
                if layer == self.chosen:
                    fill(painter, band, colour("wash", 0.6), 8)
                self._draw_layer(painter, line, layer, state)

    def _draw_layer(self, painter: QPainter, line: int, layer: int, state: LayerState) -> None:
        assert self.history
        blueprint, box = self.history.blueprint, self.cell(line, 0)
        name = QRectF(box.x(), box.center().y() - 17, box.width() + 24, 17)
        shade = "accent" if layer == self.chosen else "ink"
        write(painter, name, layer_name(blueprint, layer), LEFT, shade, 13, theme.BOLD)
        write(painter, name.translated(0, 16), about_layer(blueprint, layer), LEFT, "muted", 11, shrink=True)
        for place, spread in enumerate(_spreads(state), 1):
            if spread:
                _draw_histogram(painter, self.cell(line, place), spread)
            else:
                write(painter, self.cell(line, place), "–", CENTRE, "faint")
        finite = math.isfinite(state.update)
        update = np.interp(math.log10(state.update or 1e-9), (-6, 0), (0, 1)) if finite else math.nan
        _draw_gauge(painter, self.cell(line, 4), small_percent(state.update), float(update), "accent")
        units = blueprint.layers[layer].output_shape[-1]
        _draw_gauge(painter, self.cell(line, 5), f"{state.dead * units:.0f} of {units:,}", state.dead, "caution")

    def _at(self, point: QPointF) -> tuple[int, int]:
        place = int(np.searchsorted(EDGES[1:-1], point.x() / self.area.width()))
        return -1 if point.y() < HEAD else int((point.y() - HEAD + self.scrolled) // self.pitch), place

    def explain(self, point: QPointF) -> str:
        line, place = self._at(point)
        if not 0 <= line < len(self.states) or not 1 <= place <= 3:
            return list(COLUMNS.values())[place] if line < len(self.states) else ""
        if (spread := _spreads(self.states[line][1])[place - 1]) is None:
            return "This layer has no weights."
        box = self.cell(line, place)
        at = int(np.clip((point.x() - box.x()) / box.width() * BINS, 0, BINS - 1))
        low, high = (figure(edge, 3) for edge in np.linspace(spread.low, spread.high, BINS + 1)[at : at + 2])
        return f"{spread.shares[at]:.1%} lie from {low} to {high}\nRoot mean square {figure(spread.size, 3)}"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose(self._at(event.position())[0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.history and (by := {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))):
            self._choose(line := list(self.history.states[-1]).index(self.chosen) + by)
            self.verticalScrollBar().setValue(int((line - 1) * self.pitch))
        else:
            super().keyPressEvent(event)

    def _choose(self, line: int) -> None:
        if 0 <= line < len(self.states):
            self.chosen = self.states[line][0]
            self.chose.emit()

    def numbers(self) -> Sheet:
        assert self.history
        lines: list[list[str | float]] = [["Layer", "Of", "From", "To", "Share"]]
        for layer, state in self.states:
            name = layer_name(self.history.blueprint, layer)
            for kind, spread in zip(SPREADS, _spreads(state), strict=True):
                if spread:
                    edges = np.linspace(spread.low, spread.high, BINS + 1)
                    lines += [[name, kind, *cells] for cells in zip(edges, edges[1:], spread.shares, strict=False)]
        return lines


def _draw_histogram(painter: QPainter, box: QRectF, spread: Distribution) -> None:
    """Heights go by the square root, or the zeros of a ReLU would hide all else."""
    floor, width = box.bottom() - 13, box.width() / BINS
    heights = np.sqrt(spread.shares / spread.shares.max()) * (floor - box.top())
    # Without a backing, a few bars at its edge would seem to belong to the next histogram.
    painter.fillRect(QRectF(box.topLeft(), QPointF(box.right(), floor)), colour("faint", 0.13))
    painter.fillRect(QRectF(box.x(), floor, box.width(), 1), colour("faint", 0.6))
    below, above = signed(-1, 0.85), signed(1, 0.85)
    for place in np.flatnonzero(heights):
        height, offset = max(heights[place], 1.5), place - BINS // 2 if spread.low else place
        shade = below if offset < 0 else above if offset else colour("muted", 0.7)
        painter.fillRect(QRectF(box.x() + place * width + 0.4, floor - height, width - 0.8, height), shade)
    ticks = QRectF(box.x(), floor + 1, box.width(), 13)
    write(painter, ticks, figure(spread.low, 2), LEFT, "muted", 10)
    write(painter, ticks, "0" * bool(spread.low), CENTRE, "muted", 10)
    write(painter, ticks, figure(spread.high, 2), RIGHT, "muted", 10)


def _draw_gauge(painter: QPainter, box: QRectF, text: str, share: float, shade: str) -> None:
    if math.isnan(share):
        write(painter, box, "–", CENTRE, "faint")
        return
    line = QRectF(box.x() - 12, box.center().y() - 15, box.width() + 24, 18)
    write(painter, line, text, CENTRE, "ink", 13, theme.MEDIUM, shrink=True)
    track = QRectF(box.x() + 4, box.center().y() + 6, box.width() - 8, 4)
    fill(painter, track, colour("hover"), 2)
    fill(painter, QRectF(track.x(), track.y(), track.width() * share, 4), colour(shade), 2)


class LayersView(InsideView):
    heading = "Layers"
    least_rest = 0.25

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.table, self.spread, self.trend = LayerTable(), SpreadCard(), TrendCard()
        self.table.chose.connect(self._show)
        self._below = frame(row((self.spread, 1), (self.trend, 1), gap=theme.GAP))
        self._recorder: tuple[int, LayerRecorder] | None = None  # and the generation of its run
        self.lay_out(self.table)
        self.hint("Preparing the network…")

    def page(self) -> QWidget:
        return frame(column((self, 13), (self._below, 10), gap=theme.GAP))

    def hint(self, text: str) -> None:
        super().hint(text)
        self._below.setHidden(bool(text))

    def look(self, dataset: Dataset, snapshot: Snapshot) -> None:
        generation = self.workspace.frame.generation
        if self._recorder is None or self._recorder[0] != generation:
            self._recorder = generation, LayerRecorder(dataset.train)
        recorder = self._recorder[1]
        self.compute(lambda: recorder.history(snapshot), self._take)

    def _take(self, history: LayerHistory) -> None:
        self.hint("")
        self.table.history = history
        if self.table.chosen not in history.states[-1]:
            self.table.chosen = min(history.states[-1])
        self.note.setText(f"at epoch {epoch_text(history.epochs[-1])}, on training rows")
        self._show()
        if not history.complete:
            self.outdate()

    def _show(self) -> None:
        self.table.redraw()
        for card in (self.spread, self.trend):
            card.display(self.table.history, self.table.chosen)
