"""Answers for typed rows and for files."""

import html
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QTextDocument
from PySide6.QtWidgets import QAbstractButton, QGraphicsTextItem, QGraphicsView, QLabel, QWidget

from playground.ui.panels.predict.row import RowView
from tests.ui.owner import (
    column_of,
    fruit,
    predict,
    predicted,
    preview,
    read_table,
    select,
    turn_to,
    write_pictures,
    write_table,
)


@pytest.fixture
def trained(open_window, tmp_path):
    user = open_window(write_table(tmp_path / "fruit.csv", fruit()))
    user.train()
    return user


def answered(user):
    view = user.view(RowView)
    user.workspace.ticked.emit()
    user.wait(lambda: not user.workspace.analyst.busy(view))
    return view


def test_a_typed_row_is_answered_as_the_model_answers_it(trained):
    user, model = trained, trained.snapshot.model
    turn_to(user, "Predict")
    answered(user)
    user.type("price", "3")
    select(user, "colour", "red")
    for text, weight in [("60", 60), ("190,5", 190.5), (" ", None)]:
        user.type("weight", text)
        view, row = answered(user), {"weight": weight, "colour": "red", "price": 3}
        assert [share for _, share in view.bars.bars] == pytest.approx(model.probabilities(row)[0])
        assert [view.answer.text()] == model.predict(row)
    assert "1 value missing" in user.find("About the answer").text()
    user.type("weight", "heavy")
    assert answered(user).answer.text() == "?"
    assert any(part.text().startswith("Type a number") for part in user.find("weight").parent().findChildren(QLabel))


def test_the_plot_varies_the_number_that_was_last_typed(trained):
    user, model = trained, trained.snapshot.model
    turn_to(user, "Predict")
    assert answered(user).sweep.sweep.feature == "weight"
    user.type("weight", "120")
    select(user, "colour", "red")
    user.type("price", "40")
    sweep = answered(user).sweep.sweep
    assert (sweep.feature, sweep.typed) == ("price", 40)
    assert -2 < sweep.values[0] < 1 and 40 < sweep.values[-1] < 42  # the prices run from 0 to 14.5
    assert sweep.answers == pytest.approx(
        model.probabilities([[120, "red", price] for price in sweep.values]), abs=1e-6
    )
    user.type("price", "1e300")
    assert answered(user).answer.text() in ("apple", "melon", "?")
    user.click("Reset")
    answered(user)
    assert 0 < float(user.find("price").text()) < 14.5


def test_a_generated_sets_feature_is_varied_under_its_own_name(open_window):
    user = open_window("features")
    user.settle()
    turn_to(user, "Predict")
    answered(user)
    user.type("x1", "2")
    select(user, "Feature to vary", "x₂")
    sweep = answered(user).sweep.sweep
    assert sweep.answers == pytest.approx(user.snapshot.model.probabilities([[2, x] for x in sweep.values]), abs=1e-6)


def test_a_number_is_predicted_in_the_targets_units(open_window):
    user = open_window("auto-mpg")
    user.train()
    turn_to(user, "Predict")
    assert 15 < float(answered(user).answer.text()) < 35


def test_a_model_without_its_data_predicts_a_file_and_saves_it(trained, open_window, tmp_path):
    trained.save("model", tmp_path / "model")
    (tmp_path / "fruit.csv").unlink()
    rows = [["Price", "note", "colour", "weight"], [1, "=1+1", "red", 60], [2, "b", "mauve", 190], [3, "c", "red", ""]]
    user = open_window(tmp_path / "model.safetensors")
    user.settle()
    turn_to(user, "Predict")
    assert answered(user).answer.text() in ("apple", "melon")
    user.click("Open a file")
    user.click("Open new rows")
    user.name_file(write_table(tmp_path / "new.csv", rows))
    view = predict(user, tmp_path / "new.csv")
    expected = trained.snapshot.model.predict([dict(zip(rows[0], row, strict=True)) for row in rows[1:]])
    assert column_of(view, "Prediction") == expected
    assert expected[:2] == ["apple", "melon"]
    assert [note.kind for note in view.notes.notes] == ["unseen", "missing"]
    view.table.header.setSortIndicator(2, Qt.SortOrder.DescendingOrder)
    user.wait(lambda: column_of(view, "Price") == ["3", "2", "1"])
    user.click("Save as CSV…")
    user.name_file(tmp_path / "answers.csv")
    saved = read_table(tmp_path / "answers.csv")
    assert [row[4] for row in saved] == ["prediction", *expected]
    assert saved[1][1] == "'=1+1"


def test_several_files_make_one_table_only_if_their_columns_are_the_same(trained, tmp_path):
    names = ["weight", "colour", "price"]
    files = [write_table(tmp_path / f"{row[0]}.csv", [names, row]) for row in ([60, "red", 1], [190, "green", 2])]
    assert column_of(predict(trained, *files), "weight") == ["60", "190"]
    predict(trained, files[0], write_table(tmp_path / "more.csv", [[*names, "note"], [1, "red", 1, "a"]]))
    assert "more.csv has other columns" in trained.find("Prediction problem").text()


def test_a_missing_column_is_named_beside_the_file(trained, tmp_path):
    before = trained.experiment
    view = predict(trained, write_table(tmp_path / "new.csv", [["weight", "colour"], [1, "red"]]))
    assert 'no column "price"' in trained.find("Prediction problem").text()
    assert (view.answered, trained.experiment) == (None, before)


def test_predictions_follow_the_network(open_window, tmp_path):
    user = open_window(path := write_table(tmp_path / "fruit.csv", fruit()))
    user.settle()
    view = predict(user, path)
    assert view.notes.notes[0].kind == "untrained"
    user.train()
    rows = [row[1:4] for row in fruit()[1:]]
    expected = user.snapshot.model.probabilities(rows)[:, 0]
    assert column_of(predicted(user, view), "P(apple)") == pytest.approx(expected)


def test_pictures_are_predicted_singly_or_by_the_folder(open_window, tmp_path):
    user = open_window(folder := write_pictures(tmp_path / "colours"))
    user.train()
    view = predict(user, folder / "red" / "red-0.png", folder / "blue" / "blue-3.png")
    assert (column_of(view, "file"), column_of(view, "Prediction")) == (["red-0.png", "blue-3.png"], ["red", "blue"])
    assert column_of(predict(user, folder), "Prediction") == ["blue"] * 12 + ["red"] * 12


def shown_texts(window):
    """Every text in the window, as it appears once Qt has interpreted it."""

    def interpreted(text, rich):
        document = QTextDocument()
        document.setHtml(text if rich else html.escape(text))
        return document.toPlainText()

    def guessed(text):
        return interpreted(text, re.search("<[a-z]", text))

    for part in window.findChildren(QWidget):
        yield guessed(part.toolTip())
        if isinstance(part, QLabel):
            yield part.text() if part.textFormat() == Qt.TextFormat.PlainText else guessed(part.text())
        if isinstance(part, QAbstractButton):
            yield re.sub("&(.)", r"\1", part.text())
        if isinstance(part, QGraphicsView):
            yield from (item.toPlainText() for item in part.scene().items() if isinstance(item, QGraphicsTextItem))
    for action in window.findChildren(QAction):
        yield re.sub("&(.)", r"\1", action.text())


@pytest.mark.parametrize("target", ["kind", "price"])
def test_a_users_text_stays_text_in_every_tab(open_window, tmp_path, target):
    def marked(*names):
        return tuple(f"<b>&Q{name}" for name in names)

    rows = fruit(marked("id", "weight", "colour", "price", "kind"), marked("apple", "melon"), marked("red", "green"))
    user = open_window()
    user.drop(path := write_table(tmp_path / "&Qfruit.csv", rows))
    preview(user)
    select(user, "Target", *marked(target))
    preview(user)
    user.train()
    user.find("Open").menu().aboutToShow.emit()
    predict(user, path)
    user.click("Type a row")
    texts = set()
    for place in range(user.window.tabs.count()):
        user.window.tabs.setCurrentIndex(place)
        user.qtbot.wait(120)
        texts |= {re.sub(r"…\S*", "", text) for text in shown_texts(user.window)}  # a long name may have lost its start
    assert sum("<b>&Q" in text for text in texts) > 8
    assert [
        text for text in texts if re.search("(?<!<b>&)Q(weight|colour|price|kind|apple|melon|red|green)", text)
    ] == []
    assert [text for text in texts if re.search("(?<!&)Qfruit", text)] == []
