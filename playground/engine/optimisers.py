"""Optimisers: how a weight w moves, given its gradient g and up to two running moments, m and v."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from playground.engine.compiler import Call, Kernel
from playground.engine.maths import sign
from playground.engine.memory import SCRATCH
from playground.engine.pointers import Floats, Words
from playground.engine.state import (
    DECAY,
    L1,
    L2,
    MEAN_CORRECTION,
    MINUS_RATE,
    MOMENTUM,
    ONE,
    RATE,
    SPREAD_CORRECTION,
    STEP,
)
from playground.engine.vectors import LANES, Vector, inlined, load, spread, sqrt, store

BETA1, BETA2 = 0.9, 0.999
ALPHA = 0.99

Moved = tuple[Vector, Vector, Vector]  # the new w, m and v


class Dials(NamedTuple):
    rate: Vector
    momentum: Vector
    decay: Vector
    mean_correction: Vector
    spread_correction: Vector


def sgd(w: Vector, g: Vector, m: Vector, v: Vector, dials: Dials) -> Moved:
    return w - dials.rate * g, m, v


def momentum(w: Vector, g: Vector, m: Vector, v: Vector, dials: Dials) -> Moved:
    m = dials.momentum * m + g
    return w - dials.rate * m, m, v


def nesterov(w: Vector, g: Vector, m: Vector, v: Vector, dials: Dials) -> Moved:
    m = dials.momentum * m + g
    return w - dials.rate * (g + dials.momentum * m), m, v


def adagrad(w: Vector, g: Vector, m: Vector, v: Vector, dials: Dials) -> Moved:
    m = m + g * g
    return w - dials.rate * g / (sqrt(m) + 1e-10), m, v


def rmsprop(w: Vector, g: Vector, m: Vector, v: Vector, dials: Dials) -> Moved:
    m = ALPHA * m + (1 - ALPHA) * g * g
    return w - dials.rate * g / (sqrt(m) + 1e-8), m, v


def adam(w: Vector, g: Vector, m: Vector, v: Vector, dials: Dials) -> Moved:
    m = BETA1 * m + (1 - BETA1) * g
    v = BETA2 * v + (1 - BETA2) * g * g
    return w - dials.rate * dials.mean_correction * m / (sqrt(v) * dials.spread_correction + 1e-8), m, v


def adamw(w: Vector, g: Vector, m: Vector, v: Vector, dials: Dials) -> Moved:
    return adam(w - dials.rate * dials.decay * w, g, m, v, dials)


@Kernel
def correct_moments(dials: Floats, clock: Words) -> None:
    """Adam's moments start at zero, so at first they are too small by a known factor."""
    steps = float(clock[STEP] + 1)
    dials[MEAN_CORRECTION] = 1 / (1 - BETA1**steps)
    dials[SPREAD_CORRECTION] = 1 / math.sqrt(1 - BETA2**steps)


@inlined
def _penalised(g: Vector, w: Vector, l1: Vector, l2: Vector) -> Vector:
    return g + l1 * sign(w) + l2 * w


class Optimiser:
    def __init__(self, rule: Callable[[Vector, Vector, Vector, Vector, Dials], Moved], moments: int) -> None:
        rule = inlined(rule)

        def update(w: Floats, g: Floats, m: Floats, v: Floats, dials: Floats, penalise: int, count: int) -> None:
            """Also clears the gradient, for the next batch to add to."""
            now = Dials(
                spread(dials[RATE]),
                spread(dials[MOMENTUM]),
                spread(dials[DECAY]),
                spread(dials[MEAN_CORRECTION]),
                spread(dials[SPREAD_CORRECTION]),
            )
            l1, l2, zero = spread(dials[L1]), spread(dials[L2]), spread(0)
            for i in range(0, count, LANES):
                weight, gradient = load(w, i), load(g, i)
                if penalise:
                    gradient = _penalised(gradient, weight, l1, l2)
                weight, first, second = rule(
                    weight, gradient, load(m, i) if moments > 0 else zero, load(v, i) if moments > 1 else zero, now
                )
                store(w, i, weight)
                store(g, i, zero)
                if moments > 0:
                    store(m, i, first)
                if moments > 1:
                    store(v, i, second)

        self.kernel = Kernel(update, rule.__name__)
        self.moments = moments


OPTIMISERS = {
    "sgd": Optimiser(sgd, moments=0),
    "momentum": Optimiser(momentum, moments=1),
    "nesterov": Optimiser(nesterov, moments=1),
    "adagrad": Optimiser(adagrad, moments=1),
    "rmsprop": Optimiser(rmsprop, moments=1),
    "adam": Optimiser(adam, moments=2),
    "adamw": Optimiser(adamw, moments=2),
}


@dataclass(frozen=True)
class Destination:
    """Where a layer adds `scale` × its gradient, and the calls that then finish the step."""

    sums: Floats
    scale: Floats
    finish: list[Call]


@dataclass(frozen=True)
class Update:
    """What becomes of the gradients of one pass. Places are offsets into the flat buffer of parameters."""

    optimiser: Optimiser
    weights: Floats
    gradient: Floats
    moments: tuple[Floats, Floats]
    dials: Floats
    scratch: Floats  # SCRATCH zeros that are the running thread's own, and so are in its cache
    penalties: bool
    whole: bool  # the pass is over a whole batch, not over one of its chunks
    ends_batch: bool  # if not, gradients are only added up

    def of(
        self, start: int, count: int, penalise: bool = False, in_one_sum: bool = False, lines: tuple[int, int] = (1, 0)
    ) -> Destination:
        """For `count` parameters, or as many in each of several lines, given as their number and distance.

        `in_one_sum` promises that the layer adds to each place just once, and so rounds just once.
        """
        penalise = penalise and self.penalties
        if self.optimiser.moments == 0 and not penalise and in_one_sum and self.whole:
            return Destination(self.weights + start, self.dials + MINUS_RATE, [])  # plain descent needs no buffer
        offsets = [line * lines[1] for line in range(lines[0])]
        gradient = self.scratch if self.whole and offsets[-1] + count <= SCRATCH else self.gradient + start
        w, m, v = (buffer + start for buffer in (self.weights, *self.moments))
        steps = [self.optimiser.kernel(w + i, gradient + i, m + i, v + i, self.dials, penalise, count) for i in offsets]
        return Destination(gradient, self.dials + ONE, steps if self.ends_batch else [])
