"""What dense and convolution layers share. Both are y = x W + b.

A convolution takes each patch of a picture as a row of x. Backward, with dy the gradient of y:

    dx = dy Wᵀ,  dW = xᵀ dy,  db = Σ dy.
"""

from collections.abc import Iterator

import numpy as np

from playground.engine.compiler import Call
from playground.engine.layer import Layer, Workspace
from playground.engine.memory import Values, grid, round_up, row_pitch
from playground.engine.moves import transpose
from playground.engine.plan import Plan, Rows, pieces
from playground.engine.pointers import Floats
from playground.engine.products import WIDEST_STRIP, gathered, skipping_cycles, tiled, tiled_cycles
from playground.engine.state import ONE
from playground.engine.vectors import LANES
from playground.experiment import Shape

CACHED_WEIGHTS = 20_000  # up to this many, every thread keeps all of a layer's weights at hand
DEEPEST = 1024  # longer sums are cut up, so that what they read stays in the cache


class WeightedSums(Layer):
    """A *patch* is the part of x that one row of y is computed from."""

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
