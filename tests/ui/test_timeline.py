import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import playground
from playground.files.presets import read_preset
from playground.ui.panels.train.curves import CostView
from playground.ui.panels.train.findings import FindingsBar
from playground.ui.panels.train.scores import FinalScores
from playground.ui.panels.train.timeline import PastSign
from playground.ui.state.documents import Document
from tests.core.test_run import advance_to, same_weights


def lesson(name, **training):
    return Document(read_preset(name).with_training(**training))


def rewind(user, share):
    """Drag the handle from the end of the cost plot's axis to this share of it."""
    view = user.view(CostView)
    box = view.plot.plotItem.vb.sceneBoundingRect()
    user.drag(user.find("Timeline"), [(int(box.right()) - 4, 8), (int(box.left() + share * box.width()), 8)])
    return user.snapshot


def finding(user, words):
    bar = user.view(FindingsBar)
    user.wait(lambda: words in bar.headline.text())
    return bar


def test_the_handle_shows_the_network_as_it_was(open_window):
    user = open_window("iris")
    user.train()
    end, past, view = user.snapshot, rewind(user, 0.3), user.view(CostView)
    assert past.epoch == pytest.approx(0.3 * end.epoch, rel=0.05)
    assert same_weights(past.model, advance_to(playground.start("iris"), past.step).model())
    assert view.lines["Training"].getData()[0][-1] == past.epoch
    assert view.faint_lines["Training"].getData()[0][-1] == end.epoch
    QTest.keyClick(user.find("Timeline"), Qt.Key.Key_Home)
    assert user.snapshot.step == 0
    QTest.keyClick(user.find("Timeline"), Qt.Key.Key_Right)
    assert user.snapshot.step == end.timeline[1].step
    user.window.tabs.setCurrentIndex(1)
    sign = user.view(PastSign)
    user.wait(lambda: user.find("Timeline", sign).value() == 1)
    user.click("Back to now")
    assert user.snapshot.step == end.step and not sign.isVisible()


def test_a_branch_repeats_the_original_and_undo_brings_that_back(open_window):
    user = open_window("iris")
    user.train()
    original, slot = user.snapshot, user.workspace.slot
    past = rewind(user, 0.5)
    user.step("batch")
    assert user.snapshot.step == past.step + 1 and user.workspace.slot is not slot
    user.wait(lambda: user.view(CostView).lines["Training"].getData()[0][-1] == user.snapshot.epoch)
    assert user.view(CostView).faint_lines["Training"].getData()[0][-1] == original.epoch
    user.train()
    assert same_weights(user.snapshot.model, original.model)
    rewind(user, 0.2)
    user.type("Learning rate", "0.03")
    user.train()
    assert not same_weights(user.snapshot.model, original.model)
    user.workspace.undo()
    assert same_weights(user.snapshot.model, original.model) and user.experiment == original.model.experiment
    assert len(user.snapshot.timeline) == len(original.timeline)


def test_changes_are_marked_and_the_past_has_its_own_settings(open_window):
    user = open_window(lesson("iris", epochs=20, learning_rate=0.003))
    user.settle()
    for _ in range(10):
        user.step("epoch")
        user.wait(lambda: user.snapshot.epoch % 1 == 0)
    user.type("Learning rate", "0.01")
    user.train()
    user.wait(lambda: user.view(CostView).changes.texts == {10: ["Learning rate 0.003 → 0.01"]})
    cost = user.view(CostView)
    assert (
        cost.plot.plotItem.vb.sceneBoundingRect().adjusted(-1, -1, 1, 1).contains(cost.changes.name.sceneBoundingRect())
    )
    rewind(user, 0.25)
    assert user.find("Learning rate").text() == "0.003"
    user.train()
    assert same_weights(user.snapshot.model, playground.train("iris", epochs=20, learning_rate=0.003))
    user.wait(lambda: not user.view(CostView).changes.texts)


def test_dragging_during_training_pauses_it(open_window):
    user = open_window("xor", pace="slow")
    user.settle()
    user.click("Train")
    user.wait(lambda: user.snapshot.step > 300)
    assert rewind(user, 0).step == 0
    user.wait(lambda: not user.workspace.present.playing)
    assert user.snapshot.step == 0 and user.workspace.present.snapshot.step > 300


def test_saving_keeps_the_moment_that_is_showing(open_window, tmp_path):
    user = open_window("iris")
    user.train()
    end, past = user.snapshot, rewind(user, 0.5)
    user.save("model", tmp_path / "half.safetensors")
    assert same_weights(playground.load(tmp_path / "half.safetensors"), past.model)
    assert same_weights(playground.train(tmp_path / "half.safetensors"), end.model)


def test_divergence_is_fixed_by_a_click_that_can_be_undone(open_window):
    user = open_window(lesson("line", learning_rate=0.5))
    user.train()
    bar, diverged = finding(user, "diverged"), user.snapshot
    assert not user.window.findChild(FinalScores).isVisible()
    user.click("Fix")
    user.wait(lambda: user.snapshot.status == "finished")
    assert user.experiment.training.learning_rate == 0.05 and user.snapshot.train.cost[-1] < 1e-6
    assert not bar.isVisible()
    user.click("Bring it back")
    finding(user, "diverged")
    assert user.experiment.training.learning_rate == 0.5
    np.testing.assert_array_equal(user.snapshot.train.cost, diverged.train.cost)


def test_a_finding_appears_during_training_stays_and_can_be_dismissed(open_window):
    user = open_window(Document(read_preset("iris").trying(read_preset("iris").tries[0])), pace="slow")
    user.settle()
    user.click("Train")
    bar = finding(user, "identical")
    seen, step = [], user.snapshot.step
    user.workspace.ticked.connect(lambda: seen.append(bar.isVisible()))
    user.wait(lambda: user.snapshot.step > step + 70)
    assert all(seen) and user.workspace.frame.playing
    user.click("Dismiss the finding")
    user.click("Train")
    user.wait(lambda: not user.workspace.frame.playing and not user.workspace.analyst.busy(bar))
    assert not bar.isVisible()


def test_a_fix_that_changes_the_layers_trains_them(open_window):
    user = open_window("slp")
    user.settle()
    height = user.view(CostView).height()
    user.train()
    finding(user, "straight line")
    assert user.view(CostView).height() == height
    user.click("Fix")
    user.wait(lambda: user.snapshot and user.snapshot.status == "finished" and user.experiment.layers)
    assert user.snapshot.train.score[-1] == 1
