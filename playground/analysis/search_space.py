"""What a search may vary, and how a choice of those settings becomes an experiment."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, get_args

from playground.analysis.trials import Outcome
from playground.data import Dataset
from playground.errors import InputError
from playground.experiment import BatchNorm, Dense, Dropout, Experiment, Layer, Setting, Value
from playground.experiment.layers import MAX_UNITS, Activation

ACTIVATIONS: tuple[str, ...] = get_args(Activation)


class Choice(Value):
    """One point of the search."""

    learning_rate: Annotated[float, Setting("Learning rate", "The size of each step.", 1e-9, 1e6, logarithmic=True)]
    depth: Annotated[int, Setting("Depth", "How many dense layers there are before the output.", 0, 20)]
    width: Annotated[int, Setting("Width", "How many units each of them has.", 1, MAX_UNITS, logarithmic=True)]
    activation: Activation = "relu"
    dropout: Annotated[float, Setting("Dropout", "The share of values silenced after each of them.", 0, 0.99)]
    l2: Annotated[float, Setting("L2 penalty", "Keeps weights small.", 0, 100, logarithmic=True)]
    batch_size: Annotated[
        int, Setting("Batch size", "How many rows each step learns from.", 1, 10**9, logarithmic=True)
    ]

    def applied_to(self, experiment: Experiment) -> Experiment:
        """The layers that work on pictures stay, and the dense ones after them are replaced."""
        layers = experiment.layers
        end = max((index + 1 for index, layer in enumerate(layers) if layer.needs_image), default=0)
        end += 0 < end < len(layers) and isinstance(layers[end], BatchNorm)
        model = next((layer for layer in layers if isinstance(layer, Dense)), Dense())
        block: list[Layer] = [model.replace(units=self.width, activation=self.activation)]
        block += [Dropout(rate=self.dropout)] if self.dropout else []
        changed = experiment.replace(layers=(*layers[:end], *block * self.depth), description="", tries=())
        return changed.with_training(learning_rate=self.learning_rate, l2=self.l2, batch_size=self.batch_size)


RANGES = {control.name: control for control in Choice.controls()}


@dataclass(frozen=True)
class Space:
    """Each setting runs from its value in `low` to that in `high`. Where the two are equal, it is fixed."""

    low: Choice
    high: Choice
    activations: tuple[str, ...] = ("relu", "tanh", "gelu")

    @classmethod
    def suiting(cls, experiment: Experiment, dataset: Dataset) -> Space:
        rows, pictures = len(dataset.train), dataset.encoding.is_image
        adaptive = experiment.training.optimizer in ("adam", "adamw", "rmsprop")
        ranges: dict[str, tuple[float, float]] = {
            "learning_rate": (1e-4, 0.03 if pictures else 0.1) if adaptive else (1e-3, 1),
            "depth": (1, 3),
            "width": (32, 512) if pictures else (4, 128),
            "dropout": (0, 0.5),
            "l2": (1e-6, 1e-2),
            "batch_size": (32, 256) if rows > 5000 else (min(8, rows), min(128, rows)),
        }
        low, high = (Choice.parse({name: ends[end] for name, ends in ranges.items()}) for end in (0, 1))
        return cls(low, high)

    def range(self, name: str) -> tuple[Any, Any]:
        return getattr(self.low, name), getattr(self.high, name)

    def with_ranges(self, ranges: Mapping[str, tuple[Any, Any]]) -> Space:
        low, high = ({name: ends[end] for name, ends in ranges.items()} for end in (0, 1))
        return replace(self, low=self.low.replace(**low), high=self.high.replace(**high))

    def checked(self) -> Space:
        for name, control in RANGES.items():
            (low, high), label = self.range(name), control.setting.label
            if low > high:
                raise InputError(f"{label} runs from {low:g} down to {high:g}. Put the smaller first.")
            if control.setting.logarithmic and low == 0 < high:
                raise InputError(f"{label} is searched by factors, so start it above 0, or set both ends to 0.")
        if not self.activations:
            raise InputError("Choose at least one activation.")
        return self


@dataclass(frozen=True)
class Trial:
    number: int  # from 1
    choice: Choice
    outcome: Outcome


def best_of(trials: Iterable[Trial]) -> Trial | None:
    complete = (trial for trial in trials if trial.outcome.state == "complete")
    return min(complete, key=lambda trial: (trial.outcome.cost, trial.number), default=None)
