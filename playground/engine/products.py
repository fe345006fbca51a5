"""Matrix products, which are nearly all of a network's arithmetic.

Three families of kernels compute the same sums. One multiplies everything, tile by tile; the other two skip zeros,
which pays for pen strokes on blank paper and after ReLU, dropout or max pooling. Rows are found through tables of
offsets, so a "row" can as well be the patch of a picture under a filter. Each call covers a few vectors of columns.
"""

from collections.abc import Iterator
from functools import cache

from playground.engine.compiler import Call, Kernel
from playground.engine.plan import pieces
from playground.engine.pointers import Floats, Offsets
from playground.engine.vectors import (
    BITS,
    LANES,
    REGISTERS,
    add_outer,
    add_products,
    add_scaled,
    lane_sums,
    load,
    load_strip,
    lowest_bit,
    nonzero_bits,
    roll,
    row_starts,
    store_first,
    store_strip,
    zero_strip,
    zero_tile,
)

# (rows, vectors). A tile's sums, one strip of b and one number of a must fit the registers together.
TILES = [(4, 1), (8, 1), (10, 1), *([(10, 2), (8, 3), (6, 4)] if REGISTERS == 32 else [(6, 2), (4, 3)])]
WIDEST_STRIP = 8
# The rows of a and of b that `dot_products` takes at once.
DOT_ROWS, DOT_COLUMNS = 4 if REGISTERS == 32 else 2, min(5, LANES)


def _tiled(height: int, width: int) -> Kernel[...]:
    def multiply(
        c: Floats, c_rows: Offsets, base: Floats, base_is_c: int, scale: Floats,
        a: Floats, a_rows: Offsets, a_columns: Offsets, b: Floats, b_pitch: int, rows: int, depth: int,
    ) -> None:  # fmt: skip
        """c[m] = base + scale × Σ a[m, k] b[k]"""
        factor = scale[0]
        for first in range(0, rows, height):
            lefts = row_starts(a, a_rows, first, rows - 1, height)
            total = zero_tile(height, width)
            for k in range(depth):
                total = add_outer(total, lefts, a_columns[k], load_strip(b + k * b_pitch, width))
            for m in range(height):
                if first + m < rows:
                    at = c_rows[first + m]
                    store_strip(c + at, add_scaled(load_strip(base + at * base_is_c, width), factor, total[0]))
                total = roll(total)

    return Kernel(multiply, height, width)


def _gathering(width: int) -> Kernel[...]:
    def multiply_nonzero(
        c: Floats, c_rows: Offsets, base: Floats, base_is_c: int,
        a: Floats, a_pitch: int, b: Floats, b_pitch: int, rows: int, depth: int,
    ) -> None:  # fmt: skip
        """c[m] = base + Σ a[m, k] b[k], over the k where a[m, k] is not zero"""
        for block in range(0, depth, BITS):  # this much of b stays in the nearest cache for all rows
            rights = b + block * b_pitch
            upcoming = nonzero_bits(a + block, depth - block)
            for m in range(rows):
                left = a + (m * a_pitch + block)
                bits, upcoming = upcoming, nonzero_bits(left + (a_pitch if m + 1 < rows else 0), depth - block)
                total = zero_strip(width)
                while bits:
                    k = lowest_bit(bits)
                    total = add_scaled(total, left[k], load_strip(rights + k * b_pitch, width))
                    bits &= bits - 1
                at = c_rows[m]
                store_strip(c + at, add_scaled(load_strip(base + at * base_is_c, width), 1, total))
            base, base_is_c = c, 1

    return Kernel(multiply_nonzero, width)


def _scattering(width: int) -> Kernel[...]:
    def add_outer_products(
        c: Floats, c_pitch: int, scale: Floats,
        a: Floats, a_pitch: int, b: Floats, b_rows: Offsets, rows: int, depth: int,
    ) -> None:  # fmt: skip
        """c[k] += scale × a[m, k] b[m], over the m and k where a[m, k] is not zero"""
        factor = scale[0]
        for block in range(0, depth, BITS):
            sums, upcoming = c + block * c_pitch, nonzero_bits(a + block, depth - block)
            for m in range(rows):
                left = a + (m * a_pitch + block)
                bits, upcoming = upcoming, nonzero_bits(left + (a_pitch if m + 1 < rows else 0), depth - block)
                right = add_scaled(zero_strip(width), factor, load_strip(b + b_rows[m], width))
                while bits:
                    k = lowest_bit(bits)
                    row = sums + k * c_pitch
                    store_strip(row, add_scaled(load_strip(row, width), left[k], right))
                    bits &= bits - 1

    return Kernel(add_outer_products, width)


@Kernel
def dot_products(
    c: Floats, c_pitch: int, base: Floats,
    a: Floats, a_rows: Offsets, b: Floats, b_rows: Offsets, rows: int, depth: int, columns: int,
) -> None:  # fmt: skip
    """c[m, n] = base[n] + Σ a[m, k] b[n, k]"""
    for first in range(0, rows, DOT_ROWS):
        lefts = row_starts(a, a_rows, first, rows - 1, DOT_ROWS)
        for n in range(0, columns, DOT_COLUMNS):
            rights = row_starts(b, b_rows, n, columns - 1, DOT_COLUMNS)
            total = zero_tile(DOT_ROWS, DOT_COLUMNS)
            for k in range(0, depth, LANES):
                total = add_products(total, lefts, rights, k)
            for m in range(DOT_ROWS):
                if first + m < rows:
                    sums = load(base, n) + lane_sums(total[0])
                    store_first(c, (first + m) * c_pitch + n, min(columns - n, DOT_COLUMNS), sums)
                total = roll(total)


_TILED = {tile: _tiled(*tile) for tile in TILES}
_GATHERING = {width: _gathering(width) for width in range(1, WIDEST_STRIP + 1)}
_SCATTERING = {width: _scattering(width) for width in range(1, WIDEST_STRIP + 1)}


def _vectors(columns: int) -> int:
    return -(-columns // LANES)


@cache
def _tiling(rows: int, vectors: int) -> tuple[float, tuple[tuple[int, int], ...]]:
    """The cycles for each step of depth, and the tiles that cover a row of vectors in that time."""
    options = []
    for height, width in TILES:
        if width <= vectors:
            cycles = -(-rows // height) * max(height * width / 2, (height + width + 2) / 2, 4)
            rest_cycles, rest = _tiling(rows, vectors % width) if vectors % width else (0, ())
            options.append((cycles * (vectors // width) + rest_cycles, ((height, width),) * (vectors // width) + rest))
    return min(options, key=lambda option: option[0] + len(option[1]) / 100)


def tiled_cycles(rows: int, depth: int, columns: int) -> float:
    return _tiling(rows, _vectors(columns))[0] * (depth + 3)


def skipping_cycles(rows: int, depth: int, columns: int, density: float, scattering: bool = False) -> float:
    """A rough guess, like `tiled_cycles`: good enough to choose a kernel by."""
    blocks = -(-depth // BITS)
    widths = [width for _, width in pieces(_vectors(columns), WIDEST_STRIP)]
    each = sum(max(1.1 * width, 3) if scattering else max(0.7 * width, 4) for width in widths)
    return rows * (density * depth * each + blocks * sum(20 + 2 * width for width in widths))


def tiled(
    c: Floats, c_rows: Offsets, base: Floats | None, scale: Floats,
    a: Floats, a_rows: Offsets, a_columns: Offsets, b: Floats, b_pitch: int, rows: int, depth: int, columns: int,
) -> Iterator[Call]:  # fmt: skip
    """c = base + scale × a b, where base is one row for all, or c itself if it is None."""
    at = 0
    for tile in _tiling(rows, _vectors(columns))[1]:
        start = (base or c) + at
        yield _TILED[tile](
            c + at, c_rows, start, base is None, scale, a, a_rows, a_columns, b + at, b_pitch, rows, depth
        )
        at += tile[1] * LANES


def gathered(
    c: Floats, c_rows: Offsets, base: Floats | None,
    a: Floats, a_pitch: int, b: Floats, b_pitch: int, rows: int, depth: int, columns: int,
) -> Iterator[Call]:  # fmt: skip
    """c = base + a b, skipping a's zeros."""
    for first, width in pieces(_vectors(columns), WIDEST_STRIP):
        at = first * LANES
        yield _GATHERING[width](
            c + at, c_rows, (base or c) + at, base is None, a, a_pitch, b + at, b_pitch, rows, depth
        )


def scattered(
    c: Floats, c_pitch: int, scale: Floats,
    a: Floats, a_pitch: int, b: Floats, b_rows: Offsets, rows: int, depth: int, columns: int,
) -> Iterator[Call]:  # fmt: skip
    """c += scale × aᵀ b, skipping a's zeros."""
    for first, width in pieces(_vectors(columns), WIDEST_STRIP):
        at = first * LANES
        yield _SCATTERING[width](c + at, c_pitch, scale, a, a_pitch, b + at, b_rows, rows, depth)
