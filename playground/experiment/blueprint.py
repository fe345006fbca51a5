"""An experiment fitted to its data: every layer's shape and size."""

import math
from dataclasses import dataclass
from typing import Literal

from playground.errors import InputError
from playground.experiment.experiment import Experiment
from playground.experiment.layers import Conv, Dense, Layer, Shape
from playground.experiment.training import Loss, Training


@dataclass(frozen=True)
class Task:
    """What a network needs to know of the data."""

    input_shape: Shape
    classes: int  # 0 for regression
    training_rows: int = 1
    validation_rows: int = 1


@dataclass(frozen=True)
class Problem:
    place: int | Literal["output", "training"]  # an int is an index into the experiment's layers
    reason: str
    fix: str  # short enough for a button
    fixed: Experiment

    def __str__(self) -> str:
        place = f"Layer {self.place + 1}" if isinstance(self.place, int) else self.place.capitalize()
        return f"{place}: {self.reason} {self.fix}."


@dataclass(frozen=True)
class Placed:
    """A layer in its place. One with a problem passes its input's shape on, so that later ones can be judged."""

    layer: Layer
    input_shape: Shape
    output_shape: Shape
    parameters: int

    @property
    def room(self) -> int:
        """About how many numbers one row takes up in this layer's memory."""
        *sides, channels = self.input_shape
        if isinstance(self.layer, Conv):
            sides = [side + sum(self.layer.border(side)) for side in sides]
        return max(_stored((*sides, channels)), _stored(self.output_shape))

    @property
    def weight_room(self) -> int:
        """The same for its weights."""
        if not self.parameters or not isinstance(self.layer, Dense | Conv):
            return self.parameters
        sides = (self.layer.kernel,) * 2 if isinstance(self.layer, Conv) else self.input_shape[:-1]
        return _stored((*sides, self.input_shape[-1])) * _stored(self.output_shape[-1:])

    @property
    def multiplications(self) -> int:
        """For one row, going forward."""
        return self.parameters * math.prod(self.output_shape[:-1])


def _stored(shape: Shape) -> int:
    """The last axis is kept in whole vectors, of up to 16 numbers."""
    return math.prod(shape[:-1]) * -(-shape[-1] // 16) * 16


@dataclass(frozen=True)
class Blueprint:
    task: Task
    layers: tuple[Placed, ...]  # the experiment's layers, then the output's sums as a linear dense layer
    output_activation: str
    loss: Loss
    problems: tuple[Problem, ...]

    @property
    def parameters(self) -> int:
        return sum(placed.parameters for placed in self.layers)

    @property
    def outputs(self) -> int:
        return self.layers[-1].output_shape[0]

    def smoothing(self, training: Training) -> float:
        return training.label_smoothing if self.loss == "cross-entropy" else 0.0

    def array_shapes(self) -> dict[str, Shape]:
        """Everything that a trained network holds, by names such as "0.weight"."""
        return {
            f"{index}.{name}": shape
            for index, placed in enumerate(self.layers)
            for shapes in (placed.layer.parameter_shapes, placed.layer.statistic_shapes)
            for name, shape in shapes(placed.input_shape).items()
        }

    def checked(self) -> Blueprint:
        if self.problems:
            raise InputError(" ".join(map(str, self.problems)))
        return self


def shape_text(shape: Shape) -> str:
    return "×".join(map(str, shape))
