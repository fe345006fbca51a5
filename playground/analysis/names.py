"""What layers, and the numbers in them, are called. People count from 1."""

from collections.abc import Sequence

import numpy as np

from playground.data import Encoding
from playground.data.encoding import Number, Scaling
from playground.experiment import Blueprint, Shape

INPUT = -1  # in the place of a layer's index


def layer_name(blueprint: Blueprint, layer: int) -> str:
    return "Input" if layer == INPUT else "Output" if layer == len(blueprint.layers) - 1 else f"Layer {layer + 1}"


def shape_of(blueprint: Blueprint, layer: int) -> Shape:
    return blueprint.task.input_shape if layer == INPUT else blueprint.layers[layer].output_shape


def input_names(encoding: Encoding) -> list[str]:
    """Of a table."""
    return encoding.term_names or [
        name
        for feature in encoding.features
        for name in (
            [feature.name] if isinstance(feature, Number) else [f"{feature.name}: {c}" for c in feature.categories]
        )
    ]


def output_names(encoding: Encoding, outputs: int) -> list[str]:
    """A single unit for two classes speaks for the second."""
    return class_names(encoding)[-outputs:] or [encoding.target_name]


def class_names(encoding: Encoding) -> list[str]:
    return [class_name(encoding, index) for index in range(len(encoding.classes))]


def class_name(encoding: Encoding, index: int) -> str:
    """A bare number says little, so it gets the target's name."""
    name = encoding.classes[index]
    return f"{encoding.target_name[:20]} {name}" if name.isdigit() else name[:40]


def pixel_name(place: Sequence[int], channels: int) -> str:
    return f"Row {place[0] + 1}, col {place[1] + 1}" + (f", ch {place[2] + 1}" if channels > 1 else "")


def place_in(shape: Shape, flat: int | np.integer) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(flat, shape)))


def name_in(shape: Shape, flat: int) -> str:
    return f"Unit {flat + 1}" if len(shape) == 1 else pixel_name(place_in(shape, flat), shape[2])


def answer_name(encoding: Encoding, target: float) -> str:
    return class_name(encoding, int(target)) if encoding.classes else f"{float(encoding.decode_targets(target)):.5g}"


def row_text(encoding: Encoding, inputs: np.ndarray, most: int = 8) -> list[tuple[str, str]]:
    """The first features of an encoded row of a table, in the data's own terms."""
    if encoding.terms:
        return [(name, f"{value:.5g}") for name, value in zip(encoding.term_names, inputs, strict=True)]
    cells = []
    for feature, span in encoding.spans()[:most]:
        if isinstance(feature, Number):
            cells.append((feature.name, f"{float(raw_values(inputs[span], feature.scaling)[0]):.5g}"))
        else:
            cells.append((feature.name, feature.categories[inputs[span].argmax()] if inputs[span].any() else "–"))
    return cells


def raw_values(inputs: np.ndarray, scaling: Scaling) -> np.ndarray:
    """Scaled inputs as the data has them. A zero stays a zero, whatever float32 has made of it."""
    raw = scaling.decode(inputs)
    return np.where(np.abs(raw) < 1e-6 * abs(scaling.centre), 0, raw)
