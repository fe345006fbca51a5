"""Weights that can be seen as pictures: convolution filters, and those of a dense layer that reads the picture."""

from playground.experiment import Blueprint, Conv, Dense


def pictured_layers(blueprint: Blueprint) -> list[int]:
    if len(blueprint.task.input_shape) == 1:
        return []
    convolutions = [index for index, placed in enumerate(blueprint.layers) if isinstance(placed.layer, Conv)]
    dense = next(index for index, placed in enumerate(blueprint.layers) if isinstance(placed.layer, Dense))
    reads_picture = len(blueprint.layers[dense].input_shape) == 3
    return convolutions + [dense] * reads_picture
