"""Working the window with no mouse."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QWidget,
    QWidgetItem,
)
from shiboken6 import Shiboken

from playground.ui.controls.widgets import Segments
from playground.ui.keyboard import FocusRing
from playground.ui.tabs import TABS
from tests.ui.owner import write_pictures

CONTROLS = (QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QSlider)
SURFACES = (QAbstractItemView, QPlainTextEdit, QTabBar)  # as with plots, a tooltip would cover what they show


@pytest.fixture
def user(open_window):
    return activated(open_window("iris"))


def activated(user):
    user.settle()
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    return user


def press(user, *keys):
    for key in keys:
        QTest.keySequence(user.window.windowHandle(), QKeySequence(key))
        QApplication.processEvents()
    return user.window.focusWidget()


def tab_round(user):
    """Every stop, from the first. A trap, or a loop that misses the first, ends it early."""
    user.window.setFocus()
    stops = []
    while (stop := press(user, "Tab")) not in stops:
        stops.append(stop)
    assert stop is stops[0], f"Tab cannot leave {stop}"
    return stops


def faults(user):
    usable = [part for part in user.window.findChildren(QWidget) if part.isEnabled()]  # Tab may pick a row
    stops = tab_round(user)
    for part in user.window.findChildren(QWidget):
        inner = isinstance(part, QHeaderView) or isinstance(part.parentWidget(), (*CONTROLS, *SURFACES))
        if part in stops or (part.isVisible() and isinstance(part, CONTROLS + SURFACES) and not inner):
            group = part.group().buttons() if isinstance(part, QAbstractButton) and part.group() else [part]
            has = {
                "a name": part.accessibleName(),
                "a tooltip": part.toolTip() or not isinstance(part, CONTROLS),
                "a tab stop": part not in usable or any(each in stops for each in group),  # arrows reach the rest
            }
            yield from (f"{type(part).__name__} {part.accessibleName()} lacks {what}" for what in has if not has[what])


def faults_of_tabs(user, names):
    def catch_up():
        user.workspace.ticked.emit()
        user.wait(lambda: user.workspace.analyst.idle and user.workspace.loader.idle)

    found = set()
    for name in names:
        press(user, f"Ctrl+{list(TABS).index(name) + 1}")
        tab = user.window.tabs.currentWidget()
        assert user.window.tabs.tabText(user.window.tabs.currentIndex()) == name
        catch_up()
        switches = [each for each in tab.findChildren(Segments) if each.isVisible()]
        for page in switches[-1 if name in ("Draw", "Evaluate") else 0].chips.values() if switches else [None]:
            if page and page.isVisible():
                page.click()
            catch_up()
            found |= {f"{name}: {fault}" for fault in faults(user)}
    return found


def test_every_control_of_every_page_has_a_name_a_tooltip_and_a_tab_stop(user):
    user.train()
    user.window.setUpdatesEnabled(False)  # painting would take most of the time
    for name in ("More data settings", "More training settings", "More layer settings"):
        user.click(name)
    found = set(faults(user))
    for name in ("Add layer", "Train"):  # one round of the sidebar and the header will do
        user.find(name).parentWidget().parentWidget().hide()
    found |= faults_of_tabs(user, TABS)
    press(user, "Ctrl+L")
    found |= set(faults(user))
    assert not found, "\n".join(sorted(found))


@pytest.mark.parametrize("pictures", [True, False])
def test_so_do_those_for_pictures_and_for_a_numeric_target(open_window, tmp_path, pictures):
    user = activated(open_window(write_pictures(tmp_path / "pictures") if pictures else "mpg"))
    user.window.setUpdatesEnabled(False)
    for name in ("Add layer", "Train"):
        user.find(name).parentWidget().parentWidget().hide()
    assert not faults_of_tabs(user, ["Train", "Evaluate", "Predict", "Data"])


def test_tab_goes_from_the_header_through_data_network_and_training_to_the_tabs(user):
    user.choose("Add layer", "Dropout")
    user.click("More layer settings", user.cards[0])
    names = [stop.accessibleName() for stop in tab_round(user)]
    wanted = ["Lessons", "Train", "New seed", "Iris", "Units", "Bias", "Dropout", "Add layer", "Learning rate", "Tabs"]
    assert sorted(wanted, key=names.index) == wanted


def test_a_ring_follows_the_keyboard_and_a_click_puts_it_away(user):
    ring = user.window.findChild(FocusRing)
    for _ in range(36):  # far enough to scroll the sidebar
        stop = press(user, "Tab")
        assert ring.isVisible() and ring.geometry().contains(stop.mapTo(user.window, stop.rect().center()))
    user.find("Units").setFocus()  # as the program does when a menu closes or a layer moves
    assert ring.isVisible()
    place = user.find("Status").mapTo(user.window, user.find("Status").rect().center())
    QTest.mouseClick(user.window.windowHandle(), Qt.MouseButton.LeftButton, pos=place)
    assert not ring.isVisible()


def test_layers_are_edited_moved_and_removed_and_data_picked(user):
    def units():
        return [layer.units for layer in user.experiment.layers]

    user.find("Units").setFocus()
    press(user, "Ctrl+A", "7", "Return", "Alt+Down")
    assert units() == [20, 7, 10]
    assert press(user, "Tab", "Tab", "Tab") is user.find("Remove layer", user.cards[1])
    assert press(user, "Space", "Space") is user.find("Add layer") and units() == [20]
    user.find("Iris").setFocus()
    press(user, "Right", "Return")
    user.wait(lambda: user.experiment.data.source == "penguins")
    user.window.toast.warn("Look out.")
    press(user, "Esc")
    assert user.window.toast.isHidden()


def test_an_enter_that_ends_typing_presses_no_button(user):
    box, remove = user.find("Units", user.cards[0]), user.find("Remove layer", user.cards[0])
    box.editingFinished.connect(remove.setFocus)  # as when an editor closes
    box.setFocus()
    assert press(user, "Return") is remove and not remove.isDown()
    press(user, "Return")
    user.wait(lambda: len(user.experiment.layers) == 2)


def test_tab_leaves_pyside_no_layout_item_that_could_outlive_its_widget(user):
    press(user, "Tab", "Tab")
    assert [each for each in Shiboken.getAllValidWrappers() if isinstance(each, QWidgetItem)] == []
