"""What dense and convolution layers share. Both are y = x W + b.

A convolution takes each patch of a picture as a row of x. Backward, with dy the gradient of y:

    dx = dy Wᵀ,  dW = xᵀ dy,  db = Σ dy.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from playground.engine.compiler import Call
from playground.engine.layer import Layer, Workspace
from playground.engine.memory import Values, grid, round_up
from playground.engine.moves import TRANSPOSES
from playground.engine.parameters import PANEL
from playground.engine.plan import Plan, Rows, pieces
from playground.engine.pointers import Floats, Offsets
from playground.engine.products import gathered, skipping_cycles, tiled, tiled_cycles
from playground.engine.state import ONE
from playground.engine.vectors import LANES, span_for

CACHED_WEIGHTS = 20_000  # up to this many, every thread keeps all of a layer's weights at hand
DEEPEST = 1024  # longer sums are cut up, so that what they read stays in the cache


@dataclass(frozen=True)
class Panel:
    """The columns of W for some neighbouring units."""

    first: int
    units: int
    start: int  # in the flat buffer of parameters
    weights: Floats
    pitch: int
    rows: Offsets  # of the row for each input
    place_rows: Offsets  # of the row for each place in a patch: the gaps between pixels get the row of zeros


class WeightedSums(Layer):
    """A *patch* is the part of x that one row of y is computed from."""

    def __init__(
        self, space: Workspace, x: Values, y: Values, index: int, origins: np.ndarray, patch: np.ndarray
    ) -> None:
        """`origins` holds the offset of each patch in a row of x, and `patch` that of each pixel within a patch."""
        memory = space.memory
        self.x, self.y = x, y
        self._inputs, self._units = len(patch) * x.channels, y.channels
        self._bias_start, self._bias = space.bias(index, self._units)
        self._one = space.state.dials_address + ONE

        self._patches = memory.table(np.add.outer(grid((space.rows, x.size)), origins).ravel())
        self._taps = memory.table(np.add.outer(patch, grid((x.channels, 1))).ravel())
        self._y_rows = memory.offsets((space.rows * self.y.pixels, self.y.pitch))
        self._counting = memory.offsets((self._units, 1))
        places = np.full((len(patch), round_up(x.channels)), self._inputs)
        places[:, : x.channels] = np.arange(self._inputs).reshape(len(patch), -1)
        self._places = places.size
        slots = space.parameters.slots(index, "weight")
        tables = {
            pitch: (memory.offsets((self._inputs, pitch)), memory.table(places.ravel() * pitch))
            for pitch in {slot.pitch for slot in slots}
        }
        self._panels = [
            Panel(s.first, s.columns, s.start, space.parameters.address + s.start, s.pitch, *tables[s.pitch])
            for s in slots
        ]

    def _sums(self, x: Floats, rows: Rows, panel: Panel) -> Iterator[Call]:
        """y = x W + b"""
        y, count = (self.y.at(rows) + panel.first, self._y_rows), rows.size * self.y.pixels
        for tap, depth in pieces(self._inputs, DEEPEST):
            base, weights = None if tap else self._bias + panel.first, (panel.weights + tap * panel.pitch, panel.pitch)
            yield from tiled(
                *y, base, self._one, x, self._patches, self._taps + tap, *weights, count, depth, panel.units
            )

    def _flip(self, out: Floats, out_rows: Offsets, panel: Panel, first: int, places: int) -> Call:
        """Copy some columns of Wᵀ."""
        size = max(self._inputs if self._places == LANES else LANES, self._units)
        transpose = TRANSPOSES[span_for(size)]
        return transpose(out, out_rows, panel.weights, panel.place_rows + first, places, panel.units)

    def _pass_back(
        self, plan: Plan, rows: Rows, dx: Floats, base: Floats | None,
        flipped: Floats, flipped_pitch: int, first_unit: int, units: int, places: int,
    ) -> Iterator[Call]:  # fmt: skip
        """dx = base + dy Wᵀ, from some units to some places of each patch."""
        dy, size = self.y.gradient_at(rows) + first_unit, (rows.size * self.y.pixels, units, places)
        whole = plan.rows * self.y.pixels, self._units, min(self._places, PANEL)
        if skipping_cycles(*whole, self.y.gradient_density) < tiled_cycles(*whole):
            return gathered(dx, self._patches, base, dy, self.y.pitch, flipped, flipped_pitch, *size)
        return tiled(
            dx, self._patches, base, self._one, dy, self._y_rows, self._counting, flipped, flipped_pitch, *size
        )
