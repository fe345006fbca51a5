"""All of a network's weights in one flat buffer, and how they start."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from playground.engine.checkpoint import Arrays
from playground.engine.memory import CACHE_LINE, Memory, round_up, row_pitch
from playground.engine.pointers import Floats
from playground.engine.products import DOT_COLUMNS
from playground.engine.vectors import LANES
from playground.experiment import BatchNorm, Blueprint, Conv, Dense, Placed, Shape


@dataclass(frozen=True)
class Slot:
    """An array's place in the buffer, as a matrix whose columns are its last axis. A row of zeros follows it."""

    start: int
    shape: Shape
    flipped: bool  # stored as its transpose

    @property
    def rows(self) -> int:
        return math.prod(self._stored[:-1])

    @property
    def pitch(self) -> int:
        return row_pitch(self._stored[-1])

    @property
    def _stored(self) -> Shape:
        return self.shape[::-1] if self.flipped else self.shape

    def within(self, buffer: np.ndarray) -> np.ndarray:
        *outer, columns = self._stored
        stored = buffer[self.start :][: self.rows * self.pitch].reshape(*outer, -1)[..., :columns]
        return stored.T if self.flipped else stored


def _is_narrow(index: int, placed: Placed) -> bool:
    """Whether a dense layer does better with inputs in its vectors than with units. They must hold nothing else."""
    if not isinstance(placed.layer, Dense) or (index > 0 and placed.input_shape[-1] % LANES):
        return False
    units = placed.layer.units
    return math.prod(placed.input_shape) >= 8 * LANES and round_up(units, DOT_COLUMNS) <= 0.7 * round_up(units)


class Parameters:
    """Gradients and the optimiser's moments are buffers of the same layout."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.slots: dict[str, Slot] = {}
        self.size = 0
        narrow = {f"{index}.weight" for index, placed in enumerate(blueprint.layers) if _is_narrow(index, placed)}
        for name, shape in blueprint.array_shapes().items():
            slot = self.slots[name] = Slot(self.size, shape, name in narrow)
            self.size += round_up((slot.rows + 1) * slot.pitch, CACHE_LINE)
        self.memory = Memory()
        self.values = self.buffer()
        self.address = Floats.to(self.values)

    def buffer(self) -> np.ndarray:
        return self.memory.array(self.size)

    def unpack(self, buffer: np.ndarray) -> Arrays:
        return {name: slot.within(buffer).copy() for name, slot in self.slots.items()}

    def pack(self, arrays: Mapping[str, np.ndarray], buffer: np.ndarray) -> None:
        for name, slot in self.slots.items():
            slot.within(buffer)[...] = arrays[name].reshape(slot.shape)


def first_weights(blueprint: Blueprint, seed: int) -> Arrays:
    arrays = {name: np.zeros(shape, np.float32) for name, shape in blueprint.array_shapes().items()}
    for index, placed in enumerate(blueprint.layers):
        layer = placed.layer
        if isinstance(layer, BatchNorm):
            arrays[f"{index}.scale"][:] = arrays[f"{index}.variance"][:] = 1
        elif isinstance(layer, Dense | Conv):
            random = np.random.default_rng([seed, index])
            shape = arrays[f"{index}.weight"].shape
            fans = math.prod(shape[:-1]), math.prod(shape[:-2]) * shape[-1]
            automatic = "he" if layer.activation in ("relu", "leaky-relu", "gelu") else "xavier"
            init = automatic if layer.init == "auto" else layer.init
            arrays[f"{index}.weight"][...] = _draw(random, init, layer.init_scale, shape, *fans)
            if layer.bias:
                arrays[f"{index}.bias"][...] = _draw(random, layer.bias_init, layer.bias_scale, shape[-1:], *fans)
    return arrays


def _draw(random: np.random.Generator, init: str, scale: float, shape: Shape, fan_in: int, fan_out: int) -> np.ndarray:
    scale = {"xavier": math.sqrt(6 / (fan_in + fan_out)), "he": math.sqrt(2 / fan_in)}.get(init, scale)
    if init in ("normal", "he"):
        return scale * random.standard_normal(shape, np.float32)
    if init in ("uniform", "xavier"):
        return scale * (2 * random.random(shape, np.float32) - 1)
    return np.zeros(shape, np.float32)
