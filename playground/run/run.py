"""The one way to train: the window, the command line and the Python API all drive a `Run`."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace

from playground import engine
from playground.data import Dataset, Part
from playground.engine.checkpoint import Arrays, Checkpoint
from playground.errors import InputError
from playground.experiment import Experiment, draw_up
from playground.experiment.training import MAX_EPOCHS
from playground.model import Best, Model, Record
from playground.model.record import Change
from playground.run.changes import changes_between
from playground.run.scores import Scores
from playground.run.snapshot import Snapshot, Status
from playground.run.timeline import Timeline

TURN_SECONDS = 0.02


class Run:
    """For one thread at a time. How it is paced, paused or watched changes no bit of the weights."""

    def __init__(
        self,
        experiment: Experiment,
        dataset: Dataset,
        resumed: Model | None = None,
        curves: bool = True,
        threads: int | None = None,
        timeline: bool = False,
    ) -> None:
        """Without `curves`, it looks at itself only often enough to notice divergence.

        With a `timeline`, its snapshots carry earlier moments to go back to.
        """
        self.experiment, self.dataset = experiment, dataset
        self.blueprint = draw_up(experiment, dataset.task).checked()
        engine.prepare()
        from playground.run.recorder import Recorder  # imports Numba, which takes a while

        self._recorder = Recorder(self.blueprint, experiment, dataset, curves, threads)
        self._trainer = self._recorder.trainer
        self.end_epoch = self._planned_epochs = experiment.training.epochs
        self.train_seconds = 0.0  # in the training loop alone
        self._stop: Status | None = None
        self._best: Best | None = None
        self._changes: tuple[Change, ...] = ()
        self._trained_as = experiment  # the settings of the last step
        self._steered = True  # since the last step, so that no moment kept so far leads to the next
        self._timeline = Timeline(self._recorder.cycles_per_epoch) if timeline else None
        if resumed:
            self._take_over(resumed)
        self._recorder.begin(resumed.history if resumed else None)
        self._safe = self._trainer.checkpoint()

    @classmethod
    def from_moment(cls, moment: Snapshot, dataset: Dataset) -> Run:
        """Carry on from one of a timeline's moments, or from `Run.moment`. Left alone, it repeats what followed."""
        run = cls(moment.model.experiment, dataset, moment.model)
        run.end_epoch = moment.end_epoch
        run._stop = moment.status if moment.status in ("stopped early", "diverged") else None
        run._timeline = Timeline(run._recorder.cycles_per_epoch, moment.timeline)
        return run

    def _take_over(self, model: Model) -> None:
        record = model.record
        if model.encoding != self.dataset.encoding or record.row >= len(self.dataset.train):
            raise InputError(f"{self.dataset.title} has changed since this model was trained on it.")
        self._planned_epochs, self.train_seconds, self._best = record.planned_epochs, record.train_seconds, record.best
        self._changes = record.changes
        if self.experiment.training.epochs == model.experiment.training.epochs:
            self.end_epoch = record.end_epoch or self.end_epoch
        if record.stopped_early and self.experiment.training == model.experiment.training:
            self._stop = "stopped early"
        self._trainer.restore(Checkpoint(record.step, record.epoch, record.row, model.weights, record.moments))
        self._trainer.apply(self.experiment, self._planned_epochs)

    # ---- Where it stands

    @property
    def step(self) -> int:
        return self._trainer.step

    @property
    def epoch(self) -> float:
        return self._recorder.epoch

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(len(self.dataset.train) / self._trainer.batch)

    @property
    def steps_to_epoch_end(self) -> int:
        return math.ceil((len(self.dataset.train) - self._trainer.row) / self._trainer.batch)

    @property
    def steps_left(self) -> int:
        epochs = self.end_epoch - self._trainer.epoch
        return 0 if self._stop or epochs <= 0 else self.steps_to_epoch_end + (epochs - 1) * self.steps_per_epoch

    @property
    def status(self) -> Status:
        return self._stop or ("ready" if self._trainer.epoch < self.end_epoch else "finished")

    # ---- Training

    def advance(self, until_step: int | None = None) -> None:
        """Train for a turn of about 20 ms, or less on reaching `until_step` or the end."""
        deadline = time.perf_counter() + TURN_SECONDS
        while (steps := self.steps_left if until_step is None else min(self.steps_left, until_step - self.step)) > 0:
            if (seconds := deadline - time.perf_counter()) <= 0:
                return
            if self._steered:
                self._note_steering()
            watching = self.experiment.training.early_stopping != "off"
            steps = min(steps, self._steps_to_point, self.steps_to_epoch_end if watching else steps)
            epoch = self._trainer.epoch
            if steps > 0:
                self.train_seconds += self._trainer.train_some(steps, seconds)
            if at_point := self._steps_to_point <= 0 or self.status == "finished":
                more_to_come = self.status == "ready" and self.step != until_step and not watching
                if more_to_come and not self._recorder.ready_to_record():
                    continue  # so that a pause need not wait for a whole validation
                self._record()
            if watching and self._trainer.epoch > epoch and not self._stop:
                self._watch_validation()
            if at_point and self._timeline and self.status == "ready":
                self._offer_moment(self._timeline)

    def finish(self) -> None:
        while self.status == "ready":
            self.advance()

    @property
    def _steps_to_point(self) -> int:
        return self._recorder.steps_to_point(self.end_epoch * self.steps_per_epoch)

    def _record(self) -> None:
        final = self.status != "ready"
        match self._recorder.record(self.train_seconds, final):
            case "checked":
                self._safe = self._trainer.checkpoint()
                if self._recorder.exploded(final):
                    self._stop = "diverged"
            case "diverged":
                self._trainer.restore(self._safe)
                self._recorder.rewind()
                self._stop = "diverged"
                if self._timeline:
                    self._timeline.forget_after(self.step)
                self._changes = tuple(change for change in self._changes if change.epoch <= self.epoch)

    def _note_steering(self) -> None:
        """Only when a step follows, so that a setting that is changed and changed back leaves no mark."""
        if self.step:
            self._changes += tuple(changes_between(self._trained_as, self.experiment, self.epoch))
        self._trained_as, self._steered = self.experiment, False
        if self._timeline:
            self._timeline.add(self._moment(self._trainer.checkpoint()))

    def _offer_moment(self, timeline: Timeline) -> None:
        copied = self._safe.step == self.step
        if timeline.wants(self.epoch, copied):
            timeline.add(self._moment(self._safe if copied else self._trainer.checkpoint()))

    def _watch_validation(self) -> None:
        assert self.dataset.validation and self.experiment.training.early_stopping != "off"
        cost, epoch = self.scores(self.dataset.validation).cost, self._trainer.epoch
        if math.isfinite(cost) and (self._best is None or cost < self._best.cost):
            self._best = Best(epoch, cost, self._trainer.weights())
        if (
            self._best
            and self.status == "ready"
            and epoch - self._best.epoch >= self.experiment.training.early_stopping
        ):
            self._stop = "stopped early"
            self._record()
        if self._best and self.status != "ready":
            self._trainer.set_weights(self._best.weights)

    def train_on(self, epochs: int) -> None:
        """Move the end this many epochs on from now."""
        self.end_epoch = min(self._trainer.epoch + epochs, MAX_EPOCHS)
        self._stop, self._steered = None, True
        self._best = self._best and replace(self._best, epoch=self._trainer.epoch)  # patience starts again

    def apply(self, experiment: Experiment) -> None:
        """Take on new live settings."""
        if experiment.structure() != self.experiment.structure():
            raise ValueError("This change needs a new run.")
        draw_up(experiment, self.dataset.task).checked()
        if experiment == self.experiment:
            return
        self._record()
        if experiment.training.epochs != self.experiment.training.epochs:
            self.end_epoch = self._planned_epochs = experiment.training.epochs
        if experiment.training.early_stopping == "off":
            self._best = None
        if self._stop == "diverged" or not self._best:
            self._stop = None
        self.experiment, self._steered = experiment, True
        self._trainer.apply(experiment, self._planned_epochs)

    # ---- Looking at it

    def scores(self, part: Part) -> Scores:
        return self._recorder.scores(part)

    def scoring(self, part: Part) -> Iterator[Scores | None]:
        """For a caller that must not wait: each turn is short, and the last gives the scores."""
        return self._recorder.scoring(part)

    def snapshot(self) -> Snapshot:
        """For looking at. Its own model lacks the optimiser's state."""
        return self._with_timeline(self._snapshot(self._trainer.weights(), (), None, showing=True))

    def moment(self) -> Snapshot:
        """With all that carrying on needs."""
        return self._with_timeline(self._moment(self._trainer.checkpoint()))

    def model(self) -> Model:
        """With all that resuming needs."""
        return self.moment().model

    def _with_timeline(self, snapshot: Snapshot) -> Snapshot:
        return replace(snapshot, timeline=self._timeline.moments) if self._timeline else snapshot

    def _moment(self, checkpoint: Checkpoint) -> Snapshot:
        return self._snapshot(checkpoint.weights, tuple(checkpoint.moments), self._best)

    def _snapshot(
        self, weights: Arrays, optimiser: tuple[Arrays, ...], best: Best | None, showing: bool = False
    ) -> Snapshot:
        trainer, history = self._trainer, self._recorder.history_now(self.train_seconds, showing)
        record = Record(
            step=trainer.step,
            epoch=trainer.epoch,
            row=trainer.row,
            planned_epochs=self._planned_epochs,
            train_seconds=self.train_seconds,
            history=history,
            moments=optimiser,
            best=best,
            changes=self._changes,
            end_epoch=self.end_epoch,
            stopped_early=self._stop == "stopped early",
            fingerprint=self.dataset.fingerprint,
        )
        model = Model(self.experiment, self.dataset.encoding, weights, record)
        progress = self.step, self.epoch, self.end_epoch, self.status, trainer.learning_rate(), self.train_seconds
        return Snapshot(*progress, model, history.train, history.validation)
