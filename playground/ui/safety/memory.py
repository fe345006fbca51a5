"""Frees memory at times of our choosing, and gives it back to the system."""

import ctypes
import gc
import sys

from PySide6.QtCore import QObject, QTimer

from playground.ui.state.workspace import Workspace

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
        gc.freeze()  # what has been imported is here to stay, and looking through it takes a tenth of a second

    def _collect(self) -> None:
        if self._starting and self._workspace.engine_progress is None:
            self._starting = False
            gc.collect(0)
            gc.freeze()  # so is the engine
        due = [count > most for count, most in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(2 if due[2] and not self._starting else 1 if due[1] else 0)


def release_memory_after_changes(workspace: Workspace) -> None:
    """Linux's allocator would keep what old runs and data sets took."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        timer = QTimer(workspace, singleShot=True, interval=DELAY)
        timer.timeout.connect(lambda: workspace.loader.submit(timer, lambda: trim(0), lambda _: None))
        workspace.changed.connect(lambda: timer.isActive() or timer.start())
