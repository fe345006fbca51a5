"""What layers, and the numbers in them, are called. People count from 1."""

import re

import numpy as np

from playground.analysis.listing import shortened
from playground.data import Encoding
from playground.data.encoding import Number, Scaling
from playground.data.terms import RECIPES
from playground.experiment import Blueprint, Shape

INPUT = -1  # in the place of a layer's index
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def column_label(name: str) -> str:
    """A column's name as the window writes it: x1 is x₁. Files keep the name itself."""
    return name.translate(SUBSCRIPTS) if re.fullmatch("x[0-9]+", name) else name


def layer_name(blueprint: Blueprint, layer: int) -> str:
    return "Input" if layer == INPUT else "Output" if layer == len(blueprint.layers) - 1 else f"Layer {layer + 1}"


def shape_of(blueprint: Blueprint, layer: int) -> Shape:
    return blueprint.task.input_shape if layer == INPUT else blueprint.layers[layer].output_shape


def input_names(encoding: Encoding) -> list[str]:
    """Of a table."""
    names = [column_label(feature.name) for feature in encoding.features]
    return [RECIPES[term].label(names) for term in encoding.terms] or [
        label
        for name, feature in zip(names, encoding.features, strict=True)
        for label in ([name] if isinstance(feature, Number) else [f"{name}: {each}" for each in feature.categories])
    ]


def output_names(encoding: Encoding, outputs: int) -> list[str]:
    """A single unit for two classes speaks for the second."""
    return class_names(encoding)[-outputs:] or [encoding.target_name]


def class_names(encoding: Encoding) -> list[str]:
    return [class_name(encoding, index) for index in range(len(encoding.classes))]


def class_name(encoding: Encoding, index: int) -> str:
    """A bare number says little, so it gets the target's name."""
    name = encoding.classes[index]
    return f"{shortened(encoding.target_name, 20)} {name}" if name.isdigit() else shortened(name, 40)


def place_in(shape: Shape, flat: int | np.integer) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(flat, shape)))


def name_in(shape: Shape, flat: int) -> str:
    if len(shape) == 1:
        return f"Unit {flat + 1}"
    row, column, channel = place_in(shape, flat)
    return f"Row {row + 1}, col {column + 1}" + (f", ch {channel + 1}" if shape[2] > 1 else "")


def answer_name(encoding: Encoding, target: float) -> str:
    return class_name(encoding, int(target)) if encoding.classes else f"{float(encoding.decode_targets(target)):.5g}"


def row_text(encoding: Encoding, inputs: np.ndarray, most: int = 8) -> list[tuple[str, str]]:
    """The first features of an encoded row of a table, in the data's own terms."""
    if encoding.terms:
        return [(name, f"{value:.5g}") for name, value in zip(input_names(encoding), inputs, strict=True)]
    cells = []
    for feature, span in encoding.spans()[:most]:
        name = column_label(feature.name)
        if isinstance(feature, Number):
            cells.append((name, f"{float(raw_values(inputs[span], feature.scaling)[0]):.5g}"))
        else:
            cells.append((name, feature.categories[inputs[span].argmax()] if inputs[span].any() else "–"))
    return cells


def raw_values(inputs: np.ndarray, scaling: Scaling) -> np.ndarray:
    """Scaled inputs as the data has them. A zero stays a zero, whatever float32 has made of it."""
    raw = scaling.decode(inputs)
    return np.where(np.abs(raw) < 1e-6 * abs(scaling.centre), 0, raw)
