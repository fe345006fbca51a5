"""What a new user does first: opens the window, trains on MNIST, and has a digit read."""

import subprocess
import sys
from pathlib import Path
from unittest import mock

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication

import playground
from playground.cli import main
from playground.ui.window import Window


def train_in_the_window(*_):
    (window,) = (widget for widget in QApplication.topLevelWidgets() if isinstance(widget, Window))
    next(button for button in window.findChildren(QAbstractButton) if button.accessibleName() == "Train").click()
    for _ in range(1200):
        QTimer.singleShot(100, (pause := QEventLoop()).quit)
        pause.exec()
        if (snapshot := window.workspace.snapshot) and snapshot.epoch > 0.5:
            break
    assert snapshot.train.score[-10:].mean() > 0.8
    assert not window.windowIcon().isNull()
    window.close_without_asking()
    return 0


assert Path(playground.__file__).is_relative_to(sys.prefix)
subprocess.run([Path(sys.executable).with_name("playground"), "train", "slp"], check=True)
assert playground.load("digits").read_drawing([[(20, 20), (80, 20), (40, 120)]]).argmax() == 7
with mock.patch.object(QApplication, "exec", train_in_the_window):
    sys.exit(main(["mnist-quick"]))
