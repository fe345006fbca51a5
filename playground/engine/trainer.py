"""Trains a network: owns its weights, gradients and optimiser, and plans a step for each size of batch."""

from functools import partial

import numpy as np

from playground.engine import augmentation
from playground.engine import state as at
from playground.engine.checkpoint import Arrays, Checkpoint
from playground.engine.evaluator import Evaluator
from playground.engine.feed import Feed
from playground.engine.network import Network
from playground.engine.optimisers import OPTIMISERS, Update, correct_moments
from playground.engine.parameters import Parameters, first_weights
from playground.engine.plan import Program
from playground.engine.pointers import Floats
from playground.engine.schedules import SCHEDULES
from playground.engine.staffing import Staffing
from playground.engine.threads import AVAILABLE
from playground.engine.workload import Workload
from playground.experiment import Blueprint, Dropout, Experiment, Training

_WHERE = [at.STEP, at.EPOCH, at.BATCH_START]


class Trainer:
    def __init__(
        self,
        blueprint: Blueprint,
        experiment: Experiment,
        feed: Feed,
        measuring: bool = False,
        threads: int = AVAILABLE,
    ) -> None:
        """If `measuring`, each batch's cost and marks are added to the network's tally."""
        self.blueprint, self.feed, self._measuring, self._threads = blueprint.checked(), feed, measuring, threads
        self._density = feed.density()
        self._optimiser = OPTIMISERS[experiment.training.optimizer]
        self.parameters = Parameters(blueprint)
        self.parameters.pack(first_weights(blueprint, experiment.training.seed), self.parameters.values)
        self._gradient = self.parameters.buffer()
        self._moments = [self.parameters.buffer() for _ in range(self._optimiser.moments)]
        self._programs: dict[tuple[int, bool, bool], Program] = {}
        self._planned_for: tuple[object, ...] = ()
        self.network = self._new_network(experiment.training)
        self.apply(experiment)

    def evaluator(self, rows: int) -> Evaluator:
        """It sees the weights as they change."""
        return Evaluator(self.blueprint, self.parameters, rows, self._threads, self._density)

    def apply(self, experiment: Experiment, planned_epochs: int | None = None) -> None:
        """Take on the live settings."""
        training = self._training = experiment.training
        batch = training.batch_rows(len(self.feed))
        if self._planned_for and batch != self.batch:
            where = self._clock[_WHERE]
            self.network = self._new_network(training)
            self._clock[at.BATCH] = batch
            self._move_to(*where)
        planned_for = batch, training.schedule, bool(training.l1 or training.l2), bool(training.augmentation)
        if planned_for != self._planned_for:
            self._programs.clear()
            self._planned_for = planned_for

        clock, dials = self._clock, self.network.state.dials
        epochs = training.epochs if planned_epochs is None else planned_epochs
        clock[[at.ROWS, at.BATCH, at.SEED, at.PLANNED_EPOCHS]] = len(self.feed), batch, training.seed, epochs
        clock[at.DROP_EVERY] = max(1, -(-epochs // 3)) if training.step_every == "auto" else training.step_every
        dials[[at.BASE_RATE, at.DROP_FACTOR]] = training.learning_rate, training.step_factor
        dials[[at.SMOOTHING, at.L1, at.L2]] = self.smoothing, training.l1, training.l2
        dials[[at.MOMENTUM, at.DECAY]] = training.momentum, training.weight_decay
        augmentation.set_dials(dials, training.augmentation)
        for index, layer in enumerate(experiment.layers):
            dials[at.DROPOUT_RATES + index] = layer.rate if isinstance(layer, Dropout) else 0
        self.learning_rate()

    def _new_network(self, training: Training) -> Network:
        work = Workload.of(self.blueprint, training.batch_rows(len(self.feed)), self._threads, training=True)
        network = Network(self.blueprint, self.parameters, work, "train", density=self._density)
        network.state.clock[at.SHUFFLED] = -1
        self._staffing = Staffing(work.threads)
        return network

    def train(self, steps: int) -> None:
        end = self.step + steps
        while self.step < end:
            self.train_some(end - self.step, seconds=1)

    def train_some(self, steps: int, seconds: float) -> float:
        """At most this many steps, for about this long, but at least one chunk. Returns the seconds in the loop."""
        left = len(self.feed) - self.row
        if self.row % self.batch:  # the batch size changed during this epoch, so the next will end differently
            steps = min(steps, -(-left // self.batch))
        chunk = self.network.work.rows

        def ending(batch: int) -> Program:
            return self._program((batch - 1) % chunk + 1, whole=batch <= chunk, ends_batch=True)

        full, short = ending(self.batch), ending(left % self.batch or self.batch)
        middle = self._program(chunk, whole=False, ends_batch=False) if self.batch > chunk else full
        work = partial(self.feed.run, self.network, (middle, full, short), self.batch < len(self.feed), steps)
        return self._staffing.run(work, seconds)

    def _program(self, rows: int, whole: bool, ends_batch: bool) -> Program:
        if (key := (rows, whole, ends_batch)) not in self._programs:
            network, state = self.network, self.network.state
            m, v = [*map(Floats.to, self._moments), Floats(), Floats()][:2]
            buffers = self.parameters.address, Floats.to(self._gradient), (m, v), state.dials_address
            plan = self.feed.new_plan(network, rows, distorting=bool(self._training.augmentation))
            network.forward(plan)
            network.judge(plan, self._measuring)
            timers = [SCHEDULES[self._training.schedule]] * (self._training.schedule != "constant")
            timers += [correct_moments] * (self._optimiser.moments == 2)
            plan.by_rows(
                lambda rows: [] if rows.number else [k(state.dials_address, state.clock_address) for k in timers]
            )
            penalties = bool(self._training.l1 or self._training.l2)
            network.backward(
                plan, Update(self._optimiser, *buffers, network.gradient_scratch, penalties, whole, ends_batch)
            )
            self._programs[key] = plan.program()
        return self._programs[key]

    @property
    def _clock(self) -> np.ndarray:
        return self.network.state.clock

    @property
    def step(self) -> int:
        return int(self._clock[at.STEP])

    @property
    def epoch(self) -> int:
        return int(self._clock[at.EPOCH])

    @property
    def row(self) -> int:
        return int(self._clock[at.BATCH_START])

    @property
    def batch(self) -> int:
        return int(self._clock[at.BATCH])

    @property
    def smoothing(self) -> float:
        return self.blueprint.smoothing(self._training)

    def learning_rate(self) -> float:
        """For the next step."""
        state = self.network.state
        SCHEDULES[self._training.schedule].run(state.dials_address, state.clock_address)
        return float(state.dials[at.RATE])

    def weights(self) -> Arrays:
        return self.parameters.unpack(self.parameters.values)

    def set_weights(self, weights: Arrays) -> None:
        self.parameters.pack(weights, self.parameters.values)

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(
            self.step, self.epoch, self.row, self.weights(), [*map(self.parameters.unpack, self._moments)]
        )

    def restore(self, checkpoint: Checkpoint) -> None:
        """Without moments, the optimiser starts afresh."""
        if not 0 <= checkpoint.row < len(self.feed):
            raise ValueError(f"Row {checkpoint.row} lies outside the data.")
        for buffer in (self.parameters.values, *self._moments):
            buffer[:] = 0
        self.set_weights(checkpoint.weights)
        for arrays, buffer in zip(checkpoint.moments, self._moments, strict=False):
            self.parameters.pack(arrays, buffer)
        self._move_to(checkpoint.step, checkpoint.epoch, checkpoint.row)

    def _move_to(self, step: int, epoch: int, row: int) -> None:
        """Go to the start of a batch, dropping any part of one that is under way."""
        self._clock[[*_WHERE, at.POSITION]] = step, epoch, row, row
        self._gradient[:] = 0
        if self.batch == len(self.feed):
            self.feed.order.sort()
        self._clock[at.SHUFFLED] = -1
