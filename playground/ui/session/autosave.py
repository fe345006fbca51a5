"""Saves the session as it changes, on a thread of its own."""

import threading
import time
import uuid
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QTimer

from playground.errors import InputError, in_words
from playground.experiment import Experiment
from playground.files.sessions import Checkpoint, Layout, Session
from playground.model import Model
from playground.ui.panels.header.transport import PACES
from playground.ui.session.folders import SessionFolder, clear_out
from playground.ui.state.background import Background
from playground.ui.state.history import RunSlot
from playground.ui.window import Window

INTERVAL = 500  # milliseconds between checks for changes
SAFE_AFTER = 4  # checks with the data loaded, after which a restored session has done no harm
SOONEST, LATEST = 5, 60  # seconds between checkpoints of a run under way
TIME_SHARE = 0.01  # of a core goes to writing them, within those bounds
PATIENCE = 5  # seconds, for the trainer to hand its run over


@dataclass
class Written:
    """A run's file, and what that holds."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    state: object = None


Fetched = tuple[Written, object, Future[tuple[Model | None, float]]]


class Autosave(QObject):
    def __init__(
        self,
        window: Window,
        folder: SessionFolder,
        saved: Experiment,
        restored: Mapping[RunSlot, Checkpoint] | None = None,
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._folder, self._saved = window, window.workspace, folder, saved
        self._runs = WeakKeyDictionary(
            {slot: Written(run.id, _state(slot)) for slot, run in (restored or {}).items()},
        )
        self._written: Session | None = None
        self._next_checkpoint = 0.0
        self._checks = 0
        self._discarded: list[RunSlot] | None = None
        self._has_failed = self._closed = False
        self._writing = threading.Lock()
        self.writer = Background("autosave", self)
        self._timer = QTimer(self, interval=INTERVAL)
        self._timer.timeout.connect(self._check)
        self._timer.start()
        window.saver.changed.connect(self._note_saved)
        window.saver.abandoned.connect(self._discard)
        window.closing.connect(self._close)

    def _note_saved(self) -> None:
        if not self._window.saver.edited:
            self._saved = self._workspace.experiment

    def _discard(self, runs: list[RunSlot]) -> None:
        """What the user has chosen not to save does not come back; what it was made from does."""
        self._discarded = runs

    def _check(self) -> None:
        self._checks += not self._workspace.loading
        if self._checks == SAFE_AFTER:
            self._folder.survived()
        if self.writer.busy(self) or (self._has_failed and time.monotonic() < self._next_checkpoint):
            return
        resting = self._workspace.present.playing and time.monotonic() < self._next_checkpoint
        session, fetched = self._gather(resting)
        if fetched or session != self._written:
            self.writer.submit(self, partial(self._write, session, fetched), lambda _: None, self._failed)

    def _gather(self, resting: bool) -> tuple[Session, list[Fetched]]:
        """While `resting`, a run that has a checkpoint gets no newer one."""
        window, history = self._window, self._workspace.history
        entry, dataset, fetched = history.current, self._workspace.dataset, []

        def checkpoint(slot: RunSlot | None) -> Checkpoint | None:
            if slot is None or slot in (self._discarded or ()) or not (slot.seconds or slot.model):
                return None
            written = self._runs.setdefault(slot, Written())
            if written.state != (state := _state(slot)) and not (resting and written.state):
                fetched.append((written, state, self._workspace.trainer.model(slot)))
            return Checkpoint(id=written.id, unsaved_seconds=int(slot.seconds - slot.saved_seconds))

        self._note_saved()
        layout = Layout(
            geometry=bytes(window.saveGeometry().data()).hex(),
            tab=window.tabs.tabText(window.tabs.currentIndex()),
            pace=PACES[window.transport.pace.value()],
        )
        if self._discarded == []:
            return Session(experiment=self._saved, saved=self._saved, layout=layout), []
        session = Session(
            experiment=entry.experiment,
            saved=self._saved,
            fingerprint=dataset.fingerprint if dataset else "",
            own_layers=entry.own_layers,
            wants_starter=entry.wants_starter,
            unsaved=window.saver.edited or bool(history.worth_saving()),
            run=checkpoint(entry.slot),
            earlier_run=checkpoint(next((slot for slot in history.worth_saving() if slot is not entry.slot), None)),
            layout=layout,
        )
        kept = {run.id for run in (session.run, session.earlier_run) if run}
        self._runs = WeakKeyDictionary({slot: each for slot, each in self._runs.items() if each.id in kept})
        return session, fetched

    def _write(self, session: Session, fetched: list[Fetched], last: bool = False) -> None:
        with self._writing:
            if self._closed and not last:
                return
            place, began = self._folder.path, time.thread_time()
            self._folder.make()
            try:
                for written, state, future in fetched:
                    model, _ = future.result(PATIENCE)
                    if model and model.is_finite:
                        model.save(Checkpoint(id=written.id).path(place))
                    written.state = state
                    rest = (time.thread_time() - began) / TIME_SHARE  # waiting for the disk costs training nothing
                    self._next_checkpoint = time.monotonic() + min(max(rest, SOONEST), LATEST)
            finally:  # a disk with no room for the weights may have room for the rest
                runs = {"run": session.run, "earlier_run": session.earlier_run}
                missing = {key: None for key, run in runs.items() if run and not run.path(place).exists()}
                session.replace(**missing).write(place)
            if self._written is None:
                clear_out()
            self._written, self._has_failed = session, False

    def _failed(self, error: Exception) -> None:
        self._next_checkpoint = time.monotonic() + SOONEST
        if isinstance(error, TimeoutError):
            return  # the trainer is busy with one long step
        if not self._has_failed:
            cause = f"{self._folder.path}: {error.strerror}." if isinstance(error, OSError) else in_words(error)
            self._window.toast.warn(f"Your work may not come back after a restart, so save it yourself. {cause}")
        self._has_failed = True

    def _close(self) -> None:
        if self._closed:
            return
        self._closed = True
        self._timer.stop()
        self.writer.close()
        with suppress(InputError, OSError, MemoryError, TimeoutError):  # there is nobody left to tell
            self._write(*self._gather(resting=False), last=True)
        self._folder.survived()
        self._folder.release()


def _state(slot: RunSlot) -> object:
    """Changes whenever the run does."""
    return slot.seconds, id(slot.model)
