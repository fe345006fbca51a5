"""The pictures and the links of one frame of the diagram. They are made off the GUI thread."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QImage

from playground.analysis.boundary import tint
from playground.analysis.names import INPUT
from playground.analysis.neurons import link_strengths, responses, weight_pictures
from playground.analysis.slices import Slice
from playground.model import Model
from playground.ui import theme
from playground.ui.diagram.layout import Column, Layout
from playground.ui.painting.pictures import image_of

CURVE_HEIGHT = 48  # pixels in the picture of a response along a line

Values = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Tiles:
    """Of one column, for each unit that is shown."""

    values: Values  # over the plane, along the line, over a map, or for the one row
    pictures: list[QImage]
    filters: list[QImage]
    strengths: Values | None  # of its links


@dataclass(frozen=True, eq=False)
class Scene:
    layout: Layout
    model: Model
    tiles: list[Tiles]


def compose(layout: Layout, model: Model, subject: Slice | np.ndarray, places: int) -> Scene:
    """The subject is a slice, to follow each neuron over, or else one row of inputs."""
    inputs = subject.inputs(model.encoding, places) if isinstance(subject, Slice) else subject[None]
    found = responses(model, inputs, {column.tier: column.units for column in layout.columns})
    tiles = []
    for place, column in enumerate(layout.columns):
        values, layer, strengths = found[column.tier], column.tier.layer, None
        if isinstance(subject, Slice):
            values = values.reshape(-1, places, places)[:, ::-1] if subject.axes[1:] else values
        else:
            values = values[:, 0] if column.tier.has_maps else values[:, :, None]
        if layer == INPUT and column.tier.has_maps:
            pictures = [image_of(inputs.reshape(column.tier.shape))]
        elif layout.shows_weights(column):
            pictures = _signed(weight_pictures(model, layer, column.units))
        elif column is layout.columns[-1] and model.classes:
            pictures = _probabilities(values, column)
        else:
            pictures = _signed(values, 1 if layer == INPUT else None)
        if column.links is not None:
            strengths = link_strengths(model, layer, layout.columns[place - 1].units, column.units)
        filters = _signed(weight_pictures(model, layer, column.units)) if column.filters else []
        tiles.append(Tiles(values, pictures, filters, strengths))
    return Scene(layout, model, tiles)


def _signed(values: Values, floor: float | None = None) -> list[QImage]:
    """Each is scaled by its own largest value, so that its pattern shows, but by no less than the floor."""
    largest = np.abs(values).reshape(len(values), -1).max(axis=1)
    floor = floor or largest.max() * (1 if values[0].size == 1 else 0.2)
    shares = (values.T / np.maximum(largest, floor or 1)).T
    colours = theme.colours()
    return _images(shares * 0.9, colours.negative, colours.positive)


def _probabilities(values: Values, column: Column) -> list[QImage]:
    """In the classes' own colours. A single unit speaks for both of two."""
    if column.tier.units == 1:
        return _images(1.7 * values.clip(0, 1) - 0.85, theme.class_colour(0), theme.class_colour(1))
    colours = map(theme.class_colour, column.units)
    return [
        _images(0.85 * each[None].clip(0, 1), colour, colour)[0] for each, colour in zip(values, colours, strict=True)
    ]


def _images(shares: Values, below: str, above: str) -> list[QImage]:
    if shares.ndim == 2:  # along a line: fill in the space between each curve and zero
        heights = np.linspace(1, -1, CURVE_HEIGHT)[:, None]
        cover = ((shares[:, None] - heights) * np.sign(heights) * CURVE_HEIGHT / 2 + 0.5).clip(0, 1)
        shares = 0.8 * cover * np.sign(heights)
    return [*map(image_of, tint(shares, theme.rgb(below), theme.rgb(theme.colours().field), theme.rgb(above)))]
