"""Where each neuron and link of the diagram goes, and what it is called."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QFontMetrics

from playground.analysis.names import INPUT, input_names, layer_name, name_in, output_names
from playground.analysis.neurons import Parameter, Tier, is_linked, tiers_of, weight_shape
from playground.data import Encoding
from playground.data.notes import counted
from playground.data.tables.column import Floats
from playground.experiment import Blueprint
from playground.ui import theme
from playground.ui.controls.forms import spelling

CAPTION, FOOT = 18, 16  # pixels above the columns, and below those that show only some of their units
LEAST_PITCH, MOST_PITCH = 17, 62  # from one neuron down to the next
LEAST_STRIDE, MOST_STRIDE = 46, 190  # from one column across to the next
MOST_UNITS = 16
LEAST_LABEL, MOST_LABEL = 84, 150  # pixels for the name of an input or an output
PROBABILITY = 36  # pixels for one, after the name
LANE = 96  # room for a label and a probability
NEAR = 4  # pixels from a link, within which the pointer is on it


@dataclass(frozen=True, eq=False)
class Column:
    tier: Tier
    units: range  # those that are shown
    boxes: list[QRectF]
    filters: list[QRectF]  # to the left of the boxes, for a convolution
    caption: str
    labels: list[str]  # beside the inputs and the outputs
    skipped: int  # layers left out just before it, for want of room
    links: Floats | None  # sources × units × the two ends × (x, y)

    @cached_property
    def area(self) -> QRectF:
        return reduce(QRectF.united, self.filters + self.boxes)

    @property
    def pager(self) -> QRectF | None:
        """To click for the next units."""
        if len(self.units) == self.tier.units or (self.tier.layer == INPUT and self.tier.has_maps):
            return None
        return QRectF(self.area.center().x() - 23, self.area.bottom() + 1, 46, FOOT)


@dataclass(frozen=True)
class Spot:
    """A neuron, or with a source, one of its weights."""

    column: int
    unit: int
    source: int | None = None


class Layout:
    def __init__(self, blueprint: Blueprint, encoding: Encoding, size: QSize, firsts: Mapping[int, int]) -> None:
        """`firsts` gives the first unit to show of a layer."""
        self.blueprint, self.encoding, self.size = blueprint, encoding, size
        self.input_names = [] if encoding.is_image else input_names(encoding)
        self.output_names = output_names(encoding, blueprint.outputs)
        self.columns: list[Column] = []
        self._tiers = tiers = tiers_of(blueprint)
        self.label_room = min(max(LEAST_LABEL, (size.width() - 80 * len(tiers)) // 2), MOST_LABEL)
        left, right = self._room_for(self.input_names), self._room_for(self.output_names)
        right += PROBABILITY * encoding.is_image
        width, height = size.width() - left - right, size.height() - CAPTION
        room = max(3, int(width / (LEAST_STRIDE * (1.3 if any(tier.has_maps for tier in tiers[1:]) else 1))))
        shown = tiers if len(tiers) <= room else tiers[: room - room // 2] + tiers[-(room // 2) :]
        self.stride = min(MOST_STRIDE, width / (len(shown) - 0.45))
        start = left + (width - self.stride * (len(shown) - 1)) / 2
        counts = [_count(tier, height) for tier in shown]
        # Neurons are all of one size, except in a column that is too crowded for it.
        pitch = min(
            MOST_PITCH,
            self.stride * 0.66,
            *(height / count for tier, count in zip(shown, counts, strict=True) if count == tier.units <= 8),
        )
        for place, (tier, count) in enumerate(zip(shown, counts, strict=True)):
            first = min(firsts.get(tier.layer, 0), tier.units - count)
            self._add(tier, range(first, first + count), start + place * self.stride, pitch, height)

    def _room_for(self, labels: list[str]) -> int:
        return min(self.label_room, max(map(label_width, labels[:MOST_UNITS]), default=4)) + 4

    def _add(self, tier: Tier, units: range, middle: float, pitch: float, height: float) -> None:
        picture = tier.layer == INPUT and tier.has_maps
        height -= FOOT * (len(units) < tier.units and not picture)
        paired = tier.has_maps and not picture
        pitch = min(pitch, height / len(units), self.stride * (0.42 if paired else 1))
        side = int(min(72, self.stride * 0.55) if picture else pitch - max(2, pitch * 0.13))
        pitch = side if picture else min(height / len(units), pitch * 1.25)
        top = CAPTION + (height - pitch * (len(units) - 1) - side) / 2
        boxes = [
            QRectF(int(middle + (1 if paired else -side / 2)), int(top + row * pitch), side, side)
            for row in range(len(units))
        ]
        if len(self._tiers) == 2 and self.encoding.is_image and len(units) > 5 and not picture:
            self.label_room = LANE - PROBABILITY - 10
            boxes = _in_two_lanes(len(units), middle, height)  # the weights' pictures are all that there is to see
        filters = [box.translated(-side - 2, 0) for box in boxes] if paired else []
        before = self.columns[-1] if self.columns else None
        skipped = self._tiers.index(tier) - self._tiers.index(before.tier) - 1 if before else 0
        links = None
        if before and not skipped and is_linked(self.blueprint, before.tier, tier):
            starts = np.array([(box.right(), box.center().y()) for box in before.boxes])[:, None]
            ends = np.array([(box.left(), box.center().y()) for box in boxes])[None]
            links = np.stack(np.broadcast_arrays(starts, ends), axis=2)
        names = self.input_names if tier.layer == INPUT else self.output_names if tier is self._tiers[-1] else []
        labels = names[units.start : units.stop]
        self.columns.append(Column(tier, units, boxes, filters, self._caption(tier), labels, skipped, links))

    def _caption(self, tier: Tier) -> str:
        if tier.layer == INPUT or tier is self._tiers[-1]:
            return layer_name(self.blueprint, tier.layer)
        activation = getattr(self.blueprint.layers[tier.shown_layer].layer, "activation", "linear")
        if tier.has_maps:
            return counted(tier.units, "filter")
        whole = counted(tier.units, f"{spelling(activation)} unit")
        return whole if label_width(whole) <= self.stride else f"{tier.units:,} {spelling(activation)}"

    def unit_name(self, tier: Tier, unit: int) -> str:
        if tier.layer == INPUT:
            return self.input_names[unit] if self.input_names else "The picture"
        if tier == self._tiers[-1]:
            return f"Output for {self.output_names[unit]}"
        return f"Layer {tier.layer + 1}, {'filter' if tier.has_maps else 'unit'} {unit + 1}"

    def source_name(self, layer: int, source: int) -> str:
        shape = weight_shape(self.blueprint, layer)
        named = layer == self._tiers[1].layer and self.input_names
        return self.input_names[source] if named else name_in(shape, source).lower()

    def parameter(self, spot: Spot) -> Parameter | None:
        layer = self.columns[spot.column].tier.layer
        return None if layer == INPUT else Parameter(layer, spot.unit, spot.source)

    def box(self, spot: Spot) -> QRectF:
        column = self.columns[spot.column]
        return column.boxes[spot.unit - column.units.start]

    def shows_weights(self, column: Column) -> bool:
        """Whether its units are drawn as pictures of their weights: a dense layer that looks straight at a picture."""
        return (
            column.tier == self._tiers[1]
            and self.encoding.is_image
            and not column.tier.has_maps
            and column.links is None
        )

    def spot_at(self, point: QPointF) -> Spot | None:
        for place, column in enumerate(self.columns):
            for row, unit in enumerate(column.units):
                if column.filters and column.filters[row].contains(point):
                    return Spot(place, unit, self._weight_at(column, column.filters[row], point))
                if column.boxes[row].contains(point):
                    return Spot(place, unit)
        for place, column in enumerate(self.columns):
            if (links := column.links) is not None and links[0, 0, 0, 0] < point.x() < links[0, 0, 1, 0]:
                start, along = links[:, :, 0], links[:, :, 1] - links[:, :, 0]
                offset = np.array(point.toTuple()) - start
                cross_products = along[..., 0] * offset[..., 1] - along[..., 1] * offset[..., 0]
                distances = np.abs(cross_products) / np.linalg.norm(along, axis=-1)
                source, unit = np.unravel_index(distances.argmin(), distances.shape)
                if distances.min() <= NEAR:
                    return Spot(place, column.units[unit], self.columns[place - 1].units[source])
        return None

    def _weight_at(self, column: Column, box: QRectF, point: QPointF) -> int:
        side, _, channels = weight_shape(self.blueprint, column.tier.layer)
        across, down = (
            min(side - 1, int(side * part / box.width())) for part in (point.x() - box.x(), point.y() - box.y())
        )
        return (down * side + across) * channels


def _in_two_lanes(count: int, middle: float, height: float) -> list[QRectF]:
    rows = -(-count // 2)
    pitch = min(height / rows, MOST_PITCH)
    side, top = int(pitch) - 4, CAPTION + (height - rows * pitch) / 2 + 2
    lanes = int(middle - 0.8 * LANE), int(middle - 0.8 * LANE) + side + LANE
    return [QRectF(lanes[unit // rows], int(top + unit % rows * pitch), side, side) for unit in range(count)]


def _count(tier: Tier, height: float) -> int:
    """How many of its units to show."""
    if tier.layer == INPUT and tier.has_maps:
        return 1
    if tier.units <= min(MOST_UNITS, height / LEAST_PITCH) and not tier.has_maps:
        return tier.units
    return max(1, min(tier.units, 10, math.floor((height - FOOT) / (30 if tier.has_maps else 23))))


def label_width(text: str) -> int:
    return QFontMetrics(theme.steady_font(12)).horizontalAdvance(text)
