"""What every layer of the engine is made from."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Literal

from playground.engine.memory import Memory, Values, round_up
from playground.engine.optimisers import Update
from playground.engine.parameters import Parameters
from playground.engine.plan import Plan
from playground.engine.pointers import Floats
from playground.engine.state import State
from playground.experiment import Shape

# A trace computes what a prediction does, but also goes backward, and keeps every layer's values and gradients.
Purpose = Literal["train", "predict", "trace"]


@dataclass(frozen=True)
class Workspace:
    """What the layers of one network share."""

    memory: Memory
    parameters: Parameters
    state: State
    rows: int  # the most that go through at once
    slices: int  # the most that they are cut into
    threads: int
    purpose: Purpose
    scratch: Floats  # SCRATCH floats that are the running thread's own, and last for one task

    def values(self, shape: Shape, with_gradient: bool, pitch: int | None = None) -> Values:
        return Values.create(self.memory, self.rows, shape, pitch, with_gradient and self.purpose != "predict")

    def passing_values(self, shape: Shape) -> Values:
        """For sums that go straight into a pool, whose gradient then takes their place. They stay in the cache."""
        pitch = round_up(shape[-1])
        size = math.prod(shape[:-1]) * pitch
        array = self.memory.private_array(-(-self.rows // self.slices) * size)
        return Values(shape, pitch, size, array, array if self.purpose == "train" else None, passing=True)

    def bias(self, layer: int, units: int) -> tuple[int | None, Floats]:
        """Its place among the parameters and its address, or else None and some zeros."""
        slots = self.parameters.slots(layer, "bias")
        return (
            (slots[0].start, self.parameters.address + slots[0].start) if slots else (None, self.memory.floats(units))
        )

    def values_like(self, x: Values) -> Values:
        """For a layer that works number by number, and so can turn y's gradient into x's where it lies."""
        if self.purpose == "trace":
            return self.values(x.shape, bool(x.gradient), x.pitch)
        return replace(self.values(x.shape, with_gradient=False, pitch=x.pitch), gradient_array=x.gradient_array)


class Layer(ABC):
    """Turns `x` into `y`. Its methods compute nothing: they add kernel calls to a plan."""

    x: Values
    y: Values
    fetches_input = False  # as the first layer, it gets the rows of the batch for itself

    @abstractmethod
    def forward(self, plan: Plan) -> None:
        """Find y from x."""

    @abstractmethod
    def backward(self, plan: Plan, update: Update) -> None:
        """From y's gradient, find x's if it has one, and update the layer's own parameters."""
