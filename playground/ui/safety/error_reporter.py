"""Errors that nothing expected, from any slot or thread, shown without stopping the window."""

import platform
import sys
import threading
import time
import traceback
from functools import partial
from importlib.metadata import version
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication

from playground.errors import InputError, in_words
from playground.ui.toast import Offer, Toast

QUIET_SECONDS = 30  # that a fault must stay away before it is shown again; one in a view comes with every frame


class ErrorReporter(QObject):
    _happened = Signal(str, str)

    def __init__(self, toast: Toast) -> None:
        super().__init__(toast)
        self._toast = toast
        self._last_seen: dict[object, float] = {}
        # Queued, as an error may come from another thread, or from the middle of painting.
        self._happened.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def watch(self) -> None:
        sys.excepthook = self._note
        threading.excepthook = lambda hook: self._note(hook.exc_type, hook.exc_value or hook.exc_type(), None)

    def _note(self, kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        fault, now = (kind, *places[-1:]), time.monotonic()
        last, self._last_seen[fault] = self._last_seen.get(fault), now
        if last is None or now - last > QUIET_SECONDS:
            details = "" if isinstance(error, InputError | MemoryError) else "".join(traceback.format_exception(error))
            self._happened.emit(in_words(error), details)

    def _show(self, message: str, details: str) -> None:
        if not details:
            self._toast.warn(message)
            return
        print(details, end="", file=sys.stderr)
        offer = Offer("Copy the details", "For a report of the fault.", partial(_copy, details))
        self._toast.warn(f"{message} You can carry on.", offer)


def _copy(details: str) -> None:
    versions = f"Playground {version('playground')}, Python {platform.python_version()}, {platform.platform()}"
    QGuiApplication.clipboard().setText(f"{versions}\n\n{details}")
