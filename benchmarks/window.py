"""Times what a user waits for, in the real window: xvfb-run -a python -m benchmarks.window [--minutes N]

Each scene runs in a new process, which goes through the same `launch` as the `playground` command.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import pairwise
from pathlib import Path
from unittest import mock


class Driver:
    """Works the open window, while its event loop keeps turning."""

    def __init__(self):
        from PySide6.QtWidgets import QApplication

        (self.window,) = (w for w in QApplication.topLevelWidgets() if hasattr(w, "workspace") and w.isWindow())
        self.workspace = self.window.workspace

    @property
    def step(self):
        return self.workspace.snapshot.step if self.workspace.snapshot else -1

    def wait(self, condition, every=1):
        """Returns the times at which a timer got its turn."""
        from PySide6.QtCore import QEventLoop, Qt, QTimer

        loop, timer, turns = QEventLoop(), QTimer(interval=every, timerType=Qt.TimerType.PreciseTimer), []
        timer.timeout.connect(lambda: loop.quit() if condition() else turns.append(time.perf_counter()))
        timer.start()
        loop.exec()
        timer.stop()
        return turns

    def timed(self, action, condition):
        start = time.perf_counter()
        action()
        self.wait(condition)
        return time.perf_counter() - start

    def rest(self, seconds):
        end = time.perf_counter() + seconds
        return self.wait(lambda: time.perf_counter() > end, every=10)

    def views(self):
        from playground.ui.views.view import View

        return [view for view in self.window.findChildren(View) if view.isVisible()]

    def caught_up(self):
        busy = any(self.workspace.analyst.busy(view) or view._seen != self.workspace.revision for view in self.views())
        return self.workspace.snapshot and not busy

    def count_paints(self, heading="Cost"):
        from PySide6.QtCore import QEvent, QObject

        class Counter(QObject):
            paints = 0

            def eventFilter(self, _, event):
                self.paints += event.type() == QEvent.Type.Paint
                return False

        counter = Counter(self.window)
        next(view for view in self.views() if view.heading == heading).plot.viewport().installEventFilter(counter)
        return counter

    def play_flat_out(self):
        self.wait(self.caught_up)
        self.workspace.trainer.set_pace(None)
        self.workspace.play(True)


def megabytes(field):
    status = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in status if line.startswith(field)) / 1000


def rare_delay(turns):
    """How late a timer of 10 ms came, in milliseconds, at the 99th percentile."""
    return 1e3 * statistics.quantiles([b - a - 0.01 for a, b in pairwise(turns)], n=100, method="inclusive")[-1]


def launching(driver, launched):
    driver.wait(lambda: driver.window.windowHandle().isExposed())
    shown = time.time() - float(launched)
    driver.workspace.play(True)
    turns = driver.wait(lambda: driver.step > 0, every=10)
    longest = max((b - a for a, b in pairwise(turns)), default=0)
    return {
        "to the window, s": shown,
        "to the first step, s": time.time() - float(launched),
        "longest stall, s": longest,
    }


def editing(driver):
    from playground.experiment import Dense

    workspace, edits, pauses = driver.workspace, [], []
    for units in range(20, 30):
        driver.wait(driver.caught_up)
        edited = workspace.experiment.replace(layers=[*workspace.experiment.layers[:4], Dense(units=units)])
        edited = edited.with_training(epochs=10**8)
        edits.append(driver.timed(lambda edited=edited: workspace.edit(edited), driver.caught_up))
        driver.play_flat_out()
        driver.rest(0.3)
        pauses.append(driver.timed(lambda: workspace.play(False), lambda: not workspace.frame.playing))
    return {
        "edit, ms": 1e3 * statistics.median(edits),
        "slowest edit, ms": 1e3 * max(edits),
        "slowest pause, ms": 1e3 * max(pauses),
    }


def watching(driver, seconds, epochs):
    """The second half of the time is measured, so a small network has taken millions of steps by then."""
    driver.workspace.edit(driver.workspace.experiment.with_training(epochs=int(epochs)))
    driver.play_flat_out()
    driver.rest(float(seconds) / 2)
    counter, step, memory = driver.count_paints(), driver.step, megabytes("VmRSS")
    turns = driver.rest(float(seconds) / 2)
    span = turns[-1] - turns[0]
    return {
        "frames a second": counter.paints / span,
        "delay at the 99th percentile, ms": rare_delay(turns),
        "steps a second": (driver.step - step) / span,
        "memory half-way, MB": memory,
        "at the end, MB": megabytes("VmRSS"),
        "at its peak, MB": megabytes("VmHWM"),
    }


def scrubbing(driver):
    """Moves the timeline's handle as fast as a mouse reports, over a finished run."""
    from playground.ui.panels.train.timeline import Scrubber

    driver.play_flat_out()
    driver.wait(lambda: driver.workspace.snapshot.status != "ready" and driver.caught_up())
    handle = next(each for each in driver.window.findChildren(Scrubber) if each.isVisible())
    counters = [driver.count_paints(view.heading) for view in driver.views() if hasattr(view, "plot")]
    start, busy = time.perf_counter(), time.thread_time()

    def drag():
        share = (time.perf_counter() - start) / 3
        handle.setValue(round(handle.maximum() * (1 - share)))
        return share >= 1

    driver.wait(drag, every=8)
    frames = min(counter.paints for counter in counters)  # of the slowest plot
    return {"frames a second": frames / 3, "the window's work for each, ms": 1e3 * (time.thread_time() - busy) / frames}


def inspecting(driver):
    """Each page of the Inspect tab for a while, between two spells on the Train tab."""
    from playground.ui.panels.inspect.tab import InspectTab

    def spell():
        start, step = time.perf_counter(), driver.step
        turns = driver.rest(3.5)
        return (driver.step - step) / (turns[-1] - start), 1e3 * max(b - a for a, b in pairwise([start, *turns]))

    tabs, spells, figures = driver.window.tabs, {}, {}
    driver.workspace.edit(driver.workspace.experiment.with_training(epochs=10**8))
    driver.play_flat_out()
    driver.rest(1)
    usual = spell()[0] / 2
    tabs.turn_to("Inspect")
    for page in ("Step by step", "Layer health", "Hidden spaces", "Weight pictures"):
        driver.window.findChild(InspectTab).turn_to(page)
        spells[page] = spell()
    tabs.setCurrentIndex(0)
    usual += spell()[0] / 2
    for page, (speed, stall) in spells.items():
        figures |= {f"{page}: share of the Train tab's speed": speed / usual, f"{page}: longest stall, ms": stall}
    return figures


def evaluating(driver):
    driver.workspace.edit(driver.workspace.experiment.with_training(epochs=10**8))
    driver.play_flat_out()
    tab, reports = driver.window.tabs.content_of("Evaluate"), set()
    driver.wait(lambda: tab.report)
    end = time.perf_counter() + 5
    turns = driver.wait(lambda: reports.add(tab.report) or time.perf_counter() > end, every=10)
    return {"updates a second": (len(reports) - 1) / 5, "delay at the 99th percentile, ms": rare_delay(turns)}


def comparing(driver):
    """A fair test and a search, as their pages first offer them."""
    from playground.ui.panels.compare.job import JobControl

    driver.wait(driver.caught_up)
    pages, figures = driver.window.tabs.content_of("Compare"), {}
    for name in ("Fair test", "Search"):
        pages.turn_to(name)
        job = next(each for each in pages.findChildren(JobControl) if each.isVisible())
        driver.rest(0.3)
        job.button.click()
        turns = driver.wait(lambda job=job: not job.busy, every=10)
        figures |= {f"{name}, s": turns[-1] - turns[0], f"{name}: delay at the 99th percentile, ms": rare_delay(turns)}
    return figures


def drawing(driver):
    """From a move of the mouse to its answer, read by the network that is being trained."""
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    driver.play_flat_out()
    tab, delays = driver.window.tabs.content_of("Draw"), []
    driver.rest(2)
    QTest.mousePress(tab.canvas_card.canvas, Qt.MouseButton.LeftButton, pos=QPoint(200, 120))
    for turn in range(200):
        place = QPoint(round(120 + 80 * math.cos(turn / 30)), round(120 + 100 * math.sin(turn / 30)))
        move = partial(QTest.mouseMove, tab.canvas_card.canvas, place)
        delays.append(1e3 * driver.timed(move, lambda: not driver.workspace.reader.busy("reading")))
        driver.rest(0.005)
    return {
        "answer, ms": statistics.median(delays),
        "at the 99th percentile, ms": statistics.quantiles(delays, n=100)[-1],
    }


def touring(driver, file, data):
    """Opens a file, trains for a moment, visits every page, predicts all of the data, and changes how it is read."""
    from playground.experiment import Dense
    from playground.ui.controls.pages import Pages
    from playground.ui.tabs import TABS

    window, workspace, figures = driver.window, driver.workspace, {}

    def at_rest():
        return not workspace.loading and driver.caught_up() and workspace.loader.idle and workspace.analyst.idle

    def watch(name, action, done=at_rest):
        start = time.perf_counter()
        action()
        turns = [start, *driver.wait(done), time.perf_counter()]
        figures[f"{name}, s"] = turns[-1] - start
        figures[f"{name}: longest stall, ms"] = 1e3 * max(b - a for a, b in pairwise(turns + driver.rest(0.1)))

    driver.wait(lambda: at_rest() and workspace.engine_progress is None)
    watch("open", lambda: window.opener.open(file))
    workspace.edit(workspace.experiment.with_training(epochs=10**6, early_stopping="off"))
    end = time.perf_counter() + 3
    watch("train", driver.play_flat_out, lambda: time.perf_counter() > end)
    watch("pause", lambda: workspace.play(False), lambda: not workspace.frame.playing)
    driver.wait(at_rest)
    for name in list(TABS)[1:]:
        watch(name, partial(window.tabs.turn_to, name))
        for pages in window.tabs.currentWidget().findChildren(Pages):
            for page in list(pages.switch.chips)[1:]:
                watch(f"{name}, {page}", partial(pages.turn_to, page))
    predicting, files = window.tabs.content_of("Predict"), sorted(Path(data).glob("*/*")) or [data]
    watch("predict all", lambda: predicting.open([*map(str, files)]))
    window.tabs.turn_to("Train")
    driver.wait(at_rest)
    experiment = workspace.experiment
    watch("add a layer", lambda: workspace.edit(experiment.replace(layers=[*experiment.layers, Dense()])))
    watch("undo", workspace.undo)
    watch("split anew", lambda: workspace.edit_data(experiment.data.replace(split_seed=1)))
    return figures | {"peak memory, MB": megabytes("VmHWM")}


def act(scene, preset, *arguments):
    from PySide6.QtWidgets import QApplication

    from playground.ui.app import launch

    def drive(*_):
        driver = Driver()
        print(json.dumps(globals()[scene](driver, *arguments)), flush=True)
        driver.window.close_without_asking()
        return 0

    with mock.patch.object(QApplication, "exec", drive):
        launch(preset)


def measure(*words, **environment):
    with tempfile.TemporaryDirectory() as home:
        private = {"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home, "XDG_STATE_HOME": home}
        output = subprocess.check_output(
            [sys.executable, "-m", *map(str, words)], env=os.environ | private | environment
        )
    return json.loads(output)


def report(label, figures):
    print(f"{label}: " + "; ".join(f"{name} {value:,.2f}" for name, value in figures.items()), flush=True)


def command_line(preset):
    start = time.perf_counter()
    result = measure("playground", "train", preset, "--json")
    seconds = result["train_seconds"]
    figures = {"training, s": seconds, "beyond it, s": time.perf_counter() - start - seconds}
    report(f"playground train {preset}", figures | {"allowed, s": 2.5 + 0.15 * seconds})
    return result["steps"] / seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=0, help="instead, watch the memory of mnist-cnn for this long")
    parser.add_argument("--table", help="instead, take this file through every tab")
    parser.add_argument("--act", nargs="+", help=argparse.SUPPRESS)
    arguments, scene = parser.parse_args(), ("benchmarks.window", "--act")
    if arguments.act:
        return act(*arguments.act)
    if arguments.table:
        return report(arguments.table, measure(*scene, "touring", "xor", arguments.table, arguments.table))
    if arguments.minutes:
        return report("mnist-cnn", measure(*scene, "watching", "mnist-cnn", 60 * arguments.minutes, 1000))
    with tempfile.TemporaryDirectory() as empty:
        report("First launch", measure(*scene, "launching", "xor", time.time(), NUMBA_CACHE_DIR=empty))
    command_line("iris")
    for preset in ("xor", "mnist-cnn"):
        report(f"Launch {preset}", measure(*scene, "launching", preset, time.time()))
    for preset in ("iris", "mnist-cnn"):
        report(f"Edit {preset}", measure(*scene, "editing", preset))
    for preset in ("xor", "iris", "spiral"):
        report(f"Watch {preset}", measure(*scene, "watching", preset, 6, 10**8))
        report(f"Rewind {preset}", measure(*scene, "scrubbing", preset))
    report("Compare iris", measure(*scene, "comparing", "iris"))
    for preset in ("iris", "mnist-xavier"):
        report(f"Evaluate {preset}", measure(*scene, "evaluating", preset))
    report("Draw during mnist-cnn", measure(*scene, "drawing", "mnist-cnn"))
    for preset, seconds, epochs in [("mnist-xavier", 10, 200), ("mnist-cnn", 20, 15)]:
        speed, figures = command_line(preset), measure(*scene, "watching", preset, seconds, epochs)
        report(f"Watch {preset}", figures | {"share of the command's speed": figures["steps a second"] / speed})
        report(f"Inspect {preset}", measure(*scene, "inspecting", preset))


if __name__ == "__main__":
    main()
