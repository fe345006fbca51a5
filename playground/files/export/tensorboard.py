"""TensorBoard event files: a run's curves, and histograms of its weights."""

import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from playground.errors import InputError
from playground.model import Model
from playground.run import Run

ENTRIES = 40  # over a run
BINS = 30
FLUSH_SECONDS = 2


class EventLog:
    """Steps are training steps. A folder that already holds a run keeps it, and this one goes in a subfolder."""

    def __init__(self, folder: Path) -> None:
        from tensorboardX.event_file_writer import EventsWriter  # SummaryWriter's thread would hide a full disk

        places = itertools.chain([folder], (folder / f"run-{number}" for number in itertools.count(2)))
        self.folder = folder
        with self._explaining():
            self.folder = next(place for place in places if not any(place.glob("*tfevents*")))
            self.folder.mkdir(parents=True, exist_ok=True)
            self._writer = EventsWriter(str(self.folder.resolve() / "events"))
        self._flushed = time.monotonic()
        self._written = {"train": -1.0, "validation": -1.0}  # up to which epoch
        self._step: int | None = None  # of the last entry

    def add_curves(self, model: Model, steps_per_epoch: float) -> None:
        score = "accuracy" if model.classes else "rmse"
        for part, written in self._written.items():
            curve = getattr(model.history, part)
            for epoch, cost, value, _ in curve.points[curve.epochs > written] if curve else ():
                step = math.floor(epoch * steps_per_epoch + 1e-6)
                self._add(f"cost/{part}", cost, step)
                self._add(f"{score}/{part}", value, step)
                self._written[part] = epoch

    def add_histograms(self, model: Model) -> None:
        for key, array in model.weights.items():
            index, name = key.split(".")
            layer = "output" if int(index) == len(model.experiment.layers) else f"layer{int(index) + 1}"
            values = array[np.isfinite(array)].astype(np.float64)
            if values.size:
                reach = max(abs(values).max(), 1e-6)
                edges = np.linspace(-reach, reach, BINS + 1)
                self._add(f"{layer}/{name}", values, model.record.step, edges)

    def follow(self, run: Run, ending: bool = False) -> int:
        """Make an entry if one is due, and return the step at which the next will be."""
        gap = max(1, run.end_epoch * run.steps_per_epoch // ENTRIES)
        if self._step is None or run.step >= self._step + (1 if ending else gap):
            snapshot, self._step = run.snapshot(), run.step
            self.add_curves(snapshot.model, run.steps_per_epoch)
            self.add_histograms(snapshot.model)
            self._add("learning_rate", snapshot.learning_rate, run.step)
        return self._step + gap

    def close(self) -> None:
        with self._explaining():
            self._writer.close()

    def _add(self, tag: str, values: float | np.ndarray, step: int, edges: np.ndarray | None = None) -> None:
        from tensorboardX.proto.event_pb2 import Event
        from tensorboardX.summary import histogram, scalar

        summary = scalar(tag, values) if edges is None else histogram(tag, values, edges)
        with self._explaining():
            self._writer.write_event(Event(summary=summary, step=step, wall_time=time.time()))
            if time.monotonic() > self._flushed + FLUSH_SECONDS:
                self._writer.flush()
                self._flushed = time.monotonic()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"Could not write TensorBoard files in {self.folder}: {error.strerror}.") from None


@contextmanager
def following(run: Run, folder: Path | None) -> Iterator[Callable[[], int | None]]:
    """Logs a run, if there is a folder. Call what it gives before each turn, for the step not to advance beyond."""
    if folder is None:
        yield lambda: None
        return
    log = EventLog(folder)
    try:
        yield lambda: log.follow(run)
        log.follow(run, ending=True)
    finally:
        log.close()


def write_events(model: Model, folder: Path, earlier: Sequence[Model] = ()) -> Path:
    """For a run that is over, with histograms of some `earlier` moments too. Returns the folder that was used."""
    log, last = EventLog(folder), model.record.step
    try:
        log.add_curves(model, last / (model.history.train.epochs.max(initial=0) or 1))
        earlier = [moment for moment in earlier if moment.record.step < last]
        for moment in [*earlier[:: 1 + len(earlier) // ENTRIES], model]:
            log.add_histograms(moment)
    finally:
        log.close()
    return log.folder
