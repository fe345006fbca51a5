"""Elementary functions of vectors, each good to about the last digit of a float32."""

import math
import operator
from collections.abc import Sequence

from playground.engine.vectors import LANES, ROUNDER, Vector, across, inlined, power_of_two, spread, where


@inlined
def at_least(x: Vector, floor: Vector | float) -> Vector:
    """A NaN in x stays a NaN, so that divergence is never hidden."""
    return where(x < floor, floor, x)


def at_most(x: Vector, ceiling: Vector | float) -> Vector:
    return where(x > ceiling, ceiling, x)


@inlined
def floor(x: Vector) -> Vector:
    """For x within ±4 million."""
    nearest = x + ROUNDER - ROUNDER
    return where(nearest > x, nearest - 1, nearest)


def sign(x: Vector) -> Vector:
    return where(x > 0, 1, where(x < 0, -1, 0))


@inlined
def lane_sum(x: Vector, lanes: int = LANES) -> Vector:
    return across(x, operator.add, lanes)


@inlined
def lane_max(x: Vector, lanes: int = LANES) -> Vector:
    return across(x, at_least, lanes)


def polynomial(x: Vector, coefficients: Sequence[Vector | float]) -> Vector:
    """c[0] + c[1] x + c[2] x² + …, summed in pairs so that the processor can work on several at once."""
    terms = [spread(c) for c in coefficients]
    while len(terms) > 1:
        terms = [terms[i] + terms[i + 1] * x if i + 1 < len(terms) else terms[i] for i in range(0, len(terms), 2)]
        x = x * x
    return terms[0]


def _remainder(x: Vector, period: float) -> tuple[Vector, Vector]:
    """r and n + ROUNDER, such that x = r + n × period with r as small as can be."""
    rounded = x * (1 / period) + ROUNDER
    n = rounded - ROUNDER
    coarse = round(period * 256) / 256  # has so few bits that n × coarse is exact
    return x - n * coarse - n * (period - coarse), rounded


def _exp_parts(x: Vector) -> tuple[Vector, Vector]:
    """p and q such that exp(x) = p × (1 + q), where p is a power of two."""
    r, rounded = _remainder(at_most(at_least(x, -88), 87), math.log(2))
    return power_of_two(rounded), r * polynomial(r, [1 / math.factorial(k) for k in range(1, 8)])


@inlined
def exp(x: Vector) -> Vector:
    p, q = _exp_parts(x)
    return p * q + p


def expm1(x: Vector) -> Vector:
    """exp(x) - 1, which keeps its precision near zero."""
    p, q = _exp_parts(x)
    return p * q + (p - 1)


def log1p(x: Vector) -> Vector:
    """log(1 + x) for x from 0 to 1, as 2 artanh(x / (2 + x))."""
    s = x / (2 + x)
    return s * polynomial(s * s, [2 / k for k in range(1, 17, 2)])


def _small_sine(x: Vector) -> Vector:
    """For x within ±π/2."""
    return x * polynomial(x * x, [(-1) ** k / math.factorial(2 * k + 1) for k in range(7)])


@inlined
def sin(x: Vector) -> Vector:
    r = _remainder(x, math.tau)[0]
    return _small_sine(where(abs(r) > math.pi / 2, sign(r) * math.pi - r, r))


def cos(x: Vector) -> Vector:
    return _small_sine(math.pi / 2 - abs(_remainder(x, math.tau)[0]))


def normal_density(x: Vector) -> Vector:
    return exp(-0.5 * x * x) * (1 / math.sqrt(math.tau))


def normal_share(x: Vector) -> Vector:
    """The share of a standard normal distribution below x (Abramowitz and Stegun, 26.2.17)."""
    t = 1 / (1 + 0.2316419 * abs(x))
    tail = normal_density(x) * t * polynomial(t, [0.31938153, -0.356563782, 1.781477937, -1.821255978, 1.330274429])
    return where(x < 0, tail, 1 - tail)
