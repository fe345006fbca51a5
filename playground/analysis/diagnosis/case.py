"""The evidence about one moment of a run. Each piece is gathered only if a check asks for it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from playground.analysis.inside.readings import Reading, read_layers
from playground.data import Dataset, Part
from playground.model import Curve, Model
from playground.run import Snapshot

FAIR_SHARE = 0.2  # of a run, before it is blamed for having learned little
FAIR_STEPS = (20, 2000)  # but always the first of these, and never more than the second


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
