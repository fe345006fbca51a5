"""How much to look at, so that a view of a large network or a long table stays quick."""

import math

import numpy as np

from playground.data import Part
from playground.experiment import Blueprint

MOST_VALUES = 1_500_000  # that one look at the network may trace
MOST_MULTIPLICATIONS = 500_000_000
INPUT_COST, OUTPUT_COST = 250, 2000  # the work of making one input, or colouring one output, in multiplications


def sample(part: Part, rows: int) -> Part:
    """Up to this many of its rows, evenly spaced."""
    chosen = np.linspace(0, len(part) - 1, min(rows, len(part))).astype(np.intp)
    return Part(part.inputs[chosen], part.targets[chosen], chosen, part.plain[chosen])


def affordable_rows(blueprint: Blueprint, most: int, budget: float = 1) -> int:
    values = sum(math.prod(placed.output_shape) for placed in blueprint.layers)
    multiplications = sum(placed.multiplications for placed in blueprint.layers)
    return int(np.clip(budget * min(MOST_VALUES / values, MOST_MULTIPLICATIONS / multiplications), 4, most))


def affordable_places(blueprint: Blueprint, least: int, most: int, multiplications: float) -> int:
    """Along each side of a square grid of inputs."""
    each = blueprint.parameters + INPUT_COST * math.prod(blueprint.task.input_shape) + OUTPUT_COST * blueprint.outputs
    return int(np.clip(math.sqrt(multiplications / each), least, most))
