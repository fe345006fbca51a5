"""Real windows, offscreen, with settings of their own. A test fails on a Qt warning or a thread left running."""

import gc
import os
import threading

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PySide6.QtCore import QCoreApplication, QEvent, QSettings

from playground import engine
from playground.ui.session import restoring
from playground.ui.state.documents import Document, read_document
from playground.ui.window import Window
from tests.ui.user import User


@pytest.fixture(autouse=True)
def kept_runs(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_RUNS", str(folder := tmp_path_factory.mktemp("runs")))
    return folder


@pytest.fixture(scope="session")
def compiled():
    engine.prepare()


@pytest.fixture
def open_window(compiled, qtbot, qtlog, tmp_path):
    windows, threads = [], set(threading.enumerate())
    gc.disable()  # as in the application: a worker must not be the one to free Qt's objects

    def open_window(target="xor", pace="max", build=Window):
        document = target if isinstance(target, Document) else read_document(str(target))
        window = build(document, QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat))
        windows.append(window)
        window.showNormal()
        if build is Window:
            window.resize(1280, 690)
        user = User(window, qtbot)
        if pace == "max":
            user.hurry()
        return user

    yield open_window
    for window in windows:
        window.close_without_asking()
        assert window.workspace.wait_for_workers(20)
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    # The engine keeps its pool of helpers for the life of the process.
    assert [each for each in threading.enumerate() if each not in threads and not each.name.startswith("engine")] == []
    # The offscreen platform grumbles about what only a real display can do.
    assert [record.message for record in qtlog.records if "This plugin does not support" not in record.message] == []


@pytest.fixture
def launch(open_window):
    """As the application does it, with a session: one is restored unless there is a target."""
    autosaves = []

    def launch(target=None):
        def build(document, settings):
            window, autosave = restoring.open_window(document, settings, restoring=not target)
            autosaves.append(autosave)
            return window

        return open_window(target or "xor", "max" if target else "as it was", build)

    yield launch
    for autosave in autosaves:
        autosave.parent().close_without_asking()
        autosave.writer.worker.join(20)
