"""Gives freed memory back to the system. Linux's allocator would keep what old runs and data sets took."""

import ctypes
import sys

from PySide6.QtCore import QTimer

from playground.ui.workspace import Workspace

DELAY = 3000  # milliseconds after a change, by when the workers have let go of what it replaced


def release_memory_after_changes(workspace: Workspace) -> None:
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        timer = QTimer(workspace, singleShot=True, interval=DELAY)
        timer.timeout.connect(lambda: workspace.loader.submit(timer, lambda: trim(0), lambda _: None))
        workspace.changed.connect(lambda: timer.isActive() or timer.start())
