"""A long job's button and progress. The job carries on while its tab is hidden, and ends when the window closes."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from playground.analysis.trials import Stopped
from playground.errors import InputError
from playground.ui import theme
from playground.ui.controls.widgets import button, column, label, row, set_kind
from playground.ui.state.background import explaining
from playground.ui.state.workspace import Workspace

PAINT_SECONDS = 0.12


@dataclass(frozen=True)
class Progress:
    share: float
    text: str
    result: Any = None


Work = Callable[[Stopped], Iterator[Progress]]


class JobControl(QWidget):
    """`plan` gives the work, which must touch no widget, or raises an InputError that says what to change first."""

    advanced = Signal(object)  # the latest result
    busy_changed = Signal(bool)

    def __init__(self, workspace: Workspace, verb: str, help: str, plan: Callable[[], Work]) -> None:
        super().__init__()
        self._workspace, self._verb, self._plan = workspace, verb, plan
        self._begun, self._stop = threading.Event(), threading.Event()
        self._latest: deque[Progress] = deque(maxlen=1)
        self._painted_at = 0.0
        self._paint_done = threading.Event()
        self._paint_done.set()
        self.busy = False
        self.button = button(verb, help, self._click, "play", "primary")
        self.button.setMinimumWidth(self.button.fontMetrics().horizontalAdvance(verb) + 60)
        self.status = label(kind="caption", wrap=True)
        self.status.setAccessibleName(f"{verb}: status")
        self._bar = QProgressBar(maximum=1000, textVisible=False)
        self._bar.setAccessibleName(f"{verb}: progress")
        self.setLayout(row(self.button, (column(self.status, self._bar, gap=3), 1), gap=theme.GAP))
        self._set_busy(False)
        workspace.ticked.connect(self._catch_up)

    def say(self, text: str, fault: bool = False) -> None:
        set_kind(self.status, "error" if fault else "caption")
        self.status.setText(text)

    def _click(self) -> None:
        if self.busy:
            self._stop.set()
            if not self._begun.is_set():
                self._workspace.bench.cancel(self)
                self._ended(None)
            return
        try:
            work = self._plan()
        except InputError as error:
            self.say(str(error), fault=True)
            return
        begun, stop = self._begun, self._stop = threading.Event(), threading.Event()
        bench, latest, paint_done = self._workspace.bench, self._latest, self._paint_done

        def stopped() -> bool:
            paint_done.wait(PAINT_SECONDS)  # a paint that had to share the interpreter would take several times as long
            return stop.is_set() or bench.closed

        def carry_out() -> None:
            begun.set()
            latest.append(Progress(0, "Starting…"))
            latest.extend(work(stopped))

        self.say("Waiting for an earlier job to end…")
        self._bar.setValue(0)
        self._set_busy(True)
        bench.submit(self, carry_out, self._ended, explaining(self._failed))

    def _catch_up(self) -> None:
        if self._latest and self.isVisible() and time.perf_counter() > self._painted_at + PAINT_SECONDS:
            self._paint()

    def _paint(self) -> None:
        if self._latest:
            progress = self._latest.pop()
            self._paint_done.clear()
            QTimer.singleShot(1, self, self._paint_done.set)
            self.say(progress.text)
            self._bar.setValue(int(1000 * progress.share))
            if progress.result is not None:
                self.advanced.emit(progress.result)
            self._painted_at = time.perf_counter()

    def _ended(self, _: None) -> None:
        self._paint()
        if self._stop.is_set():
            self.say(f"Stopped. {self.status.text()}" if self._bar.value() else "Stopped.")
        self._set_busy(False)

    def _failed(self, message: str) -> None:
        self._ended(None)
        self.say(message, fault=True)

    def _set_busy(self, busy: bool) -> None:
        self.busy = busy
        self.button.setText(f" {'Stop' if busy else self._verb}")
        theme.set_icon(self.button, "stop" if busy else "play", "white")
        self._bar.setVisible(busy)
        self.busy_changed.emit(busy)
