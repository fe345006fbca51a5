import gzip
import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QImage, QInputDevice
from PySide6.QtTest import QTest

import playground
from playground.reader import PersonalSet
from playground.ui.panels.draw.tab import DrawTab
from tests.ui.user import LEFT, SEVEN, THREE

PEN_STROKES = Path(__file__).parents[3] / "shared/data/pen-strokes.jsonl.gz"
SMALL_SEVEN = [[(x // 6 + 5, y // 6 + 5) for x, y in SEVEN[0]]]


@pytest.fixture
def user(open_window):
    user = open_window("xor")
    user.settle()
    user.window.tabs.setCurrentIndex(1)
    user.tab = user.view(DrawTab)
    user.wait(lambda: user.tab.state.readings)
    return user


def shares(user):
    user.wait(lambda: not user.workspace.reader.busy("reading"))
    return [share for _, share in user.find("Probabilities").bars]


def wait_for_answer(user, answer, name="Prediction"):
    user.wait(lambda: user.find(name).text() == answer)


def test_an_empty_canvas_predicts_nothing(user):
    assert (user.find("Prediction").text(), max(shares(user))) == ("–", 0)
    assert user.draw(SEVEN) == "7"
    user.click("Clear")
    assert (user.find("Prediction").text(), max(shares(user))) == ("–", 0)


def test_mouse_strokes_get_the_answers_of_read_drawing(user):
    drawings = [THREE, SEVEN, SMALL_SEVEN]
    if PEN_STROKES.exists():
        with gzip.open(PEN_STROKES) as file:
            drawings += [json.loads(line)["strokes"] for line in itertools.islice(file, 12)]
    for strokes in drawings:
        strokes = [[(round(x) // 2 + 1, round(y) // 2 + 1) for x, y in [*stroke, stroke[-1]]] for stroke in strokes]
        user.draw(strokes)
        assert shares(user) == pytest.approx(playground.load("digits").read_drawing(strokes), abs=2e-3)


def test_a_finger_draws_too(user):
    canvas, finger = user.find("Digit canvas"), QTest.createTouchDevice(QInputDevice.DeviceType.TouchScreen)
    window = user.window.windowHandle()
    first, *others = (canvas.mapTo(user.window, QPoint(x // 2, y // 2)) for x, y in SEVEN[0])
    QTest.touchEvent(window, finger).press(0, first, window).commit()
    for point in others:
        QTest.touchEvent(window, finger).move(0, point, window).commit()
    QTest.touchEvent(window, finger).release(0, others[-1], window).commit()
    wait_for_answer(user, "7")
    assert len(canvas.drawing) == 1


def test_the_eraser_and_undo(user):
    assert user.draw([[(60, 30), (150, 30), (110, 170)]]) == "7"
    canvas, experiment = user.find("Digit canvas"), user.experiment
    user.click("Eraser")
    user.drag(canvas, [(40, 30), (150, 30)])
    wait_for_answer(user, "1")
    user.click("Clear")
    QTest.keyClick(canvas, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    wait_for_answer(user, "1")
    user.click("Undo stroke")
    wait_for_answer(user, "7")
    assert user.experiment == experiment


def test_a_scribble_is_called_unsure(user):
    points = np.random.default_rng(0).integers(20, 170, size=(25, 2))
    assert user.draw([[*map(tuple, points.tolist())]]).endswith("?")


def test_the_lens_changes_what_the_network_is_given(user):
    assert user.draw(SMALL_SEVEN) == "7"
    state, plain = user.tab.state, user.tab.state.first[1].sight.seen
    user.find("Right").setValue(3)
    user.wait(lambda: np.array_equal(state.first[1].sight.seen, np.roll(plain, 3, axis=1)))
    user.click("Reset")
    user.click("Normalise")
    user.wait(lambda: not state.first[1].sight.seen[14:].any())
    assert shares(user)[7] < 0.6
    stages = user.find("Stages")
    user.wait(lambda: stages.saliency.any() and not stages.saliency[14:].any())


def test_pointing_at_a_unit_outlines_the_pixels_that_it_sees(user):
    user.draw(THREE)
    user.click("Layer by layer")
    maps = user.find("Feature maps")
    layers = playground.load("digits").experiment.layers
    for layer, side in [(0, layers[0].kernel), (len(layers), 28)]:
        user.wait(user.find("Layers").count)
        user.find("Layers").setCurrentRow(layer)
        user.wait(lambda layer=layer: maps.mosaic and maps.mosaic.layer == layer)
        QTest.mouseMove(maps, maps.boxes(maps.mosaic)[1].topLeft().toPoint() + QPoint(15, 15))
        user.wait(lambda side=side: maps.field and tuple(map(len, maps.field)) == (side, side))
    assert maps.mosaic.values == pytest.approx(shares(user), abs=1e-4)


def test_two_models_side_by_side(user, tmp_path):
    linear = playground.train("mnist-regression", epochs=1)
    linear.save(tmp_path / "linear.safetensors")
    playground.train("xor", epochs=1).save(tmp_path / "xor.safetensors")
    user.draw(THREE)
    user.click("Compare two")
    for name in ("xor.safetensors", "linear.safetensors"):
        user.find("Second reader").textActivated.emit("Open a model…")
        user.name_file(tmp_path / name)
    user.wait(lambda: user.find("Second reader").currentText() == "linear.safetensors")
    user.wait(lambda: user.tab.state.readings[1][0].blueprint.parameters == 7850)
    assert [share for _, share in user.tab.answer_card.answers[1].bars.bars] == pytest.approx(
        linear.read_drawing(THREE), abs=2e-3
    )
    assert "xor.safetensors" not in user.tab.state.readers
    (tmp_path / "other").mkdir()
    playground.load("digits").save(namesake := tmp_path / "other" / "linear.safetensors")
    user.find("Reader").textActivated.emit("Open a model…")
    user.name_file(namesake)
    user.wait(lambda: user.find("Reader").currentText() == str(namesake))
    assert user.tab.state.readers[user.tab.state.names[1]].blueprint.parameters == 7850


def test_a_network_that_has_diverged_gives_no_answer(user):
    digits = playground.load("digits")
    user.draw(THREE)
    weights = {name: array * np.nan for name, array in digits.weights.items()}
    user.tab.state.add_file(0, Path("diverged"), replace(digits, weights=weights))
    wait_for_answer(user, "–")
    assert "Training has diverged" in [label.text() for label in user.labels()] and not user.tab.state.first


def test_the_pages_and_their_units_can_be_worked_by_keyboard(user):
    user.draw(THREE)
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    (chip := user.find("Layer by layer")).setFocus()
    QTest.keyClick(chip, Qt.Key.Key_Space)
    maps = user.find("Feature maps")
    user.wait(lambda: maps.mosaic)
    assert chip.hasFocus()
    maps.setFocus()
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Down):
        QTest.keyClick(maps, key)
    assert maps.field == (range(1, 6), range(2, 7))


def test_kept_drawings_outlast_the_window_and_can_be_taught(user, open_window, tmp_path):
    for strokes, digit in [(THREE, "3"), (SEVEN, "1")]:
        user.draw(strokes)
        user.click(f"That was a {digit}")
    user.wait(lambda: len(user.tab.personal.examples) == 2)
    again = open_window("xor")
    again.draw(SEVEN)
    again.click("Your drawings")
    page = again.view(DrawTab).personal
    again.wait(lambda: "reads 50%" in page.scores.text())
    for _ in ("start", "stop"):
        again.click("Fine-tune a copy")
    again.wait(lambda: again.workspace.bench.idle)
    assert page.tuned is None
    again.click("Fine-tune a copy")
    again.wait(lambda: "reads 100%" in page.scores.text())
    assert "Your drawings: 50.0% before, 100.0% after\nMNIST: 99." in page.outcome.text()
    again.click("Save the copy…")
    again.name_file(tmp_path / "tuned")
    assert playground.load(tmp_path / "tuned.safetensors").read_drawing(SEVEN).argmax() == 1
    page.list.setCurrentRow(0)
    again.click("Delete", page)
    again.wait(lambda: [example.label for example in PersonalSet().load()[0]] == ["3"])


def test_pictures_can_be_dropped_pasted_or_picked_at_random(user, tmp_path):
    for name, strokes in [("seven.png", SEVEN), ("three.png", THREE)]:
        picture = Image.new("RGBA", (351, 400))
        ImageDraw.Draw(picture).line(strokes[0], "navy", 9)
        picture.save(tmp_path / name)
    user.window.tabs.setCurrentIndex(0)
    user.drop(tmp_path / "seven.png")
    wait_for_answer(user, "7")
    QGuiApplication.clipboard().setImage(QImage(str(tmp_path / "three.png")))
    user.choose("Picture", "Paste")
    wait_for_answer(user, "3")
    QGuiApplication.clipboard().clear()
    (tmp_path / "seven.png").write_text("not a picture")
    user.drop(tmp_path / "seven.png")
    user.wait(lambda: "seven.png" in user.tab.canvas_card._error.text())
    assert user.find("Prediction").text() == "3"
    user.choose("Picture", "Random")
    user.wait(lambda: user.tab.canvas_card.note.text().startswith("Test image"))
    assert not user.find("That was a 3").isEnabled()


def test_the_canvas_keeps_its_size_when_a_drawing_is_kept(open_window):
    user = open_window()
    user.window.tabs.setCurrentIndex(1)
    user.draw(SEVEN)
    size = user.find("Digit canvas").size()
    user.click("Your drawings")
    user.click("That was a 7")
    user.wait(lambda: any("correctly" in each.text() for each in user.labels()))
    assert user.find("Digit canvas").size() == size


def test_painting_only_around_the_hand_leaves_what_painting_it_all_would(user):
    canvas, turns = user.find("Digit canvas"), np.arange(60)
    scribble = np.c_[150 + 120 * np.sin(0.3 * turns**1.1), 120 + 90 * np.cos(0.41 * turns)].astype(int).tolist()
    for tool, points in {"Pen": scribble, "Eraser": scribble[5:14]}.items():
        user.click(tool)
        QTest.mousePress(canvas, LEFT, pos=QPoint(*points[0]))
        for point in points:
            QTest.mouseMove(canvas, QPoint(*point))
            QGuiApplication.processEvents()
        QTest.mouseRelease(canvas, LEFT, pos=QPoint(*points[-1]))
        QGuiApplication.processEvents()
        corner = canvas.mapTo(user.window, QPoint(0, 0))
        on_screen = user.window.screen().grabWindow(user.window.winId(), *corner.toTuple(), *canvas.size().toTuple())
        shown, whole = (np.asarray(Image.fromqpixmap(each).convert("L"), int) for each in (on_screen, canvas.grab()))
        assert (whole < 100).mean() > 0.1 and np.abs(shown - whole)[10:-10, 10:-10].max() < 100
