"""The MNIST ladder: classic recipes, from one layer to convolutions, with the test accuracies that courses report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rung:
    preset: str
    published: float | None  # a fraction; None where the course gives no figure
    peer: float  # the same recipe with one seed in PyTorch (in JAX for mnist-by-hand)
    tolerance: float = 0.005  # wider where the first weights are large, which makes the seed matter more

    def is_met_by(self, accuracy: float) -> bool:
        return accuracy >= (self.published or self.peer) - self.tolerance


LADDER = (
    Rung("mnist-regression", 0.91, 0.9224),  # published as "about 91%"
    Rung("mnist-uniform", None, 0.8633, tolerance=0.01),
    Rung("mnist-softmax", 0.8976, 0.8972, tolerance=0.01),
    Rung("mnist-by-hand", 0.97, 0.9706),  # published as "about 97%"
    Rung("mnist-mlp", 0.9457, 0.9412, tolerance=0.01),
    Rung("mnist-xavier", 0.9774, 0.9799),
    Rung("mnist-deep", 0.98, 0.9781),
    Rung("mnist-dropout", 0.9826, 0.9815),
    Rung("mnist-cnn", 0.9883, 0.9877),
)
