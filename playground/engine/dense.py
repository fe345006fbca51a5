"""The dense layer: weighted sums over all of x."""

from collections.abc import Iterator

import numpy as np

from playground.engine.compiler import Call
from playground.engine.layer import Layer, Workspace
from playground.engine.memory import SCRATCH, Values, grid, round_up, row_pitch
from playground.engine.moves import add_rows, transpose
from playground.engine.optimisers import Destination, Update
from playground.engine.parameters import Slot
from playground.engine.plan import Plan, Rows, Task, pieces, split
from playground.engine.products import (
    WIDEST_STRIP,
    dot_products,
    gathered,
    scattered,
    skipping_cycles,
    tiled,
    tiled_cycles,
)
from playground.engine.state import ONE
from playground.engine.vectors import BITS, LANES
from playground.engine.weighted import CACHED_WEIGHTS, WeightedSums
from playground.experiment import Shape

PANEL = WIDEST_STRIP * LANES


class DenseLayer(WeightedSums):
    def __init__(self, space: Workspace, x: Values, index: int, shape: Shape) -> None:
        super().__init__(space, x, index, shape, origins=grid(), patch=grid((x.pixels, x.pitch)))
        self._gapless = x.pixels == 1 or x.pitch == x.channels
        self._large = self._inputs * self._units > CACHED_WEIGHTS
        if space.training:  # room for BITS rows of xᵀ
            self._scratch, self._scratch_pitch = space.scratch, row_pitch(space.rows)
            self._scratch_rows = space.memory.offsets((BITS, self._scratch_pitch))
            self._x_rows = space.memory.table(np.minimum(np.arange(round_up(space.rows)), space.rows - 1) * x.size)

    def forward(self, plan: Plan) -> None:
        size = plan.rows, self._inputs, self._units
        skipping = self._gapless and skipping_cycles(*size, self.x.density) < tiled_cycles(*size)
        sums = self._sums_of_nonzero if skipping else self._sums
        if self._large and self._units > PANEL // 2 and plan.threads > 1:
            # Shared out by units, so that each thread reads only some of the weights, and by rows if need be.
            panels = list(pieces(self._units, PANEL, LANES))
            slices = plan.cut(1 if len(panels) % plan.threads == 0 else plan.threads)
            plan.side_by_side(list(sums(rows, *units)) for units in panels for rows in slices)
        else:
            plan.by_rows(lambda rows: sums(rows, 0, self._units))

    def _sums_of_nonzero(self, rows: Rows, first: int, units: int) -> Iterator[Call]:
        y, x, weights = self.y.at(rows) + first, (self.x.at(rows), self.x.size), (self._weights + first, self._pitch)
        return gathered(y, self._y_rows, self._bias + first, *x, *weights, rows.size, self._inputs, units)

    def backward(self, plan: Plan, update: Update) -> None:
        if self.x.gradient:
            self._plan_input_gradient(plan)
        plan.last += self._weight_updates(plan, update)
        if self._bias_slot:
            plan.last.append(_bias_update(self._bias_slot, self.y, plan, update))

    def _plan_input_gradient(self, plan: Plan) -> None:
        def pass_back(rows: Rows, first: int, places: int) -> Iterator[Call]:
            return self._pass_back(plan, rows, self.x.gradient_at(rows) + first, self._zeros, first, places)

        if self._large and self._units > LANES:
            (everything,) = plan.cut(1)
            blocks = split(self._places, round_up(-(-self._places // PANEL), plan.threads), LANES)
            plan.side_by_side([self._flip(*places), *pass_back(everything, *places)] for places in blocks)
        else:
            plan.first += ([self._flip(*places)] for places in pieces(self._places, CACHED_WEIGHTS // LANES, LANES))
            plan.by_rows(lambda rows: pass_back(rows, 0, self._places))

    def _weight_updates(self, plan: Plan, update: Update) -> Iterator[Task]:
        """W is updated a block of rows at a time, while their gradient is still in the cache."""
        rows, inputs, units, density = plan.rows, self._inputs, self._units, self.x.density
        cycles = {self._tiled_gradient: tiled_cycles(inputs, rows, units)}
        if self._gapless:
            cycles[self._scattered_gradient] = skipping_cycles(rows, inputs, units, density, scattering=True)
        if self._gapless and BITS * self._scratch_pitch <= SCRATCH:
            cycles[self._gathered_gradient] = skipping_cycles(inputs, rows, units, density) + inputs * rows / 4
        gradient = min(cycles, key=cycles.__getitem__)
        tiling = gradient == self._tiled_gradient
        in_one_sum = tiling or (rows == 1 and gradient == self._scattered_gradient)

        unit = 8 if tiling else BITS
        most = max(round_up(CACHED_WEIGHTS // self._pitch, unit), 48)
        if plan.threads > 1 and inputs * units > CACHED_WEIGHTS // 8:
            most = min(most, -(-inputs // plan.threads))
        for first, count in pieces(inputs, round_up(most, unit), unit):
            start = self._slot.start + first * self._pitch
            to = update.of(start, count * self._pitch, penalise=True, in_one_sum=in_one_sum)
            yield [*gradient(to, rows, first, count), *to.finish]

    # Three ways to add xᵀ dy to some rows of dW.

    def _tiled_gradient(self, to: Destination, rows: int, first: int, count: int) -> Iterator[Call]:
        flipped_x, dy = (self.x.data, self._taps + first, self._patches), (self.y.gradient, self.y.size)
        return tiled(to.sums, self._weight_rows, None, to.scale, *flipped_x, *dy, count, rows, self._units)

    def _scattered_gradient(self, to: Destination, rows: int, first: int, count: int) -> Iterator[Call]:
        x, dy = (self.x.data + first, self.x.size), (self.y.gradient, self._y_rows)
        return scattered(to.sums, self._pitch, to.scale, *x, *dy, rows, count, self._units)

    def _gathered_gradient(self, to: Destination, rows: int, first: int, count: int) -> Iterator[Call]:
        flipped_x, dy = (self._scratch, self._scratch_pitch), (self.y.gradient, self.y.size)
        for start, size in pieces(count, BITS, BITS):
            yield transpose(self._scratch, self._scratch_rows, self.x.data + (first + start), self._x_rows, rows, size)
            sums = to.sums + start * self._pitch
            yield from gathered(sums, self._weight_rows, None, *flipped_x, *dy, size, rows, self._units)


class NarrowLayer(Layer):
    """A dense layer with too few units to fill a vector. It keeps Wᵀ instead, and fills vectors with inputs."""

    def __init__(self, space: Workspace, x: Values, index: int, shape: Shape) -> None:
        memory, parameters = space.memory, space.parameters
        self.x, self.y = x, space.values(shape, with_gradient=True)
        self._slot, self._bias_slot = parameters.slots[f"{index}.weight"], parameters.slots.get(f"{index}.bias")
        self._inputs, self._units = self._slot.shape
        self._weights = parameters.address + self._slot.start
        self._bias = parameters.address + self._bias_slot.start if self._bias_slot else memory.floats(self._units)
        self._one, self._zeros = space.state.dials_address + ONE, memory.floats(x.size)
        self._x_rows, self._y_rows = (memory.offsets((space.rows, values.size)) for values in (x, self.y))
        self._weight_rows, self._counting = (memory.offsets((self._units, apart)) for apart in (self._slot.pitch, 1))

    def forward(self, plan: Plan) -> None:
        def sums(rows: Rows) -> Iterator[Call]:
            y, x = (self.y.at(rows), self.y.size), (self.x.at(rows), self._x_rows)
            yield dot_products(
                *y, self._bias, *x, self._weights, self._weight_rows, rows.size, self._inputs, self._units
            )

        plan.by_rows(sums)

    def backward(self, plan: Plan, update: Update) -> None:
        x, y, pitch = self.x, self.y, self._slot.pitch

        def pass_back(rows: Rows) -> Iterator[Call]:
            dx, dy = (x.gradient_at(rows), self._x_rows), (y.gradient_at(rows), self._y_rows, self._counting)
            return tiled(*dx, self._zeros, self._one, *dy, self._weights, pitch, rows.size, self._units, self._inputs)

        if x.gradient:
            plan.by_rows(pass_back)
        for first, count in split(self._inputs, plan.threads, LANES):
            to = update.of(self._slot.start + first, count, penalise=True, in_one_sum=True, lines=(self._units, pitch))
            flipped_dy, size = (y.gradient, self._counting, self._y_rows), (self._units, plan.rows, count)
            calls = tiled(to.sums, self._weight_rows, None, to.scale, *flipped_dy, x.data + first, x.size, *size)
            plan.last.append([*calls, *to.finish])
        if self._bias_slot:
            plan.last.append(_bias_update(self._bias_slot, y, plan, update))


def _bias_update(slot: Slot, y: Values, plan: Plan, update: Update) -> Task:
    to = update.of(slot.start, y.channels, in_one_sum=True)
    return [add_rows(to.sums, to.scale, y.gradient, y.size, plan.rows, y.channels), *to.finish]
