"""Each layer's weights, activations and gradients in sum: at one moment, and over the course of a run."""

import math
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from playground.analysis.inside.functions import activation_of
from playground.analysis.inside.readings import SAMPLE_ROWS, read_layers
from playground.analysis.sampling import MOST_VALUES, affordable_rows, sample
from playground.data import Part
from playground.engine.checkpoint import Checkpoint
from playground.experiment import Blueprint, Dropout
from playground.model import Model
from playground.run import Snapshot

if TYPE_CHECKING:
    from playground.engine.trainer import Trainer

BINS = 33
SHARES = (0, 0.05, 0.25, 0.5, 0.75, 0.95, 1)
MOST_NUMBERS = 20_000  # of a larger array, a fixed random choice stands for the rest
STEADY_ROWS = 16  # one step on fewer says more about those rows than about the layer, so several are averaged
POINTS = 48  # along a history, at most
TURN_SECONDS = 0.04  # that one look may spend on the past


@dataclass(frozen=True, eq=False)
class Distribution:
    shares: np.ndarray  # of the numbers, in each of equal bins from `low` to `high`
    low: float
    high: float
    quantiles: np.ndarray  # at each of SHARES
    size: float  # the root mean square

    @classmethod
    def of(cls, numbers: np.ndarray) -> Distribution:
        numbers = numbers.ravel()
        if len(numbers) > MOST_NUMBERS:
            numbers = numbers[np.random.default_rng(0).integers(len(numbers), size=MOST_NUMBERS)]
        numbers = np.sort(np.nan_to_num(numbers)).astype(np.float64)
        high = max(-numbers[0], numbers[-1]) or 1.0
        low = -high if numbers[0] < 0 or not numbers[-1] else 0.0
        counts = np.histogram(numbers, np.linspace(low, high, BINS + 1))[0]
        quantiles = np.interp(np.multiply(SHARES, len(numbers) - 1), np.arange(len(numbers)), numbers)
        return cls(counts / len(numbers), low, high, quantiles, math.sqrt(np.square(numbers).mean()))


@dataclass(frozen=True, eq=False)
class LayerState:
    """What a layer does not have is None or NaN. Batch norm's scales count as its weights."""

    weights: Distribution | None
    activations: Distribution
    gradients: Distribution | None  # of the weights
    update: float  # the length of one step's change to the weights, over that of the weights
    dead: float  # the share of ReLU units or filters that give 0 for every row tried


States = dict[int, LayerState]  # by layer


@dataclass(frozen=True, eq=False)
class LayerHistory:
    """The layers at some moments of a run."""

    blueprint: Blueprint
    epochs: list[float]
    states: list[States]  # the last is the present
    complete: bool


class LayerRecorder:
    """Measures the moments of one run, each only once. For one thread at a time; it runs kernels."""

    def __init__(self, train: Part) -> None:
        self._train = train
        self._measured: WeakKeyDictionary[Snapshot, States] = WeakKeyDictionary()
        self._trainer: Trainer | None = None

    def history(self, now: Snapshot) -> LayerHistory:
        """As much of it as one turn allows. Ask again until it is complete."""
        past = _spaced([moment for moment in now.timeline if moment.step < now.step])
        if now not in self._measured:
            # Only kept moments have the optimiser's state, so the present takes its step from the latest of them.
            self._measured[now] = self._measure(now.model, now.timeline[-1] if now.timeline else now)
        deadline = time.perf_counter() + TURN_SECONDS
        for index in sorted(range(len(past)), key=lambda index: -(index & -index or POINTS)):  # coarse, then fine
            if past[index] not in self._measured and time.perf_counter() < deadline:
                self._measured[past[index]] = self._measure(past[index].model, past[index])
        known = [moment for moment in (*past, now) if moment in self._measured]
        states = [self._measured[moment] for moment in known]
        return LayerHistory(now.model.blueprint, [moment.epoch for moment in known], states, len(known) > len(past))

    def _measure(self, model: Model, stepping_from: Snapshot) -> States:
        blueprint = model.blueprint
        rows = sample(self._train, affordable_rows(blueprint, SAMPLE_ROWS))
        trace, updates = model.trace(rows.inputs, rows.targets), self._updates(stepping_from)
        assert trace.weight_gradients
        dying = [activation_of(blueprint, layer) == "relu" for layer in range(len(blueprint.layers) - 1)] + [False]
        readings = read_layers(model, self._train, backward=False) if any(dying) else []
        states = {}
        for index, placed in enumerate(blueprint.layers):
            if not isinstance(placed.layer, Dropout):  # which, being off, repeats the layer before
                name = next((name for name in (f"{index}.weight", f"{index}.scale") if name in model.weights), "")
                states[index] = LayerState(
                    Distribution.of(model.weights[name]) if name else None,
                    Distribution.of(trace.layers[index].values),
                    Distribution.of(trace.weight_gradients[name]) if name else None,
                    updates.get(name, math.nan),
                    readings[index].dead if dying[index] else math.nan,
                )
        return states

    def _updates(self, moment: Snapshot) -> dict[str, float]:
        """Take the step that the run takes from this moment, on a copy. A very large batch is cut short."""
        from playground.engine.feed import Feed  # Numba takes a while to import
        from playground.engine.trainer import Trainer

        model, record, training = moment.model, moment.model.record, moment.model.experiment.training
        if record.step and not record.moments and training.optimizer != "sgd":
            return {}
        batch = min(training.batch_rows(len(self._train)), affordable_rows(model.blueprint, len(self._train), 8))
        experiment = model.experiment.with_training(
            batch_size=batch, schedule="constant", learning_rate=moment.learning_rate
        )
        if self._trainer is None:
            feed = Feed(model.blueprint.task, self._train.inputs, self._train.targets)
            self._trainer = Trainer(model.blueprint, experiment, feed, threads=1)
        self._trainer.apply(experiment)
        self._trainer.restore(Checkpoint(record.step, record.epoch, record.row, model.weights, record.moments))
        steps = max(1, min(STEADY_ROWS // batch, len(self._train) // batch, MOST_VALUES // model.blueprint.parameters))
        moved, before = dict.fromkeys(model.weights, np.float64(0)), model.weights
        with np.errstate(all="ignore"):
            for _ in range(steps):
                self._trainer.train(1)
                after = self._trainer.weights()
                moved = {name: moved[name] + _length(after[name] - before[name]) for name in moved}
                before = after
            return {name: float(moved[name] / steps / _length(old)) for name, old in model.weights.items()}


def _length(array: np.ndarray) -> np.float64:
    length: np.float64 = np.sqrt(np.square(array).sum(dtype=np.float64))
    return length


def _spaced(moments: list[Snapshot]) -> list[Snapshot]:
    """The first in each of some equal stretches. Those double as the run grows, so most choices stay chosen."""
    stretch = 2 ** (moments[-1].step // POINTS).bit_length() if moments else 1
    return list(reversed({moment.step // stretch: moment for moment in reversed(moments)}.values()))
