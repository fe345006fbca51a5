"""A model's layers, in the terms that every export needs."""

from collections.abc import Iterator
from dataclasses import dataclass

from playground.engine.checkpoint import Arrays
from playground.errors import InputError
from playground.experiment import Conv, Dense, Layer, Shape
from playground.model import Model


@dataclass(frozen=True)
class Stage:
    index: int
    layer: Layer
    input_shape: Shape
    output_shape: Shape
    activation: str  # "linear" for the output's sums too, since what follows them depends on the form

    def own(self, weights: Arrays) -> Arrays:
        """Its arrays, by names such as "weight"."""
        prefix = f"{self.index}."
        return {name.removeprefix(prefix): array for name, array in weights.items() if name.startswith(prefix)}

    @property
    def flattens(self) -> bool:
        """Whether it takes a picture as one long row: by height, then width, then channel."""
        return isinstance(self.layer, Dense) and len(self.input_shape) == 3

    @property
    def border(self) -> tuple[int, int, int, int]:
        """The zeros that a convolution adds: above, below, left and right."""
        assert isinstance(self.layer, Conv)
        return *self.layer.border(self.input_shape[0]), *self.layer.border(self.input_shape[1])


def stages(model: Model) -> Iterator[Stage]:
    if not model.is_finite:
        raise InputError("Training has diverged and the weights are not numbers, so there is nothing to export.")
    for index, placed in enumerate(model.blueprint.layers):
        activation = getattr(placed.layer, "activation", "linear")
        yield Stage(index, placed.layer, placed.input_shape, placed.output_shape, activation)
