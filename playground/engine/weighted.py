"""Dense and convolution layers. Both are y = x W + b: a convolution takes each patch of a picture as a row of x.

Backward, with dy the gradient of y:  dx = dy Wᵀ,  dW = xᵀ dy,  db = Σ dy.
"""

from collections.abc import Iterator

import numpy as np

from playground.engine.compiler import Call
from playground.engine.layer import Layer, Workspace
from playground.engine.memory import Values, grid, round_up, row_pitch
from playground.engine.moves import add_rows, clear, drain, transpose
from playground.engine.optimisers import Update
from playground.engine.plan import Plan, Rows, Task, pieces, split
from playground.engine.pointers import Floats
from playground.engine.products import WIDEST_STRIP, gathered, scattered, skipping_cycles, tiled, tiled_cycles
from playground.engine.state import ONE
from playground.engine.vectors import BITS, LANES
from playground.experiment import Shape

CACHED_WEIGHTS = 20_000  # up to this many, every thread keeps all of a layer's weights at hand
DEEPEST = 1024  # longer sums are cut up, so that what they read stays in the cache


class WeightedSums(Layer):
    """What dense and convolution layers share. A *patch* is the part of x that one row of y is computed from."""

    def __init__(
        self, space: Workspace, x: Values, index: int, shape: Shape, origins: np.ndarray, patch: np.ndarray
    ) -> None:
        """`origins` holds the offset of each patch in a row of x, and `patch` that of each pixel within a patch."""
        memory, parameters = space.memory, space.parameters
        self.x, self.y = x, space.values(shape, with_gradient=True)
        self._slot, self._bias_slot = parameters.slots[f"{index}.weight"], parameters.slots.get(f"{index}.bias")
        self._inputs, self._units, self._pitch = self._slot.rows, shape[-1], self._slot.pitch
        self._weights = parameters.address + self._slot.start
        self._bias = parameters.address + self._bias_slot.start if self._bias_slot else memory.floats(self._pitch)
        self._one = space.state.dials_address + ONE

        self._patches = memory.table(np.add.outer(grid((space.rows, x.size)), origins).ravel())
        self._taps = memory.table(np.add.outer(patch, grid((x.channels, 1))).ravel())
        self._y_rows = memory.offsets((space.rows * self.y.pixels, self.y.pitch))
        self._weight_rows = memory.offsets((self._inputs, self._pitch))
        if x.gradient:
            # Wᵀ has a column for every place in a patch. Those for the gaps between pixels come from W's row of zeros.
            places = np.full((len(patch), round_up(x.channels)), self._inputs)
            places[:, : x.channels] = np.arange(self._inputs).reshape(len(patch), -1)
            self._places, self._place_rows = places.size, memory.table(places.ravel() * self._pitch)
            self._flipped_pitch = row_pitch(places.size)
            self._flipped = memory.floats(round_up(self._units) * self._flipped_pitch)
            self._flipped_rows = memory.offsets((round_up(self._units), self._flipped_pitch))
            self._counting = memory.offsets((self._units, 1))
            self._zeros = memory.floats(places.size)

    def _sums(self, rows: Rows, first: int, units: int) -> Iterator[Call]:
        """y = x W + b, for some of the units."""
        y, count = self.y.at(rows) + first, rows.size * self.y.pixels
        for tap, depth in pieces(self._inputs, DEEPEST):
            base, weights = None if tap else self._bias + first, self._weights + (tap * self._pitch + first)
            x = self.x.at(rows), self._patches, self._taps + tap
            yield from tiled(y, self._y_rows, base, self._one, *x, weights, self._pitch, count, depth, units)

    def _flip(self, first: int, places: int) -> Call:
        """Copy some columns of Wᵀ from W."""
        weights = self._weights, self._place_rows + first
        return transpose(self._flipped + first, self._flipped_rows, *weights, places, self._units)

    def _pass_back(
        self, plan: Plan, rows: Rows, dx: Floats, base: Floats | None, first: int, places: int
    ) -> Iterator[Call]:
        """dx = base + dy Wᵀ, for some places of each patch."""
        dy, flipped = self.y.gradient_at(rows), (self._flipped + first, self._flipped_pitch)
        size = rows.size * self.y.pixels, self._units, places
        whole = plan.rows * self.y.pixels, self._units, min(self._places, WIDEST_STRIP * LANES)
        if skipping_cycles(*whole, self.y.gradient_density) < tiled_cycles(*whole):
            return gathered(dx, self._patches, base, dy, self.y.pitch, *flipped, *size)
        return tiled(dx, self._patches, base, self._one, dy, self._y_rows, self._counting, *flipped, *size)


class DenseLayer(WeightedSums):
    def __init__(self, space: Workspace, x: Values, index: int, shape: Shape) -> None:
        super().__init__(space, x, index, shape, origins=grid(), patch=grid((x.pixels, x.pitch)))
        self._gapless = x.pixels == 1 or x.pitch == x.channels
        self._large = self._inputs * self._units > CACHED_WEIGHTS

    def forward(self, plan: Plan) -> None:
        size = plan.rows, self._inputs, self._units
        skipping = self._gapless and skipping_cycles(*size, self.x.density) < tiled_cycles(*size)
        sums = self._sums_of_nonzero if skipping else self._sums
        if self._large and self._units > WIDEST_STRIP * LANES // 2:
            plan.side_by_side(
                list(sums(rows, *units)) for units, slices in _blocks(plan, self._units) for rows in slices
            )
        else:
            plan.by_rows(lambda rows: sums(rows, 0, self._units))

    def _sums_of_nonzero(self, rows: Rows, first: int, units: int) -> Iterator[Call]:
        y, x, weights = self.y.at(rows) + first, self.x.at(rows), self._weights + first
        return gathered(
            y, self._y_rows, self._bias + first, x, self.x.size, weights, self._pitch, rows.size, self._inputs, units
        )

    def backward(self, plan: Plan, update: Update) -> None:
        if self.x.gradient:
            self._plan_input_gradient(plan)
        plan.last += self._weight_updates(plan, update)
        if self._bias_slot:
            to = update.of(self._bias_slot.start, self._units, in_one_sum=True)
            plan.last.append(
                [add_rows(to.sums, to.scale, self.y.gradient, self.y.size, plan.rows, self._units), *to.finish]
            )

    def _plan_input_gradient(self, plan: Plan) -> None:
        def pass_back(rows: Rows, first: int, places: int) -> Iterator[Call]:
            return self._pass_back(plan, rows, self.x.gradient_at(rows) + first, self._zeros, first, places)

        if self._large and self._units > LANES:
            everything = Rows(0, 0, plan.rows)
            blocks = split(self._places, max(plan.threads, self._places // (WIDEST_STRIP * LANES)), LANES)
            plan.side_by_side([self._flip(*places), *pass_back(everything, *places)] for places in blocks)
        else:
            plan.first += ([self._flip(*places)] for places in pieces(self._places, DEEPEST, LANES))
            plan.by_rows(lambda rows: pass_back(rows, 0, self._places))

    def _weight_updates(self, plan: Plan, update: Update) -> Iterator[Task]:
        """W is updated a block of rows at a time, while their gradient is still in the cache."""
        x, dy, units = self.x, self.y.gradient, self._units
        scatter_cycles = skipping_cycles(plan.rows, self._inputs, units, x.density, scattering=True)
        skipping = self._gapless and scatter_cycles < tiled_cycles(self._inputs, plan.rows, units)
        unit = BITS if skipping else 8
        most = max(round_up(CACHED_WEIGHTS // self._pitch, unit), unit if skipping else 48)
        if plan.threads > 1 and self._inputs * units > CACHED_WEIGHTS // 8:
            most = min(most, round_up(-(-self._inputs // plan.threads), unit))
        for first, count in pieces(self._inputs, most, unit):
            start = self._slot.start + first * self._pitch
            to = update.of(start, count * self._pitch, penalise=True, in_one_sum=not skipping or plan.rows == 1)
            if skipping:
                left = x.data + first, x.size
                calls = scattered(to.sums, self._pitch, to.scale, *left, dy, self._y_rows, plan.rows, count, units)
            else:
                flipped_x = x.data, self._taps + first, self._patches
                calls = tiled(
                    to.sums, self._weight_rows, None, to.scale, *flipped_x, dy, self.y.size, count, plan.rows, units
                )
            yield [*calls, *to.finish]


def _blocks(plan: Plan, columns: int) -> Iterator[tuple[tuple[int, int], list[Rows]]]:
    """Share out a large product by columns, so that each thread reads only some weights, and by rows if need be."""
    panels = list(pieces(columns, WIDEST_STRIP * LANES, LANES))
    parts = 1 if len(panels) % plan.threads == 0 else plan.threads
    slices = [Rows(number, *piece) for number, piece in enumerate(split(plan.rows, parts))]
    return ((panel, slices) for panel in panels)


class ConvolutionLayer(WeightedSums):
    """Any border is already part of x. Each slice of a batch sums its own dW; they are added in a fixed order."""

    def __init__(self, space: Workspace, x: Values, index: int, shape: Shape, kernel: int, stride: int) -> None:
        self._kernel, self._line = kernel, x.shape[1] * x.pitch
        origins = grid((shape[0], stride * self._line), (shape[1], stride * x.pitch))
        super().__init__(space, x, index, shape, origins, patch=grid((kernel, self._line), (kernel, x.pitch)))
        if space.training:
            self._part_size = round_up(self._units) * self._flipped_pitch if x.gradient else 0
            self._part_size = max(self._part_size, (self._inputs + 1) * self._pitch)
            self._parts = space.memory.floats((space.slices + 1) * self._part_size)
            self._staging = space.memory.floats((self._inputs + 1) * self._pitch)
            self._bias_parts = space.memory.floats(space.slices * self._pitch)

    def forward(self, plan: Plan) -> None:
        plan.by_rows(lambda rows: self._sums(rows, 0, self._units))

    def backward(self, plan: Plan, update: Update) -> None:
        count, slices = plan.rows * self.y.pixels, len(plan.slices)
        span = self._kernel * self.x.pitch  # the part of a patch that lies in one line of the picture
        scatter_cycles = self._kernel * skipping_cycles(
            count, self._units, span, self.y.gradient_density, scattering=True
        )
        if self.x.gradient and scatter_cycles < tiled_cycles(self._inputs, count, self._units):
            plan.by_rows(lambda rows: self._flipped_gradient(rows, span))
            plan.last += self._flipped_updates(slices, update)
        else:
            plan.by_rows(self._weight_gradient)
            for first, size in pieces(self._inputs * self._pitch, CACHED_WEIGHTS // 4, LANES):
                to = update.of(self._slot.start + first, size, penalise=True)
                plan.last.append([drain(to.sums, self._parts + first, self._part_size, slices, size), *to.finish])
        if self._bias_slot:
            plan.by_rows(self._bias_gradient)
            to = update.of(self._bias_slot.start, self._units)
            plan.last.append([drain(to.sums, self._bias_parts, self._pitch, slices, self._units), *to.finish])
        if self.x.gradient:
            plan.first += ([self._flip(*places)] for places in pieces(self._places, 8 * LANES, LANES))
            plan.by_rows(lambda rows: self._input_gradient(plan, rows, span))

    def _input_gradient(self, plan: Plan, rows: Rows, span: int) -> Iterator[Call]:
        """Patches overlap, so each adds its share to dx."""
        dx = self.x.gradient_at(rows)
        yield clear(dx, rows.size * self.x.size)
        for line in range(self._kernel):
            yield from self._pass_back(plan, rows, dx + line * self._line, None, line * span, span)

    def _bias_gradient(self, rows: Rows) -> Iterator[Call]:
        part, count = self._bias_parts + rows.number * self._pitch, rows.size * self.y.pixels
        yield add_rows(part, self._one, self.y.gradient_at(rows), self.y.pitch, count, self._units)

    def _weight_gradient(self, rows: Rows) -> Iterator[Call]:
        part = self._parts + rows.number * self._part_size
        for first, depth in pieces(rows.size * self.y.pixels, DEEPEST):
            flipped_x = self.x.at(rows), self._taps, self._patches + first
            dy = self.y.gradient_at(rows) + first * self.y.pitch, self.y.pitch
            yield from tiled(
                part, self._weight_rows, None, self._one, *flipped_x, *dy, self._inputs, depth, self._units
            )

    def _flipped_gradient(self, rows: Rows, span: int) -> Iterator[Call]:
        """dWᵀ = dyᵀ x, which can skip the many zeros that max pooling and ReLU leave in dy."""
        dy, size = (self.y.gradient_at(rows), self.y.pitch), (rows.size * self.y.pixels, self._units, span)
        for line in range(self._kernel):
            part = self._parts + (rows.number * self._part_size + line * span)
            x = self.x.at(rows) + line * self._line, self._patches
            yield from scattered(part, self._flipped_pitch, self._one, *dy, *x, *size)

    def _flipped_updates(self, slices: int, update: Update) -> Iterator[Task]:
        total, size = self._parts + slices * self._part_size, self._inputs * self._pitch
        to = update.of(self._slot.start, size, penalise=True)
        yield [
            drain(total, self._parts, self._part_size, slices, self._part_size),
            transpose(self._staging, self._place_rows, total, self._flipped_rows, self._units, self._places),
            clear(total, self._part_size),
            drain(to.sums, self._staging, 0, 1, size),
            *to.finish,
        ]
