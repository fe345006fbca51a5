"""Which pixels decided an answer, and which ones a unit can see."""

import numpy as np

from playground.errors import InputError
from playground.experiment import Blueprint, Conv
from playground.experiment.layers import Pool
from playground.model import Model

_STEPS = 12


def saliency(model: Model, inputs: np.ndarray, answer: str) -> np.ndarray:
    """For one row of pixels, height × width from -1 to 1: ink above 0 speaks for this answer, and below 0 against.

    These are integrated gradients: each pixel's ink times the fall in the answer's cost per unit of that ink, averaged
    as the drawing fades in from a blank page. The gradient at the drawing alone vanishes once the network is sure.
    """
    shape = model.drawing_shape
    if str(answer) not in model.classes:
        raise InputError(f'"{answer}" is not one of the model\'s classes.')
    inputs, target = model.encoding.encode(inputs), model.classes.index(str(answer))
    if len(inputs) != 1:
        raise InputError(f"Saliency explains one picture, not {len(inputs):,}.")
    fades = (np.arange(_STEPS)[:, None] + 0.5) / _STEPS
    pictures = (inputs * fades).round().astype(np.uint8)
    gradients = model.trace(pictures, np.full(_STEPS, target, np.float32)).input_gradient
    assert gradients is not None
    shares: np.ndarray = np.nan_to_num(-gradients.sum(axis=0) * inputs.reshape(shape)).sum(axis=2)
    return shares / (abs(shares).max() or 1)  # type: ignore[no-any-return]


def receptive_field(blueprint: Blueprint, layer: int, row: int = 0, column: int = 0) -> tuple[range, range]:
    """The rows and columns of the input that can affect this place in a layer's output. A dense unit sees them all."""
    if len(blueprint.task.input_shape) == 1:
        raise InputError("This network reads rows of a table, so its units see no part of a picture.")
    if not -len(blueprint.layers) <= layer < len(blueprint.layers):
        raise InputError(f"The layers run from 0 to {len(blueprint.layers) - 1}, so there is no layer {layer}.")
    if len(shape := blueprint.layers[layer].output_shape) == 1:
        return range(blueprint.task.input_shape[0]), range(blueprint.task.input_shape[1])
    if row not in range(shape[0]) or column not in range(shape[1]):
        raise InputError(f"Layer {layer} gives {shape[0]}×{shape[1]} places, so there is none at ({row}, {column}).")
    return _span(blueprint, layer, 0, row), _span(blueprint, layer, 1, column)


def _span(blueprint: Blueprint, layer: int, axis: int, place: int) -> range:
    first = last = place
    for placed in reversed(blueprint.layers[: layer + 1]):
        length = placed.input_shape[axis]
        match placed.layer:
            case Conv(kernel=window, stride=stride) as conv:
                border = conv.border(length)[0]
            case Pool(size=window):
                stride, border = window, 0
            case _:
                continue
        first, last = max(first * stride - border, 0), min(last * stride - border + window, length) - 1
    return range(first, last + 1)
