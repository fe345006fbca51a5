"""The network with one example's numbers in it. Pointing at a number asks for its working."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen

from playground.analysis.inside.example import FEW_UNITS, Example, Place, Step
from playground.analysis.inside.working import figure
from playground.analysis.names import INPUT, layer_name
from playground.experiment import Dense
from playground.ui import theme
from playground.ui.controls.forms import spelling
from playground.ui.files.view_saving import Sheet
from playground.ui.keyboard import ARROWS
from playground.ui.painting.paint import CENTRE, RIGHT, colour, fill, outline, signed, strength, write
from playground.ui.painting.painted_area import PaintedArea
from playground.ui.painting.pictures import image_of, shades
from playground.ui.panels.inspect.controls import about_layer

NARROWEST = 100  # a column; of a longer network, those near the step are shown
HEAD, FOOT, PILL = 34, 16, 22


@dataclass(frozen=True)
class ExampleScene:
    example: Example
    step: Step
    places: dict[int, Place]  # by layer
    anchor_layer: int  # what is shown is chosen around these, so that it holds still under the pointer
    anchors: dict[int, Place]

    @property
    def loss_column(self) -> int:
        return self.example.last + 1

    @property
    def column(self) -> int:
        return self.loss_column if self.step.kind == "loss" else self.step.layer

    def is_chosen(self, layer: int, unit: int) -> bool:
        return layer == self.step.layer and self.places[layer] == (unit,)

    def shows_gradients(self, layer: int) -> bool:
        return layer != INPUT and self.step.kind in ("back", "update") and layer >= self.step.layer

    def numbers(self, layer: int) -> np.ndarray:
        if self.shows_gradients(layer):
            return self.example.deltas[layer]
        return self.example.sums[layer] if self.awaits_softmax(layer) else self.example.output_of(layer)

    def awaits_softmax(self, layer: int) -> bool:
        softmax = self.example.blueprint.output_activation == "softmax"
        return softmax and layer == self.example.last and self.step.kind in ("input", "forward")


@dataclass(frozen=True)
class Stack:
    """Where one layer is drawn."""

    layer: int
    lane: QRectF
    boxes: dict[int, QRectF]  # by unit; a picture has a single one

    @property
    def bounds(self) -> QRectF:
        first, *_, last = 2 * list(self.boxes.values())
        return first.united(last)


class ExampleDiagram(PaintedArea):
    pointed = Signal(object)  # a layer and a place in it, or None
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__("Network", "Point at a number for its working, and click to keep it. Arrow keys move too.")
        self.scene: ExampleScene | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def stacks(self, scene: ExampleScene) -> list[Stack]:
        layers = range(INPUT, scene.loss_column + 1)
        count = min(len(layers), max(3, int(self.area.width() // NARROWEST)))
        first = int(np.clip(scene.anchor_layer - INPUT - count // 2, 0, len(layers) - count))
        shares = [self._share(scene, layer) for layer in layers[first : first + count]]
        edges = np.cumsum([0, *shares]) * self.area.width() / sum(shares)
        lanes = (QRectF(left, 0, right - left, self.area.height()) for left, right in pairwise(edges))
        return [
            Stack(layer, lane, self._boxes(scene, layer, lane))
            for layer, lane in zip(layers[first:], lanes, strict=False)
        ]

    def _share(self, scene: ExampleScene, layer: int) -> float:
        return 0.7 if layer == scene.loss_column else 1.3 if self._named(scene, layer) else 1

    def _named(self, scene: ExampleScene, layer: int) -> bool:
        return layer in (INPUT, scene.example.last) and scene.example.output_of(layer).ndim == 1

    def _boxes(self, scene: ExampleScene, layer: int, lane: QRectF) -> dict[int, QRectF]:
        body = lane.adjusted(8, HEAD + 2, -8, -FOOT - 2)
        shape = (1,) if layer == scene.loss_column else scene.example.output_of(layer).shape
        if len(shape) == 3:
            scale = min(body.width() / shape[1], body.height() / shape[0])
            return {0: _around(body.center(), shape[1] * scale, shape[0] * scale)}
        count = min(shape[0], max(FEW_UNITS, int(body.height() // (PILL + 4))))
        first = int(np.clip(scene.anchors.get(layer, (0,))[0] - count // 2, 0, shape[0] - count))
        width, pitch = min(body.width() - 8, 140 if self._named(scene, layer) else 72), min(body.height() / count, 56)
        centres = (body.center() + QPointF(0, (place - (count - 1) / 2) * pitch) for place in range(count))
        return {first + place: _around(centre, width, min(PILL + 4, pitch - 3)) for place, centre in enumerate(centres)}

    def draw(self, painter: QPainter) -> None:
        if (scene := self.scene) is None:
            return
        stacks = self.stacks(scene)
        for stack in stacks:
            if stack.layer == scene.column:
                fill(painter, stack.lane.adjusted(2, 0, -2, 0), colour("wash", 0.6), 10)
        for before, after in pairwise(stacks):
            self._draw_links(painter, scene, before, after)
        for stack in stacks:
            ahead = stack.layer > scene.column and scene.step.kind not in ("back", "update")
            painter.setOpacity(0.7 if ahead else 1)
            self._draw_stack(painter, scene, stack)
        painter.setOpacity(1)
        for before, after in pairwise(stacks):
            if scene.step == Step("forward", after.layer):
                self._draw_window(painter, scene, before, after)
        hidden = stacks[0].layer - INPUT, scene.loss_column - stacks[-1].layer
        write(painter, QRectF(0, 0, 20, HEAD), "‹" * bool(hidden[0]), shade="muted", pixels=20)
        write(painter, QRectF(self.area.width() - 20, 0, 20, HEAD), "›" * bool(hidden[1]), RIGHT, "muted", 20)

    def _draw_stack(self, painter: QPainter, scene: ExampleScene, stack: Stack) -> None:
        example, layer, lane = scene.example, stack.layer, stack.lane
        if layer == scene.loss_column:
            title, about, foot = "Loss", spelling(example.blueprint.loss), ""
            self._draw_pill(painter, stack.boxes[0], "", example.loss, 0, layer == scene.column)
        else:
            title, about = layer_name(example.blueprint, layer), about_layer(example.blueprint, layer)
            numbers = scene.numbers(layer)
            count, flat = numbers.shape[-1], numbers.ndim == 1
            (self._draw_units if flat else self._draw_picture)(painter, scene, stack, numbers)
            first, last = (min(stack.boxes), max(stack.boxes)) if flat else (scene.places[layer][2],) * 2
            some = f"{first + 1}–{last + 1} of {count:,}" if flat else f"ch {first + 1} of {count:,}"
            foot = some * (last - first + 1 < count)
            if scene.shows_gradients(layer) or scene.awaits_softmax(layer):
                about = "Gradients δ" if scene.shows_gradients(layer) else "Weighted sums"
        shade = "accent" if layer == scene.column else "ink"
        write(painter, QRectF(lane.x(), 3, lane.width(), 16), title, CENTRE, shade, 12, theme.BOLD)
        write(painter, QRectF(lane.x(), 18, lane.width(), 14), about, CENTRE, "muted", 11, shrink=True)
        write(painter, QRectF(lane.x(), lane.bottom() - FOOT - 2, lane.width(), FOOT), foot, CENTRE, "muted", 11)

    def _draw_units(self, painter: QPainter, scene: ExampleScene, stack: Stack, numbers: np.ndarray) -> None:
        name, largest = scene.example.namer(stack.layer), np.abs(numbers).max()
        for unit, box in stack.boxes.items():
            chosen = stack.layer == scene.column and unit == scene.places[stack.layer][0]
            named = self._named(scene, stack.layer)
            self._draw_pill(painter, box, name(unit) if named else "", numbers[unit], largest, chosen)

    def _draw_pill(self, painter: QPainter, box: QRectF, name: str, value: float, largest: float, chosen: bool) -> None:
        radius, opacity = box.height() / 2, painter.opacity()
        painter.setOpacity(1)
        fill(painter, box, colour("card"), radius)
        painter.setOpacity(opacity)
        fill(painter, box, signed(value, 0.3 * strength(value, largest)), radius)
        outline(painter, box, "accent" if chosen else "faint", 2 if chosen else 1, radius)
        inner = box.adjusted(8, 0, -7, 0) if name else box.adjusted(4, 0, -4, 0)
        text = figure(value, 3 if name and box.width() < 135 else 4)
        width = write(painter, inner, text, RIGHT if name else CENTRE, weight=theme.MEDIUM, shrink=True)
        write(painter, inner.adjusted(0, 0, -width - 4, 0), name, shade="muted", pixels=11)

    def _draw_picture(self, painter: QPainter, scene: ExampleScene, stack: Stack, numbers: np.ndarray) -> None:
        box, (row, column, channel) = stack.boxes[0], scene.places[stack.layer]
        plane = numbers[..., channel]
        painter.drawImage(box, image_of(shades(plane, np.abs(plane).max())))
        outline(painter, box, "faint", 1, 1)
        if stack.layer == scene.column and scene.step.kind != "update":
            outline(painter, _square(box, plane.shape, row, column, 1), "ink", 1.5, 1)

    def _draw_window(self, painter: QPainter, scene: ExampleScene, before: Stack, after: Stack) -> None:
        example, place = scene.example, scene.places[after.layer]
        if window := example.window(after.layer, place):
            patch = _square(before.boxes[0], example.output_of(before.layer).shape, *window)
            pixel = _square(after.boxes[0], example.values[after.layer].shape, place[0], place[1], 1)
            outline(painter, patch, "ink", 1.5, 1)
            painter.setPen(QPen(colour("ink", 0.55), 1))
            painter.drawLine(patch.topRight(), pixel.topLeft())
            painter.drawLine(patch.bottomRight(), pixel.bottomLeft())

    def _draw_links(self, painter: QPainter, scene: ExampleScene, before: Stack, after: Stack) -> None:
        example, step = scene.example, scene.step
        dense = after.layer < scene.loss_column and isinstance(example.blueprint.layers[after.layer].layer, Dense)
        if not dense or example.output_of(before.layer).ndim > 1:
            _arrow(painter, before.bounds, after.bounds, backwards=step.kind == "back" and before.layer >= step.layer)
            return
        weights = example.array(after.layer, "weight")[np.ix_(list(before.boxes), list(after.boxes))]
        largest, labels = np.abs(weights).max(), []
        for (source, start), row in zip(before.boxes.items(), weights, strict=True):
            for (unit, end), weight in zip(after.boxes.items(), row, strict=True):
                into = step.kind in ("forward", "update") and scene.is_chosen(after.layer, unit)
                out_of = step.kind == "back" and scene.is_chosen(before.layer, source)
                ends = QPointF(start.right(), start.center().y()), QPointF(end.left(), end.center().y())
                shade = signed(weight, 1 if into or out_of else 0.2)
                painter.setPen(QPen(shade, 0.8 + 2.2 * strength(weight, largest)))
                painter.drawLine(*ends)
                if (into or out_of) and ends[1].x() - ends[0].x() > 90:
                    labels.append((ends[0] + (ends[1] - ends[0]) * (0.3 if into else 0.7), weight))
        for centre, weight in labels:
            fill(painter, box := _around(centre, 52, 15), colour("card"), 7)
            write(painter, box, figure(weight, 3), CENTRE, "negative" if weight < 0 else "positive", 11, theme.MEDIUM)

    def numbers(self) -> Sheet:
        return self.scene.example.sheet() if self.scene else []

    def at(self, point: QPointF) -> tuple[int, Place] | None:
        """The layer and the place that are drawn here."""
        scene = self.scene
        for stack in self.stacks(scene) if scene else ():
            for unit, box in stack.boxes.items():
                if scene and box.adjusted(0, -2, 0, 2).contains(point):
                    if len(place := scene.places.get(stack.layer, (0,))) == 1:
                        return stack.layer, (unit,)
                    height, width, _ = scene.example.output_of(stack.layer).shape
                    row, column = (point.y() - box.y()) / box.height(), (point.x() - box.x()) / box.width()
                    return stack.layer, (_within(row * height, height), _within(column * width, width), place[2])
        return None

    def point_at(self, point: QPointF | None) -> None:
        found = self.at(point) if point else None
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if found else Qt.CursorShape.ArrowCursor)
        self.pointed.emit(found)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if found := self.at(event.position()):
            self.picked.emit(found)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (scene := self.scene) is None or (move := ARROWS.get(Qt.Key(event.key()))) is None:
            super().keyPressEvent(event)
            return
        layer = scene.step.layer
        moved = zip(scene.places[layer], (*reversed(move), 0), scene.example.output_of(layer).shape, strict=False)
        self.picked.emit((layer, tuple(_within(at + by, size) for at, by, size in moved)))


def _within(place: float, size: int) -> int:
    return max(0, min(int(place), size - 1))


def _around(centre: QPointF, width: float, height: float) -> QRectF:
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)


def _square(picture: QRectF, shape: tuple[int, ...], top: int, left: int, size: int) -> QRectF:
    pixel = picture.width() / shape[1]
    return QRectF(picture.x() + left * pixel, picture.y() + top * pixel, size * pixel, size * pixel)


def _arrow(painter: QPainter, before: QRectF, after: QRectF, backwards: bool) -> None:
    centre, reach = QPointF((before.right() + after.left()) / 2, after.center().y()), -3 if backwards else 3
    painter.setPen(QPen(colour("accent" if backwards else "faint"), 2, c=Qt.PenCapStyle.RoundCap))
    for side in (-5, 5):
        painter.drawLine(centre + QPointF(-reach, side), centre + QPointF(reach, 0))
