"""The dense layer: weighted sums over all of x."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from playground.engine.compiler import Call
from playground.engine.layer import Layer, Workspace
from playground.engine.memory import SCRATCH, Values, grid, round_up, row_pitch
from playground.engine.moves import add_rows, transpose, warm
from playground.engine.optimisers import Update
from playground.engine.parameters import PANEL, panels
from playground.engine.plan import Block, Plan, Rows, Task, cut, pieces, split
from playground.engine.pointers import Floats
from playground.engine.products import dot_products, gathered, scattered, skipping_cycles, tiled, tiled_cycles
from playground.engine.state import ONE
from playground.engine.vectors import BITS, LANES
from playground.engine.weighted import CACHED_WEIGHTS, Panel, WeightedSums
from playground.experiment import Shape


class DenseLayer(WeightedSums):
    """A small layer is shared out among threads by rows. A large one goes by panels, so that its weights stay put."""

    def __init__(self, space: Workspace, x: Values, index: int, shape: Shape) -> None:
        super().__init__(
            space, x, space.values(shape, with_gradient=True), index, origins=grid(), patch=grid((x.pixels, x.pitch))
        )
        memory = space.memory
        self._gapless = x.pixels == 1 or x.pitch == x.channels
        self._large = self._inputs * self._units > CACHED_WEIGHTS and self._units > LANES
        # Each group of panels has its x. Fetching the network's input twice is quicker than passing it between cores.
        groups = _groups(len(self._panels), space.threads if self._large else 1)
        self.fetches_input = index == 0 and len(groups) > 1
        self._groups = [
            (
                memory.floats(space.rows * x.size) if self.fetches_input and first else x.data,
                self._panels[first:][:count],
            )
            for first, count in groups
        ]
        self._scratch, self._zeros = space.scratch, memory.floats(PANEL)
        self._scratch_rows = memory.offsets((PANEL, PANEL))  # for a square of Wᵀ
        self._column_pitch = row_pitch(space.rows)  # for BITS rows of xᵀ
        self._column_rows = memory.offsets((BITS, self._column_pitch))
        self._x_rows = memory.table(np.minimum(np.arange(round_up(space.rows)), space.rows - 1) * x.size)

    def forward(self, plan: Plan) -> None:
        size = plan.rows, self._inputs, self._units
        skipping = self._gapless and skipping_cycles(*size, self.x.density) < tiled_cycles(*size)
        groups = {group[0].first: (x, group) for x, group in self._groups}

        def sums(block: Block) -> Iterator[Call]:
            rows, (x, group) = block.rows, groups[block.first]
            x += rows.start * self.x.size
            if self.fetches_input:
                yield plan.fetch(x, rows)
            elif len(groups) > 1:
                yield warm(x, rows.size * self.x.size)
            for panel in group:
                yield from (self._sums_of_nonzero if skipping else self._sums)(x, rows, panel)

        if self._large and self._units > PANEL // 2:
            spans = [(first, sum(panel.units for panel in group)) for first, (_, group) in groups.items()]
            plan.by_blocks(_blocks(plan, spans), sums)
        else:
            plan.by_rows(lambda rows: sums(Block(rows)))

    def _sums_of_nonzero(self, x: Floats, rows: Rows, panel: Panel) -> Iterator[Call]:
        y, size = (self.y.at(rows) + panel.first, self._y_rows), (rows.size, self._inputs, panel.units)
        return gathered(*y, self._bias + panel.first, x, self.x.size, panel.weights, panel.pitch, *size)

    def backward(self, plan: Plan, update: Update) -> None:
        if self.x.gradient and self._large:
            sources = panels(self._places)
            spans = [
                (sources[i][0], sum(n for _, n in sources[i:][:count]))
                for i, count in _groups(len(sources), plan.threads)
            ]
            plan.by_blocks(_blocks(plan, spans), partial(self._input_gradient, plan))
        elif self.x.gradient:
            plan.by_rows(lambda rows: self._input_gradient(plan, Block(rows)))
        plan.at_end(self._updates(plan, update))

    def _input_gradient(self, plan: Plan, block: Block) -> Iterator[Call]:
        rows, flipped = block.rows, (self._scratch, PANEL)
        if block.columns and plan.threads > 1:
            yield warm(self.y.gradient_at(rows), rows.size * self.y.size)
        for offset, places in pieces(block.columns or self._places, PANEL, LANES):
            dx = self.x.gradient_at(rows) + (block.first + offset)
            for panel in self._panels:
                yield self._flip(self._scratch, self._scratch_rows, panel, block.first + offset, places)
                base = None if panel.first else self._zeros
                yield from self._pass_back(plan, rows, dx, base, *flipped, panel.first, panel.units, places)

    def _updates(self, plan: Plan, update: Update) -> Iterator[Task]:
        """W is updated a few rows at a time, while their gradient is still in the cache."""
        rows, inputs, units, density = plan.rows, self._inputs, self._units, self.x.density
        cycles = {"tile": tiled_cycles(inputs, rows, units)}
        if self._gapless:
            cycles["scatter"] = skipping_cycles(rows, inputs, units, density, scattering=True)
        if self._gapless and BITS * self._column_pitch <= SCRATCH:
            cycles["gather"] = skipping_cycles(inputs, rows, units, density) + inputs * rows / 4
        way = min(cycles, key=cycles.__getitem__)

        unit, shares = 8 if way == "tile" else BITS, max(1, plan.threads // len(self._groups))
        most = BITS if way == "gather" else CACHED_WEIGHTS // 2 // self._panels[0].pitch
        if inputs * units > CACHED_WEIGHTS // 8:
            most = min(most, -(-inputs // shares))
        for x, group in self._groups:
            for first, count in pieces(inputs, round_up(most, unit), unit):
                task = list(self._update_rows(way, update, x, group, rows, first, count))
                if first == 0 and self._bias_start is not None:
                    width = sum(panel.units for panel in group)
                    task += _update_bias(update, self._bias_start, self.y, rows, group[0].first, width)
                yield task

    def _update_rows(
        self, way: str, update: Update, x: Floats, group: list[Panel], rows: int, first: int, count: int
    ) -> Iterator[Call]:
        """dW = xᵀ dy, in one of three ways, for `count` inputs."""
        if way == "gather":
            yield transpose(self._scratch, self._column_rows, x + first, self._x_rows, rows, count)
        for panel in group:
            in_one_sum = way == "tile" or (way == "scatter" and rows == 1)
            to = update.of(panel.start + first * panel.pitch, count * panel.pitch, penalise=True, in_one_sum=in_one_sum)
            dy = self.y.gradient + panel.first
            if way == "tile":
                flipped_x, size = (x, self._taps + first, self._patches), (count, rows, panel.units)
                yield from tiled(to.sums, panel.rows, None, to.scale, *flipped_x, dy, self.y.size, *size)
            elif way == "gather":
                columns, size = (self._scratch, self._column_pitch), (count, rows, panel.units)
                yield from gathered(to.sums, panel.rows, None, *columns, dy, self.y.size, *size)
            else:
                size = rows, count, panel.units
                yield from scattered(to.sums, panel.pitch, to.scale, x + first, self.x.size, dy, self._y_rows, *size)
            yield from to.finish


def _groups(count: int, threads: int) -> list[tuple[int, int]]:
    """Which panels go together: equal shares if the threads allow, and otherwise one each."""
    return list(split(count, threads if count % threads == 0 else count))


def _blocks(plan: Plan, spans: list[tuple[int, int]]) -> list[Block]:
    slices = cut(plan.rows, plan.threads // math.gcd(plan.threads, len(spans)))
    return [Block(rows, *span) for span in spans for rows in slices]


def _update_bias(update: Update, start: int, y: Values, rows: int, first: int, units: int) -> Task:
    to = update.of(start + first, units, in_one_sum=True)
    return [add_rows(to.sums, to.scale, y.gradient + first, y.size, rows, units), *to.finish]


class NarrowLayer(Layer):
    """A dense layer with too few units to fill a vector. It keeps Wᵀ instead, and fills vectors with inputs."""

    def __init__(self, space: Workspace, x: Values, index: int, shape: Shape) -> None:
        memory, parameters = space.memory, space.parameters
        self.x, self.y = x, space.values(shape, with_gradient=True)
        (self._slot,) = parameters.slots(index, "weight")
        self._inputs, self._units, self._weights = self._slot.columns, shape[0], parameters.address + self._slot.start
        self._bias_start, self._bias = space.bias(index, self._units)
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
            dx, dy = x.gradient_at(rows), (y.gradient_at(rows), self._y_rows, self._counting)
            size = rows.size, self._units, self._inputs
            return tiled(dx, self._x_rows, self._zeros, self._one, *dy, self._weights, pitch, *size)

        if x.gradient:
            plan.by_rows(pass_back)
        plan.at_end(self._update(plan.rows, update, *span) for span in split(self._inputs, plan.threads, LANES))
        if self._bias_start is not None:
            plan.at_end([_update_bias(update, self._bias_start, y, plan.rows, 0, self._units)])

    def _update(self, rows: int, update: Update, first: int, count: int) -> Task:
        """dWᵀ = dyᵀ x, for `count` inputs."""
        lines = self._units, self._slot.pitch
        to = update.of(self._slot.start + first, count, penalise=True, in_one_sum=True, lines=lines)
        flipped_dy, x = (self.y.gradient, self._counting, self._y_rows), (self.x.data + first, self.x.size)
        return [
            *tiled(to.sums, self._weight_rows, None, to.scale, *flipped_dy, *x, self._units, rows, count),
            *to.finish,
        ]
