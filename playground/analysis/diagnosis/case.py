"""The evidence about one moment of a run. Each piece is gathered only if a check asks for it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from playground.data import Dataset, Part
from playground.model import Curve, Model
from playground.run import Snapshot

FAIR_SHARE = 0.2  # of a run, before it is blamed for having learned little
FAIR_STEPS = (20, 2000)  # but always the first of these, and never more than the second
SAMPLE_ROWS = 256
LARGE_VALUES = 8_000  # for each row. A network with more is traced on fewer rows, a few at a time
FLAT_SUMS = {"sigmoid": 4.4, "tanh": 2.2}  # beyond these, the slope is under a twentieth of its steepest


def sample(part: Part, rows: int) -> Part:
    chosen = np.linspace(0, len(part) - 1, min(rows, len(part))).astype(np.intp)
    return Part(part.inputs[chosen], part.targets[chosen], chosen, part.plain[chosen])


@dataclass
class Reading:
    """One layer, over a sample of training rows."""

    activation: str
    fired: np.ndarray  # for each unit or filter, whether any of its sums was above zero
    flat: float = 0  # the share of sums that lay where the activation is flat
    gradient: float = 0  # the mean length of a row's gradient, with respect to the sums

    @property
    def dead(self) -> float:
        return 1 - float(self.fired.mean()) if self.activation == "relu" else 0


def read_layers(model: Model, train: Part) -> list[Reading]:
    placed = model.blueprint.layers
    large = sum(math.prod(each.output_shape) for each in placed) > LARGE_VALUES
    rows, at_once = (sample(train, SAMPLE_ROWS // 4), 8) if large else (sample(train, SAMPLE_ROWS), 64)
    readings = [Reading(getattr(p.layer, "activation", "linear"), np.zeros(p.output_shape[-1], bool)) for p in placed]
    for start in range(0, len(rows), at_once):
        trace = model.trace(rows.inputs[start : start + at_once], rows.targets[start : start + at_once])
        for reading, layer, gradients in zip(readings, trace.layers, trace.layer_gradients or (), strict=True):
            count = len(layer.sums)
            reading.fired |= (layer.sums > 0).reshape(-1, len(reading.fired)).any(axis=0)
            if reading.activation in FLAT_SUMS:
                reading.flat += float((abs(layer.sums) > FLAT_SUMS[reading.activation]).mean()) * count / len(rows)
            lengths = np.linalg.norm(gradients.sums.reshape(count, -1).astype(np.float64), axis=1)
            reading.gradient += float(lengths.sum()) * count / len(rows)  # the trace's are of a mean over `count`
    return readings


class Case:
    def __init__(self, snapshot: Snapshot, dataset: Dataset) -> None:
        self.snapshot, self.dataset, self.model = snapshot, dataset, snapshot.model
        self.experiment, self.training = self.model.experiment, self.model.experiment.training
        self.classifying = bool(dataset.encoding.classes)
        self.ended = snapshot.status != "ready"
        self.share_done = 1 if self.ended else snapshot.epoch / max(snapshot.end_epoch, 1)

    @property
    def had_its_chance(self) -> bool:
        step, (fewest, most) = self.snapshot.step, FAIR_STEPS
        return self.ended or step >= most or (step >= fewest and self.share_done >= FAIR_SHARE)

    def latest(self, curve: Curve) -> Curve:
        """Its last twentieth, since one point may be the luck of one batch."""
        return Curve(curve.points[curve.epochs >= 0.95 * curve.epochs[-1]])

    def score(self, curve: Curve) -> float:
        return float(np.median(self.latest(curve).score))

    def error_left(self, score: float, part: Part) -> float:
        """1 for the baseline's wrong answers or squared error, down to 0 for none."""
        baseline = self.dataset.baseline(part)
        error, start = (1 - score, 1 - baseline) if self.classifying else (score * score, baseline * baseline)
        return error / start if start else 0

    @cached_property
    def training_error(self) -> float:
        return self.error_left(self.score(self.snapshot.train), self.dataset.train)

    @property
    def struggling(self) -> bool:
        return self.had_its_chance and self.training_error > 0.4

    @cached_property
    def first_model(self) -> Model:
        from playground.engine.parameters import first_weights  # imports Numba, which takes a while

        return replace(self.model, weights=first_weights(self.model.blueprint, self.training.seed))

    @cached_property
    def layers(self) -> list[Reading]:
        return read_layers(self.model, self.dataset.train)

    @cached_property
    def first_layers(self) -> list[Reading]:
        return read_layers(self.first_model, self.dataset.train)
