"""One row of the data, taken forward and back through a network by the engine."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np

from playground.analysis.inside.functions import activate, activation_of
from playground.analysis.names import INPUT, input_names, layer_name, name_in, output_names, place_in
from playground.engine.checkpoint import Arrays
from playground.experiment import Blueprint, Conv, Training
from playground.experiment.layers import Pool
from playground.model import Model

Place = tuple[int, ...]  # of one number among a layer's outputs: (unit,) or (row, column, channel)
FEW_UNITS = 5


class Step(NamedTuple):
    kind: Literal["input", "forward", "softmax", "loss", "back", "update"]
    layer: int


class Window(NamedTuple):
    """The square of a picture that one output pixel is made from. With padding, it may overhang the picture."""

    top: int
    left: int
    size: int


def steps_of(blueprint: Blueprint) -> list[Step]:
    layers, last = range(len(blueprint.layers)), len(blueprint.layers) - 1
    learning = [layer for layer in layers if blueprint.layers[layer].parameters]
    return [
        Step("input", INPUT),
        *(Step("forward", layer) for layer in layers),
        *[Step("softmax", last)] * (blueprint.output_activation == "softmax"),
        Step("loss", last),
        *(Step("back", layer) for layer in reversed(layers) if layer >= learning[0]),
        *(Step("update", layer) for layer in reversed(learning)),
    ]


@dataclass(frozen=True, eq=False)
class Example:
    """Its lists have an array for each layer, shaped as that layer's output."""

    model: Model
    rate: float
    inputs: np.ndarray
    target: float
    sums: list[np.ndarray]
    values: list[np.ndarray]
    slopes: list[np.ndarray]  # of the activation; softmax has none, and gets ones
    loss: float
    value_gradients: list[np.ndarray]
    deltas: list[np.ndarray]  # the gradients of the sums
    gradients: Arrays
    stepped: Arrays  # the weights after one step of plain descent on this row
    loss_after: float

    @classmethod
    def of(cls, model: Model, inputs: np.ndarray, target: float, rate: float) -> Example:
        """`inputs` is one row of a `Part`. This runs kernels."""
        row, targets = inputs[None], np.array([target], np.float32)
        trace = model.trace(row, targets)
        assert trace.layer_gradients and trace.weight_gradients and trace.cost is not None
        sums = [layer.sums[0] for layer in trace.layers]
        functions = [activation_of(model.blueprint, layer).replace("softmax", "linear") for layer in range(len(sums))]
        training, gradients = model.experiment.training, trace.weight_gradients
        with np.errstate(all="ignore"):
            stepped = {n: w - rate * (gradients[n] + penalty(training, n, w)) for n, w in model.weights.items()}
        return cls(
            model,
            rate,
            (inputs / np.float32(255) if inputs.dtype == np.uint8 else inputs).reshape(model.encoding.input_shape),
            target,
            sums,
            [layer.values[0] for layer in trace.layers],
            [activate(name, z)[1] for name, z in zip(functions, sums, strict=True)],
            trace.cost,
            [layer.values[0] for layer in trace.layer_gradients],
            [layer.sums[0] for layer in trace.layer_gradients],
            gradients,
            stepped,
            replace(model, weights=stepped).trace(row, targets).cost or 0.0,
        )

    @property
    def blueprint(self) -> Blueprint:
        return self.model.blueprint

    @property
    def last(self) -> int:
        return len(self.sums) - 1

    def output_of(self, layer: int) -> np.ndarray:
        return self.inputs if layer == INPUT else self.values[layer]

    def array(self, layer: int, name: str) -> np.ndarray:
        return self.model.weights[f"{layer}.{name}"]

    def has_bias(self, layer: int) -> bool:
        return f"{layer}.bias" in self.model.weights

    def namer(self, layer: int) -> Callable[[int], str]:
        """Names a number in this layer's output, from its place when they are all in one line."""
        encoding = self.model.encoding
        if layer == self.last:
            return output_names(encoding, self.blueprint.outputs).__getitem__
        if layer == INPUT and not encoding.is_image:
            return self._input_names.__getitem__
        return partial(name_in, self.output_of(layer).shape)

    @cached_property
    def _input_names(self) -> list[str]:
        return input_names(self.model.encoding)

    def sheet(self) -> Iterator[Sequence[str | float]]:
        """Every number on the way forward and back."""
        yield ["Layer", "Place", "Sum z", "Output a", "Gradient of a", "Gradient of z"]
        name = self.namer(INPUT)
        yield from (["Input", name(at), "", x, "", ""] for at, x in enumerate(self.inputs.ravel().tolist()))
        for layer, arrays in enumerate(zip(self.sums, self.values, self.value_gradients, self.deltas, strict=True)):
            title, name = layer_name(self.blueprint, layer), self.namer(layer)
            rows = np.column_stack([array.ravel() for array in arrays]).tolist()
            if layer == self.last and self.blueprint.loss == "cross-entropy":  # its gradient goes straight to z
                rows = [[z, a, "", delta] for z, a, _, delta in rows]
            yield from ([title, name(at), *cells] for at, cells in enumerate(rows))
        yield ["Loss", "", "", self.loss, "", ""]

    def interesting_place(self, layer: int) -> Place:
        """Where to look first: somewhere that the numbers are not all zero."""
        values = self.output_of(layer)
        if layer == self.last:
            return (int(self.target) if len(values) > 1 else 0,)
        if values.ndim == 1 and (layer == INPUT or (len(values) <= FEW_UNITS and self.deltas[layer][0])):
            return (0,)
        with np.errstate(all="ignore"):
            interest = np.abs(values if layer == INPUT else values * self.deltas[layer])
        return place_in(values.shape, (interest if interest.any() else values).argmax())

    def window(self, layer: int, place: Place) -> Window | None:
        placed = self.blueprint.layers[layer]
        if isinstance(kind := placed.layer, Conv):
            top, left = (place[side] * kind.stride - kind.border(placed.input_shape[side])[0] for side in (0, 1))
            return Window(top, left, kind.kernel)
        return Window(place[0] * kind.size, place[1] * kind.size, kind.size) if isinstance(kind, Pool) else None

    def patch(self, layer: int, place: Place) -> np.ndarray:
        """What is under a convolution's or a pool's window, in every channel."""
        window, picture = self.window(layer, place), self.output_of(layer - 1)
        assert window
        rows, columns = (np.arange(start, start + window.size) for start in window[:2])
        return pixels_at(picture, rows, columns)


def pixels_at(picture: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Where these rows and columns cross, with zeros beyond the picture's edge."""
    down, across = rows.clip(0, picture.shape[0] - 1), columns.clip(0, picture.shape[1] - 1)
    return np.where(np.outer(down == rows, across == columns)[..., None], picture[np.ix_(down, across)], 0)


def penalty(training: Training, name: str, weights: np.ndarray) -> np.ndarray | float:
    """What the L1 and L2 penalties add to the gradient. They spare biases and batch norm."""
    if name.endswith("weight") and (training.l1 or training.l2):
        pull: np.ndarray = training.l1 * np.sign(weights) + training.l2 * weights
        return pull
    return 0.0
