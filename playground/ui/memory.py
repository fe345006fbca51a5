"""Frees memory at times of our choosing, and gives it back to the system."""

import ctypes
import gc
import sys

from PySide6.QtCore import QObject, QTimer

from playground.ui.workspace import Workspace

INTERVAL = 100  # milliseconds between collections; the compiler makes so much garbage that rarer ones would stall
DELAY = 3000  # milliseconds after a change, by when the workers have let go of what it replaced


class Collector(QObject):
    """Collects garbage on the GUI thread. Left to itself, Python may free Qt's objects on a worker, and crash."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._starting = True
        timer = QTimer(self, interval=INTERVAL)
        timer.timeout.connect(self._collect)
        timer.start()
        self._later = QTimer(self, singleShot=True, interval=DELAY)
        self._later.timeout.connect(self._give_back)
        workspace.changed.connect(lambda: self._later.isActive() or self._later.start())
        gc.freeze()  # what has been imported is here to stay, and looking through it takes a tenth of a second

    def _collect(self) -> None:
        if self._starting and self._workspace.engine_progress is None:
            self._starting = False
            gc.collect(0)
            gc.freeze()  # so is the engine
        due = [count > most for count, most in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(2 if due[2] and not self._starting else 1 if due[1] else 0)

    def _give_back(self) -> None:
        """Linux's allocator would keep what old runs and data sets took."""
        if not self._starting:
            gc.collect()
        if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
            self._workspace.loader.submit(self, lambda: trim(0), lambda _: None)
