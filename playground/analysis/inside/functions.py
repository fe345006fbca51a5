"""Activation functions, as the engine computes them and as a learner writes them."""

from typing import NamedTuple

import numpy as np

from playground.experiment import Blueprint


class Written(NamedTuple):
    """Captions, in which z is the weighted sum and a the activation. Nothing is computed from them."""

    value: str
    slope: str
    remark: str


WRITTEN = {
    "linear": Written("{z}", "1", "No bend at all. However many linear layers you stack, they draw one straight line."),
    "relu": Written(
        "max(0, {z})",
        "1 if {z} > 0, else 0",
        "A hinge. Its slope never fades on the right, but a unit that stays on the left learns nothing: it is dead.",
    ),
    "leaky-relu": Written(
        "max(0.01 × {z}, {z})",
        "1 if {z} > 0, else 0.01",
        "A hinge that keeps a slope of 0.01 on the left, so that a silent unit can still recover.",
    ),
    "sigmoid": Written(
        "1 ÷ (1 + exp(−{z}))",
        "{a} × (1 − {a})",
        "A soft step from 0 to 1. Its slope is 0.25 at most, so each sigmoid layer shrinks the gradient that passes.",
    ),
    "tanh": Written(
        "tanh({z})",
        "1 − {a}²",
        "A soft step from −1 to 1. Far from the middle it is flat, and a unit there barely learns: it is saturated.",
    ),
    "softplus": Written(
        "ln(1 + exp({z}))", "1 ÷ (1 + exp(−{z}))", "A ReLU with its corner rounded off. Its slope is the sigmoid."
    ),
    "gelu": Written(
        "{z} × Φ({z})",
        "Φ({z}) + {z} × φ({z})",
        "A smooth hinge that dips just below 0. Φ is the normal distribution's cumulative share, and φ its density.",
    ),
    "sine": Written("sin({z})", "cos({z})", "A wave. A larger weight packs more of its ripples into the same inputs."),
}


def activate(name: str, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The function's value and slope at each sum, from the kernels that training uses."""
    from playground.engine.activations import FUNCTIONS  # Numba takes a while to import
    from playground.engine.memory import Memory, round_up
    from playground.engine.pointers import Floats

    if name == "linear":
        return sums, np.ones_like(sums)
    memory, length = Memory(), round_up(sums.size)
    z, y, dz, dy = (memory.array(length) for _ in range(4))
    z[: sums.size], dy[:] = sums.ravel(), 1
    one_line = 0, 0, 1, length
    FUNCTIONS[name].forward.run(Floats.to(y), Floats.to(z), *one_line)
    FUNCTIONS[name].backward.run(Floats.to(dz), Floats.to(dy), Floats.to(z), Floats.to(y), *one_line)
    return y[: sums.size].reshape(sums.shape), dz[: sums.size].reshape(sums.shape)


def activation_of(blueprint: Blueprint, layer: int) -> str:
    if layer == len(blueprint.layers) - 1:
        return blueprint.output_activation
    return getattr(blueprint.layers[layer].layer, "activation", "linear")
