"""A network as columns of neurons, and what each neuron does: over a plane, along a line, or for one row."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from playground.analysis.names import INPUT
from playground.experiment import BatchNorm, Blueprint, Conv, Dense, Layer, Shape
from playground.model import Model


@dataclass(frozen=True)
class Tier:
    """The inputs, or a layer with weights. The layers without any are folded into the one before."""

    layer: int
    shape: Shape
    folded: tuple[Layer, ...] = ()

    @property
    def units(self) -> int:
        """Or, of pictures, channels."""
        return self.shape[-1]

    @property
    def has_maps(self) -> bool:
        return len(self.shape) == 3

    @property
    def shown_layer(self) -> int:
        """Whose values stand for it: those of a batch norm that follows at once, which may hold the activation."""
        return self.layer + (self.layer != INPUT and bool(self.folded) and isinstance(self.folded[0], BatchNorm))


@dataclass(frozen=True)
class Parameter:
    """One number that training adjusts: a unit's bias, or the weight of one of its inputs."""

    layer: int
    unit: int
    source: int | None  # counted through all of the unit's weights; None for the bias

    @property
    def array(self) -> str:
        return f"{self.layer}.{'bias' if self.source is None else 'weight'}"

    def place(self, model: Model) -> tuple[int, ...]:
        sides = model.weights[self.array].shape[:-1]
        return (*(() if self.source is None else map(int, np.unravel_index(self.source, sides))), self.unit)

    def value(self, model: Model) -> float | None:
        """None for a bias that the layer does without."""
        return float(model.weights[self.array][self.place(model)]) if self.array in model.weights else None


def tiers_of(blueprint: Blueprint) -> list[Tier]:
    tiers = [Tier(INPUT, blueprint.task.input_shape)]
    for index, placed in enumerate(blueprint.layers):
        if isinstance(placed.layer, Dense | Conv):
            tiers.append(Tier(index, placed.output_shape))
        else:
            tiers[-1] = Tier(tiers[-1].layer, tiers[-1].shape, (*tiers[-1].folded, placed.layer))
    return tiers


def is_linked(blueprint: Blueprint, before: Tier, tier: Tier) -> bool:
    """Whether one weight joins each pair of their units, rather than a whole filter or picture of them."""
    return not tier.has_maps and math.prod(blueprint.layers[tier.layer].input_shape) == before.units


def weight_shape(blueprint: Blueprint, layer: int) -> Shape:
    """Of one unit's weights."""
    placed = blueprint.layers[layer]
    kernel = (placed.layer.kernel,) * 2 if isinstance(placed.layer, Conv) else placed.input_shape[:-1]
    return (*kernel, placed.input_shape[-1])


def pictured_layers(blueprint: Blueprint) -> list[int]:
    """Those whose weights can be seen as pictures: convolutions, and a dense layer that reads a picture."""
    layers = enumerate(blueprint.layers)
    return [at for at, placed in layers if isinstance(placed.layer, Conv | Dense) and len(placed.input_shape) == 3]


def weight_pictures(model: Model, layer: int, units: range, channel: int = 0) -> NDArray[np.float32]:
    """Units × height × width, for a layer that reads pictures, and for one of the channels that come in."""
    weights = model.weights[f"{layer}.weight"].reshape(*weight_shape(model.blueprint, layer), -1)
    return np.moveaxis(weights[:, :, channel, units.start : units.stop], -1, 0)


def link_strengths(model: Model, layer: int, sources: range, units: range) -> NDArray[np.float32]:
    """Sources × units, from -1 to 1. The scale is fixed, so that links are seen to grow, and finer for wide layers."""
    weights = model.weights[f"{layer}.weight"]
    large = 2 * min(1, (8 / len(weights)) ** 0.75)
    strengths: NDArray[np.float32] = np.tanh(np.nan_to_num(weights[np.ix_(sources, units)]) / large)
    return strengths


def responses(model: Model, inputs: np.ndarray, shown: dict[Tier, range]) -> dict[Tier, NDArray[np.float32]]:
    """For each tier, its shown units × the rows (× height × width, for maps)."""
    layers, given = model.trace(inputs).layers, inputs.reshape(len(inputs), *model.encoding.input_shape)
    values = {tier: given if tier.layer == INPUT else layers[tier.shown_layer].values for tier in shown}
    return {
        tier: np.nan_to_num(np.moveaxis(values[tier][..., units.start : units.stop], -1, 0)).astype(np.float32)
        for tier, units in shown.items()
    }
