"""Opening, saving, and losing nothing."""

import shutil

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

from playground.files.presets import read_preset
from playground.model import Model
from playground.storage import ASSETS
from playground.ui.panels.train.boundary import BoundaryView
from playground.ui.panels.train.curves import CostView


@pytest.fixture
def table(tmp_path):
    return shutil.copy(ASSETS / "iris.csv", tmp_path / "flowers.csv")


def test_a_dropped_table_trains_and_becomes_a_recent_file(open_window, table):
    user = open_window()
    user.drop(table)
    user.train()
    assert user.snapshot.train.score[-1] > 0.9
    later = open_window()
    later.choose("Open", "flowers.csv")
    later.wait(lambda: later.experiment == user.experiment)


@pytest.mark.parametrize("name", ["bad.toml", "bad.safetensors", "bad.csv"])
def test_a_bad_file_is_named_and_leaves_the_work_as_it_was(open_window, tmp_path, name):
    (tmp_path / name).write_text("nonsense")
    user = open_window()
    user.type("Units", "3")
    before = user.experiment
    user.choose("Open", "Open a file")
    user.name_file(tmp_path / name)
    assert name in user.find("Message").text()
    assert (user.experiment, user.dialog()) == (before, None)


def test_an_opened_model_shows_its_history_and_trains_on(open_window, table, tmp_path):
    user = open_window(table)
    user.train()
    user.save("model", tmp_path / "flowers")
    again = open_window(tmp_path / "flowers.safetensors")
    again.settle()
    assert np.array_equal(again.snapshot.validation.cost, user.snapshot.validation.cost)
    for each in (user, again):
        each.wait(lambda each=each: each.workspace.frame.scores)
        each.train()
    rows = [[5.0, 3.0, 4.0, 2.0]]
    assert np.array_equal(again.snapshot.model.probabilities(rows), user.snapshot.model.probabilities(rows))


@pytest.mark.parametrize("fate", ["gone", "changed"])
def test_a_model_still_predicts_without_its_data(open_window, table, tmp_path, fate):
    user = open_window(table)
    user.train()
    user.save("model", tmp_path / "flowers")
    table.unlink() if fate == "gone" else shutil.copy(ASSETS / "penguins.csv", table)
    again = open_window(tmp_path / "flowers.safetensors")
    again.wait(lambda: again.view(BoundaryView).regions and "flowers" in again.workspace.data_error)
    view = again.view(BoundaryView)
    shown = view.regions.answers
    assert shown == pytest.approx(view.plane.answers(user.snapshot.model, len(shown)), abs=1e-5)
    again.wait(lambda: again.view(CostView).legend.keys == user.view(CostView).legend.keys)
    assert not again.find("Train").isEnabled()


def test_untouched_work_closes_with_no_question_even_mid_run(open_window):
    user = open_window(pace="default")
    user.click("New seed")
    user.click("Train")
    user.wait(lambda: user.snapshot and user.snapshot.step)
    assert user.window.close()
    assert user.workspace.wait_for_workers(1)


def test_edits_are_asked_about_before_opening_and_closing(open_window, tmp_path):
    user = open_window()
    user.type("Units", "3")
    edited = user.experiment
    user.choose("Lessons", "Three kinds of iris")
    user.answer("Cancel")
    assert user.experiment == edited
    user.choose("Lessons", "Three kinds of iris")
    user.answer("Don't save")
    assert user.experiment == read_preset("iris")
    user.click("Undo")
    assert not user.window.close()
    user.answer("Save")
    user.name_file(tmp_path / "mine.toml")
    assert not user.window.isVisible()
    assert read_preset(tmp_path / "mine.toml") == edited


def test_a_failed_save_keeps_the_window_open(open_window, tmp_path):
    (tmp_path / "mine.toml").symlink_to(tmp_path / "no such folder" / "mine.toml")
    user = open_window()
    user.type("Units", "3")
    user.window.close()
    user.answer("Save")
    user.name_file(tmp_path / "mine.toml")
    assert "Could not save" in user.find("Message").text()
    assert user.window.isVisible()


def test_a_long_run_that_an_edit_put_aside_is_offered_on_closing(open_window, tmp_path):
    user = open_window()
    user.train()
    user.workspace.slot.seconds += 60
    user.click("Restart")
    user.window.close()
    user.answer("Save")
    user.name_file(tmp_path / "earlier")
    assert not user.window.isVisible()
    assert Model.load(tmp_path / "earlier.safetensors").predict([[0, 0], [0, 1], [1, 0], [1, 1]]) == list("0110")


def test_no_save_replaces_the_open_table(open_window, table, tmp_path):
    (tmp_path / "link.toml").symlink_to(table)
    before, user = table.read_bytes(), open_window(table)
    user.choose("Save", "Save the preset")
    user.dialog(QFileDialog).setOption(QFileDialog.Option.DontConfirmOverwrite)
    user.name_file(tmp_path / "link.toml")
    assert "would replace the data" in user.find("Message").text() and table.read_bytes() == before
