"""The convolution layer: weighted sums over each patch of a picture."""

from collections.abc import Iterator

from playground.engine.compiler import Call
from playground.engine.layer import Workspace
from playground.engine.memory import Values, grid, round_up
from playground.engine.moves import add_rows, clear, drain, transpose
from playground.engine.optimisers import Update
from playground.engine.plan import Plan, Rows, Task, pieces
from playground.engine.products import scattered, skipping_cycles, tiled, tiled_cycles
from playground.engine.vectors import LANES
from playground.engine.weighted import CACHED_WEIGHTS, DEEPEST, WeightedSums
from playground.experiment import Shape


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
