"""Opening one's own data, and choosing how it is read."""

import threading
import time

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractSpinBox, QFileDialog

from playground.data import load_dataset
from playground.files.presets import read_preset
from playground.ui.panels.train.curves import ScoreView
from playground.ui.state import documents
from tests.ui.owner import change, fruit, lines, preview, select, write_pictures, write_table


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "fruit.csv", fruit())


def test_each_column_is_shown_with_its_type_role_gaps_and_reason(open_window, table):
    tab = preview(open_window(table))
    shown = lines(tab)
    assert shown["id"] == ("Number", "Ignored", "0", "Ignored: row numbers")
    assert shown["weight"][:3] == ("Number", "Feature", "3")
    assert shown["price"] == ("Number", "Feature", "0", "0 to 14.5")
    assert shown["kind"] == ("Category", "Target", "0", "apple, melon")
    assert tab.columns.model().index(2, 4).data(Qt.ItemDataRole.ToolTipRole) == "<qt>green: 40<br>red: 20</qt>"


def test_choices_reach_training_and_the_preset_and_can_be_undone(open_window, table, tmp_path):
    user = open_window(table)
    first, tab = user.experiment, preview(user)
    change(tab, "price", "Target")
    change(tab, "colour", "Ignored")  # before the table has been read again
    assert lines(preview(user))["kind"][1] == "Feature"
    encoding = user.workspace.encoding
    assert (encoding.target_name, encoding.classes) == ("price", ())
    assert [feature.name for feature in encoding.features] == ["weight", "kind"]
    select(user, "Scaling", "Min-max")
    user.type("Validation", "0.5")
    preview(user)
    dataset = user.workspace.dataset
    assert (len(dataset.validation), dataset.train.inputs.min(), dataset.train.inputs.max()) == (30, 0, 1)
    user.save("preset", tmp_path / "mine")
    assert load_dataset(read_preset(tmp_path / "mine.toml").data).encoding == dataset.encoding
    for _ in range(4):
        user.click("Undo")
    assert lines(preview(user))["kind"][1] == "Target"
    assert user.experiment == first


def test_putting_the_last_column_to_use_leaves_the_target_alone(open_window, tmp_path):
    user = open_window(write_table(tmp_path / "fruit.csv", [[*row[1:], row[0]] for row in fruit()]))
    change(preview(user), "id", "Feature")
    assert [line[1] for line in lines(preview(user)).values()] == ["Feature"] * 3 + ["Target", "Feature"]


def test_found_columns_are_changed_together_by_keyboard(open_window, tmp_path):
    names = [f"{kind}_{letter}" for kind in ("keep", "drop") for letter in "abcdefg"]
    user = open_window(write_table(tmp_path / "wide.csv", [[*names, "y"], *np.random.default_rng(0).random((30, 15))]))
    tab = preview(user)
    QTest.keyClicks(user.find("Find a column"), "DROP")
    tab.columns.setCurrentIndex(tab.columns.model().index(0, 0))
    tab.columns.selectAll()
    QTest.keyClick(tab.columns, Qt.Key.Key_Return)
    tab.columns.menu.actions()[2].trigger()
    tab.columns.menu.close()
    preview(user)
    assert [feature.name for feature in user.workspace.encoding.features] == names[:7]


def test_nothing_can_be_typed_until_the_data_has_been_surveyed(open_window, table):
    user = open_window(table)
    user.settle()
    tab = user.window.tabs.content_of("Data")  # and no event is handled before the look at its boxes
    assert tab.contents is None
    assert [box.accessibleName() for box in tab.findChildren(QAbstractSpinBox) if box.isVisible()] == []
    user.type("Validation", "0.3", within=preview(user))
    assert user.experiment.data.validation == 0.3


def test_a_generated_sets_columns_are_fixed_and_its_rows_stand_under_them(open_window):
    tab = preview(open_window("spiral"))
    role = tab.columns.model().index(0, 2)
    QTest.mouseClick(tab.columns.viewport(), Qt.MouseButton.LeftButton, pos=tab.columns.visualRect(role).center())
    assert not tab.columns.menu.isVisible() and "fixed" in role.data(Qt.ItemDataRole.ToolTipRole)
    assert tab.columns.isVisible() and tab.rows.isVisible()


def test_a_bad_choice_is_explained_and_can_be_put_right(open_window):
    user = open_window("penguins")
    preview(user)
    select(user, "Task", "Regression")
    preview(user)
    assert "cannot be predicted as a number" in user.find("Data problem").text()
    select(user, "Target", "sex")
    tab = preview(user)
    assert len(user.workspace.encoding.classes) == 2
    assert any("Left out 11 rows" in note.message for note in tab.notes.notes)


def test_an_ambiguous_decimal_mark_is_settled_in_the_preview(open_window, tmp_path):
    rows = "".join(f"{1 + row % 7},{101 + row}\t{row % 9}\t{'ab'[row % 2]}\n" for row in range(40))
    (path := tmp_path / "weights.tsv").write_text(f"weight\tsize\tkind\n{rows}")
    user = open_window()
    before = user.experiment
    user.drop(path)
    assert '"1,101" on line 2' in user.find("Message").text()
    assert user.experiment == before
    user.click("Open and fix it")
    assert "weight" in lines(preview(user))
    user.click("One and a half is 1,5")
    assert lines(preview(user))["weight"][3] == "1.101 to 7.135"
    assert user.experiment.layers
    user.train()


def test_a_preset_whose_target_is_gone_can_be_mended(open_window, table, tmp_path):
    (tmp_path / "old.toml").write_text('format = 1\n[data]\nsource = "fruit.csv"\ntarget = "taste"\n')
    user = open_window()
    user.drop(tmp_path / "old.toml")
    user.click("Open and fix it")
    preview(user)
    assert '"taste"' in user.find("Data problem").text()
    select(user, "Target", "colour")
    preview(user)
    assert user.workspace.encoding.classes == ("green", "red")


def test_another_sheet_or_header_is_read_afresh(open_window, tmp_path):
    book = openpyxl.Workbook()
    for sheet, rows in [(book.active, fruit()), (book.create_sheet("Other"), fruit(names=tuple("vwxyz")))]:
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    user = open_window(tmp_path / "book.xlsx")
    change(preview(user), "price", "Ignored")
    select(user, "Sheet", "Other")
    assert list(lines(preview(user))) == list("vwxyz")
    select(user, "First row", "Values")
    assert "Column 1" in lines(preview(user))


def test_a_folder_is_chosen_by_mouse_and_its_network_follows_the_size(open_window, tmp_path):
    user = open_window()
    user.choose("Open data", "A folder")
    user.name_file(write_pictures(tmp_path / "colours"))
    shelves = preview(user).shelves.shelves
    assert [(shelf.name, shelf.count) for shelf in shelves] == [("blue", 12), ("red", 12)]
    assert shelves[1].samples[..., 0].min() >= 170
    user.type("Image size", "3")
    select(user, "Colour", "Grey")
    assert preview(user).shelves.shelves[0].samples.shape[1:] == (3, 3, 1)
    user.train()


def test_a_dropped_idx_file_trains(open_window, tmp_path):
    labels = np.arange(40, dtype=np.uint8) % 2
    for name, values in [("labels-idx1", labels), ("images-idx3", (200 * labels).repeat(64).reshape(40, 8, 8))]:
        head = bytes([0, 0, 8, values.ndim]) + np.array(values.shape, ">u4").tobytes()
        (tmp_path / f"train-{name}-ubyte").write_bytes(head + values.tobytes())
    user = open_window()
    user.drop(tmp_path / "train-images-idx3-ubyte")
    assert [shelf.count for shelf in preview(user).shelves.shelves] == [20, 20]
    user.train()
    assert user.snapshot.validation.score[-1] == 1


def test_layers_that_the_user_chose_outlast_a_new_target(open_window, table):
    user = open_window(table)
    user.type("Units", "5")
    change(preview(user), "price", "Target")
    preview(user)
    assert user.experiment.layers[0].units == 5


def test_a_leak_is_pointed_out(open_window, tmp_path):
    rows = fruit()
    path = write_table(tmp_path / "leak.csv", [["code", *rows[0]], *([row[-1][0], *row] for row in rows[1:])])
    note = preview(open_window(path)).notes.notes[0]
    assert note.warning
    assert note.message.startswith('"code" alone')


def test_save_with_data_can_be_handed_on(open_window, table, tmp_path):
    user = open_window(table)
    change(preview(user), "price", "Ignored")
    preview(user)
    (tmp_path / "class").mkdir()
    user.choose("Save", "Save with data")
    user.name_file(tmp_path / "class" / "task.toml")
    assert not user.window.saver.edited
    table.unlink()
    moved = (tmp_path / "class").rename(tmp_path / "pupil")
    assert load_dataset(read_preset(moved / "task.toml").data).encoding == user.workspace.encoding
    assert user.dialog(QFileDialog) is None


def test_cancelling_stops_the_load_and_leaves_the_work(open_window, table, monkeypatch):
    user, stopped = open_window(), threading.Event()
    user.settle()
    before = user.experiment

    def endless(data, progress):
        try:
            while True:
                progress(0.4)
                time.sleep(0.005)
        finally:
            stopped.set()

    monkeypatch.setattr(documents, "load_dataset", endless)
    user.window.opener.open(str(table))
    user.qtbot.wait(450)
    assert user.find("Progress").value() == 400
    user.click("Cancel loading")
    assert stopped.wait(5)
    assert (user.experiment, user.workspace.loading) == (before, False)


def test_the_baseline_is_the_share_of_the_commonest_class(open_window, tmp_path):
    rows = [["size", "kind"], *([row * 7 % 31, "rare" if row % 5 == 0 else "usual"] for row in range(100))]
    user = open_window(write_table(tmp_path / "uneven.csv", rows))
    baseline = user.view(ScoreView).baseline
    user.wait(baseline.line.isVisible)
    assert baseline.line.yData == pytest.approx([80, 80])


def test_long_names_that_differ_in_the_middle_are_told_apart(open_window, tmp_path):
    names = [f"Mean concentration of compound {letter} (milligrams per litre)" for letter in "AB"]
    (path := tmp_path / "water.csv").write_text(
        "\n".join([",".join([*names, "kind"]), *(f"{row % 7}.5,{row % 5}.5,{'ab'[row % 2]}" for row in range(40))])
    )
    cells = preview(open_window(path)).rows.cells
    headings = [cells.headerData(place, Qt.Orientation.Horizontal).strip() for place in range(3)]
    assert headings == ["…compound A (milligrams per litre)", "…compound B (milligrams per litre)", "kind"]
    assert next(iter(cells.listing.sheet())) == [*names, "kind"]
    sides = [cells.index(0, place).data(Qt.ItemDataRole.TextAlignmentRole) for place in range(3)]
    assert sides[0] == sides[1] != sides[2]  # numbers go to the right, even in the first column
