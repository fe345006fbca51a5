"""What comes back after a restart or a crash."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import playground
from playground.files.presets import read_preset
from playground.files.sessions import NAME, Session
from playground.ui.session import autosave
from playground.ui.session.folders import MOST_SPARE, SessionFolder, sessions_folder
from tests.ui.owner import fruit, turn_to, write_table


def same_weights(one, other):
    return all(np.array_equal(array, other.weights[name]) for name, array in one.weights.items())


def folders():
    return [file.parent for file in sessions_folder().glob(f"*/{NAME}")]


def checkpoints():
    return sessions_folder().glob("*/*.safetensors")


def with_unsaved_edit(user, units="3"):
    user.type("Units", units)
    user.window.close_without_asking()
    return user.experiment


def test_the_experiment_its_points_its_run_and_the_layout_come_back(launch):
    user = launch("spiral")
    user.workspace.shape_data(user.experiment.data.replace(painted=[(1, 2, "A")]))
    user.settle()
    user.step("epoch")
    user.step("batch")
    user.find("Pace").setValue(1)
    turn_to(user, "Evaluate")
    user.window.resize(1150, 640)
    user.window.close_without_asking()
    again = launch()
    again.settle()
    assert again.experiment == user.experiment and again.experiment.data.painted
    assert again.snapshot.step == user.snapshot.step and same_weights(again.snapshot.model, user.snapshot.model)
    assert (again.window.tabs.currentIndex(), again.find("Pace").value(), again.window.height()) == (2, 1, 640)
    assert "(edited)" in again.window.windowTitle()


def test_what_the_first_release_left_comes_back(launch):
    shutil.copytree(Path(__file__).parents[1] / "core/format1/session", sessions_folder() / "first")
    user = launch()
    user.settle()
    assert user.experiment.data.painted == ((1, 2, "A"),) and user.experiment.training.learning_rate == 0.0123
    assert (user.snapshot.step, user.snapshot.train.cost[-1]) == (20, pytest.approx(0.621039))
    assert user.window.tabs.tabText(user.window.tabs.currentIndex()) == "Evaluate"


CRASHING = """
from playground.cli import main
from playground.ui.window import Window

def work(window, _):
    painted = window.workspace.experiment.with_data(samples=100, painted=[(1, 2, "A")])
    window.workspace.edit(painted.with_training(learning_rate=0.0123, epochs=300))
    window.workspace.play(True)

Window.showEvent = work
main(["spiral"])
"""


def test_a_killed_window_comes_back_and_ends_where_it_would_have(launch, qtbot):
    with subprocess.Popen([sys.executable, "-c", CRASHING]) as process:
        try:
            qtbot.waitUntil(lambda: any(Session.read(folder).run for folder in folders()), timeout=60_000)
            assert launch().experiment == read_preset("xor")  # a living window's session is its own
        finally:
            process.kill()
    launch("line").window.close()  # a launch with a file leaves the crashed one alone
    user = launch()
    user.settle()
    assert user.experiment.training.learning_rate == 0.0123 and user.snapshot.step > 0
    assert user.experiment.data.painted == ((1, 2, "A"),)
    assert launch().experiment != user.experiment
    user.hurry()
    user.train()
    assert same_weights(user.snapshot.model, playground.train(user.experiment))


def test_a_slow_disk_does_not_put_off_the_next_checkpoint(launch, monkeypatch):
    monkeypatch.setattr(autosave, "INTERVAL", 20)
    monkeypatch.setattr(autosave, "SOONEST", 0)
    monkeypatch.setattr(os, "fsync", lambda _: time.sleep(0.35))
    user, written = launch("xor"), set()
    user.workspace.edit(user.experiment.with_training(epochs=10**9))
    user.settle()
    user.click("Train")
    user.wait(lambda: written.update(file.stat().st_mtime_ns for file in checkpoints()) or len(written) > 1)
    assert user.workspace.present.playing


def test_two_windows_each_come_back_once(launch):
    windows = [launch(), launch()]
    left = {with_unsaved_edit(user, units) for user, units in zip(windows, "35", strict=True)}
    assert {launch().experiment, launch().experiment} == left
    assert launch().experiment == read_preset("xor")


def test_edits_that_the_user_chose_not_to_save_stay_gone(launch):
    user = launch("iris")
    user.type("Units", "3")
    user.window.close()
    user.answer("Don't save")
    again = launch()
    assert again.experiment == read_preset("iris")
    assert again.window.close()


def test_a_long_run_that_was_put_aside_comes_back_until_it_is_given_up(launch):
    user = launch("xor")
    user.train()
    trained = user.snapshot.model
    user.workspace.slot.seconds += 60
    edited = with_unsaved_edit(user)
    again = launch()
    again.workspace.undo()
    again.wait(lambda: again.snapshot and same_weights(again.snapshot.model, trained))
    again.workspace.redo()
    again.window.close()
    again.answer("Don't save")
    last = launch()
    assert last.experiment == edited and not last.workspace.history.can_undo
    assert not list(sessions_folder().glob("*/*.safetensors"))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:100], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace('"units":3', '"units":-3'), "units must be"),
        (lambda text: json.dumps(json.loads(text) | {"format": 2}), "newer Playground"),
    ],
)
def test_a_bad_session_is_explained_once_and_kept(launch, damage, cause):
    with_unsaved_edit(launch())
    (file,) = (folder / NAME for folder in folders())
    file.write_text(damaged := damage(file.read_text()))
    user = launch()
    message = user.find("Message").text()
    assert cause in message and user.experiment == read_preset("xor")
    assert Path(message.partition("kept in ")[2].rstrip("."), NAME).read_text() == damaged
    assert launch().window.toast.isHidden()


def test_a_damaged_checkpoint_costs_only_the_run(launch):
    user = launch("iris")
    user.train()
    user.window.close()
    (file,) = checkpoints()
    file.write_bytes(file.read_bytes()[:200])
    again = launch()
    assert again.experiment == user.experiment and "not its trained network" in again.find("Message").text()


def test_a_session_that_keeps_stopping_the_program_is_set_aside(launch):
    with_unsaved_edit(launch())
    for _ in range(2):
        SessionFolder(*folders()).attempt()
    assert "stopped each time" in launch().find("Message").text()


def test_a_table_that_changed_meanwhile_is_noticed(launch, tmp_path):
    launch(write_table(tmp_path / "fruit.csv", fruit())).window.close()
    write_table(tmp_path / "fruit.csv", fruit()[:-1])
    assert "fruit.csv has changed" in launch().find("Message").text()


def test_saved_sessions_do_not_pile_up(launch):
    for _ in range(MOST_SPARE + 2):
        launch("xor").window.close()
    assert len(folders()) == MOST_SPARE


def test_with_nowhere_to_keep_a_session_the_window_says_so_and_works(launch, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "file"))
    user = launch("xor")
    user.wait(user.window.toast.isVisible)
    assert "save it yourself" in user.find("Message").text()
    user.train()
    assert user.window.close()
