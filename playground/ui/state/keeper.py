"""Keeps every run that the window trains, whether or not anything is showing them."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QTimer, Signal

from playground.errors import InputError
from playground.files.kept_runs import KeptRun, PartName, RunStore
from playground.ui.state.background import explaining
from playground.ui.state.history import RunSlot
from playground.ui.state.trainer import Frame

if TYPE_CHECKING:
    from playground.ui.state.workspace import Workspace

CALM = 300  # milliseconds that a run must stand still before it is written
PARTS: dict[str, PartName] = {"Training": "train", "Validation": "validation", "Test": "test"}


@dataclass
class Followed:
    """How far a run had come when it was last noted."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    reached: tuple[int, bool] = (0, False)  # its step, and whether it had diverged
    scores: int = 0


class Keeper(QObject):
    """The store is touched only by the workspace's loader, and read only once `refresh` has been called."""

    changed = Signal()
    failed = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.runs: list[KeptRun] | None = None
        self._workspace, self._store = workspace, RunStore()
        self._listing = False
        self._followed: WeakKeyDictionary[RunSlot, Followed] = WeakKeyDictionary()
        self._noted: tuple[Followed, Frame] | None = None  # and not yet sent to the store
        self._unwritten: dict[str, KeptRun] = {}  # sent, but not yet there
        self._calm = QTimer(self, singleShot=True, interval=CALM)
        self._calm.timeout.connect(self._send)

    def follow(self, slot: RunSlot, frame: Frame) -> None:
        """Only training counts: editing a setting after the end, or undoing back to a run, rewrites nothing."""
        snapshot = frame.snapshot
        if self._noted and self._noted[0] is not self._followed.get(slot):
            self._send()
        if snapshot and slot.seconds:
            followed = self._followed.get(slot) or self._followed.setdefault(slot, Followed())
            reached = (snapshot.step, snapshot.status == "diverged")
            if reached != followed.reached or len(frame.scores) > followed.scores:
                followed.reached, followed.scores, self._noted = reached, len(frame.scores), (followed, frame)
        if frame.playing:
            self._calm.stop()
        elif self._noted:
            self._calm.start()

    def keep(self, run: KeptRun) -> None:
        """Any thread may call this."""
        self._unwritten[run.id] = run
        self._order(partial(self._write, run.id))

    def rename(self, run: KeptRun, name: str) -> None:
        self._order(partial(self._store.rename, run.id, name))

    def delete(self, run: KeptRun) -> None:
        self._order(partial(self._store.delete, run.id))

    def refresh(self) -> None:
        """Another window may have added runs."""
        self._listing = True
        self._order(lambda: None)

    def close(self) -> None:
        """The loader is about to drop its jobs, so what is left is written here and now."""
        self._send()
        for run in list(self._unwritten.values()):
            with suppress(InputError):  # there is nobody left to tell
                RunStore(self._store.folder).keep(run)

    def _send(self) -> None:
        self._calm.stop()
        if self._noted:
            (followed, frame), self._noted = self._noted, None
            assert frame.snapshot
            scores = {PARTS[name]: each for name, each in frame.scores.items()}
            self.keep(KeptRun.of(frame.snapshot, scores, id=followed.id))

    def _write(self, id: str) -> None:
        if run := self._unwritten.get(id):
            self._store.keep(run)
            if self._unwritten.get(id) is run:
                del self._unwritten[id]

    def _order(self, change: Callable[[], None]) -> None:
        def work() -> list[KeptRun] | None:
            change()
            return self._store.runs() if self._listing else None

        self._workspace.loader.submit(object(), work, self._listed, explaining(self.failed.emit))

    def _listed(self, runs: list[KeptRun] | None) -> None:
        if runs is not None and runs != self.runs:
            self.runs = runs
            self.changed.emit()
