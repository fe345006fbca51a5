"""Work that would stall the window, done on another thread."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from playground.errors import InputError, in_words


class Unwanted(Exception):
    """Ends a job that has been cancelled, or is under way when the window closes."""


def reraise(error: Exception) -> None:
    raise error


def explaining(tell: Callable[[str], None]) -> Callable[[Exception], None]:
    """A job's `failed` that tells the user, and lets a fault of ours be reported as well."""

    def failed(error: Exception) -> None:
        tell(in_words(error))
        if not isinstance(error, InputError):
            raise error

    return failed


@dataclass(eq=False)
class Job:
    key: Hashable
    work: Callable[[], Any]
    done: Callable[[Any], None]
    failed: Callable[[Exception], None]
    seconds: float = 0  # how long the work took
    wanted: bool = True


class Background(QObject):
    """Does one job at a time, and hands each result back on the GUI thread.

    Jobs never pile up: a new one takes the place of any that is still waiting under the same key.
    """

    _finished = Signal(object, object, object)

    def __init__(self, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._changed = threading.Condition()
        self._waiting: dict[Hashable, Job] = {}
        self._started: list[Job] = []  # and not yet handed back
        self.closed = False
        self._finished.connect(self._hand_back, Qt.ConnectionType.QueuedConnection)
        self.worker = threading.Thread(target=self._serve, name=name, daemon=True)
        self.worker.start()

    def submit[Result](
        self,
        key: Hashable,
        work: Callable[[], Result],
        done: Callable[[Result], None],
        failed: Callable[[Exception], None] = reraise,
    ) -> Job:
        """`work` must touch no widget."""
        with self._changed:
            job = self._waiting[key] = Job(key, work, done, failed)
            self._changed.notify()
        return job

    @property
    def idle(self) -> bool:
        with self._changed:
            return not (self._waiting or self._started)

    def busy(self, key: Hashable) -> bool:
        with self._changed:
            return key in self._waiting or any(job.key == key and job.wanted for job in self._started)

    def cancel(self, key: Hashable) -> None:
        """No result of a job submitted so far under this key will be handed back."""
        with self._changed:
            self._waiting.pop(key, None)
            for job in self._started:
                job.wanted &= job.key != key

    def check(self, share: float = 0) -> None:
        """For a job to call now and then, as it would to report progress. It stops one that is no longer wanted."""
        with self._changed:
            if self.closed or not self._started[-1].wanted:
                raise Unwanted

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify()

    def _serve(self) -> None:
        while job := self._next():
            began, result, error = time.perf_counter(), None, None
            try:
                result = job.work()
            except Exception as raised:
                error = raised
            except BaseException as raised:  # a panic in a library written in Rust is no Exception
                error = RuntimeError(raised)
            job.seconds = time.perf_counter() - began
            with self._changed:
                if not self.closed:
                    self._finished.emit(job, result, error)

    def _next(self) -> Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self.closed)
            if self.closed:
                return None
            job = self._waiting.pop(next(iter(self._waiting)))
            self._started.append(job)
            return job

    def _hand_back(self, job: Job, result: Any, error: Exception | None) -> None:
        with self._changed:
            self._started.remove(job)
        if job.wanted and not self.closed:
            if error is None:
                job.done(result)
            else:
                job.failed(error)
