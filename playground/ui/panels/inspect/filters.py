"""Weights as pictures: what each filter, or each unit that reads a picture, is looking for."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter

from playground.analysis.inside.working import figure
from playground.analysis.names import layer_name, output_names
from playground.analysis.neurons import pictured_layers, weight_pictures
from playground.experiment import Conv
from playground.model import Model
from playground.ui import theme
from playground.ui.controls.widgets import Choice, column, describe, label
from playground.ui.files.view_saving import Sheet
from playground.ui.painting.paint import CENTRE, outline, write
from playground.ui.painting.painted_area import PaintedArea
from playground.ui.painting.pictures import image_of, shades
from playground.ui.panels.inspect.controls import Counter, about_layer
from playground.ui.plots import Legend
from playground.ui.state.workspace import Workspace
from playground.ui.views.view import View

MOST_TILES = 512
SMALLEST, LARGEST = 56, 168
GAP, CAPTION = 8, 16


@dataclass(frozen=True, eq=False)
class Tiles:
    weights: np.ndarray  # units × height × width
    pictures: list[QImage]
    names: list[str]
    reach: float  # the size of weight that gets the full colour

    def sheet(self) -> Sheet:
        yield ["Unit", "Row", *(f"Column {place + 1}" for place in range(self.weights.shape[2]))]
        for at, row in np.ndindex(self.weights.shape[:2]):
            yield [self.names[at], row + 1, *self.weights[at, row].tolist()]


def _tiles(model: Model, layer: int, channel: int) -> Tiles:
    weights = weight_pictures(model, layer, range(MOST_TILES), channel)
    reach = float(np.quantile(np.abs(weights[:: 1 + weights.size // 50_000]), 0.995))
    last = layer == len(model.blueprint.layers) - 1
    names = output_names(model.encoding, model.blueprint.outputs) if last else map(str, range(1, len(weights) + 1))
    return Tiles(weights, [*map(image_of, shades(weights, reach))], list(names), reach)


class TileGrid(PaintedArea):
    def __init__(self) -> None:
        super().__init__("Weight pictures", "Point at a pixel for its weight.")
        self.tiles: Tiles | None = None

    def _grid(self) -> tuple[int, float]:
        """The number of columns that makes the tiles largest, and the side of each."""
        count, width = len(self.tiles.pictures) if self.tiles else 1, self.width() - 12
        sides = {
            n: min(width / n - GAP, self.height() / math.ceil(count / n) - CAPTION - 4, LARGEST)
            for n in range(1, count + 1)
        }
        columns = max(sides, key=lambda n: (sides[n], n))
        if sides[columns] < SMALLEST:  # then it scrolls
            return max(1, width // (SMALLEST + GAP)), SMALLEST
        return columns, sides[columns]

    def extent(self) -> float:
        columns, side = self._grid()
        return math.ceil(len(self.tiles.pictures) / columns) * (side + CAPTION + 4) if self.tiles else 0

    def boxes(self) -> dict[int, QRectF]:
        """Of the tiles that are in sight."""
        if self.tiles is None:
            return {}
        (columns, side), (count, height, width) = self._grid(), self.tiles.weights.shape
        scale, pitch = side / max(height, width), side + CAPTION + 4
        left = (self.area.width() - columns * (side + GAP) + GAP) / 2
        top = max(0, self.height() - self.extent()) / 2 + 1 - self.scrolled
        first, end = (int(edge // pitch) * columns for edge in (self.scrolled, self.scrolled + self.height() + pitch))
        size = QSizeF(int(width * scale), int(height * scale))
        return {
            at: QRectF(QPointF(int(left + at % columns * (side + GAP)), int(top + at // columns * pitch)), size)
            for at in range(first, min(end, count))
        }

    def draw(self, painter: QPainter) -> None:
        for at, box in self.boxes().items():
            assert self.tiles
            painter.drawImage(box, self.tiles.pictures[at])
            outline(painter, box, "line", 1, 1)
            caption = QRectF(box.x(), box.bottom(), box.width(), CAPTION)
            write(painter, caption, self.tiles.names[at], CENTRE, "muted", 11)

    def explain(self, point: QPointF) -> str:
        for at, box in self.boxes().items():
            if self.tiles and box.adjusted(0, 0, -0.01, -0.01).contains(point):
                weights = self.tiles.weights[at]
                row = int((point.y() - box.y()) / box.height() * weights.shape[0])
                column = int((point.x() - box.x()) / box.width() * weights.shape[1])
                return f"Row {row + 1}, col {column + 1}: {figure(weights[row, column])}"
        return ""

    def numbers(self) -> Sheet:
        return self.tiles.sheet() if self.tiles else []


class FiltersView(View):
    heading = "Weights as pictures"
    least_rest = 0.2

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.grid, self._legend, self._about = TileGrid(), Legend(), label(wrap=True)
        self._names: list[str] = []
        self._channel = 0
        self._layers = Choice()
        self._layers.setMinimumContentsLength(18)
        describe(self._layers, "Pictured layer", "Whose weights to show.")
        self._layers.activated.connect(self.invalidate)
        self._channels = Counter("From channel", "Each channel that comes in has weights of its own.", self._pick)
        self.lay_out(column(self._about, (self.grid, 1), self._legend, gap=8), self._channels, self._layers)

    def _pick(self, channel: int) -> None:
        self._channel = channel
        self.invalidate()

    def refresh(self) -> None:
        snapshot = self.workspace.snapshot
        if snapshot is None or not (layers := pictured_layers(blueprint := snapshot.model.blueprint)):
            if snapshot or self.workspace.obstacle or not self.grid.tiles:
                waiting = self.workspace.obstacle or "Preparing the network…"
                self.hint("No layer here reads a picture." if snapshot else waiting)
            return
        if (names := [f"{layer_name(blueprint, at)}: {about_layer(blueprint, at)}" for at in layers]) != self._names:
            self._names = names
            self._layers.clear()
            self._layers.addItems(names)
            self._layers.setVisible(len(names) > 1)
        layer = layers[self._layers.currentIndex()]
        placed = blueprint.layers[layer]
        self._channel = min(self._channel, placed.input_shape[2] - 1)
        self._channels.display("From channel", self._channel, placed.input_shape[2])

        def show(tiles: Tiles) -> None:
            self.hint("")
            noun, count = "filter" if isinstance(placed.layer, Conv) else "unit", placed.output_shape[-1]
            notes = names * (len(names) == 1) + [f"the first {MOST_TILES} of {count:,}"] * (count > MOST_TILES)
            self.note.setText(", ".join(notes))
            self._about.setText(
                f"Each picture is one {noun}'s weights, laid out like the pixels that they multiply. The {noun} "
                "responds most where its input is bright under the positive weights and dark under the negative ones."
            )
            colours, reach = theme.colours(), figure(tiles.reach, 2)
            self._legend.display(
                [(f"{reach} or more", colours.positive, "s"), (f"−{reach} or less", colours.negative, "s")]
            )
            self.grid.tiles = tiles
            self.grid.redraw()

        self.compute(partial(_tiles, snapshot.model, layer, self._channel), show)
