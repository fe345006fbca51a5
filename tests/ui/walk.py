"""A seeded random walk over the real window. It finds its controls by looking, so a new one is walked with no change.

The seed fixes the choices, but not how far the workers have come when each is made.
"""

import gc
import random
import shutil
import sys
import threading
import time
import traceback
from collections import Counter, deque

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, QSettings, Qt, QTimer, qInstallMessageHandler
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QFrame,
    QLabel,
    QLineEdit,
    QMenu,
    QMessageBox,
    QWidget,
)

import playground
from playground.files.presets import COURSE, write_preset
from playground.storage import ASSETS
from playground.ui.session.restoring import open_window
from playground.ui.state.documents import read_document
from playground.ui.views.view import View
from tests.ui.owner import fruit, write_pictures, write_table
from tests.ui.user import LEFT, send_drop

TYPED = ("0", "1", "2", "3", "7", "24", "0.5", "0.01", "1e-3", "0,2", "-1", "", "auto", "all", "<b>é", "1e99", "nan")
KEY_NAMES = ("Up", "Down", "Left", "Right", "Home", "End", "Space", "Return", "Escape", "Delete", "Tab")
KEYS = [getattr(Qt.Key, f"Key_{name}") for name in KEY_NAMES]
NO_KEY = Qt.KeyboardModifier.NoModifier
OFFSCREEN = "This plugin does not support"
ACTIONS = {
    "control": 50,
    "surface": 16,
    "tab": 7,
    "train": 6,
    "undo": 4,
    "shortcut": 2,
    "open_file": 3,
    "open_lesson": 1,
    "wait": 5,
    "resize": 0.5,
    "check": 3,
    "close": 0.1,
}


def write_files(folder):
    """Good files of every kind, and a damaged copy of each."""
    shutil.copy(ASSETS / "auto-mpg.csv", folder / "cars.csv")
    table = write_table(folder / "fruit.csv", fruit())
    shutil.copy(next(write_pictures(folder / "colours").glob("*/*.png")), folder / "one.png")
    model = playground.train(table, epochs=2)
    model.save(folder / "fruit.safetensors")
    write_preset(model.experiment, folder / "fruit.toml")
    write_preset(model.experiment.with_data(source=str(folder / "gone.csv")), folder / "moved.toml")
    for path in list(folder.glob("*.*")):
        path.with_stem(f"cut-{path.stem}").write_bytes(path.read_bytes()[: path.stat().st_size // 2])


class Walk:
    def __init__(self, seed, folder, lessons=COURSE):
        self.random, self.folder, self.lessons = random.Random(seed), folder, lessons
        self.faults, self.used, self.trail = {}, Counter(), deque(maxlen=8)
        self.window = None
        write_files(folder)

    def __enter__(self):
        self._threads = set(threading.enumerate())
        self._hooks = sys.excepthook, threading.excepthook, qInstallMessageHandler(self._warned)
        sys.excepthook = lambda _, error, __: self._raised(error)
        threading.excepthook = lambda hook: self._raised(hook.exc_value)
        gc.disable()  # as in the application
        self._usher = QTimer(interval=200)  # a menu may have an event loop of its own
        self._usher.timeout.connect(self._leave_popup)
        self._usher.start()
        self._open()
        return self

    def __exit__(self, *_):
        self._usher.stop()
        self.window.close_without_asking()
        self._dispose()
        gc.enable()
        sys.excepthook, threading.excepthook, handler = self._hooks
        qInstallMessageHandler(handler)

    def step(self):
        name = self.random.choices(list(ACTIONS), list(ACTIONS.values()))[0]
        try:
            dialogs = [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]
            self._answer(dialogs[-1]) if dialogs else getattr(self, name)()
            self._breathe()
            self._leave_popup()
            gc.collect(0)
        except Exception as error:
            self._raised(error)
        if not self.window.isVisible():
            self._dispose()
            self._open()

    # ---- What a user does

    def control(self):
        kinds = (QAbstractButton, QComboBox, QAbstractSpinBox, QLineEdit, QAbstractSlider)
        control = self._choose(lambda part: isinstance(part, kinds))
        if isinstance(control, QAbstractButton):
            menu = control.menu() if hasattr(control, "menu") else None
            self._pick_from(menu) if menu else QTest.mouseClick(control, LEFT, pos=QPoint(8, control.height() // 2))
        elif isinstance(control, QComboBox):
            if control.count():
                control.setCurrentIndex(place := self.random.randrange(control.count()))
                control.activated.emit(place)
        elif isinstance(control, QAbstractSlider):
            self._drag(control)
        elif self.random.random() < 0.4:
            QTest.keyClick(control, self.random.choice(KEYS[:2]))
        else:
            control.selectAll()
            (control.findChild(QLineEdit) or control).insert(text := self.random.choice(TYPED))
            self.trail.append(f"typed {text!r}")
            QTest.keyClick(control, Qt.Key.Key_Return)

    def surface(self):
        """Plots, canvases, lists and whatever else paints itself: this is how it paints, draws and rewinds."""
        passive = (QAbstractButton, QComboBox, QLabel, QLineEdit, QAbstractSpinBox)
        part = self._choose(lambda part: not isinstance(part, passive) and type(part) is not QFrame and _is_bare(part))
        point, gesture = self._point(part), self.random.choice("dddddchhwkmt")
        self.trail.append(f"gesture {gesture}")
        if gesture == "d":
            self._drag(part)
        elif gesture in "ct":
            (QTest.mouseClick if gesture == "c" else QTest.mouseDClick)(part, LEFT, pos=point)
            QTest.mouseRelease(part, LEFT, pos=point)
        elif gesture == "h":
            QTest.mouseMove(part, point)
        elif gesture == "k":
            QTest.keyClick(part, self.random.choice(KEYS))
        elif gesture == "m":
            event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, part.mapToGlobal(point))
            QApplication.sendEvent(part, event)
        else:
            places, turn = (
                (QPointF(point), QPointF(part.mapToGlobal(point))),
                QPoint(0, self.random.choice((120, -120))),
            )
            still = Qt.MouseButton.NoButton, NO_KEY, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(part, QWheelEvent(*places, QPoint(), turn, *still))

    def tab(self):
        self.window.tabs.setCurrentIndex(place := self.random.randrange(self.window.tabs.count()))
        self._did(f"tab {self.window.tabs.tabText(place)}")

    def train(self):
        self._did("train or pause")
        self.window.transport.actions()[0].trigger()

    def undo(self):
        self._did("undo or redo")
        self.random.choice([self.window.workspace.undo] * 2 + [self.window.workspace.redo])()

    def shortcut(self):
        self._pick_from(self.window)

    def open_file(self):
        path = self._some_file()
        takers = [part for part in self.window.findChildren(QWidget) if part.isVisible() and part.acceptDrops()]
        self._did(f"drop {path.suffix}")
        send_drop(self.random.choice([self.window] * 3 + takers[-1:]), [path])

    def open_lesson(self):
        self._did(f"lesson {(lesson := self.random.choice(self.lessons))}")
        self.window.opener.open(lesson)

    def wait(self):
        self._did("wait")
        self._breathe(0.06)

    def resize(self):
        self._did("resize")
        self.window.resize(self.random.randint(1100, 1700), self.random.randint(600, 1000))

    def close(self):
        self._did("close")
        self.window.close()

    def check(self):
        """Once all is still, the run is of the experiment shown, and drawing the views anew changes no pixel."""
        self._did("check")
        workspace = self.window.workspace
        if workspace.present.playing:  # any order brings a new frame, which would hide a stale view
            workspace.trainer.play(False)
        if not workspace.bench.idle or not self._settle():  # a search may go on for hours
            return
        if workspace.snapshot and workspace.dataset and not workspace.obstacle and not workspace.past:
            assert workspace.snapshot.model.experiment.structure() == workspace.experiment.structure(), "a stale run"
        views = [view for view in self.window.findChildren(View) if view.isVisible()]
        before, revision = [view.grab().toImage() for view in views], workspace.revision
        for view in views:
            view.invalidate()
        if self._settle() and workspace.revision == revision:
            for view, image in zip(views, before, strict=True):
                if view.isVisible() and _differ(image, now := view.grab().toImage()):
                    for when, picture in {"stale": image, "fresh": now}.items():
                        picture.save(str(self.folder.parent / f"{type(view).__name__}-{when}.png"))
                    self._fault(f"{type(view).__name__} was stale")

    # ---- How

    def _choose(self, suits):
        """By name first, so that fifty of one kind do not crowd out the rest."""
        named = {}
        for part in self.window.findChildren(QWidget):
            if part.isVisible() and part.isEnabled() and suits(part):
                name = part.accessibleName() or part.parentWidget().accessibleName()
                named.setdefault(f"{type(part).__name__} {name}", []).append(part)
        weights = [1 + 20 / (1 + self.used[name]) for name in named]
        self._did(name := self.random.choices(list(named), weights)[0])
        return self.random.choice(named[name])

    def _point(self, part):
        return QPoint(self.random.randint(0, part.width()), self.random.randint(0, part.height()))

    def _drag(self, part):
        points = [self._point(part) for _ in range(self.random.randint(2, 5))]
        QTest.mousePress(part, LEFT, pos=points[0])
        for point in points[1:]:
            QTest.mouseMove(part, point)
        QTest.mouseRelease(part, LEFT, pos=points[-1])

    def _pick_from(self, menu):
        if isinstance(menu, QMenu) and not menu.isVisible():
            menu.aboutToShow.emit()
        if actions := [each for each in menu.actions() if each.isEnabled() and each.isVisible() and each.text()]:
            self._did(f"entry {(action := self.random.choice(actions)).text()}")
            self._pick_from(action.menu()) if action.menu() else action.trigger()

    def _leave_popup(self):
        if popup := QApplication.activePopupWidget():
            if isinstance(popup, QMenu):
                self._pick_from(popup)
            popup.close()

    def _some_file(self):
        return self.random.choice(sorted(self.folder.iterdir()))

    def _answer(self, dialog):
        self._did(f"dialog {dialog.windowTitle()}")
        if isinstance(dialog, QMessageBox):
            self.random.choice(dialog.buttons() + dialog.buttons()[-1:] * 2).click()
            return
        if isinstance(dialog, QFileDialog) and self.random.random() < 0.8:
            saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            path = self.folder / f"saved{self.random.randrange(2)}.{dialog.defaultSuffix()}"
            path = path if saving else self._some_file()
            if path.is_dir() == (dialog.fileMode() == QFileDialog.FileMode.Directory):
                dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
                dialog.findChild(QWidget, "fileNameEdit").setText(str(path))
                dialog.accept()
                return
        dialog.reject()

    def _breathe(self, seconds=0.002):
        end = time.perf_counter() + seconds
        while True:
            QApplication.processEvents()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if time.perf_counter() > end:
                return
            time.sleep(0.002)

    def _settle(self):
        """Whether it came to rest."""
        workspace, calm, end = self.window.workspace, 0, time.perf_counter() + 5
        workers = (workspace.loader, workspace.analyst, workspace.reader, workspace.bench)
        while calm < 5 and time.perf_counter() < end:
            revision = workspace.revision
            self._breathe(0.02)
            busy = any(not worker.idle for worker in workers) or workspace.present.playing
            busy |= workspace.revision != revision
            calm = 0 if busy else calm + 1
        return calm == 5

    def _open(self):
        settings = QSettings(str(self.folder.parent / "window.ini"), QSettings.Format.IniFormat)
        self.window, self._autosave = open_window(read_document("xor"), settings, restoring=True)
        self.window.filing.remember(self.folder / "fruit.csv")  # so that dialogs start here
        self.window.showNormal()

    def _dispose(self):
        self.window.workspace.wait_for_workers(60)
        self._autosave.writer.worker.join(20)
        self.window.deleteLater()
        self._breathe()
        gc.collect()
        for thread in set(threading.enumerate()) - self._threads:
            thread.join(0 if thread.name.startswith("engine") else 5)  # the engine keeps its helpers
            if thread.is_alive() and not thread.name.startswith("engine"):
                self._fault(f"The thread {thread.name} was left running")

    def _did(self, what):
        self.used[what] += 1
        self.trail.append(what)

    def _raised(self, error):
        place = traceback.extract_tb(error.__traceback__)[-1:]
        self._fault(f"{type(error).__name__} at {place}", "".join(traceback.format_exception(error)))

    def _warned(self, _, __, message):
        if OFFSCREEN not in message:
            self._fault(f"Qt: {message[:60]}", "".join([*traceback.format_stack(limit=6), message]))

    def _fault(self, kind, details=""):
        self.faults.setdefault(kind, f"{kind}\n{details}\nafter {list(self.trail)}")


def _is_bare(part):
    return type(part) is not QWidget or part.objectName() == "qt_scrollarea_viewport" or not part.children()


def _differ(one, other):
    """By more than a blinking caret."""
    if one.size() != other.size():
        return True
    pixels = [np.frombuffer(image.constBits(), np.uint32) for image in (one, other)]
    return np.count_nonzero(pixels[0] != pixels[1]) > 60
