"""Draws a run's curves, for a small share of the time that training takes.

Where scoring every training row is quick, each point scores the weights of that moment. Otherwise a training point is
the mean over the batches since the last one, which comes free, and validation rows are scored less often.
"""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from playground.data import Dataset, Part
from playground.data.tables.column import blocks
from playground.engine.feed import Feed
from playground.engine.threads import AVAILABLE
from playground.engine.trainer import Trainer
from playground.engine.workload import MOST_ROWS, forward_cycles
from playground.experiment import Blueprint, Experiment
from playground.model import Curve, History
from playground.run.scores import Scores

POINTS = 400  # on a planned run's curve; training on adds as many for each e-fold of its length
QUICK_CYCLES = 1_000_000
TURN_CYCLES = 100_000_000
STEADY_ROWS = 500  # a mean over fewer is mostly noise
ROWS_PER_VALIDATION_ROW = 7  # are trained between slow validations, which then cost 5 to 8% as much
EXPLOSION = 1000  # times the first cost
EXPLOSION_POINTS = 6


class Recorder:
    def __init__(
        self, blueprint: Blueprint, experiment: Experiment, dataset: Dataset, curves: bool, threads: int | None
    ) -> None:
        self._dataset, self._curves = dataset, curves
        rows = len(dataset.train) + len(dataset.validation or ())
        self._quick = rows * forward_cycles(blueprint) <= QUICK_CYCLES
        self.cycles_per_epoch = 3 * forward_cycles(blueprint) * len(dataset.train) / (threads or AVAILABLE)
        self._feeds = {part: self._feed(part) for part in (dataset.train, dataset.validation) if part}
        self.trainer = Trainer(blueprint, experiment, self._feeds[dataset.train], not self._quick, threads or AVAILABLE)
        self._evaluator = self.trainer.evaluator(min(rows, MOST_ROWS))
        self._history = History()
        self._recorded_rows = self._recorded_step = self._checked_rows = self._checked_step = 0

    def begin(self, history: History | None) -> None:
        """Start the curves where the trainer stands."""
        train = self._dataset.train
        self._history = history or History(Curve(), Curve() if self._dataset.validation else None)
        epochs = self._history.train.epochs
        if not len(epochs) or (self._quick and epochs[-1] < self.epoch):
            sample = train if self._quick else Part(train.inputs[:STEADY_ROWS], train.targets[:STEADY_ROWS])
            self._history = self._extended(self.scores(sample), self._quick, self._history.train.seconds.max(initial=0))
        self.rewind()

    def rewind(self) -> None:
        """Drop the points that lie ahead of the trainer."""
        self._history = self._history.before(self.epoch, inclusive=True)
        self._recorded_step = self._checked_step = self.trainer.step
        self._recorded_rows = self._checked_rows = self._rows
        self._last_tally = np.zeros(3)
        self._validating: tuple[int, Iterator[Scores | None], Scores | None] | None = None
        self.trainer.network.clear_tally()

    @property
    def epoch(self) -> float:
        return self._rows / len(self._dataset.train)

    def steps_to_point(self, planned_steps: int) -> int:
        last = self._recorded_step
        usual = max(planned_steps // POINTS, 0 if self._quick else STEADY_ROWS // self.trainer.batch)
        gap = max(min(last // 10, usual), last // POINTS) if self._curves else last
        return last + max(1, gap) - self.trainer.step

    def record(self, seconds: float, final: bool) -> Literal["recorded", "checked", "diverged"]:
        """Add a point. It is "checked" if all weights were also looked at, and found to be numbers."""
        step, rows = self.trainer.step, self._rows - self._recorded_rows
        if not rows:
            return "recorded"
        if self._quick:
            train = self.scores(self._dataset.train)
        else:
            cut_short = final and rows < STEADY_ROWS
            self._last_tally = self._tally() + (self._last_tally if cut_short else 0)
            train = self._mean(self._last_tally)
            self.trainer.network.clear_tally()
        checking = self._quick or final or self._check_is_due()
        if not math.isfinite(train.cost) or (checking and not np.isfinite(self.trainer.parameters.values).all()):
            return "diverged"
        self._history = self._extended(train, checking, seconds)
        self._recorded_rows, self._recorded_step = self._rows, step
        if checking:
            self._checked_rows, self._checked_step = self._rows, step
        return "checked" if checking else "recorded"

    def ready_to_record(self) -> bool:
        """If the next point needs a slow validation, takes one turn at it. `record` would do it all at once."""
        return self._quick or not self._dataset.validation or not self._check_is_due() or bool(self._validation_turn())

    def _validation_turn(self) -> Scores | None:
        assert self._dataset.validation
        if self._validating is None or self._validating[0] != self.trainer.step:
            self._validating = self.trainer.step, self.scoring(self._dataset.validation), None
        step, turns, scores = self._validating
        self._validating = step, turns, scores or next(turns)
        return self._validating[2]

    def exploded(self, final: bool) -> bool:
        """Whether the cost, though still a number, is past hope. Adam often recovers from a spike, so that is not."""
        cost = self._history.train.cost
        limit = EXPLOSION * max(cost[0], 1)
        if cost[-1] <= limit:
            return False
        return final or bool(cost[-EXPLOSION_POINTS:].min() > limit and cost[-1] == cost.max())

    def history_now(self, seconds: float, showing: bool) -> History:
        """The curves, reaching up to this very step if that is quick or if they are only for showing."""
        if self._rows == self._recorded_rows:
            return self._history
        if self._quick:
            return self._extended(self.scores(self._dataset.train), validating=True, seconds=seconds)
        if showing and self.trainer.batch <= self.trainer.network.work.rows:  # so no batch is half counted
            # A few batches alone would make the curve's tip jump about, so those of the last point count too.
            return self._extended(self._mean(self._last_tally + self._tally()), validating=False, seconds=seconds)
        return self._history

    def _tally(self) -> np.ndarray:
        """The sums of the costs and the marks since the last point, and their number of rows."""
        return np.array([*self.trainer.network.tally(), self._rows - self._recorded_rows])

    def _mean(self, tally: np.ndarray, targets: np.ndarray | None = None) -> Scores:
        cost, mark = (tally[:2] / tally[2]).tolist()
        return Scores.of(cost, mark, self._dataset.encoding, targets)

    def scoring(self, part: Part) -> Iterator[Scores | None]:
        """The same as `scores`, a little at a time: it gives None until it has the result."""
        tally, chunk = np.zeros(3), self._evaluator.network.work.rows
        rows = chunk * max(1, TURN_CYCLES // (chunk * forward_cycles(self.trainer.blueprint)))
        for some in blocks(len(part), rows):
            feed = self._feed(Part(part.inputs[some], part.targets[some]))
            tally += len(feed) * np.array([*self._evaluator.means(feed, self.trainer.smoothing), 1])
            yield None if some.stop < len(part) else self._mean(tally, part.targets)

    def scores(self, part: Part) -> Scores:
        means = self._evaluator.means(self._feeds.get(part) or self._feed(part), self.trainer.smoothing)
        return Scores.of(*means, self._dataset.encoding, part.targets)

    @property
    def _rows(self) -> int:
        return self.trainer.epoch * len(self._dataset.train) + self.trainer.row

    def _feed(self, part: Part) -> Feed:
        return Feed(self._dataset.task, part.inputs, part.targets)

    def _check_is_due(self) -> bool:
        """Sooner at the start of a run, when most happens."""
        held_back = len(self._dataset.validation or ())
        rows_due = min(ROWS_PER_VALIDATION_ROW * held_back, max(self._checked_rows, held_back // 5))
        steps_due = min(20, self._checked_step)
        return self._rows - self._checked_rows >= rows_due and self.trainer.step - self._checked_step >= steps_due

    def _extended(self, train: Scores, validating: bool, seconds: float) -> History:
        validation = self._history.validation
        if validating and validation and self._dataset.validation:
            scores = self.scores(self._dataset.validation) if self._quick else None
            while scores is None:
                scores = self._validation_turn()
            validation = validation.plus(self.epoch, scores.cost, scores.score, seconds)
        return History(self._history.train.plus(self.epoch, train.cost, train.score, seconds), validation)
