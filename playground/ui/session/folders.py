"""Each window has a folder of its own, locked for as long as it is open. A launch takes over one that is free."""

import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path
from PySide6.QtCore import QLockFile

from playground.errors import InputError
from playground.files.sessions import NAME, Session

MOST_SPARE = 3  # closed sessions that hold nothing unsaved
MOST_ATTEMPTS = 2  # at restoring one that the program does not survive


def sessions_folder() -> Path:
    return user_state_path("playground", appauthor=False) / "sessions"


class SessionFolder:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or sessions_folder() / uuid.uuid4().hex
        self._lock = QLockFile(f"{self.path}.lock")  # the lock of a process that has died counts for nothing
        self._attempts = self.path / "attempts"

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def make(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.claim()
        self.path.mkdir(mode=0o700, exist_ok=True)

    def attempt(self) -> Session:
        """Read it, and count that against it until `survived`."""
        session = Session.read(self.path)
        with suppress(OSError), self._attempts.open("ab") as marks:
            if marks.tell() >= MOST_ATTEMPTS:
                raise InputError("Playground stopped each time that it tried.")
            marks.write(b".")
        return session

    def survived(self) -> None:
        with suppress(OSError):
            self._attempts.unlink()

    def set_aside(self) -> Path:
        """Where no launch will look. Returns where it is now."""
        place = self.path
        with suppress(OSError):
            (unreadable := self.path.parent.with_name("unreadable")).mkdir(exist_ok=True)
            place = self.path.rename(unreadable / self.path.name)
        self.release()
        return place


def claim_latest() -> SessionFolder | None:
    """Unsaved work comes first, however many windows have been opened and closed since."""
    return next((folder for folder in map(SessionFolder, _ranked()) if folder.claim()), None)


def clear_out() -> None:
    for folder in [SessionFolder(path) for path in _ranked() if not _is_unsaved(path)][MOST_SPARE:]:
        if folder.claim():
            if not _is_unsaved(folder.path):
                shutil.rmtree(folder.path, ignore_errors=True)
            folder.release()


def _ranked() -> list[Path]:
    ranks = {}
    for file in sessions_folder().glob(f"*/{NAME}"):
        with suppress(OSError):
            ranks[file.parent] = (_is_unsaved(file.parent), file.stat().st_mtime_ns)
    return sorted(ranks, key=ranks.__getitem__, reverse=True)


def _is_unsaved(path: Path) -> bool:
    try:
        return Session.read(path).unsaved
    except InputError:
        return True  # for all we know
