"""A finished run, with the figures that lessons speak of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground.data import load_dataset
from playground.run import Run


@dataclass
class Trained:
    run: Run

    @classmethod
    def of(cls, experiment, curves=True):
        run = Run(experiment, load_dataset(experiment.data), curves=curves)
        run.finish()
        return cls(run)

    @cached_property
    def model(self):
        return self.run.model()

    @property
    def train(self):
        return self.run.scores(self.run.dataset.train)

    @property
    def validation(self):
        return self.run.scores(self.run.dataset.validation)

    @property
    def test(self):
        return self.run.scores(self.run.dataset.test)

    @property
    def costs(self):
        return self.model.history.train.cost

    @property
    def answers(self):
        return self.model.answers(self.run.dataset.train.inputs)

    @property
    def misses(self):
        """For two classes: how far each training row's probability is from its target."""
        return np.abs(self.answers[:, 1] - self.run.dataset.train.targets)

    @property
    def worst_miss(self):
        return self.misses.max()

    def cost_at(self, epoch):
        return np.interp(epoch, self.model.history.train.epochs, self.costs)

    def weight(self, name="0.weight"):
        return self.model.weights[name].item()
