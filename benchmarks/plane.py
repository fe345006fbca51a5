"""Times the Train tab with six layers of eight neurons, in the real window: xvfb-run -a python -m benchmarks.plane"""

import statistics
import sys
from itertools import pairwise
from unittest import mock

import numpy as np

from benchmarks.window import Driver, report


def watch(driver, seconds, meanwhile=None):
    """Counts only the frames that show new weights."""
    from PySide6.QtCore import QEvent, QObject, QTimer

    views = {view.heading: view for view in driver.views()}
    network, boundary = views["Network"].diagram, views["Decision boundary"]
    seen = {network: set(), boundary.plot.viewport(): set()}

    class Counter(QObject):
        def eventFilter(self, widget, event):
            if event.type() == QEvent.Type.Paint:
                seen[widget].add(
                    network.scene.model.record.step if widget is network else boundary.regions.answers.std()
                )
            return False

    counter, timer, step = Counter(), QTimer(interval=16), driver.step
    for widget in seen:
        widget.installEventFilter(counter)
    timer.timeout.connect(meanwhile or (lambda: None))
    timer.start()
    turns = driver.rest(seconds)
    timer.stop()
    delays, span = [b - a - 0.01 for a, b in pairwise(turns)], turns[-1] - turns[0]
    diagrams, boundaries = (len(frames) / span for frames in seen.values())
    return {
        "diagrams a second": diagrams,
        "boundaries a second": boundaries,
        "delay at the 99th percentile, ms": 1e3 * statistics.quantiles(delays, n=100, method="inclusive")[-1],
        "steps a second": (driver.step - step) / span,
    }


def diagram_cost(driver):
    from playground.ui.state.documents import read_document

    driver.workspace.show(read_document("mnist-cnn"))
    driver.play_flat_out()
    driver.rest(1.5)
    network, speeds = next(view for view in driver.views() if view.heading == "Network"), {True: [], False: []}
    for shown in (True, False, False, True) * 2:
        network.setVisible(shown)
        before = driver.workspace.snapshot
        driver.rest(1.4)
        after = driver.workspace.snapshot
        speeds[shown].append((after.step - before.step) / (after.train_seconds - before.train_seconds))
    return statistics.mean(speeds[True]) / statistics.mean(speeds[False])


def drive(*_):
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    from playground.experiment import Dense

    driver = Driver()
    workspace = driver.workspace
    workspace.edit(
        workspace.experiment.replace(layers=[Dense(units=8, activation="tanh")] * 6).with_training(epochs=10**8)
    )
    driver.play_flat_out()
    driver.rest(2)
    report("Watching", watch(driver, 4))
    boundary = next(view for view in driver.views() if view.heading == "Decision boundary")
    canvas, angles = boundary.plot.viewport(), iter(np.arange(0, 1000, 0.05))

    def next_place():
        angle = next(angles)
        return canvas.rect().center() + QPoint(int(90 * np.cos(angle)), int(90 * np.sin(angle)))

    boundary.brush.pick("A")
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=next_place())
    report("Painting", watch(driver, 3, lambda: QTest.mouseMove(canvas, next_place())))
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton)
    report("mnist-cnn", {"speed with the diagram, as a share of that without": diagram_cost(driver)})
    driver.window.close_without_asking()
    return 0


def main():
    from PySide6.QtWidgets import QApplication

    from playground.ui.app import launch

    with mock.patch.object(QApplication, "exec", drive):
        return launch("spirals")


if __name__ == "__main__":
    sys.exit(main())
