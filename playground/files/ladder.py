"""The MNIST ladder: classic recipes, from one layer to convolutions, with the test accuracies that courses report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rung:
    preset: str
    published: float | None  # a fraction; None where the course gives no figure


LADDER = (
    Rung("mnist-regression", 0.91),  # published as "about 91%"
    Rung("mnist-uniform", None),
    Rung("mnist-softmax", 0.8976),
    Rung("mnist-by-hand", 0.97),  # published as "about 97%"
    Rung("mnist-mlp", 0.9457),
    Rung("mnist-xavier", 0.9774),
    Rung("mnist-deep", 0.98),
    Rung("mnist-dropout", 0.9826),
    Rung("mnist-cnn", 0.9883),
)
