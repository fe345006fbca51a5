"""Weights that can be seen as pictures: convolution filters, and those of a dense layer that reads the picture."""

import numpy as np

from playground.experiment import Blueprint, Conv, Dense
from playground.model import Model


def pictured_layers(blueprint: Blueprint) -> list[int]:
    if len(blueprint.task.input_shape) == 1:
        return []
    convolutions = [index for index, placed in enumerate(blueprint.layers) if isinstance(placed.layer, Conv)]
    dense = next(index for index, placed in enumerate(blueprint.layers) if isinstance(placed.layer, Dense))
    reads_picture = len(blueprint.layers[dense].input_shape) == 3
    return convolutions + [dense] * reads_picture


def weight_pictures(model: Model, layer: int) -> np.ndarray:
    """Units × height × width × channels that come in. It is a view of the weights."""
    weights, placed = model.weights[f"{layer}.weight"], model.blueprint.layers[layer]
    return np.moveaxis(weights if weights.ndim == 4 else weights.reshape(*placed.input_shape, -1), -1, 0)
