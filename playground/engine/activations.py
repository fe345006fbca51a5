"""Activation functions, each with its slope right under it. z is the weighted sum and y the activation's value."""

import math
from collections.abc import Callable
from dataclasses import replace

from playground.engine.compiler import ByWidth, Kernel
from playground.engine.layer import Layer, Workspace
from playground.engine.maths import (
    at_least,
    cos,
    exp,
    expm1,
    lane_max,
    lane_sum,
    log1p,
    normal_density,
    normal_share,
    sin,
)
from playground.engine.memory import Values
from playground.engine.optimisers import Update
from playground.engine.plan import Plan
from playground.engine.pointers import Floats
from playground.engine.vectors import LANES, Vector, first_lanes, inlined, load, spread, store, where

LEAK = 0.01


def relu(z: Vector) -> Vector:
    return at_least(z, 0)


def relu_slope(z: Vector, y: Vector) -> Vector:
    return where(y > 0, 1, 0)


def leaky_relu(z: Vector) -> Vector:
    return where(z > 0, z, LEAK * z)


def leaky_relu_slope(z: Vector, y: Vector) -> Vector:
    return where(y > 0, 1, LEAK)


def sigmoid(z: Vector) -> Vector:
    return 1 / (1 + exp(-z))


def sigmoid_slope(z: Vector, y: Vector) -> Vector:
    return y * (1 - y)


def tanh(z: Vector) -> Vector:
    growth = expm1(2 * z)
    return growth / (growth + 2)


def tanh_slope(z: Vector, y: Vector) -> Vector:
    return 1 - y * y


def softplus(z: Vector) -> Vector:
    return relu(z) + log1p(exp(-abs(z)))


def softplus_slope(z: Vector, y: Vector) -> Vector:
    return sigmoid(z)


def gelu(z: Vector) -> Vector:
    return z * normal_share(z)


def gelu_slope(z: Vector, y: Vector) -> Vector:
    return normal_share(z) + z * normal_density(z)


def sine(z: Vector) -> Vector:
    return sin(z)


def sine_slope(z: Vector, y: Vector) -> Vector:
    return cos(z)


class Function:
    """The two kernels of an activation."""

    def __init__(
        self,
        value: Callable[[Vector], Vector],
        slope: Callable[[Vector, Vector], Vector],
        never_falls: bool = True,
        slope_needs_z: bool = False,
        density: float = 1.0,
    ) -> None:
        value, slope = inlined(value), inlined(slope)

        def activate(y: Floats, z: Floats, pitch: int, start: int, lines: int, length: int) -> None:
            for line in range(lines):
                for i in range(start + line * pitch, start + line * pitch + length, LANES):
                    store(y, i, value(load(z, i)))

        def activate_backward(
            dz: Floats, dy: Floats, z: Floats, y: Floats, pitch: int, start: int, lines: int, length: int
        ) -> None:
            for line in range(lines):
                for i in range(start + line * pitch, start + line * pitch + length, LANES):
                    store(dz, i, load(dy, i) * slope(load(z, i), load(y, i)))

        self.forward, self.backward = Kernel(activate, value.__name__), Kernel(activate_backward, value.__name__)
        self.never_falls = never_falls  # so the largest z in a pool's window gives the largest y
        self.slope_needs_z = slope_needs_z
        self.density = density


FUNCTIONS = {
    "relu": Function(relu, relu_slope, density=0.35),
    "leaky-relu": Function(leaky_relu, leaky_relu_slope),
    "sigmoid": Function(sigmoid, sigmoid_slope),
    "tanh": Function(tanh, tanh_slope),
    "softplus": Function(softplus, softplus_slope, slope_needs_z=True),
    "gelu": Function(gelu, gelu_slope, never_falls=False, slope_needs_z=True),
    "sine": Function(sine, sine_slope, never_falls=False, slope_needs_z=True),
}


class Activation(Layer):
    def __init__(self, space: Workspace, x: Values, name: str, keep_z: bool) -> None:
        self._function = FUNCTIONS[name]
        keep_z = keep_z or self._function.slope_needs_z or space.purpose == "trace"
        self.x, self.y = x, space.values_like(x) if keep_z else replace(x)  # or else y is written over z
        self.y.density = self._function.density

    def forward(self, plan: Plan) -> None:
        z, y = self.x, self.y
        plan.by_numbers(lambda block: [self._function.forward(y.data, z.data, z.size, *z.area(block))])

    def backward(self, plan: Plan, update: Update) -> None:
        z, y, kernel = self.x, self.y, self._function.backward
        z.gradient_density = y.gradient_density * self._function.density
        plan.by_numbers(lambda block: [kernel(z.gradient, y.gradient, z.data, y.data, z.size, *z.area(block))])


def _softmax(span: int, short: bool) -> Kernel[[Floats, Floats, int, int, int]]:
    def softmax(y: Floats, z: Floats, pitch: int, rows: int, columns: int) -> None:
        """y = exp(z) / Σ exp(z). Taking the largest z from each first changes nothing, and keeps exp in range."""
        end = 1 if short else columns  # for short rows, the inner loops vanish
        for row in range(rows):
            sums, powers, top = z + row * pitch, y + row * pitch, spread(-math.inf)
            for j in range(0, end, LANES):
                top = where(first_lanes(columns - j), at_least(load(sums, j), top), top)
            top, total = lane_max(top, span), spread(0)
            for j in range(0, end, LANES):
                power = where(first_lanes(columns - j), exp(load(sums, j) - top), 0)
                store(powers, j, power)
                total += power
            total = lane_sum(total, span)
            for j in range(0, end, LANES):
                store(powers, j, where(first_lanes(columns - j), load(powers, j) / total, 0))

    return Kernel(softmax, span, short)


SOFTMAX = ByWidth(_softmax)


@Kernel
def softmax_backward(dz: Floats, dy: Floats, y: Floats, pitch: int, rows: int, columns: int) -> None:
    """dz = y × (dy - Σ dy y)"""
    for row in range(0, rows * pitch, pitch):
        total = spread(0)
        for i in range(row, row + columns, LANES):
            total += load(dy, i) * load(y, i)
        total = lane_sum(total)
        for i in range(row, row + columns, LANES):
            store(dz, i, load(y, i) * (load(dy, i) - total))


class Softmax(Layer):
    def __init__(self, space: Workspace, x: Values) -> None:
        self.x, self.y = x, space.values_like(x)

    def forward(self, plan: Plan) -> None:
        z, y = self.x, self.y
        softmax = SOFTMAX[z.channels]
        plan.by_rows(lambda rows: [softmax(y.at(rows), z.at(rows), z.size, rows.size, z.channels)])

    def backward(self, plan: Plan, update: Update) -> None:
        dz, y = self.x.gradient_at, self.y
        plan.by_rows(
            lambda rows: [softmax_backward(dz(rows), y.gradient_at(rows), y.at(rows), y.size, rows.size, y.channels)]
        )
