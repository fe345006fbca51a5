"""Dropout. It is left out of a network that only predicts."""

from collections.abc import Iterator

from playground.engine.chance import mix
from playground.engine.compiler import Call, Kernel
from playground.engine.layer import Layer, Workspace
from playground.engine.memory import Values
from playground.engine.optimisers import Update
from playground.engine.plan import Block, Plan
from playground.engine.pointers import Floats, Words
from playground.engine.state import DROPOUT_RATES, POSITION, SEED, STEP
from playground.engine.vectors import LANES, load, random_lanes, spread, store, where


@Kernel
def drop(
    y: Floats, mask: Floats, x: Floats, dials: Floats, clock: Words, layer: int,
    pitch: int, first_row: int, rows: int, first: int, columns: int,
) -> None:  # fmt: skip
    """y = mask × x. The mask is 0 with probability `rate`, else 1 / (1 - rate), so that the mean stays the same."""
    rate = spread(dials[DROPOUT_RATES + layer])
    boost = 1 / (1 - rate)
    step_key = mix(mix(mix(clock[SEED], -1), clock[STEP]), layer)
    for row in range(first_row, first_row + rows):
        key = mix(step_key, clock[POSITION] + row)
        for j in range(first, first + columns, LANES):
            factor = where(random_lanes(key + j) < rate, 0, boost)
            store(mask, row * pitch + j, factor)
            store(y, row * pitch + j, factor * load(x, row * pitch + j))


@Kernel
def drop_backward(dx: Floats, dy: Floats, mask: Floats, pitch: int, start: int, lines: int, length: int) -> None:
    for line in range(lines):
        for i in range(start + line * pitch, start + line * pitch + length, LANES):
            store(dx, i, load(mask, i) * load(dy, i))


class DropoutLayer(Layer):
    def __init__(self, space: Workspace, x: Values, index: int) -> None:
        self.x, self.y = x, space.values_like(x)
        self.mask = space.values(x.shape, with_gradient=False, pitch=x.pitch)
        self._chance = space.state.dials_address, space.state.clock_address, index
        # The rate is live, and a plan must not depend on when it was made, so this guess ignores it.
        self.y.density = 0.75 * x.density

    def forward(self, plan: Plan) -> None:
        def calls(block: Block) -> Iterator[Call]:
            place = block.rows.start, block.rows.size, block.first, block.columns or self.x.size
            yield drop(self.y.data, self.mask.data, self.x.data, *self._chance, self.x.size, *place)

        plan.by_numbers(calls)

    def backward(self, plan: Plan, update: Update) -> None:
        x, y = self.x, self.y
        x.gradient_density = 0.75 * y.gradient_density
        plan.by_numbers(lambda block: [drop_backward(x.gradient, y.gradient, self.mask.data, x.size, *x.area(block))])
