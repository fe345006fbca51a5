"""Dropout. It is left out of a network that only predicts."""

from playground.engine.chance import mix
from playground.engine.compiler import Kernel
from playground.engine.layer import Layer, Workspace
from playground.engine.memory import Values
from playground.engine.optimisers import Update
from playground.engine.plan import Plan
from playground.engine.pointers import Floats, Words
from playground.engine.state import DROPOUT_RATES, POSITION, SEED, STEP
from playground.engine.vectors import LANES, load, random_lanes, spread, store, where


@Kernel
def drop(
    y: Floats, mask: Floats, x: Floats, dials: Floats, clock: Words, layer: int, first: int, rows: int, size: int
) -> None:
    """y = mask × x. The mask is 0 with probability `rate`, else 1 / (1 - rate), so that the mean stays the same."""
    rate = spread(dials[DROPOUT_RATES + layer])
    boost = 1 / (1 - rate)
    step_key = mix(mix(mix(clock[SEED], -1), clock[STEP]), layer)
    for row in range(rows):
        key = mix(step_key, clock[POSITION] + first + row)
        for i in range(row * size, (row + 1) * size, LANES):
            factor = where(random_lanes(key + i - row * size) < rate, 0, boost)
            store(mask, i, factor)
            store(y, i, factor * load(x, i))


@Kernel
def drop_backward(dx: Floats, dy: Floats, mask: Floats, count: int) -> None:
    for i in range(0, count, LANES):
        store(dx, i, load(mask, i) * load(dy, i))


class DropoutLayer(Layer):
    def __init__(self, space: Workspace, x: Values, index: int) -> None:
        self.x, self.y = x, space.values_like(x)
        self.mask = space.values(x.shape, with_gradient=False, pitch=x.pitch)
        self._chance = space.state.dials_address, space.state.clock_address, index
        # The rate is live, and a plan must not depend on when it was made, so this guess ignores it.
        self.y.density = 0.75 * x.density

    def forward(self, plan: Plan) -> None:
        x, y, mask = self.x, self.y, self.mask
        plan.by_rows(
            lambda rows: [drop(y.at(rows), mask.at(rows), x.at(rows), *self._chance, rows.start, rows.size, x.size)]
        )

    def backward(self, plan: Plan, update: Update) -> None:
        dx, dy = self.x.gradient_at, self.y.gradient_at
        self.x.gradient_density = 0.75 * self.y.gradient_density
        plan.by_rows(lambda rows: [drop_backward(dx(rows), dy(rows), self.mask.at(rows), rows.size * self.x.size)])
