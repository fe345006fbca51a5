"""Moved, changed and damaged files; errors that nothing expected; and a short random walk."""

import gc
import shutil
import sys
import threading
import weakref

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import playground
from playground.files.presets import write_preset
from playground.run import Run
from playground.ui.safety.error_reporter import ErrorReporter
from playground.ui.safety.memory import Collector
from tests.ui.owner import fruit, write_pictures, write_table
from tests.ui.test_session import same_weights
from tests.ui.walk import Walk


@pytest.fixture
def saved(tmp_path):
    """A table, with a preset and a model of it."""
    model = playground.train(table := write_table(tmp_path / "fruit.csv", fruit()), epochs=3)
    model.save(tmp_path / "mine.safetensors")
    write_preset(model.experiment, tmp_path / "mine.toml")
    return table


@pytest.mark.parametrize("patience", ["off", 2])
def test_a_model_saved_while_training_on_resumes_bit_for_bit(open_window, tmp_path, patience):
    user = open_window("iris")
    user.workspace.edit(user.experiment.with_training(learning_rate=0.2, schedule="step", early_stopping=patience))
    user.train()
    user.save("model", tmp_path / "ended")
    user.find("Pace").setValue(0)
    user.click("Train")
    ended = user.snapshot.step
    user.wait(lambda: user.snapshot.step > ended)
    user.workspace.play(False)
    user.wait(lambda: not user.workspace.frame.playing)
    user.save("model", tmp_path / "midway")
    user.hurry()
    user.train()
    for name in ("ended", "midway"):
        again = open_window(tmp_path / f"{name}.safetensors")
        again.train()
        assert again.snapshot.step == user.snapshot.step and same_weights(again.snapshot.model, user.snapshot.model)


@pytest.mark.parametrize("name", ["mine.toml", "mine.safetensors"])
@pytest.mark.parametrize("out_of_reach", [False, True])
def test_a_moved_table_is_asked_for(open_window, saved, tmp_path, name, out_of_reach):
    moved = saved.rename(tmp_path / "renamed.csv")
    if out_of_reach:
        saved.symlink_to(saved.name)
    user = open_window()
    user.drop(tmp_path / name)
    assert "fruit.csv, which is not in" in user.find("Message").text()
    user.click("Find it…")
    user.name_file(moved)
    user.settle()
    assert user.experiment.data.source == str(moved)
    assert user.snapshot.epoch == (3 if name.endswith("safetensors") else 0)
    user.train()


def test_the_wrong_table_for_a_model_is_refused_and_asked_for_again(open_window, saved, tmp_path):
    saved.unlink()
    user = open_window(tmp_path / "mine.safetensors")
    before = user.experiment
    user.click("Find it…")
    user.name_file(write_table(tmp_path / "other.csv", fruit(kinds=("plum", "pear"))))
    assert "not the data" in user.find("Message").text() and user.find("Find it…") and user.experiment == before


@pytest.mark.parametrize("name", ["mine.toml", "mine.safetensors"])
def test_a_changed_table_is_pointed_out(open_window, saved, tmp_path, name):
    user = open_window(tmp_path / name)
    assert user.window.toast.isHidden()
    write_table(saved, fruit()[:-2])
    user.drop(tmp_path / name)
    assert f"fruit.csv has changed since {name} was saved" in user.find("Message").text()


def test_damaged_files_of_every_kind_leave_the_work_as_it_was(open_window, saved, tmp_path):
    shutil.copy(next(write_pictures(tmp_path / "colours").glob("*/*.png")), tmp_path / "one.png")
    (tmp_path / "a-images-idx3-ubyte").write_bytes(bytes([0, 0, 8, 3, *[0, 0, 0, 30] * 3]) + bytes(30**3))
    (tmp_path / "a-labels-idx1-ubyte").write_bytes(bytes([0, 0, 8, 1, 0, 0, 0, 30, *[0, 1] * 15]))
    user = open_window()
    user.type("Units", "3")
    user.train()
    work = user.experiment, user.workspace.slot, user.snapshot.step
    noise = np.random.default_rng(0).bytes(3000)
    for name in ("mine.toml", "mine.safetensors", "fruit.csv", "a-images-idx3-ubyte", "one.png"):
        for content in (b"", (tmp_path / name).read_bytes()[:20], noise):
            (tmp_path / name).write_bytes(content)
            user.window.toast.message.clear()
            user.drop(tmp_path / name)
            user.wait(lambda name=name: any(name in line.text() for line in user.labels()))
            assert (user.experiment, user.workspace.slot, user.snapshot.step) == work and not user.dialog()


@pytest.fixture
def watched(open_window, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    user = open_window("iris")
    user.settle()
    ErrorReporter(user.window.toast).watch()
    return user


def fail(*_):
    raise KeyError("<b>lost</b>")


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("place", ["slot", "job", "thread"])
def test_an_unexpected_error_is_shown_once_with_details_to_copy(watched, place):
    pops = []
    watched.window.toast.popped.connect(lambda: pops.append(1))
    for number in range(20):
        if place == "slot":
            QTimer.singleShot(0, fail)
        elif place == "job":
            watched.workspace.analyst.submit(number, fail, print)
        else:
            threading.Thread(target=fail).start()
    watched.wait(lambda: pops)
    watched.click("Copy the details")
    assert "in fail" in QApplication.clipboard().text() and "KeyError: '<b>lost</b>'" in QApplication.clipboard().text()
    watched.train()
    assert len(pops) == 1 and not QApplication.activeModalWidget()


@pytest.mark.qt_no_exception_capture
def test_running_out_of_memory_in_training_is_a_message_and_keeps_the_run(watched, monkeypatch):
    watched.step("epoch")
    step = watched.snapshot.step
    with monkeypatch.context() as patch:
        patch.setattr(Run, "advance", lambda *_: np.empty(2**60, np.uint8))
        watched.click("Train")
        watched.wait(lambda: watched.workspace.obstacle and watched.window.toast.isVisible())
    assert "not enough memory" in watched.find("Message").text() and watched.snapshot.step == step
    watched.click("Restart")
    watched.workspace.undo()
    watched.wait(lambda: watched.find("Train").isEnabled())
    watched.train()
    assert same_weights(watched.snapshot.model, playground.train(watched.experiment))


def test_a_short_random_walk_finds_no_fault(compiled, qapp, tmp_path):
    (tmp_path / "files").mkdir()
    with Walk(0, tmp_path / "files", lessons=("line", "spiral", "iris", "mpg")) as walk:
        for _ in range(150):
            walk.step()
    assert not walk.faults, "\n\n".join(walk.faults.values())
    assert len(walk.used) > 60


def test_garbage_is_collected_on_the_gui_thread(open_window):
    user, threads = open_window(), []
    user.settle()
    Collector(user.workspace)
    try:
        loops = [set() for _ in range(2000)]
        loops.append(loops)
        weakref.finalize(loops[0], lambda: threads.append(threading.current_thread()))
        del loops
        user.wait(lambda: threads)
    finally:
        gc.unfreeze()
    assert threads == [threading.main_thread()]
