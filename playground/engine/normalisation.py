"""Batch normalisation: y = scale × (x - mean) / √(variance + ε) + shift, for each channel.

In training the mean and variance are the batch's own, and running averages of them are kept for prediction. Each
slice of the batch measures its own rows; the measurements are then combined in a fixed order.
"""

from playground.engine.compiler import Kernel
from playground.engine.layer import Layer, Workspace
from playground.engine.memory import Values
from playground.engine.moves import drain
from playground.engine.optimisers import Update
from playground.engine.plan import Plan, Rows
from playground.engine.pointers import Floats
from playground.engine.vectors import LANES, Vector, inlined, load, spread, sqrt, store

EPSILON = 1e-5
MOMENTUM = 0.1


@inlined
def _inverse_spread(variance: Vector) -> Vector:
    return 1 / sqrt(variance + EPSILON)


@Kernel
def measure(part: Floats, x: Floats, pitch: int, count: int) -> None:
    """Three rows: the count, the mean, and the sum of squared distances from that mean."""
    for c in range(0, pitch, LANES):
        total = squares = spread(0)
        for i in range(c, count * pitch, pitch):
            total += load(x, i)
        mean = total / count
        for i in range(c, count * pitch, pitch):
            distance = load(x, i) - mean
            squares += distance * distance
        store(part, c, spread(count))
        store(part, pitch + c, mean)
        store(part, 2 * pitch + c, squares)


@Kernel
def combine(
    means: Floats, variances: Floats, running_means: Floats, running_variances: Floats,
    parts: Floats, slices: int, pitch: int, channels: int,
) -> None:  # fmt: skip
    for c in range(0, channels, LANES):
        count = total = squares = spread(0)
        for i in range(c, slices * 3 * pitch, 3 * pitch):
            count += load(parts, i)
            total += load(parts, i) * load(parts, pitch + i)
        mean = total / count
        for i in range(c, slices * 3 * pitch, 3 * pitch):
            distance = load(parts, pitch + i) - mean
            squares += load(parts, 2 * pitch + i) + load(parts, i) * distance * distance
        store(means, c, mean)
        store(variances, c, squares / count)
        store(running_means, c, (1 - MOMENTUM) * load(running_means, c) + MOMENTUM * mean)
        store(running_variances, c, (1 - MOMENTUM) * load(running_variances, c) + MOMENTUM * squares / (count - 1))


@Kernel
def normalise(
    y: Floats, x: Floats, means: Floats, variances: Floats,
    scales: Floats, shifts: Floats, pitch: int, channels: int, count: int,
) -> None:  # fmt: skip
    for c in range(0, channels, LANES):
        mean, shift = load(means, c), load(shifts, c)
        factor = load(scales, c) * _inverse_spread(load(variances, c))
        for i in range(c, count * pitch, pitch):
            store(y, i, (load(x, i) - mean) * factor + shift)


@Kernel
def measure_gradient(
    part: Floats, dy: Floats, x: Floats, means: Floats, variances: Floats, pitch: int, channels: int, count: int
) -> None:
    """Two rows: the shift's gradient Σ dy, and the scale's Σ dy x̂, where x̂ is x normalised."""
    for c in range(0, channels, LANES):
        mean = load(means, c)
        total = along = spread(0)
        for i in range(c, count * pitch, pitch):
            total += load(dy, i)
            along += load(dy, i) * (load(x, i) - mean)
        store(part, c, total)
        store(part, pitch + c, along * _inverse_spread(load(variances, c)))


@Kernel
def normalise_backward(
    dx: Floats, dy: Floats, x: Floats, means: Floats, variances: Floats,
    scales: Floats, sums: Floats, measured: int, pitch: int, channels: int, count: int,
) -> None:  # fmt: skip
    """dx = scale / spread × (dy - mean(dy) - x̂ mean(dy x̂)). The means are there because x moves the statistics."""
    share = 1 / measured if measured > 1 else 0.0
    for c in range(0, channels, LANES):
        mean, inverse = load(means, c), _inverse_spread(load(variances, c))
        factor, level, tilt = load(scales, c) * inverse, load(sums, c) * share, load(sums, pitch + c) * inverse * share
        for i in range(c, count * pitch, pitch):
            store(dx, i, factor * (load(dy, i) - level - (load(x, i) - mean) * tilt))


class NormalisationLayer(Layer):
    def __init__(self, space: Workspace, x: Values, index: int) -> None:
        self.x, self.y = x, space.values(x.shape, with_gradient=True, pitch=x.pitch)
        self._training = space.purpose == "train"
        self._starts = {n: space.parameters.slots(index, n)[0].start for n in ("scale", "shift", "mean", "variance")}
        self._scales, self._shifts, means, variances = (space.parameters.address + at for at in self._starts.values())
        self._running = means, variances
        self._measured = space.memory.floats(x.pitch), space.memory.floats(x.pitch)
        self._parts = space.memory.floats(space.slices * 3 * x.pitch)
        self._gradient_parts = space.memory.floats(space.slices * 2 * x.pitch)
        self._sums = space.memory.floats(2 * x.pitch)

    def _statistics(self, plan: Plan) -> tuple[Floats, Floats]:
        """A single value has no spread, so it is normalised as in prediction."""
        return self._measured if self._training and plan.rows * self.x.pixels > 1 else self._running

    def _extent(self, rows: Rows) -> tuple[int, int, int]:
        return self.x.pitch, self.x.channels, rows.size * self.x.pixels

    def forward(self, plan: Plan) -> None:
        x, y, statistics = self.x, self.y, self._statistics(plan)
        if statistics is self._measured:
            plan.by_rows(
                lambda rows: [
                    measure(self._parts + rows.number * 3 * x.pitch, x.at(rows), x.pitch, rows.size * x.pixels)
                ]
            )
            plan.alone(combine(*statistics, *self._running, self._parts, len(plan.slices), x.pitch, x.channels))
        plan.by_rows(
            lambda rows: [
                normalise(y.at(rows), x.at(rows), *statistics, self._scales, self._shifts, *self._extent(rows))
            ]
        )

    def backward(self, plan: Plan, update: Update) -> None:
        x, dy, statistics = self.x, self.y.gradient_at, self._statistics(plan)
        parts, apart = self._gradient_parts, 2 * x.pitch
        plan.by_rows(
            lambda rows: [
                measure_gradient(parts + rows.number * apart, dy(rows), x.at(rows), *statistics, *self._extent(rows))
            ]
        )
        plan.alone(drain(self._sums, parts, apart, len(plan.slices), apart))
        if x.gradient:
            shared = *statistics, self._scales, self._sums, plan.rows * x.pixels * (statistics is self._measured)
            plan.by_rows(
                lambda rows: [
                    normalise_backward(x.gradient_at(rows), dy(rows), x.at(rows), *shared, *self._extent(rows))
                ]
            )
        for name, sums in [("shift", self._sums), ("scale", self._sums + x.pitch)]:
            to = update.of(self._starts[name], x.channels)
            plan.at_end([[drain(to.sums, sums, 0, 1, x.channels), *to.finish]])
