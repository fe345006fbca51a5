"""The window as a process."""

import os
import signal
import subprocess
import sys

import pytest

from playground.errors import InputError
from playground.files.presets import write_preset
from playground.ui import system
from playground.ui.panels.sidebar.plane_settings import PlaneSettings
from playground.ui.state import documents
from tests.ui.owner import fruit, write_table

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="displays and system libraries are checked on Linux")

# Says when the window is up, so that the test need not guess.
ANNOUNCING = """
import sys
from playground.cli import main
from playground.ui.window import Window
Window.showEvent = lambda *_: print("shown", flush=True)
sys.exit(main([]))
"""


def start(arguments, tmp_path, **variables):
    folders = {name: str(tmp_path) for name in ("HOME", "XDG_CONFIG_HOME", "NUMBA_CACHE_DIR")}
    kept = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and not name.startswith("QT_")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *arguments], env=kept | folders | variables, **pipes)


@linux_only
@pytest.mark.parametrize(("arguments", "cause"), [([], "cannot open|missing"), (["nowhere.toml"], "nowhere.toml")])
def test_what_stops_the_window_opening_is_said_plainly(tmp_path, arguments, cause):
    process = start(["-m", "playground", *arguments], tmp_path)
    _, errors = process.communicate(timeout=30)
    assert process.returncode == 2
    assert any(words in errors for words in cause.split("|")) and "Traceback" not in errors


@linux_only
def test_ctrl_c_closes_it_cleanly_during_the_first_compile(tmp_path):
    with start(["-c", ANNOUNCING], tmp_path, QT_QPA_PLATFORM="offscreen") as process:
        try:
            assert process.stdout.readline() == "shown\n"
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=8)
        finally:
            process.kill()
    assert process.returncode == 0
    assert "Traceback" not in errors


@pytest.mark.parametrize("name", ["fruit.csv", "fruit.toml"])
def test_large_data_is_loaded_after_the_window_opens_and_to_the_same_end(open_window, tmp_path, monkeypatch, name):
    expected = documents.read_document(str(write_table(tmp_path / "fruit.csv", fruit()))).experiment
    write_preset(expected, tmp_path / "fruit.toml")
    assert documents.read_at_launch(str(tmp_path / name)).dataset
    monkeypatch.setattr(documents, "LARGE_BYTES", 100)
    document = documents.read_at_launch(str(tmp_path / name))
    assert document.dataset is None
    user = open_window(document, pace="default")
    assert not user.window.findChild(PlaneSettings).isVisible()
    user.settle()
    assert user.experiment == expected and user.window.windowTitle() == "fruit – Playground"
    assert user.window.close()
    with pytest.raises(InputError, match="gone"):
        documents.read_at_launch(str(tmp_path / "gone.csv"))


FAULTY = """
from PySide6.QtWidgets import QApplication, QWidget
from playground.ui.safety.overrides import guard_overrides

guard_overrides()

class Faulty(QWidget):
    __module__ = "playground.ui"
    showEvent = sizeHint = lambda *_: 1 / 0

application, window = QApplication(), QWidget()
parts = [Faulty(window) for _ in range(3)]
window.show()
print(all(part.isVisible() for part in parts))
"""


def test_errors_in_methods_that_qt_calls_are_reported_and_survived(tmp_path):
    output, errors = start(["-c", FAULTY], tmp_path, QT_QPA_PLATFORM="offscreen").communicate(timeout=30)
    assert output == "True\n" and "ZeroDivisionError" in errors


@linux_only
@pytest.mark.parametrize(
    ("installer", "command"),
    [
        ("apt-get", "apt-get install -y libegl1 libxcb-cursor0"),
        ("dnf", "dnf install -y libglvnd-egl xcb-util-cursor"),
        ("pacman", "pacman -S --needed --noconfirm libglvnd xcb-util-cursor"),
        ("zypper", "zypper install -y Mesa-libEGL1 libxcb-cursor0"),
    ],
)
def test_missing_libraries_come_with_their_install_command(monkeypatch, installer, command):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(system, "_loads", lambda library: library not in ("libEGL.so.1", "libxcb-cursor.so.0"))
    monkeypatch.setattr(system.shutil, "which", lambda name: name == installer)
    assert system.obstacle().endswith(command)
    assert system.install_command([]) == ""
