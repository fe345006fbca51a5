"""Running, watching and drawing."""

import threading

import numpy as np
import pytest

import playground
from playground import engine
from playground.data import load_dataset
from playground.experiment import Conv, MaxPool
from playground.files.presets import read_preset
from playground.model import Model
from playground.run import Run
from playground.ui.panels.train.boundary import BoundaryView
from playground.ui.panels.train.confidence import ConfidenceView
from playground.ui.panels.train.curves import CostView
from playground.ui.panels.train.findings import FindingsBar
from playground.ui.panels.train.fit import FitView
from playground.ui.panels.train.samples import SamplesView
from playground.ui.panels.train.scores import FinalScores
from playground.ui.state.documents import Document
from playground.ui.state.pace import Pace
from tests.ui.user import SEVEN, THREE


def same_weights(model, other):
    return all(np.array_equal(array, other.weights[name]) for name, array in model.weights.items())


def test_the_boundary_bends_around_xor(open_window):
    user = open_window()
    user.train()
    view = user.view(BoundaryView)

    def shown_classes():
        return [view.explain(x, y).partition(":")[0] for x, y in [(0, 0), (0, 1), (1, 0), (1, 1)]]

    user.wait(lambda: shown_classes() == ["class 0", "class 1", "class 1", "class 0"])


def test_slp_ends_at_its_published_cost_labelled_as_training(open_window):
    user = open_window("slp")
    user.train()
    scores, cost = user.view(FinalScores), user.view(CostView)
    user.wait(lambda: scores.parts["Training"].figure.text() == "90.91%")
    assert [part for part, score in scores.parts.items() if score.isVisible()] == ["Training"]
    assert cost.legend.accessibleName() == "Training 0.09103"
    user.click("Log scale for cost")
    user.wait(lambda: cost.lines["Training"].getData()[1][-1] == pytest.approx(np.log10(0.0910315), rel=1e-3))


def test_stepping_pausing_and_restarting_change_no_bit(open_window):
    user = open_window("iris", pace="default")
    user.settle()
    first = user.snapshot.model
    user.step("batch")
    assert user.snapshot.step == 1
    user.step("epoch")
    user.wait(lambda: user.snapshot.epoch == 1)
    user.click("Train")
    user.wait(lambda: user.snapshot.epoch > 2 and user.workspace.frame.playing)
    user.click("Train")
    user.wait(lambda: not user.workspace.frame.playing)
    assert user.snapshot.status == "ready"  # at full speed it would have ended within a frame
    user.find("Pace").setValue(user.find("Pace").maximum())
    user.train()
    assert same_weights(user.snapshot.model, playground.train("iris"))
    user.train()
    assert user.snapshot.epoch == 2 * user.experiment.training.epochs
    user.click("Restart")
    user.settle()
    assert same_weights(user.snapshot.model, first)
    user.click("New seed")
    user.settle()
    assert not same_weights(user.snapshot.model, first)


def test_live_settings_keep_the_run_and_undo_brings_a_replaced_one_back(open_window):
    user = open_window("iris")
    user.settle()
    user.step("batch")
    user.type("Learning rate", "0.05")
    user.wait(lambda: user.snapshot.learning_rate == pytest.approx(0.05, rel=1e-3))
    assert user.snapshot.step == 1
    user.workspace.slot.seconds += 60
    user.type("Units", "3", user.cards[0])
    user.settle()
    assert user.snapshot.step == 0
    user.click("Bring it back")
    user.train()

    run = Run(read_preset("iris"), load_dataset(user.experiment.data))
    run.advance(1)
    run.apply(user.experiment)
    run.finish()
    assert same_weights(user.snapshot.model, run.model())


def test_train_clicked_while_the_engine_compiles_starts_when_it_can(open_window, monkeypatch):
    compiled = threading.Event()

    def prepare(progress=None):
        if progress:
            progress(1, 4)
            compiled.wait(20)

    monkeypatch.setattr(engine, "prepare", prepare)
    user = open_window()
    user.click("Train")
    user.wait(lambda: user.find("Status").text() == "Preparing the engine, then training…")
    assert (user.find("Progress").value(), user.snapshot) == (250, None)
    compiled.set()
    user.wait(lambda: user.snapshot and user.snapshot.status == "finished")


def test_train_clicked_while_data_loads_trains_on_that_data(open_window):
    user = open_window()
    loaded = threading.Event()
    user.workspace.loader.submit("a slow disk", lambda: loaded.wait(20), lambda _: None)
    user.click("Iris")
    user.click("Train")
    loaded.set()
    user.wait(lambda: user.snapshot and user.snapshot.status == "finished" and len(user.snapshot.model.classes) == 3)


def test_only_showing_views_run_the_network_and_never_on_the_gui_thread(open_window, monkeypatch):
    threads, answers = [], Model.answers
    monkeypatch.setattr(Model, "answers", lambda *given: threads.append(threading.current_thread()) or answers(*given))
    user = open_window()
    user.wait(lambda: user.view(BoundaryView).regions)
    user.window.tabs.setCurrentIndex(1)
    user.wait(lambda: not user.workspace.analyst.busy(user.window.findChild(BoundaryView)))
    threads.clear()
    user.train()
    assert threads == []
    user.window.tabs.setCurrentIndex(0)
    user.wait(lambda: threads)
    assert user.draw(SEVEN) == "7"
    assert threads and threading.main_thread() not in threads


def test_a_diverged_run_says_what_to_change(open_window):
    user = open_window(
        Document(read_preset("iris").with_training(optimizer="sgd", loss="mse").with_output(activation="linear"))
    )
    user.type("Learning rate", "1000")
    user.click("Train")
    user.wait(lambda: "learning rate" in user.view(FindingsBar).evidence.text())
    assert not user.find("Train").isEnabled()


def test_regression_is_shown_in_the_units_of_its_target(open_window):
    user = open_window("auto-mpg")
    user.train()
    view, scores = user.view(FitView), user.view(FinalScores)
    user.wait(lambda: np.abs(np.subtract(*view.dots.getData())).mean() < 3)
    assert 40 < view.dots.getData()[0].max() < 47
    user.wait(lambda: len(user.workspace.frame.scores) == 3)
    user.wait(lambda: 1 < float(scores.parts["Test"].figure.text().replace("…", "0")) < 4)


def test_a_table_with_no_plane_gets_a_view_that_suits_it(open_window, tmp_path):
    table = tmp_path / "fruit.csv"
    table.write_text("colour,fruit\n" + "yellow,<b>banana\nred,cherry\n" * 20)
    user = open_window(table)
    user.train()
    user.wait(lambda: len(chances := user.view(ConfidenceView).dots.getData()[1]) and chances.min() > 80)


def test_a_network_built_from_nothing_reads_digits_and_reopens(open_window, tmp_path):
    user = open_window()
    user.choose("Lessons", "Start from an empty stack")
    user.pick("MNIST")
    for layer in ("Convolution", "Max pool") * 2:
        user.choose("Add layer", layer)
    user.type("Filters", "8", user.cards[0])
    user.type("Filters", "16", user.cards[2])
    user.type("Epochs", "1")
    assert user.experiment.layers == (Conv(filters=8), MaxPool(), Conv(filters=16), MaxPool())
    user.train()
    assert user.snapshot.validation.score[-1] > 0.96
    gallery = user.view(SamplesView).gallery
    user.wait(
        lambda: sum(guess == truth for (guess, _), truth in zip(gallery.guesses, gallery.truths, strict=False)) > 26
    )
    assert (user.draw(THREE), user.draw(SEVEN)) == ("3", "7")
    assert user.find("Reader").currentText() == "Your network"
    shown = user.find("Probabilities").bars
    assert [share for _, share in shown] == pytest.approx(user.snapshot.model.read_drawing(SEVEN), abs=1e-4)

    user.save("preset", tmp_path / "mine")
    user.save("model", tmp_path / "mine")
    assert open_window(tmp_path / "mine.toml").experiment == user.experiment
    again = open_window(tmp_path / "mine.safetensors")
    again.settle()
    again.draw(SEVEN)
    assert again.find("Probabilities").bars == shown


def test_the_pace_stretches_a_quick_run_and_never_holds_back_a_slow_one():
    pace = Pace()
    pace.start(now=100, step=0, planned_steps=1000)
    assert [pace.due(100 + seconds) for seconds in (0, 5, 10)] == [1, 501, 1001]
    assert pace.seconds_left(now=104, step=100, steps_left=900) == pytest.approx(36)
    pace.seconds = None
    assert pace.due(101) is None


def test_the_mnist_tile_leaves_the_bundled_readers_generated_rows_behind(open_window):
    user = open_window(Document(read_preset("mnist-regression").with_data(generated=10)))
    user.click("MNIST")
    user.wait(lambda: not user.experiment.data.generated)
    assert user.experiment.data.source == "mnist"


def test_the_final_scores_say_when_they_are_of_the_best_weights(open_window):
    user = open_window("iris")
    scores = user.window.findChild(FinalScores)
    for patience in ("off", 5):
        user.workspace.edit(user.experiment.with_training(early_stopping=patience, epochs=20))
        user.train()
        user.wait(lambda: user.workspace.present.scores and not scores.message.isVisibleTo(scores))
        assert scores.kept.isVisibleTo(scores) == (patience != "off")


def test_the_final_scores_are_whole_at_any_size_of_window(open_window):
    user = open_window("iris")
    user.train()
    figure = user.view(FinalScores).parts["Training"].figure
    user.wait(lambda: figure.text() == "100.00%")
    for size in [(1100, 600), (1230, 650), (1280, 720), (1920, 1080)]:
        user.window.resize(*size)
        user.wait(lambda size=size: user.window.tabs.geometry().right() == size[0] - 1)
        assert figure.width() >= figure.fontMetrics().horizontalAdvance(figure.text())
