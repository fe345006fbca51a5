"""Choosing data, stacking layers and changing settings."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QLabel, QScrollArea

from playground.experiment import Dense, Training
from playground.ui import theme
from playground.ui.controls import numbers
from playground.ui.controls.forms import Field, Form
from playground.ui.controls.widgets import Line


def texts(widget):
    return " | ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def test_a_form_takes_all_its_fields_with_it(open_window):
    form = Form(Training.controls(), lambda _: None)
    form.display(Training())
    assert len(form.findChildren(Field)) == len(Training.controls())
    assert not all(field.isVisibleTo(form) for field in form.findChildren(Field))


def test_layers_are_duplicated_dragged_removed_and_all_undone(open_window):
    user = open_window("iris")
    first = user.experiment

    def units():
        return [layer.units for layer in user.experiment.layers]

    user.settle()
    user.click("Duplicate layer", user.cards[1])
    assert units() == [10, 20, 20, 10]
    user.type("Units", "7", user.cards[0])
    assert "7 values · 35 params" in texts(user.cards[0])
    user.drag(user.cards[0], [(100, 12), (100, 60), (100, 12 + user.cards[2].y() - user.cards[0].y())])
    assert units() == [20, 20, 7, 10]
    user.click("Remove layer", user.cards[3])
    assert units() == [20, 20, 7]
    for _ in range(4):
        user.click("Undo")
    assert user.experiment == first
    assert not user.find("Undo").isEnabled()
    user.click("Redo")
    assert [user.find("Units", card).text() for card in user.cards] == ["10", "20", "20", "10"]


def test_a_stack_that_cannot_work_is_marked_on_its_card_and_fixed_in_a_click(open_window):
    user = open_window("iris")
    user.settle()
    user.choose("Add layer", "Convolution")
    assert not user.find("Train").isEnabled()
    assert ["needs a picture" in texts(card) for card in user.cards] == [False, False, False, True]
    user.click("Remove this layer", user.cards[3])
    assert len(user.experiment.layers) == 3
    assert user.find("Train").isEnabled()


def test_a_refused_value_is_explained_and_changes_nothing(open_window):
    user = open_window()
    before = user.experiment
    user.type("Units", "<b>lots")
    assert user.experiment == before
    assert 'Units must be a whole number from 1 to 16,384, not "<b>lots"' in texts(user.cards[0])
    assert user.find("Units").text() == "2"


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("learning_rate", "0,01", 0.01),
        ("learning_rate", " 1e-3", 0.001),
        ("epochs", "10,000", 10_000),
        ("epochs", "10 000", 10_000),
        ("batch_size", "All", "all"),
    ],
)
def test_numbers_are_read_as_people_type_them(name, text, value):
    control = next(control for control in Training.controls() if control.name == name)
    assert getattr(Training().replace(**{name: numbers.typed(control, text)}), name) == value


def test_stepping_always_moves_and_stays_in_range():
    for control in (*Training.controls(), *Dense.controls()):
        if control.kind in (int, float):
            low, high = control.setting.low, control.setting.high
            assert low < numbers.stepped(control, low, up=True) <= high
            assert low <= numbers.stepped(control, high, up=False) < high
            assert (numbers.stepped(control, low, up=False), numbers.stepped(control, high, up=True)) == (low, high)


def test_the_wheel_changes_no_unfocused_control(open_window):
    user = open_window("spiral")
    user.settle()
    before = user.experiment
    for name in ("Noise", "Units", "Optimiser", "Learning rate"):
        nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(QPointF(5, 5), QPointF(5, 5), QPoint(), QPoint(0, -120), *nothing, False)
        QApplication.sendEvent(user.find(name), event)
        assert not event.isAccepted()
    assert user.experiment == before
    user.find(name).setFocus()
    user.wait(user.find(name).hasFocus)
    QApplication.sendEvent(user.find(name), event)
    assert user.experiment.training.learning_rate < before.training.learning_rate


def test_new_data_brings_a_network_that_suits_it_unless_the_layers_are_your_own(open_window):
    user = open_window()
    lesson = user.experiment
    user.pick("Iris")
    assert user.experiment.layers != lesson.layers
    assert user.workspace.blueprint.outputs == 3
    user.type("Units", "5", user.cards[0])
    own = user.experiment.layers
    user.pick("Auto MPG")
    assert user.experiment.layers == own
    assert (user.workspace.blueprint.outputs, user.workspace.blueprint.loss) == (1, "mse")
    for _ in range(3):
        user.click("Undo")
    user.settle()
    assert (user.experiment, user.workspace.dataset.title) == (lesson, "XOR")


def test_nothing_is_clipped_on_a_small_screen(open_window):
    user = open_window("mnist-cnn")
    user.settle()
    user.click("More training settings")
    user.find("Train")
    assert user.window.centralWidget().minimumSizeHint().width() <= user.window.minimumWidth()
    sidebar = user.window.findChild(QScrollArea)
    assert sidebar.widget().width() <= sidebar.viewport().width()
    for line in user.window.findChildren(Line):
        assert not line.isVisible() or line.fontMetrics().horizontalAdvance(line.text()) <= line.width(), line.text()


def test_the_choice_of_dark_is_shown_and_remembered(open_window):
    def page(user):
        picture = user.window.grab().toImage()
        return picture.pixelColor(picture.rect().bottomRight()).name()

    user = open_window()
    assert page(user) == theme.LIGHT.page
    user.choose("Appearance", "Dark")
    assert page(user) == page(open_window()) == theme.DARK.page


def test_an_automatic_output_says_what_it_is(open_window):
    user = open_window("spiral")
    assert "Softmax output" in texts(user.window)
    user.pick("Curve")
    assert "Linear output" in texts(user.window)


def test_the_epoch_is_not_cut_short_by_what_stands_beside_it(open_window):
    user = open_window("iris")
    user.window.resize(1200, 600)
    user.workspace.edit(user.experiment.with_training(epochs=10_000_000))
    user.settle()
    user.step("epoch")
    status = user.find("Status")
    assert status.fontMetrics().horizontalAdvance(status.text()) <= status.width()


def test_a_deep_network_gets_its_cards_a_few_at_a_time_and_can_be_edited_meanwhile(open_window):
    user = open_window()
    user.settle()
    user.workspace.edit(user.experiment.replace(layers=[Dense(units=units) for units in range(1, 21)]))
    assert len(user.cards) < 20
    user.cards[0].removed.emit()
    user.wait(lambda: len(user.cards) == 19)
    assert [user.find("Units", card).text() for card in user.cards] == [str(units) for units in range(2, 21)]


def test_a_word_is_offered_only_while_the_setting_is_a_number(open_window):
    user = open_window("iris")
    offer = user.find("Batch size: all")
    user.click("Batch size: all")
    assert user.experiment.training.batch_size == "all" and not offer.isVisible()
    user.type("Batch size", "8")
    assert user.experiment.training.batch_size == 8 and offer.isVisible()
