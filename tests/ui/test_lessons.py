import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from playground.experiment import Augmentation
from playground.files.presets import COURSE, read_preset, write_preset
from playground.ui.panels.gallery.page import LessonGallery
from playground.ui.panels.sidebar import augmentation_settings
from playground.ui.panels.train.lesson import Lesson
from playground.ui.state.documents import Document

Key = Qt.Key


def open_gallery(user):
    user.click("Lessons")
    return user.view(LessonGallery)


def press(user, *keys):
    for key in keys:
        QTest.keyClick(user.window.focusWidget(), key)


def finish(user):
    user.wait(lambda: user.snapshot and user.snapshot.status == "finished" and not user.workspace.frame.playing)


def test_the_gallery_shows_the_course_in_order_with_thumbnails(open_window):
    user = open_window()
    gallery = open_gallery(user)
    cards = gallery.lessons
    user.wait(lambda: all(card.thumbnail for card in cards.values()) and cards["xor"].thumbnail.regions is not None)
    assert tuple(sorted(cards, key=lambda name: (cards[name].y(), cards[name].x()))) == COURSE
    assert [name for name, card in cards.items() if card.isChecked()] == ["xor"]
    assert cards["xor"].thumbnail.regions[[8, 8, -9, -9], [8, -9, 8, -9]].argmax(axis=1).tolist() == [0, 1, 1, 0]
    assert cards["mnist-cnn"].thumbnail.picture.shape == (28, 28, 1)
    assert user.dialog() is None and user.window.grab().width() == 1280
    user.click("Yes or no")
    user.wait(lambda: user.experiment == read_preset("logistic"))
    assert not gallery.isVisible() and not user.find("Lessons").isChecked()


def test_the_gallery_works_by_keyboard(open_window):
    user = open_window("line")
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    gallery = open_gallery(user)
    press(user, Key.Key_Escape)
    assert not gallery.isVisible()
    QTest.keyClick(user.window, Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    press(user, *[Key.Key_Down] * 9)
    last_row = user.window.focusWidget()
    assert last_row is gallery.lessons["mnist-deep"] and last_row.visibleRegion().boundingRect() == last_row.rect()
    press(user, *[Key.Key_Up] * 9, Key.Key_Right, Key.Key_Down, Key.Key_Return)
    user.wait(lambda: user.experiment == read_preset("xor-deep"))


def test_the_gallery_gives_way_to_training_and_to_messages(open_window, tmp_path):
    user = open_window()
    gallery = open_gallery(user)
    user.train()
    assert not gallery.isVisible()
    open_gallery(user)
    user.drop(tmp_path / "gone.toml")
    assert "gone.toml" in user.find("Message").text()


def test_own_presets_are_listed_while_their_files_last(open_window, tmp_path):
    user = open_window()
    user.type("Units", "3")
    mine = user.experiment
    for name in ("kept", "deleted"):
        user.save("preset", tmp_path / f"{name}.toml")
    (tmp_path / "deleted.toml").unlink()
    user.window.close_without_asking()
    user = open_window("iris")
    gallery = open_gallery(user)
    user.wait(lambda: gallery.own and gallery.own[0].thumbnail)
    (card,) = gallery.own
    card.click()
    user.wait(lambda: user.experiment == mine)


def test_a_try_trains_afresh_and_one_undo_brings_the_run_back(open_window):
    user = open_window("learning-rate")
    lesson, banner = user.experiment, user.view(Lesson)
    user.train()
    user.click("Rate 1e-10")
    finish(user)
    assert user.snapshot.train.cost == pytest.approx(1.0986, abs=1e-4)
    assert user.find("Rate 1e-10").isChecked() and "stays at 1.0986" in banner.body.text()
    user.click("Undo")
    finish(user)
    assert user.experiment == lesson and user.snapshot.train.cost[-1] == pytest.approx(0.598507, rel=1e-3)
    assert not user.find("Rate 1e-10").isChecked() and banner.body.text() == lesson.description


def test_tries_take_turns_and_keep_the_users_edits(open_window):
    user = open_window()
    user.click("No hidden layer")
    user.type("Epochs", "50")
    edited = read_preset("xor").with_training(epochs=50)
    user.click("An unlucky seed")
    assert user.experiment == edited.with_training(seed=1)
    assert not user.find("No hidden layer").isChecked()
    user.click("An unlucky seed")
    assert user.experiment == edited


def test_a_try_alone_is_not_unsaved_work(open_window):
    user = open_window()
    user.click("Zero weights")
    user.choose("Lessons", "Three kinds of iris")
    user.wait(lambda: user.experiment == read_preset("iris"))


def test_a_try_that_no_longer_fits_says_why(open_window):
    user = open_window(Document(read_preset("xor").replace(layers=())))
    before = user.experiment
    user.click("No activation")
    assert user.experiment == before and not user.find("No activation").isChecked()
    assert 'no layer with the setting "activation"' in user.view(Lesson).body.text()


def test_many_long_tries_wrap_inside_the_banner_as_plain_text(open_window, tmp_path):
    tries = [{"title": f"<b>R&D {seed} " + "long " * 30, "seed": seed} for seed in range(12)]
    write_preset(read_preset("xor").replace(tries=tries), tmp_path / "many.toml")
    user = open_window(tmp_path / "many.toml")
    buttons = [user.find(each["title"].strip()) for each in tries]
    user.wait(lambda: all(button.visibleRegion().boundingRect() == button.rect() for button in buttons))
    assert user.window.width() == 1280 and buttons[0].text().startswith("<b>R&&D 0")


def test_augmentation_is_offered_for_pictures_and_previewed_off_the_gui_thread(open_window, monkeypatch):
    user, threads, preview = open_window(), set(), augmentation_settings.preview
    monkeypatch.setattr(
        augmentation_settings, "preview", lambda *args: threads.add(threading.current_thread()) or preview(*args)
    )
    settings = user.window.findChild(augmentation_settings.AugmentationSettings)
    user.settle()
    assert not settings.isVisible()
    user.pick("MNIST")
    slot = user.workspace.slot
    if user.experiment.training.augmentation:
        user.click("Augmentation")
    user.click("More augmentation settings")

    def copies_match():
        return [picture == line[0] for line in settings.strip.pictures for picture in line[1:]]

    user.wait(copies_match)
    assert all(copies_match())
    user.type("Rotation", "40")
    user.wait(lambda: not any(copies_match()))
    for expected in (Augmentation(), Augmentation(rotation=40)):
        user.click("Augmentation")
        assert user.experiment.training.augmentation == expected
    assert user.workspace.slot is slot and threading.main_thread() not in threads


def test_the_preview_keeps_a_pictures_ink(open_window):
    user = open_window("mnist-softmax")
    user.settle()
    pictures = augmentation_settings.preview(user.workspace.dataset, Augmentation(shift=1), page=0).astype(float)
    ink = pictures.sum(axis=(2, 3, 4))
    assert np.allclose(ink, ink[:, :1], rtol=0.02)


def test_a_lesson_opens_on_the_tab_that_has_its_text(open_window):
    user = open_window()
    user.window.tabs.turn_to("Data")
    user.choose("Lessons", "Yes or no")
    user.wait(lambda: user.experiment == read_preset("logistic"))
    assert user.window.findChild(Lesson).isVisible()


def test_an_empty_stack_has_training_settings_that_suit_the_data(open_window):
    user = open_window("mnist-regression")
    user.settle()
    user.choose("Lessons", "Start from an empty stack")
    assert (user.experiment.title, user.experiment.layers, user.experiment.training.epochs) == ("", (), 5)
