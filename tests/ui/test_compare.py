"""The Compare tab and the exports, worked as a user would."""

import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import playground
from playground.analysis.search_space import best_of
from playground.files.kept_runs import KeptRun, RunStore
from playground.files.ladder import LADDER
from playground.files.presets import read_preset
from playground.ui.panels.compare.fair import FairPage
from playground.ui.panels.compare.ladder import Ladder
from playground.ui.panels.compare.queue import Queue
from playground.ui.panels.compare.runs import RunsPage
from playground.ui.panels.compare.search import SearchPage
from playground.ui.panels.compare.tab import CompareTab
from playground.ui.state.documents import Document
from tests.compare.models import run_script
from tests.compare.test_exports import events
from tests.ui.user import LEFT

IRIS = read_preset("iris").with_training(learning_rate=0.003, epochs=150)


def compare(user, part, kind):
    user.settle()
    user.window.tabs.turn_to("Compare")
    user.click(part, user.view(CompareTab))
    return user.view(kind)


def columns(table):
    listing = table.cells.listing
    return {field.name: [field.text(row) for row in listing.rows] for field in listing.fields}


def click_row(table, row, x=90):
    QTest.mouseClick(table.viewport(), LEFT, pos=QPoint(x, table.rowViewportPosition(row) + 10))


def carry_out(user, part, verb):
    user.click(verb)
    user.wait(lambda: not part.job.busy)


def kept(user, count):
    user.wait(lambda: len(runs := RunStore().runs()) == count and runs[0].scores.get("test"))
    return RunStore().runs()


def test_runs_are_kept_unseen_and_compared_after_a_restart(open_window):
    first = open_window(Document(IRIS))
    first.train()
    final = first.snapshot.validation.cost[-1]
    kept(first, 1)
    first.type("Learning rate", "0.02")  # after the end, so the kept run must not claim it
    first.workspace.restart()
    first.train()
    assert [run.experiment.training.learning_rate for run in kept(first, 2)] == [0.02, 0.003]
    assert first.window.findChild(CompareTab) is None
    first.window.close_without_asking()

    user = open_window("xor")
    runs = compare(user, "Runs", RunsPage)
    user.wait(lambda: runs.runs)
    shown = columns(runs.table)
    assert list(shown) == ["Run", "Training", "Validation", "Test", "Parameters", "Time", "Learning rate", "When"]
    assert (shown["Learning rate"], shown["Parameters"]) == (["0.02", "0.003"], ["513", "513"])
    assert [key[0] for key in runs.overlay.legend.keys] == ["Learning rate 0.02", "Learning rate 0.003"]
    x, y = runs.overlay.lines[1].getData()
    assert (x[-1], y[-1]) == (150, pytest.approx(final))
    user.click("Seconds")
    assert runs.overlay.lines[1].getData()[0][-1] == pytest.approx(runs.runs[1].train_seconds)
    click_row(runs.table, 0, x=14)
    assert "Learning rate" not in columns(runs.table) and len(runs.overlay.legend.keys) == 1
    user.click("Restore")
    assert user.experiment == IRIS.with_training(learning_rate=0.02)
    user.workspace.undo()
    assert user.experiment == read_preset("xor")


def test_a_run_is_kept_when_replaced_or_closed_half_way(open_window):
    user = open_window(Document(IRIS.with_training(epochs=10**8)))
    user.settle()
    user.click("Train")
    user.wait(lambda: user.snapshot.step)
    user.type("Units", "7")
    user.wait(lambda: user.snapshot and user.snapshot.step)
    user.window.close_without_asking()
    found = {(run.experiment.layers[0].units, run.status) for run in RunStore().runs()}
    assert found == {(10, "unfinished"), (7, "unfinished")}


def test_rename_delete_and_undo(open_window):
    user = open_window("iris")
    user.train()
    kept(user, 1)
    runs = compare(user, "Runs", RunsPage)
    user.wait(lambda: runs.runs)
    click_row(runs.table, 0)
    user.click("Rename")
    user.type("Run name", "<b>First</b>")
    user.wait(lambda: columns(runs.table)["Run"] == ["<b>First</b>"])
    user.click("Delete", runs)
    user.wait(lambda: not runs.runs)
    assert RunStore().runs() == []
    user.click("Undo delete")
    user.wait(lambda: columns(runs.table)["Run"] == ["<b>First</b>"])


def test_a_folder_that_cannot_be_written_is_reported(open_window, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PLAYGROUND_RUNS", str(tmp_path / "file"))
    user = open_window("xor")
    user.train()
    user.wait(lambda: "Could not save" in user.window.toast.message.text())


def test_the_queue_trains_variations_in_turn(open_window):
    user = open_window("iris")
    queue = compare(user, "Queue", Queue)
    for units in ("3", "30"):
        user.type("Units", units)
        user.choose("Add", "The experiment in the editor")
    carry_out(user, queue, "Run the queue")
    assert [run.experiment.layers[0].units for run in kept(user, 2)] == [30, 3]
    assert all(text.startswith("Validation accuracy") for text in columns(queue.table)["Result"])


def test_the_queue_goes_on_past_an_experiment_that_cannot_be_trained(open_window, tmp_path):
    user = open_window("iris")
    queue = compare(user, "Queue", Queue)
    queue.waiting.append(IRIS.with_data(source=str(tmp_path / "gone.csv")))
    user.choose("Add", "The experiment in the editor")
    carry_out(user, queue, "Run the queue")
    refused, trained = columns(queue.table)["Result"]
    assert "gone.csv" in refused and "gone.csv" in queue.job.status.text() and trained.startswith("Validation")


def test_the_ladder_trains_the_rungs_that_lack_a_result(open_window):
    run = playground.start("xor", epochs=1)
    run.finish()
    for rung in LADDER[1:]:
        preset, scores = read_preset(rung.preset), {"test": {"cost": 1, "score": 0.5}}
        RunStore().keep(
            KeptRun.of(run.snapshot(), {}).replace(experiment=preset, epochs=preset.training.epochs, scores=scores)
        )
    user = open_window("xor")
    ladder = compare(user, "Queue", Ladder)
    user.wait(lambda: columns(ladder.table)["Here"][:2] == ["–", "50.00%"])
    carry_out(user, ladder, "Run the ladder")
    user.wait(lambda: columns(ladder.table)["Seeds"] == ["1"] * len(LADDER))
    assert float(columns(ladder.table)["Here"][0][:-1]) / 100 >= LADDER[0].published


def test_a_fair_test_counts_the_seeds_that_solve_xor(open_window):
    user = open_window("xor")
    fair = compare(user, "Fair test", FairPage)
    setting = user.find("Setting to vary")
    setting.activated.emit(setting.findText("Units"))
    user.type("Value 3", "0")
    assert "Units must be" in fair.job.status.text()
    carry_out(user, fair, "Run the test")
    shown = columns(fair.table)
    assert shown["Units"] == ["1", "2", "8"]
    assert shown["Outcome"][::2] == ["solved 0 of 10", "solved 10 of 10"] and len(fair.spread.dots.data) == 30
    click_row(fair.table, 2)
    user.click("Use this value")
    assert user.experiment.layers[0].units == 8


def test_a_search_keeps_to_its_ranges_and_its_best_goes_to_the_editor(open_window):
    user = open_window("iris")
    search = compare(user, "Search", SearchPage)
    user.type("Depth from", "4")
    user.click("Start searching")
    assert "smaller first" in search.job.status.text() and not search.job.busy
    for name, text in {"Depth to": "4", "Trials": "12", "Folds": "3"}.items():
        user.type(name, text, search)
    carry_out(user, search, "Start searching")
    assert columns(search.table)["Depth"] == ["4"] * 12 and "3 folds" in search.card.note.text()
    best = best_of(search.result.trials)
    assert 10 ** search.convergence.best.getData()[1][-1] == pytest.approx(best.outcome.cost)
    assert columns(search.table)["Trial"][0] == str(best.number)
    user.click("Use the best")
    assert user.experiment.training.learning_rate == best.choice.learning_rate
    assert [layer.units for layer in user.experiment.layers if layer.type == "dense"] == [best.choice.width] * 4


def test_a_search_can_be_stopped_or_closed_on(open_window):
    user = open_window("iris")
    search = compare(user, "Search", SearchPage)
    user.type("Trials", "10000", search.effort_form)
    user.click("Start searching")
    user.wait(lambda: search.result)
    carry_out(user, search, "Start searching")
    assert 0 < len(search.result.trials) < 10000 and search.job.status.text().startswith("Stopped")
    assert user.find("Use the best").isEnabled()
    stopped = search.result
    user.click("Start searching")
    user.wait(lambda: search.result is not stopped)
    user.window.close_without_asking()
    assert user.workspace.wait_for_workers(5)


def test_exports_from_the_save_menu(open_window, tmp_path):
    user = open_window("iris")
    user.train()
    for entry, name in {"as ONNX": "a", "as NumPy": "b", "as PyTorch": "c", "for TensorBoard": "d"}.items():
        user.choose("Save", f"Export {entry}")
        user.name_file(tmp_path / name)
    rows = np.float32([[5, 3, 4, 2], [6, 3, 1, np.nan]])
    expected = pytest.approx(user.snapshot.model.probabilities(rows), abs=1e-4)
    assert onnxruntime.InferenceSession(tmp_path / "a.onnx").run(None, {"numbers": rows})[0] == expected
    assert run_script(tmp_path / "b.py")["probabilities"](rows) == expected
    assert "nn.Linear(20, 10)" in (tmp_path / "c.py").read_text("utf-8")
    steps = [each.step for each in events(tmp_path / "d").Histograms("layer1/weight")]
    assert len(steps) > 10 and (steps[0], steps[-1]) == (0, user.snapshot.step)


def test_the_window_loads_no_heavy_library():
    code = "import sys, playground.ui.window, playground.ui.panels.compare.tab; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numba", "onnx", "optuna", "sqlalchemy", "tensorboardX"} & set(loaded)


def test_an_unfinished_run_says_that_its_score_is_rough_and_tab_picks_it(open_window):
    user = open_window("mpg")
    user.settle()
    user.step("epoch")
    page = compare(user, "Runs", RunsPage)
    user.wait(lambda: page.runs)
    assert columns(page.table)["Validation"][0].startswith("RMSE ≈")
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    page.table.setFocus(Qt.FocusReason.TabFocusReason)
    assert page.picked == page.runs[0]
