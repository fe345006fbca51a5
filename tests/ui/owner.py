"""A user with files of their own."""

import csv

import numpy as np
from PIL import Image
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox

from playground.ui.panels.predict.tab import PredictTab
from playground.ui.panels.preview.tab import PreviewTab
from tests.ui.user import LEFT


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def read_table(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def fruit(names=("id", "weight", "colour", "price", "kind"), kinds=("apple", "melon"), colours=("red", "green")):
    """Sixty rows in which melons are mostly the heavier. Three have no weight."""
    random = np.random.default_rng(0)
    rows = [
        [row + 1, round(random.normal(100 + 40 * (row % 2), 15), 1), colours[row % 3 > 0], row * 37 % 59 / 4]
        for row in range(60)
    ]
    for row in rows[:3]:
        row[1] = ""
    return [names, *([*row, kinds[place % 2]] for place, row in enumerate(rows))]


def write_pictures(folder):
    """Twelve mostly red pictures, and twelve mostly blue."""
    random = np.random.default_rng(0)
    for name, channel in [("red", 0), ("blue", 2)]:
        (folder / name).mkdir(parents=True)
        for number in range(12):
            pixels = random.integers(0, 80, (16, 16, 3), np.uint8)
            pixels[..., channel] += 170
            Image.fromarray(pixels).save(folder / name / f"{name}-{number}.png")
    return folder


def turn_to(user, name):
    tabs = user.window.tabs
    tabs.setCurrentIndex([tabs.tabText(place) for place in range(tabs.count())].index(name))


def select(user, name, text):
    box = next(
        each for each in user.window.findChildren(QComboBox) if each.accessibleName() == name and each.isVisible()
    )
    box.setCurrentIndex(place := box.findText(text))
    assert place >= 0
    box.activated.emit(place)


def preview(user):
    """Opens it, and waits until it has caught up."""
    user.click("Preview")
    tab = user.view(PreviewTab)
    user.wait(lambda: not user.workspace.loading)
    user.workspace.ticked.emit()
    user.wait(lambda: tab.contents and not user.workspace.loader.busy(tab))
    return tab


def lines(tab):
    """By column: its type, role, missing count and values, as they are shown."""
    cells = tab.columns.model()
    shown = ([cells.index(row, place).data() for place in (0, 1, 2, 3, 5)] for row in range(cells.rowCount()))
    return {name: tuple(rest) for name, *rest in shown}


def change(tab, name, entry):
    place = 1 if entry in ("Number", "Category") else 2
    index = tab.columns.model().index(list(lines(tab)).index(name), place)
    QTest.mouseClick(tab.columns.viewport(), LEFT, pos=tab.columns.visualRect(index).center())
    action = next(action for action in tab.columns.menu.actions() if action.text().startswith(entry))
    assert action.isEnabled()
    action.trigger()
    tab.columns.menu.close()


def predict(user, *paths):
    """Drops files on the Predict tab."""
    turn_to(user, "Predict")
    user.drop(*paths, onto=(tab := user.view(PredictTab)))
    return predicted(user, tab.file)


def predicted(user, view):
    user.workspace.ticked.emit()
    user.wait(lambda: not user.workspace.loader.busy(view))
    return view


def column_of(view, name):
    listing = view.table.cells.listing
    field = next(field for field in listing.fields if field.name == name)
    return [field.value(row) for row in listing.rows]
