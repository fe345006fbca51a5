"""Losses, each with its slope. y is an output, z the weighted sum behind it, and t its target.

Every kernel writes the gradient of the batch's mean cost and, if `measuring`, adds each row's cost to a tally.
"""

import math
from collections.abc import Callable

from playground.engine.activations import softplus
from playground.engine.compiler import ByWidth, Kernel
from playground.engine.maths import at_least, lane_max, lane_sum, sign
from playground.engine.pointers import Doubles, Floats
from playground.engine.state import ROW_SHARE, SMOOTHING
from playground.engine.vectors import (
    LANES,
    Vector,
    equal,
    first_lane,
    first_lanes,
    inlined,
    lane_numbers,
    load,
    spread,
    store,
    where,
)

LossKernel = Kernel[[Floats, Doubles, int, Floats, Floats, Floats, Floats, int, int, int]]


def squared_error(z: Vector, y: Vector, t: Vector) -> Vector:
    return (y - t) * (y - t)


def squared_error_slope(y: Vector, t: Vector) -> Vector:
    return 2 * (y - t)


def absolute_error(z: Vector, y: Vector, t: Vector) -> Vector:
    return abs(y - t)


def absolute_error_slope(y: Vector, t: Vector) -> Vector:
    return sign(y - t)


def binary_cross_entropy(z: Vector, y: Vector, t: Vector) -> Vector:
    """-t log(y) - (1 - t) log(1 - y) for y = sigmoid(z), in a form that cannot overflow."""
    return t * softplus(-z) + (1 - t) * softplus(z)


def cross_entropy_slope(y: Vector, t: Vector) -> Vector:
    """With respect to z, not y: the slope of the sigmoid or softmax cancels against the logarithm's."""
    return y - t


@inlined
def _one_hot(label: float, first: int) -> Vector:
    return where(equal(lane_numbers() + spread(first), label), 1, 0)


def _mean_over_outputs(
    cost: Callable[[Vector, Vector, Vector], Vector], slope: Callable[[Vector, Vector], Vector]
) -> LossKernel:
    cost, slope = inlined(cost), inlined(slope)

    def loss(
        gradient: Floats, costs: Doubles, measuring: int, z: Floats, y: Floats, targets: Floats,
        dials: Floats, pitch: int, rows: int, columns: int,
    ) -> None:  # fmt: skip
        share, smoothing = spread(dials[ROW_SHARE]) / columns, spread(dials[SMOOTHING])
        for row in range(rows):
            for j in range(0, columns, LANES):
                i, real = row * pitch + j, first_lanes(columns - j)
                t = spread(targets[row]) if columns == 1 else _one_hot(targets[row], j)
                t += smoothing * (0.5 - t)
                store(gradient, i, where(real, share * slope(load(y, i), t), 0))
                if measuring:
                    costs[row] += first_lane(lane_sum(where(real, cost(load(z, i), load(y, i), t), 0))) / columns

    return Kernel(loss, cost.__name__)


def _softmax_cross_entropy(span: int, short: bool) -> LossKernel:
    def softmax_cross_entropy(
        gradient: Floats, costs: Doubles, measuring: int, z: Floats, y: Floats, targets: Floats,
        dials: Floats, pitch: int, rows: int, columns: int,
    ) -> None:  # fmt: skip
        """-Σ t log(y). A tiny y has lost its digits, so log(y) is taken as z - largest z + log(largest y)."""
        share, smoothing = spread(dials[ROW_SHARE]), spread(dials[SMOOTHING])
        even = 1 / spread(columns)
        for row in range(rows):
            top_z, top_y, weighted = spread(z[row * pitch]), spread(0), spread(0)
            for j in range(0, 1 if short else columns, LANES):
                i, real = row * pitch + j, first_lanes(columns - j)
                t = _one_hot(targets[row], j)
                t = where(real, t + smoothing * (even - t), 0)
                store(gradient, i, share * cross_entropy_slope(load(y, i), t))
                if measuring:
                    top_z, top_y = where(real, at_least(load(z, i), top_z), top_z), at_least(load(y, i), top_y)
                    weighted += t * load(z, i)
            if measuring:
                costs[row] += first_lane(lane_max(top_z, span) - lane_sum(weighted, span))
                costs[row] -= math.log(first_lane(lane_max(top_y, span)))

    return Kernel(softmax_cross_entropy, span, short)


@Kernel
def hinge(
    gradient: Floats, costs: Doubles, measuring: int, z: Floats, y: Floats, targets: Floats,
    dials: Floats, pitch: int, rows: int, columns: int,
) -> None:  # fmt: skip
    """The mean of max(0, 1 + y - the right class's y), in which the right class itself counts as 0."""
    share = spread(dials[ROW_SHARE]) / columns
    for row in range(rows):
        right = row * pitch + int(targets[row])
        total = pushes = spread(0)
        for j in range(0, columns, LANES):
            shortfall = at_least(1 + load(y, row * pitch + j) - y[right], 0) * (1 - _one_hot(targets[row], j))
            shortfall = where(first_lanes(columns - j), shortfall, 0)
            push = where(shortfall > 0, share, 0)
            store(gradient, row * pitch + j, push)
            total, pushes = total + shortfall, pushes + push
        gradient[right] = -first_lane(lane_sum(pushes))
        if measuring:
            costs[row] += first_lane(lane_sum(total)) / columns


_OF_OUTPUTS: dict[str, LossKernel] = {
    "mse": _mean_over_outputs(squared_error, squared_error_slope),
    "mae": _mean_over_outputs(absolute_error, absolute_error_slope),
    "hinge": hinge,
}
_AFTER_SIGMOID = _mean_over_outputs(binary_cross_entropy, cross_entropy_slope)
_AFTER_SOFTMAX = ByWidth(_softmax_cross_entropy)


def loss_kernel(loss: str, activation: str, outputs: int) -> LossKernel:
    """Cross-entropy gives the gradient of z, skipping the output's activation. The others give that of y."""
    if loss == "cross-entropy":
        return _AFTER_SOFTMAX[outputs] if activation == "softmax" else _AFTER_SIGMOID
    return _OF_OUTPUTS[loss]


@Kernel
def mark(marks: Doubles, y: Floats, targets: Floats, classes: int, pitch: int, rows: int, columns: int) -> None:
    """Adds 1 for a row whose class is right or, for regression, its squared error."""
    for row in range(rows):
        outputs = y + row * pitch
        if classes == 0:
            marks[row] += (outputs[0] - targets[row]) ** 2
        elif columns == 1:
            marks[row] += (outputs[0] > 0.5) == (targets[row] == 1)
        else:
            label, beaten = int(targets[row]), spread(0)
            for j in range(0, columns, LANES):
                value, earlier = load(outputs, j), where(first_lanes(label - j), 1, 0)
                rivals = where(value > outputs[label], 1, where(value < outputs[label], 0, earlier))
                beaten += where(first_lanes(columns - j), rivals, 0)
            marks[row] += first_lane(lane_sum(beaten)) == 0
