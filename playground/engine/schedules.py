"""How the learning rate changes over a run. Past the planned end, each schedule holds its last rate."""

import math
from collections.abc import Callable

from playground.engine.compiler import Kernel, subroutine
from playground.engine.pointers import Floats, Words
from playground.engine.state import (
    BASE_RATE,
    BATCH,
    BATCH_START,
    DROP_EVERY,
    DROP_FACTOR,
    EPOCH,
    MINUS_RATE,
    PLANNED_EPOCHS,
    RATE,
    ROWS,
)


@subroutine
def _glide(start: float, end: float, progress: float) -> float:
    return end + (start - end) * (1 + math.cos(math.pi * progress)) / 2


def constant(step: int, steps: int, drops: int, drop_factor: float) -> float:
    return 1.0


def stepped(step: int, steps: int, drops: int, drop_factor: float) -> float:
    return math.pow(drop_factor, drops)


def cosine(step: int, steps: int, drops: int, drop_factor: float) -> float:
    return _glide(1.0, 0.0, step / steps)


def one_cycle(step: int, steps: int, drops: int, drop_factor: float) -> float:
    """Up from a 25th of the rate for 30% of the steps, then down to almost nothing."""
    peak = 0.3 * steps - 1
    if step < peak:
        return _glide(1 / 25, 1.0, step / peak)
    return _glide(1.0, 1 / 25e4, (step - peak) / (steps - 1 - peak))


def _kernel(share: Callable[[int, int, int, float], float]) -> Kernel[[Floats, Words]]:
    share = subroutine(share)

    def set_rate(dials: Floats, clock: Words) -> None:
        per_epoch = (clock[ROWS] + clock[BATCH] - 1) // clock[BATCH]
        steps = max(clock[PLANNED_EPOCHS], 1) * per_epoch
        step = min(clock[EPOCH] * per_epoch + clock[BATCH_START] // clock[BATCH], steps - 1)
        dials[RATE] = dials[BASE_RATE] * share(step, steps, step // per_epoch // clock[DROP_EVERY], dials[DROP_FACTOR])
        dials[MINUS_RATE] = -dials[RATE]

    return Kernel(set_rate, share.__name__)


SCHEDULES = {
    "constant": _kernel(constant),
    "step": _kernel(stepped),
    "cosine": _kernel(cosine),
    "one-cycle": _kernel(one_cycle),
}
