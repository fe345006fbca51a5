"""How a network's work is cut up: rows at a time, slices of those rows, and threads."""

import math
from dataclasses import dataclass

from playground.engine.memory import round_up
from playground.engine.plan import pieces
from playground.engine.vectors import LANES
from playground.experiment import BatchNorm, Blueprint, Conv, Placed

MOST_ROWS = 512
MOST_VALUES = 12_000_000  # in one chunk's buffers
MOST_CYCLES = 100_000_000  # for one chunk, so that a pause never waits long
CYCLES_PER_THREAD = 20_000  # with less to do than this, a thread costs more than it saves
CYCLES_PER_SLICE = 150_000
MOST_SLICES = 16


def _vectors(placed: Placed) -> int:
    return math.prod(placed.output_shape[:-1]) * round_up(placed.output_shape[-1]) // LANES


def forward_cycles(blueprint: Blueprint) -> int:
    """About how many processor cycles one row takes to go forward."""
    cycles = 0
    for placed in blueprint.layers:
        depth = math.prod(placed.layer.parameter_shapes(placed.input_shape).get("weight", ())[:-1])
        cycles += _vectors(placed) * (depth + 10) // 2
    return cycles


def room_for(rows: int) -> int:
    """One of a few sizes, so that a network built for these rows will also do for others."""
    return next((room for room in (1, 8, 64) if rows <= room), MOST_ROWS)


@dataclass(frozen=True)
class Workload:
    rows: int
    slices: int
    threads: int

    @classmethod
    def of(cls, blueprint: Blueprint, batch: int, threads: int, training: bool) -> Workload:
        values = sum(placed.room for placed in blueprint.layers)
        cycles = forward_cycles(blueprint) * (3 if training else 1)
        normalising = training and any(isinstance(placed.layer, BatchNorm) for placed in blueprint.layers)
        most = max(1, min(MOST_ROWS, MOST_VALUES // values, MOST_CYCLES // cycles))
        rows = batch if normalising else max(size for _, size in pieces(min(batch, 64 * most), most))
        cycles *= rows
        threads = max(1, min(threads, cycles // CYCLES_PER_THREAD))

        # These layers sum slice by slice, and the order of a sum decides its last bits. So that results are the same
        # on any number of threads, the number of slices must then not depend on it.
        filters = [placed.weight_room for placed in blueprint.layers if isinstance(placed.layer, Conv)]
        if filters or normalising:
            wanted = max(cycles // CYCLES_PER_SLICE, 2 if cycles > 2 * CYCLES_PER_THREAD else 1)
            slices = max(1, min(MOST_SLICES, wanted, 4 * MOST_VALUES // max(sum(filters), 1)))
            return cls(rows, min(rows, 2 ** int(math.log2(slices))), threads)
        return cls(rows, min(rows, threads), threads)
