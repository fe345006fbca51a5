"""Inputs that are made from one or two numbers: the numbers themselves, their squares, their product, their sines."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.experiment.data import Term


class Recipe(NamedTuple):
    operation: Literal["product", "sine"]
    operands: tuple[int, ...]  # 0 is x1 and 1 is x2
    pattern: str

    def label(self, names: Sequence[str] = ("x₁", "x₂")) -> str:
        return self.pattern.format(*names)


RECIPES: dict[Term, Recipe] = {
    "x1": Recipe("product", (0,), "{0}"),
    "x2": Recipe("product", (1,), "{1}"),
    "x1^2": Recipe("product", (0, 0), "{0}²"),
    "x2^2": Recipe("product", (1, 1), "{1}²"),
    "x1*x2": Recipe("product", (0, 1), "{0}·{1}"),
    "sin(x1)": Recipe("sine", (0,), "sin {0}"),
    "sin(x2)": Recipe("sine", (1,), "sin {1}"),
}

_FAR = 1e15  # so that a square stays finite as float32


def terms_for(numbers: int) -> list[Term]:
    """Those that can be made from this many numbers."""
    return [term for term, recipe in RECIPES.items() if max(recipe.operands) < numbers <= 2]


def worked_out(terms: Sequence[Term], numbers: NDArray[np.float32]) -> NDArray[np.float32]:
    """A column for each term."""
    numbers, inputs = numbers.clip(-_FAR, _FAR), np.empty((len(numbers), len(terms)), np.float32)
    for place, term in enumerate(terms):
        operation, operands, _ = RECIPES[term]
        product = numbers[:, operands].prod(axis=1, dtype=np.float64)
        inputs[:, place] = np.sin(product) if operation == "sine" else product
    return inputs
