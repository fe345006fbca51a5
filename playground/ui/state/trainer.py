"""The worker thread that owns the run. The window sends it orders and pulls its latest frame."""

import queue
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from playground.data import Dataset, Part
from playground.errors import InputError, in_words
from playground.experiment import Experiment
from playground.model import Model
from playground.run import Run, Scores, Snapshot, Status
from playground.run.altering import repainted
from playground.ui.state.history import RunSlot
from playground.ui.state.pace import Pace

FRAME_SECONDS = 1 / 30
HEAVY_FRAME_SECONDS = 1 / 16  # a heavy network needs the cores that painting would take
HEAVY_PARAMETERS = 5_000

Stride = Literal["batch", "epoch"]


@dataclass(frozen=True)
class Subject:
    """What the window wants trained."""

    generation: int
    slot: RunSlot
    experiment: Experiment
    dataset: Dataset | None  # None while it loads, if it is gone, or if the stack cannot work on it


@dataclass(frozen=True)
class Frame:
    """The state of the run at one moment."""

    generation: int
    snapshot: Snapshot | None = None
    playing: bool = False  # or waiting to, until the engine and the data are ready
    flat_out: bool = False  # training wants all the time that it can get
    seconds_left: float | None = None
    scores: Mapping[str, Scores] = field(default_factory=dict)  # by part, once the run has ended
    trouble: str = ""


def parts_of(dataset: Dataset) -> dict[str, Part]:
    parts = {"Training": dataset.train, "Validation": dataset.validation, "Test": dataset.test}
    return {name: part for name, part in parts.items() if part}


def _snapshot_of(model: Model) -> Snapshot:
    """Of a model that cannot be trained just now."""
    record, training = model.record, model.experiment.training
    end = record.end_epoch or training.epochs
    status: Status = "stopped early" if record.stopped_early else "ready" if record.epoch < end else "finished"
    epoch = float(record.history.train.epochs.max(initial=record.epoch))
    progress = record.step, epoch, end, status, training.learning_rate, record.train_seconds
    return Snapshot(*progress, model, record.history.train, record.history.validation)


class Trainer:
    """The public methods are for the GUI thread, and return at once. All else happens in the worker."""

    def __init__(self, subject: Subject) -> None:
        self.frame = Frame(subject.generation)
        self._subject = subject
        self._orders: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._run: Run | None = None
        self._pace = Pace()
        self._engine_ready = self._playing = self._flat_out = self._closed = False
        self._starting = False  # the pace, and perhaps the run's end, must be set before the next step
        self._strides: deque[Stride] = deque()
        self._stride_end: int | None = None
        self._scores: dict[str, Scores] = {}
        self._scoring: tuple[object, str, Iterator[Scores | None]] | None = None  # under way, to add to those
        self._trouble = ""
        self._published = 0.0
        self._published_step = 0
        self.worker = threading.Thread(target=self._serve, name="trainer", daemon=True)
        self.worker.start()

    def follow(self, subject: Subject) -> None:
        self._orders.put(lambda: self._follow(subject))

    def engine_is_ready(self) -> None:
        self._orders.put(lambda: setattr(self, "_engine_ready", True))

    def play(self, playing: bool) -> None:
        self._orders.put(lambda: self._play(playing))

    def step(self, stride: Stride) -> None:
        self._orders.put(lambda: self._step(stride))

    def set_pace(self, seconds: float | None) -> None:
        self._orders.put(lambda: self._set_pace(seconds))

    def model(self, slot: RunSlot) -> Future[tuple[Model | None, float]]:
        """All that resuming needs, and the slot's training time up to that moment."""
        future: Future[tuple[Model | None, float]] = Future()

        def fetch() -> None:
            try:
                model = self._run.model() if self._run and slot is self._subject.slot else slot.model
                future.set_result((model, slot.seconds))
            except Exception as error:
                future.set_exception(error)

        self._orders.put(fetch)
        return future

    def fork(self, slot: RunSlot, alter: Callable[[Snapshot], Snapshot]) -> None:
        """Fill a new slot with the run as it stands when this order arrives, altered."""

        def fill() -> None:
            if self._run:
                moment = alter(self._run.moment())
                slot.moment, slot.model = moment, moment.model

        self._orders.put(fill)

    def close(self) -> None:
        self._orders.put(lambda: setattr(self, "_closed", True))

    def _follow(self, subject: Subject) -> None:
        before, self._subject, self._trouble = self._subject, subject, ""
        if subject.slot is not before.slot:
            self._strides.clear()
            self._stride_end = None
        if self._run and subject.slot is before.slot and subject.dataset is before.dataset:
            self._run.apply(subject.experiment)
            self._restart_pace(self._run)
        elif self._run:
            self._put_aside(before.slot)

    def _put_aside(self, slot: RunSlot) -> None:
        run, self._run, self._scores = self._run, None, {}
        if run and run.step:
            moment = run.moment()
            slot.moment, slot.model = moment, moment.model

    def _play(self, playing: bool) -> None:
        self._playing = self._starting = playing
        self._strides.clear()
        self._stride_end = None

    def _step(self, stride: Stride) -> None:
        self._playing = self._starting = False
        self._strides.append(stride)

    def _set_pace(self, seconds: float | None) -> None:
        self._pace.seconds = seconds
        if self._run:
            self._restart_pace(self._run)

    def _restart_pace(self, run: Run) -> None:
        self._pace.start(time.perf_counter(), run.step, self._subject.experiment.training.epochs * run.steps_per_epoch)

    def _serve(self) -> None:
        rest: float | None = None
        while not self._closed:
            try:
                ordered = self._obey(rest)
                rest = None if self._closed else self._turn(ordered)
            except Exception as error:
                if not isinstance(error, InputError):
                    sys.excepthook(*sys.exc_info())
                with suppress(Exception):  # what has been learned is kept, if it can be
                    self._put_aside(self._subject.slot)
                self._run, self._playing, rest = None, False, None
                self._trouble = in_words(error)
                self._publish()

    def _obey(self, patience: float | None) -> bool:
        """Wait this long for an order, carry out all that there are, and say whether there were any."""
        try:
            self._orders.get(timeout=patience)()
        except queue.Empty:
            return False
        while not self._orders.empty():
            self._orders.get()()
        return True

    def _turn(self, ordered: bool) -> float | None:
        """Do a little work, and return how long to rest; None is until the next order."""
        if self._run is None and self._engine_ready and self._subject.dataset and not self._trouble:
            self._run = self._begin(self._subject.dataset)
        if ordered:
            self._publish()
        if (run := self._run) is None:
            return None
        if self._playing:
            return self._play_on(run)
        if self._strides or self._stride_end is not None:
            self._stride_on(run)
            return 0
        return 0 if self._score_a_part(run) else None

    def _begin(self, dataset: Dataset) -> Run:
        slot, experiment = self._subject.slot, self._subject.experiment
        if slot.model and slot.model.experiment.data != experiment.data:
            run = Run.from_moment(repainted(slot.moment or _snapshot_of(slot.model), experiment.data, dataset), dataset)
        elif slot.moment:
            run = Run.from_moment(slot.moment, dataset)
        else:
            run = Run(slot.model.experiment if slot.model else experiment, dataset, slot.model, timeline=True)
        run.apply(experiment)
        self._restart_pace(run)
        return run

    def _play_on(self, run: Run) -> float:
        if self._starting:
            self._starting = False
            self._make_room(run, self._subject.experiment.training.epochs)
            self._restart_pace(run)
        due = self._pace.due(time.perf_counter())
        if run.status == "ready" and (due is None or due > run.step):
            self._advance(run, due)
        self._flat_out = due is None or run.step < due
        self._playing = run.status == "ready"
        if not self._playing or (run.step != self._published_step and (not self._flat_out or self._frame_is_due())):
            self._publish()
        return 0 if self._flat_out else FRAME_SECONDS * 0.8

    def _stride_on(self, run: Run) -> None:
        if self._stride_end is None:
            self._make_room(run, 1)
            self._stride_end = run.step + (1 if self._strides.popleft() == "batch" else run.steps_to_epoch_end)
        if run.status == "ready":
            self._advance(run, self._stride_end)
        if run.step >= self._stride_end or run.status != "ready":
            self._stride_end = None
        if self._stride_end is None or self._frame_is_due():
            self._publish()

    def _make_room(self, run: Run, epochs: int) -> None:
        if run.status in ("finished", "stopped early"):
            run.train_on(max(epochs, 1))

    def _advance(self, run: Run, until_step: int | None) -> None:
        began = time.perf_counter()
        run.advance(until_step)
        self._subject.slot.seconds += time.perf_counter() - began
        self._scores = {}

    def _score_a_part(self, run: Run) -> bool:
        """A little at a time, and the largest part last, so that orders are not kept waiting."""
        if run.status not in ("finished", "stopped early"):
            return False
        if self._scoring is None or self._scoring[0] is not self._scores:  # they are replaced whenever they lapse
            assert self._subject.dataset
            parts = {name: part for name, part in parts_of(self._subject.dataset).items() if name not in self._scores}
            if not parts:
                return False
            name = min(parts, key=lambda name: len(parts[name]))
            self._scoring = self._scores, name, run.scoring(parts[name])
        _, name, turns = self._scoring
        if scores := next(turns):
            self._scores, self._scoring = {**self._scores, name: scores}, None
            self._publish()
        return True

    def _frame_is_due(self) -> bool:
        snapshot = self.frame.snapshot
        heavy = snapshot and snapshot.model.blueprint.parameters > HEAVY_PARAMETERS
        # A call to `advance` lasts a good part of a frame, so a frame that is nearly due is due.
        return time.perf_counter() - self._published > (HEAVY_FRAME_SECONDS if heavy else FRAME_SECONDS) - 0.015

    def _publish(self) -> None:
        run, slot, now = self._run, self._subject.slot, time.perf_counter()
        snapshot = run.snapshot() if run else slot.moment or (_snapshot_of(slot.model) if slot.model else None)
        self._published, self._published_step = now, run.step if run else 0
        self.frame = Frame(
            self._subject.generation,
            snapshot,
            self._playing,
            flat_out=self._playing and self._flat_out,
            seconds_left=self._pace.seconds_left(now, run.step, run.steps_left) if run and self._playing else None,
            scores=self._scores if run and run.status != "ready" else {},
            trouble=self._trouble,
        )
