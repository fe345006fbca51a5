"""Kernels that copy, clear and add up, and the layer that re-spaces values for the next one."""

from playground.engine.compiler import Kernel
from playground.engine.layer import Layer, Workspace
from playground.engine.memory import CACHE_LINE, Values, grid, round_up
from playground.engine.optimisers import Update
from playground.engine.plan import Plan
from playground.engine.pointers import Floats, Offsets
from playground.engine.vectors import LANES, SPANS, load, prefetch, spread, store, store_first, transpose_square


@Kernel
def clear(out: Floats, count: int) -> None:
    for i in range(0, count, LANES):
        store(out, i, spread(0))


@Kernel
def warm(x: Floats, count: int) -> None:
    """Draw what another core has just written into this one's cache. In order, that is many times quicker."""
    for i in range(0, count, CACHE_LINE):
        prefetch(x, i)


@Kernel
def add_rows(total: Floats, scale: Floats, x: Floats, pitch: int, rows: int, columns: int) -> None:
    """total += scale × Σ x[row]"""
    for j in range(0, columns, LANES):
        column = spread(0)
        for row in range(rows):
            column += load(x, row * pitch + j)
        store(total, j, load(total, j) + scale[0] * column)


@Kernel
def drain(total: Floats, parts: Floats, apart: int, part_count: int, count: int) -> None:
    """total += Σ parts, in a fixed order, leaving the parts at zero."""
    for i in range(0, count, LANES):
        both = load(total, i)
        for part in range(part_count):
            both += load(parts, part * apart + i)
            store(parts, part * apart + i, spread(0))
        store(total, i, both)


def _transposing(side: int) -> Kernel[[Floats, Offsets, Floats, Offsets, int, int]]:
    def transpose(out: Floats, out_rows: Offsets, x: Floats, x_rows: Offsets, rows: int, columns: int) -> None:
        """out[j, i] = x[i, j], in whole squares of LANES × LANES, or in the corner of a single one."""
        for i in range(0, rows if side == LANES else 1, LANES):
            for j in range(0, columns if side == LANES else 1, LANES):
                transpose_square(out, out_rows + j, i, x + j, x_rows, side)

    return Kernel(transpose, side)


TRANSPOSES = {side: _transposing(side) for side in SPANS}
transpose = TRANSPOSES[LANES]


@Kernel
def copy_lines(out: Floats, out_lines: Offsets, x: Floats, x_lines: Offsets, lines: int, length: int) -> None:
    whole = length - length % LANES
    for line in range(lines):
        to, source = out + out_lines[line], x + x_lines[line]
        for i in range(0, whole, LANES):
            store(to, i, load(source, i))
        if whole < length:
            store_first(to, whole, length - whole, load(source, whole))


class Respace(Layer):
    """Copies values into a roomier layout: inside a border of zeros, or with a whole vector for each pixel."""

    def __init__(self, space: Workspace, x: Values, y: Values, top: int = 0, left: int = 0) -> None:
        self.x, self.y = x, y
        height, width = x.shape[:2]
        in_line = width if x.pitch == y.pitch else 1  # pixels that can be copied in one go
        self._lines, self._length = height * width // in_line, in_line * x.pitch

        def lines(values: Values, start: int) -> Offsets:
            axes = (space.rows, values.size), (height, values.shape[1] * values.pitch), (width // in_line, values.pitch)
            return space.memory.table(grid(*axes) + start)

        self._x_lines, self._y_lines = lines(x, 0), lines(y, (top * y.shape[1] + left) * y.pitch)

    def forward(self, plan: Plan) -> None:
        x, y, lines = self.x, self.y, self._lines
        plan.by_rows(
            lambda rows: [
                copy_lines(y.at(rows), self._y_lines, x.at(rows), self._x_lines, rows.size * lines, self._length)
            ]
        )

    def backward(self, plan: Plan, update: Update) -> None:
        dx, dy, lines = self.x.gradient_at, self.y.gradient_at, self._lines
        plan.by_rows(
            lambda rows: [copy_lines(dx(rows), self._x_lines, dy(rows), self._y_lines, rows.size * lines, self._length)]
        )

    @classmethod
    def bordered(cls, space: Workspace, x: Values, vertical: tuple[int, int], horizontal: tuple[int, int]) -> Respace:
        shape = (x.shape[0] + sum(vertical), x.shape[1] + sum(horizontal), x.channels)
        return cls(space, x, space.values(shape, bool(x.gradient), x.pitch), vertical[0], horizontal[0])

    @classmethod
    def widened(cls, space: Workspace, x: Values) -> Respace:
        return cls(space, x, space.values(x.shape, bool(x.gradient), round_up(x.channels)))
