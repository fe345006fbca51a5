"""Trains an experiment only to score it. Searches and fair tests are made of these, and never look at test rows."""

import math
import operator
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from playground.data import Dataset, load_dataset, load_folds
from playground.data.loading import FEWEST_TO_SPLIT
from playground.errors import InputError
from playground.experiment import Data, Experiment
from playground.run import Run

USUAL_FOLDS = 5
CHECKS = 5  # how often in its course a trial may be given up
SMALL_DATA = 5_000_000  # values; with more, one trial keeps all cores busy and its result comes sooner
SMALL_NETWORK = 1_000_000  # parameters; with more, a copy for each core takes too much memory

State = Literal["complete", "pruned", "failed", "stopped"]
Stopped = Callable[[], bool]


@dataclass(frozen=True)
class Outcome:
    """With folds, the cost and the score are means over them."""

    state: State
    cost: float | None = None
    score: float | None = None  # accuracy, or RMSE in the target's units
    parameters: int = 0
    seconds: float = 0
    reason: str = ""  # why it failed


@dataclass(frozen=True)
class Scorer:
    """The rows that trials are scored on."""

    datasets: Sequence[Dataset]  # one, or one for each fold

    @classmethod
    def of(cls, data: Data, folds: int = 0) -> Scorer:
        """A table without validation rows is cut into folds. Only a tiny teaching set is scored on training rows."""
        dataset = load_dataset(data)
        if not folds and not dataset.validation and len(dataset.train) >= FEWEST_TO_SPLIT:
            if dataset.encoding.is_image:
                raise InputError(f"{dataset.title} has no validation rows to score on. Give it a validation share.")
            folds = USUAL_FOLDS
        return cls(load_folds(data, folds) if folds else [dataset])

    @property
    def classifies(self) -> bool:
        return bool(self.datasets[0].encoding.classes)

    @property
    def on_training_rows(self) -> bool:
        return self.datasets[0].validation is None

    @property
    def rows(self) -> str:
        if len(self.datasets) > 1:
            return f"{len(self.datasets)} folds"
        return "training rows" if self.on_training_rows else "validation rows"

    def workers(self, parameters: int) -> int:
        """How many trials of this size to run side by side."""
        from playground.engine.threads import AVAILABLE  # Numba takes a while to import

        small = self.datasets[0].train.inputs.size <= SMALL_DATA and parameters <= SMALL_NETWORK
        return AVAILABLE if small else 1

    def trial(
        self,
        experiment: Experiment,
        workers: int,
        stopped: Stopped,
        hopeless: Callable[[int, float], bool] = lambda check, cost: False,
    ) -> Outcome:
        """The folds train in step, so that `hopeless` can judge their mean cost on the way."""
        began = time.perf_counter()

        def outcome(state: State, cost: float | None = None, score: float | None = None, reason: str = "") -> Outcome:
            return Outcome(state, cost, score, runs[0].blueprint.parameters, time.perf_counter() - began, reason)

        if stopped():
            return Outcome("stopped")
        try:
            runs = [Run(experiment, each, curves=False, threads=1 if workers > 1 else None) for each in self.datasets]
        except InputError as error:
            return Outcome("failed", reason=str(error))
        for check in range(1, CHECKS + 1):
            for run in runs:
                until = run.end_epoch * run.steps_per_epoch * check // CHECKS
                while run.status == "ready" and run.step < until:
                    if stopped():
                        return outcome("stopped")
                    run.advance(until)
            scores = [run.scores(run.dataset.validation or run.dataset.train) for run in runs]
            cost, score = fmean(each.cost for each in scores), fmean(each.score for each in scores)
            if not math.isfinite(cost + score) or any(run.status == "diverged" for run in runs):
                return outcome("failed", reason="Training diverged.")
            if check < CHECKS and hopeless(check, cost):
                return outcome("pruned", cost, score)
        return outcome("complete", cost, score)


def side_by_side(jobs: Sequence[Callable[[], Outcome]], workers: int) -> Iterator[Outcome]:
    """In the jobs' order. Kernels release the interpreter, so threads are enough."""
    with ThreadPoolExecutor(workers, thread_name_prefix="trial") as pool:
        yield from pool.map(operator.call, jobs)
