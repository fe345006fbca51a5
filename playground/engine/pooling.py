"""Pooling layers. A vector holds several channels of one pixel, so each lane is pooled on its own."""

from playground.engine.compiler import Kernel
from playground.engine.layer import Layer, Workspace
from playground.engine.memory import Values
from playground.engine.moves import clear
from playground.engine.optimisers import Update
from playground.engine.plan import Plan, Rows
from playground.engine.pointers import Floats, Offsets
from playground.engine.vectors import LANES, equal, load, spread, store, where
from playground.experiment import Shape

# In all four kernels, `corners` holds where each window starts in x, and `window` the offset of each of its pixels.


@Kernel
def max_pool(
    y: Floats, winners: Floats, y_pitch: int,
    x: Floats, corners: Offsets, window: Offsets, windows: int, pixels: int, channels: int,
) -> None:  # fmt: skip
    """y = the largest x in each window. Among equals the first wins."""
    for w in range(windows):
        for c in range(0, channels, LANES):
            corner = corners[w] + c
            best, winner, number = load(x, corner), spread(0), spread(0)
            for p in range(1, pixels):
                value = load(x, corner + window[p])
                number += 1
                better = value > best
                best, winner = where(better, value, best), where(better, number, winner)
            store(y, w * y_pitch + c, best)
            store(winners, w * y_pitch + c, winner)


@Kernel
def max_pool_backward(
    dy: Floats, winners: Floats, y_pitch: int,
    dx: Floats, corners: Offsets, window: Offsets, windows: int, pixels: int, channels: int,
) -> None:  # fmt: skip
    """The winner gets all of the gradient."""
    for w in range(windows):
        for c in range(0, channels, LANES):
            corner = corners[w] + c
            gradient, winner, number = load(dy, w * y_pitch + c), load(winners, w * y_pitch + c), spread(0)
            for p in range(pixels):
                store(dx, corner + window[p], where(equal(winner, number), gradient, 0))
                number += 1


@Kernel
def average_pool(
    y: Floats, y_pitch: int, x: Floats, corners: Offsets, window: Offsets, windows: int, pixels: int, channels: int
) -> None:
    """y = the mean of x in each window"""
    for w in range(windows):
        for c in range(0, channels, LANES):
            total = spread(0)
            for p in range(pixels):
                total += load(x, corners[w] + c + window[p])
            store(y, w * y_pitch + c, total * (1 / pixels))


@Kernel
def average_pool_backward(
    dy: Floats, y_pitch: int, dx: Floats, corners: Offsets, window: Offsets, windows: int, pixels: int, channels: int
) -> None:
    """Every pixel gets an equal share of the gradient."""
    for w in range(windows):
        for c in range(0, channels, LANES):
            share = load(dy, w * y_pitch + c) * (1 / pixels)
            for p in range(pixels):
                store(dx, corners[w] + c + window[p], share)


class Pooling(Layer):
    def __init__(self, space: Workspace, x: Values, shape: Shape, height: int, width: int) -> None:
        self.x, self.y = x, space.values(shape, bool(x.gradient))
        line, down, across = x.shape[1] * x.pitch, x.shape[0] // height, x.shape[1] // width
        self._corners = space.memory.offsets((space.rows, x.size), (down, height * line), (across, width * x.pitch))
        self._window = space.memory.offsets((height, line), (width, x.pitch))
        self._pixels = height * width
        self._has_leftovers = bool(x.shape[0] % height or x.shape[1] % width)

    def _clear_leftovers(self, plan: Plan) -> None:
        """Pixels that lie in no window have no gradient."""
        if self._has_leftovers:
            plan.by_rows(lambda rows: [clear(self.x.gradient_at(rows), rows.size * self.x.size)])

    def _windows(self, rows: Rows) -> tuple[Offsets, Offsets, int, int, int]:
        return self._corners, self._window, rows.size * self.y.pixels, self._pixels, self.x.channels


class MaxPooling(Pooling):
    def __init__(self, space: Workspace, x: Values, shape: Shape, size: int) -> None:
        super().__init__(space, x, shape, size, size)
        self._winners = space.values(shape, with_gradient=False)

    def forward(self, plan: Plan) -> None:
        x, y, winners = self.x, self.y, self._winners
        plan.by_rows(lambda rows: [max_pool(y.at(rows), winners.at(rows), y.pitch, x.at(rows), *self._windows(rows))])

    def backward(self, plan: Plan, update: Update) -> None:
        dx, dy, winners = self.x.gradient_at, self.y.gradient_at, self._winners.at
        self.x.gradient_density = self.y.gradient_density / self._pixels
        self._clear_leftovers(plan)
        plan.by_rows(
            lambda rows: [max_pool_backward(dy(rows), winners(rows), self.y.pitch, dx(rows), *self._windows(rows))]
        )


class AveragePooling(Pooling):
    def forward(self, plan: Plan) -> None:
        x, y = self.x, self.y
        plan.by_rows(lambda rows: [average_pool(y.at(rows), y.pitch, x.at(rows), *self._windows(rows))])

    def backward(self, plan: Plan, update: Update) -> None:
        dx, dy = self.x.gradient_at, self.y.gradient_at
        self._clear_leftovers(plan)
        plan.by_rows(lambda rows: [average_pool_backward(dy(rows), self.y.pitch, dx(rows), *self._windows(rows))])
