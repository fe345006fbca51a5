"""All of a network's weights in one flat buffer, and how they start."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from playground.engine.checkpoint import Arrays
from playground.engine.memory import CACHE_LINE, Memory, round_up, row_pitch
from playground.engine.plan import split
from playground.engine.pointers import Floats
from playground.engine.products import DOT_COLUMNS, WIDEST_STRIP
from playground.engine.vectors import LANES
from playground.experiment import BatchNorm, Blueprint, Conv, Dense, Placed, Shape

PANEL = WIDEST_STRIP * LANES


@dataclass(frozen=True)
class Slot:
    """A matrix's place in the buffer. A row of zeros follows it."""

    start: int
    rows: int
    columns: int
    first: int = 0  # if it is a panel of a wider matrix, the column at which it begins
    flipped: bool = False  # it holds the transpose of its array

    @property
    def pitch(self) -> int:
        return row_pitch(self.columns) if self.flipped else round_up(self.columns)

    def matrix(self, buffer: np.ndarray) -> np.ndarray:
        stored = buffer[self.start :][: self.rows * self.pitch].reshape(self.rows, -1)[:, : self.columns]
        return stored.T if self.flipped else stored


def panels(units: int) -> list[tuple[int, int]]:
    """The first unit and the width of each panel. A panel of weights stays with one thread, so they come in pairs."""
    return list(split(units, 1 if units <= PANEL else round_up(-(-units // PANEL), 2), LANES))


def _is_narrow(index: int, placed: Placed) -> bool:
    """Whether a dense layer does better with inputs in its vectors than with units. They must hold nothing else."""
    if not isinstance(placed.layer, Dense) or (index > 0 and placed.input_shape[-1] % LANES):
        return False
    units = placed.layer.units
    return math.prod(placed.input_shape) >= 8 * LANES and round_up(units, DOT_COLUMNS) <= 0.7 * round_up(units)


class Parameters:
    """Gradients and the optimiser's moments are buffers of the same layout."""

    def __init__(self, blueprint: Blueprint) -> None:
        self._shapes = blueprint.array_shapes()
        self._slots: dict[str, list[Slot]] = {name: [] for name in self._shapes}
        self._size = 0
        narrow = {f"{index}.weight" for index, placed in enumerate(blueprint.layers) if _is_narrow(index, placed)}
        for name, (*inputs, units) in self._shapes.items():
            if name in narrow:
                self._add(name, Slot(self._size, units, math.prod(inputs), flipped=True))
            else:
                for first, width in panels(units) if inputs else [(0, units)]:
                    self._add(name, Slot(self._size, math.prod(inputs), width, first))
        self.memory = Memory()
        self.values = self.buffer()
        self.address = Floats.to(self.values)

    def _add(self, name: str, slot: Slot) -> None:
        self._slots[name].append(slot)
        self._size += round_up((slot.rows + 1) * slot.pitch, CACHE_LINE)

    def slots(self, layer: int, name: str) -> list[Slot]:
        """Several for wide weights, and none for a bias that is turned off."""
        return self._slots.get(f"{layer}.{name}", [])

    def buffer(self) -> np.ndarray:
        return self.memory.array(self._size)

    def unpack(self, buffer: np.ndarray) -> Arrays:
        return {
            name: np.concatenate([slot.matrix(buffer) for slot in slots], axis=1).reshape(self._shapes[name])
            for name, slots in self._slots.items()
        }

    def pack(self, arrays: Mapping[str, np.ndarray], buffer: np.ndarray) -> None:
        for name, slots in self._slots.items():
            whole = arrays[name].reshape(self._shapes[name]).reshape(-1, self._shapes[name][-1])
            for slot in slots:
                panel = slot.matrix(buffer)
                panel[:] = whole[:, slot.first :][:, : panel.shape[1]]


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
