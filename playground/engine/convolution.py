"""The convolution layer: weighted sums over each patch of a picture."""

from collections.abc import Iterator
from functools import partial

from playground.engine.compiler import Call
from playground.engine.layer import Workspace
from playground.engine.memory import Values, grid, round_up, row_pitch
from playground.engine.moves import add_rows, clear, drain, transpose
from playground.engine.optimisers import Update
from playground.engine.plan import Plan, Rows, Task, pieces
from playground.engine.pointers import Floats
from playground.engine.products import scattered, skipping_cycles, tiled, tiled_cycles
from playground.engine.vectors import LANES
from playground.engine.weighted import CACHED_WEIGHTS, DEEPEST, Panel, WeightedSums


class ConvolutionLayer(WeightedSums):
    """Any border is already part of x. Each slice of a batch sums its own dW; they are added in a fixed order."""

    def __init__(self, space: Workspace, x: Values, y: Values, index: int, kernel: int, stride: int) -> None:
        self._kernel, self._line = kernel, x.shape[1] * x.pitch
        origins = grid((y.shape[0], stride * self._line), (y.shape[1], stride * x.pitch))
        super().__init__(space, x, y, index, origins, patch=grid((kernel, self._line), (kernel, x.pitch)))
        self._span = kernel * x.pitch  # the part of a patch that lies in one line of the picture
        if space.purpose == "predict":
            return
        memory, widest = space.memory, max(panel.pitch for panel in self._panels)
        self._flipped_pitch = row_pitch(self._places) if x.gradient else 0
        self._flipped_rows = memory.offsets((round_up(self._units), self._flipped_pitch))
        self._flipped = memory.floats(round_up(self._units) * self._flipped_pitch)
        # For each panel: a part of dW for each slice, and two spare ones.
        self._part_size = widest * max(self._flipped_pitch, self._inputs + 1)
        self._parts = {panel: memory.floats((space.slices + 2) * self._part_size) for panel in self._panels}
        self._bias_parts = memory.floats(space.slices * self.y.pitch)

    def forward(self, plan: Plan) -> None:
        plan.by_rows(lambda rows: (call for p in self._panels for call in self._sums(self.x.at(rows), rows, p)))

    def backward(self, plan: Plan, update: Update) -> None:
        count, density = plan.rows * self.y.pixels, self.y.gradient_density
        scatter_cycles = self._kernel * skipping_cycles(count, self._units, self._span, density, scattering=True)
        skipping = self.x.gradient and scatter_cycles < tiled_cycles(self._inputs, count, self._units)
        for panel in self._panels:
            plan.by_rows(partial(self._flipped_gradient if skipping else self._weight_gradient, panel))
            plan.at_end((self._flipped_update if skipping else self._weight_updates)(panel, len(plan.slices), update))
        if self._bias_start is not None:
            plan.by_rows(self._bias_gradient)
            to = update.of(self._bias_start, self._units)
            plan.at_end([[drain(to.sums, self._bias_parts, self.y.pitch, len(plan.slices), self._units), *to.finish]])
        if self.x.gradient:
            plan.at_start(
                [self._flip(self._flipped + first, self._flipped_rows + panel.first, panel, first, places)]
                for panel in self._panels
                for first, places in pieces(self._places, 16 * LANES, LANES)
            )
            plan.by_rows(partial(self._input_gradient, plan))

    def _input_gradient(self, plan: Plan, rows: Rows) -> Iterator[Call]:
        """Patches overlap, so each adds its share to dx."""
        dx = self.x.gradient_at(rows)
        yield clear(dx, rows.size * self.x.size)
        for line in range(self._kernel):
            flipped = self._flipped + line * self._span, self._flipped_pitch
            yield from self._pass_back(plan, rows, dx + line * self._line, None, *flipped, 0, self._units, self._span)

    def _bias_gradient(self, rows: Rows) -> Iterator[Call]:
        part, count = self._bias_parts + rows.number * self.y.pitch, rows.size * self.y.pixels
        yield add_rows(part, self._one, self.y.gradient_at(rows), self.y.pitch, count, self._units)

    def _part(self, panel: Panel, number: int) -> Floats:
        return self._parts[panel] + number * self._part_size

    def _weight_gradient(self, panel: Panel, rows: Rows) -> Iterator[Call]:
        part = self._part(panel, rows.number)
        for first, depth in pieces(rows.size * self.y.pixels, DEEPEST):
            flipped_x = self.x.at(rows), self._taps, self._patches + first
            dy = self.y.gradient_at(rows) + (first * self.y.pitch + panel.first), self.y.pitch
            yield from tiled(part, panel.rows, None, self._one, *flipped_x, *dy, self._inputs, depth, panel.units)

    def _weight_updates(self, panel: Panel, slices: int, update: Update) -> Iterator[Task]:
        for first, size in pieces(self._inputs * panel.pitch, CACHED_WEIGHTS // 4, LANES):
            to = update.of(panel.start + first, size, penalise=True)
            yield [drain(to.sums, self._parts[panel] + first, self._part_size, slices, size), *to.finish]

    def _flipped_gradient(self, panel: Panel, rows: Rows) -> Iterator[Call]:
        """dWᵀ = dyᵀ x, which can skip the many zeros that max pooling and ReLU leave in dy."""
        dy = self.y.gradient_at(rows) + panel.first, self.y.pitch
        for line in range(self._kernel):
            part = self._part(panel, rows.number) + line * self._span, self._flipped_pitch
            x = self.x.at(rows) + line * self._line, self._patches
            yield from scattered(*part, self._one, *dy, *x, rows.size * self.y.pixels, panel.units, self._span)

    def _flipped_update(self, panel: Panel, slices: int, update: Update) -> Iterator[Task]:
        total, upright, size = self._part(panel, slices), self._part(panel, slices + 1), self._inputs * panel.pitch
        to = update.of(panel.start, size, penalise=True)
        yield [
            drain(total, self._parts[panel], self._part_size, slices, self._part_size),
            transpose(upright, panel.place_rows, total, self._flipped_rows, panel.units, self._places),
            drain(to.sums, upright, 0, 1, size),
            clear(total, 2 * self._part_size),
            *to.finish,
        ]
