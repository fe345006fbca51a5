"""A layer's feature maps or activations for the drawing. Pointing at a unit outlines the pixels that it sees."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QListWidget, QWidget

from playground.analysis.names import name_in
from playground.experiment import Blueprint, Shape, shape_text
from playground.model import Model
from playground.reader import Reading, receptive_field
from playground.ui import theme
from playground.ui.controls.widgets import describe, row, set_kind
from playground.ui.files.view_saving import Sheet
from playground.ui.keyboard import ARROWS
from playground.ui.painting.pictures import image_of, shades
from playground.ui.panels.draw.ink import fitted, ink_image, paint_pixels
from playground.ui.panels.draw.page import Page
from playground.ui.panels.draw.state import DrawState
from playground.ui.plots import Legend

MOST_MAPS, MOST_UNITS = 128, 1024
DOT = 7  # pixels across a unit of a dense layer, in its mosaic
OBLONG = 3.3  # a mosaic is about this many times as wide as it is high
APART = 16


@dataclass(frozen=True, eq=False)
class Mosaic:
    blueprint: Blueprint
    layer: int
    values: np.ndarray
    places: np.ndarray  # for each pixel of the picture, its index into the flat values, or -1 in a gap
    picture: QImage
    input: QImage

    @classmethod
    def of(cls, model: Model, reading: Reading, layer: int) -> Mosaic:
        values = np.nan_to_num(model.trace(reading.inputs).layers[layer].values[0])
        places, strong = _places(values.shape), np.quantile(abs(values), 0.99) or abs(values).max() or 1
        pixels = shades(values.ravel(), strong)[places]
        pixels[places < 0] = theme.rgb(theme.colours().card)
        return cls(model.blueprint, layer, values, places, image_of(pixels), ink_image(reading.sight.seen))


def _places(shape: Shape) -> np.ndarray:
    """A tile for each channel or unit, with gaps between."""
    numbers = np.arange(math.prod(shape)).reshape(shape)
    if len(shape) == 1:
        numbers = np.broadcast_to(numbers[:MOST_UNITS], (DOT, DOT, min(len(numbers), MOST_UNITS)))
    tiles = np.moveaxis(numbers[..., :MOST_MAPS] if shape[1:] else numbers, 2, 0)
    across = math.ceil(len(tiles) / max(1, int(math.sqrt(len(tiles) / OBLONG))))
    tiles = np.pad(tiles, [(0, -len(tiles) % across), (0, 1), (0, 1)], constant_values=-1)
    return np.vstack([np.hstack(list(line)) for line in tiles.reshape(-1, across, *tiles.shape[1:])])[:-1, :-1]


class Maps(QWidget):
    pointed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.mosaic: Mosaic | None = None
        self.field: tuple[range, range] | None = None  # the rows and columns that the unit under the pointer sees
        self._unit = (range(0), range(0))  # its own place in the mosaic
        self._cell: tuple[int, int] | None = None  # the row and column of the mosaic that is pointed at
        describe(self, "Feature maps", "A tile for each filter or unit. The arrow keys move from unit to unit.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)

    def display(self, mosaic: Mosaic) -> None:
        self.mosaic = mosaic
        self._point()

    def numbers(self) -> Sheet:
        values = self.mosaic.values if self.mosaic else np.empty(0)
        return [("Unit", "Value"), *((name_in(values.shape, i), float(v)) for i, v in enumerate(values.flat))]

    def boxes(self, mosaic: Mosaic) -> tuple[QRectF, QRectF]:
        """Of the input, and of the mosaic."""
        side = min(self.height(), self.width() / 4)
        box = fitted(mosaic.picture, QRectF(0, 0, self.width() - side - APART, self.height()))
        box.moveLeft(side + APART)
        return fitted(mosaic.input, QRectF(0, 0, side, self.height())), box

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._cell = None
        if (mosaic := self.mosaic) and (box := self.boxes(mosaic)[1]).contains(event.position()):
            (height, width), within = mosaic.places.shape, event.position() - box.topLeft()
            self._cell = int(within.y() / box.height() * height), int(within.x() / box.width() * width)
        self._point()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (self.mosaic and (move := ARROWS.get(Qt.Key(event.key())))):
            event.ignore()
            return
        places, (y, x) = self.mosaic.places, self._cell or (0, 0)
        left = places[y, x]
        while 0 <= (y := y + move[1]) < places.shape[0] and 0 <= (x := x + move[0]) < places.shape[1]:
            if places[y, x] not in (left, -1):
                self._cell = y, x
                break
        self._point()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._reset_cell()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._reset_cell()

    def leaveEvent(self, event: QEvent) -> None:
        self._reset_cell()

    def _reset_cell(self) -> None:
        self._cell = (0, 0) if self.hasFocus() else None
        self._point()

    def _point(self) -> None:
        self.field, words, mosaic = None, "Point at a unit to outline what it sees", self.mosaic
        if mosaic and self._cell:
            height, width = mosaic.places.shape
            self._cell = min(self._cell[0], height - 1), min(self._cell[1], width - 1)
            if (flat := int(mosaic.places[self._cell])) >= 0:
                place = np.unravel_index(flat, mosaic.values.shape)
                self.field = receptive_field(mosaic.blueprint, mosaic.layer, *map(int, place[:-1]))
                rows, columns = (range(at.min(), at.max() + 1) for at in np.nonzero(mosaic.places == flat))
                self._unit, seen = (rows, columns), shape_text(tuple(map(len, self.field)))
                words = f"{name_in(mosaic.values.shape, flat)}: {mosaic.values[place]:.3g}. It sees {seen} pixels."
        self.pointed.emit(words)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (mosaic := self.mosaic):
            return
        seen, box = self.boxes(mosaic)
        with QPainter(self) as painter:
            paint_pixels(painter, mosaic.input, seen)
            # Enlarged in whole steps and then eased down, its pixels stay square and all of one size.
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            steps = math.ceil(box.width() * self.devicePixelRatioF() / mosaic.picture.width())
            painter.drawImage(box, mosaic.picture.scaled(mosaic.picture.size() * steps))
            if self.field:
                painter.setPen(QPen(QColor(theme.colours().caution), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(_part_of(seen, mosaic.input, *self.field).adjusted(1, 1, -1, -1))
                painter.drawRect(_part_of(box, mosaic.picture, *self._unit).adjusted(-1, -1, 1, 1))


def _part_of(box: QRectF, picture: QImage, rows: range, columns: range) -> QRectF:
    down, across = box.height() / picture.height(), box.width() / picture.width()
    corner = box.topLeft() + QPointF(columns.start * across, rows.start * down)
    return QRectF(corner, QSizeF(len(columns) * across, len(rows) * down))


class LayersPage(Page):
    heading = "Layer by layer"

    def __init__(self, state: DrawState) -> None:
        super().__init__(state)
        self.maps, self.layers = Maps(), QListWidget()
        self.maps.pointed.connect(self.note.setText)
        set_kind(self.layers, "listing")
        describe(self.layers, "Layers", "The layer to show. Wide ones show only their first units.")
        self.layers.setFixedWidth(190)
        self.layers.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.layers.currentRowChanged.connect(self.invalidate)
        self._legend = Legend()
        self._legend.setFixedWidth(110)
        self.lay_out(row(self.layers, (self.maps, 1), gap=APART, margins=(0, 4, 0, 0)), self._legend)

    def refresh(self) -> None:
        self.hint("" if self.state.first else "Draw a digit, to see what each layer makes of it.")
        colours = theme.colours()
        keys = [("> 0", colours.positive, "s"), ("< 0", colours.negative, "s")]
        self._legend.display(keys if self.state.first else [])
        if not self.state.first:
            self.note.clear()
            return
        model, reading = self.state.first
        titles = [*(layer.title for layer in model.experiment.layers), model.experiment.output.title]
        shapes = (shape_text(placed.output_shape) for placed in model.blueprint.layers)
        names = [f"{title}  {shape}" for title, shape in zip(titles, shapes, strict=True)]
        if names != [self.layers.item(index).text() for index in range(self.layers.count())]:
            self.layers.clear()
            self.layers.addItems(names)
            self.layers.setCurrentRow(0)
        layer = max(self.layers.currentRow(), 0)
        self.compute(lambda: Mosaic.of(model, reading, layer), self.maps.display)
