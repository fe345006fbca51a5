"""Opens the window. Qt is imported only once we know that it will not abort."""

import gc
import os
import signal
import sys
from pathlib import Path

from platformdirs import user_config_path

from playground.errors import InputError
from playground.ui import system
from playground.ui.state.documents import FIRST_LESSON, Document, MovedData, read_at_launch

CLOSING_SECONDS = 0.2  # how long the workers get to stop


def launch(target: str | None) -> int:
    """Show a preset, a model or a table, and return the exit status once the window closes.

    Raises InputError, before any window opens, for a bad target or a system that cannot show one.
    """
    try:
        document, moved = read_at_launch(target or FIRST_LESSON), False
    except MovedData:
        document, moved = read_at_launch(FIRST_LESSON), True
    if obstacle := system.obstacle():
        raise InputError(obstacle)
    return _show(document, target, moved)


def _show(document: Document, target: str | None, moved: bool) -> int:
    from PySide6.QtCore import QSettings, QTimer
    from PySide6.QtWidgets import QApplication

    application = QApplication(["playground"])
    application.setApplicationName("Playground")

    from playground.ui.safety.overrides import guard_overrides

    guard_overrides()

    from playground.ui.safety.error_reporter import ErrorReporter
    from playground.ui.safety.memory import Collector
    from playground.ui.session.restoring import open_window

    gc.disable()  # the Collector takes over
    sys.setswitchinterval(0.0005)  # the window must not queue behind a worker for the interpreter
    settings = QSettings(
        str(user_config_path("playground", appauthor=False) / "window.ini"), QSettings.Format.IniFormat
    )
    window, autosave = open_window(document, settings, restoring=not target)
    ErrorReporter(window.toast).watch()
    Collector(window.workspace)
    if target and moved:
        window.opener.open(str(Path(target).resolve()))  # which asks where its data is
    elif target:
        window.filing.remember(Path(target))

    def interrupt() -> None:
        window.close_without_asking()
        application.exit()

    # Python sees the signal at the workspace's next tick, or in the middle of any slot, so closing waits its turn.
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, interrupt))
    window.show()
    status = application.exec()
    autosave.writer.worker.join(CLOSING_SECONDS)
    if not window.workspace.wait_for_workers(CLOSING_SECONDS) or autosave.writer.worker.is_alive():
        # One is deep in the compiler or a kernel, and holds nothing worth waiting for.
        sys.stdout.flush()
        os._exit(status)
    return status
