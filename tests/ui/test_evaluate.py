"""The Evaluate tab, and saving any view as a picture or as numbers."""

import csv

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu
from sklearn import metrics

import playground
from playground.analysis import report
from playground.ui import theme
from playground.ui.controls.widgets import column, frame
from playground.ui.panels.evaluate import tab as evaluating
from playground.ui.panels.evaluate.classes import ClassesCard
from playground.ui.panels.evaluate.matrix import MatrixCard
from playground.ui.panels.evaluate.regression import AgainstExpectedCard, ResidualsCard
from playground.ui.panels.evaluate.roc import RocCard
from playground.ui.panels.evaluate.rows import RowsCard
from playground.ui.panels.evaluate.tab import EvaluateTab
from playground.ui.panels.evaluate.threshold import ThresholdCard
from playground.ui.panels.train.curves import CostView
from playground.ui.plots import Dots, Legend, Plot, pen
from playground.ui.views.card import Card
from tests.ui.owner import read_table, turn_to
from tests.ui.user import LEFT


def evaluate(user):
    user.settle()
    turn_to(user, "Evaluate")
    return caught_up(user)


def caught_up(user):
    tab = user.view(EvaluateTab)
    tab.report = None
    tab.invalidate()
    user.wait(lambda: tab.report)
    QApplication.processEvents()
    return tab


def answers(user, part):
    part = getattr(user.workspace.dataset, part)
    return part.targets, user.snapshot.model.answers(part.inputs)


def figure(user, name):
    return user.find(f"{name} of these rows").text()


def cells(table, place):
    model = table.model()
    return [model.index(row, place).data() for row in range(model.rowCount())]


def click_heading(user, table, place):
    QTest.mouseClick(table.header.viewport(), LEFT, pos=QPoint(table.header.sectionViewportPosition(place) + 20, 10))
    caught_up(user)


def click_cell(user, down, across):
    matrix = user.find("Confusion matrix cells")
    QTest.mouseClick(matrix, LEFT, pos=matrix.box(down, across).center().toPoint())
    return caught_up(user)


def saved_numbers(user, card, path):
    user.choose(f"Save {card}", "Save the numbers")
    user.name_file(path)
    return read_table(path)


def table_of(path, names, rows):
    """Noisy clusters, one for each name."""
    random = np.random.default_rng(0)
    kinds = np.arange(rows) % len(names)
    places = random.normal(size=(len(names), 2))[kinds] + random.normal(size=(rows, 2))
    with path.open("w", newline="") as file:
        lines = ([*place, names[kind]] for place, kind in zip(places.round(3), kinds, strict=True))
        csv.writer(file).writerows([["width", "height", "class"], *lines])
    return path


def test_it_is_built_when_first_shown_and_idle_while_hidden(open_window, monkeypatch):
    runs, run = [], report.evaluate
    monkeypatch.setattr(report, "evaluate", lambda *given: runs.append(1) or run(*given))
    user = open_window()
    user.settle()
    assert user.window.findChild(EvaluateTab) is None
    tab = evaluate(user)
    assert "untrained" in tab.parts.why.text()
    turn_to(user, "Train")
    user.train()
    assert len(runs) == 1
    turn_to(user, "Evaluate")
    user.wait(lambda: tab.card(MatrixCard).matrix.confusion.counts.tolist() == [[2, 0], [0, 2]])
    assert user.find("Training rows").isChecked()
    assert not user.find("Validation rows").isEnabled() and not user.find("Test rows").isEnabled()
    assert "No rows are held back" in tab.parts.why.text()


def test_validation_comes_first_and_each_look_at_test_rows_takes_a_click(open_window):
    user = open_window("iris")
    tab, dataset = evaluate(user), user.workspace.dataset
    assert tab.report.evaluation.part is dataset.validation
    user.click("Test rows")
    assert caught_up(user).report.evaluation.part is dataset.test
    assert "Look once" in tab.parts.why.text()
    user.click("Step one epoch")
    user.wait(lambda: tab.report.evaluation.part is dataset.validation)
    user.train()
    truth, chances = answers(user, "validation")
    user.wait(lambda: np.array_equal(tab.report.evaluation.probabilities, chances))
    assert figure(user, "Accuracy") == f"{metrics.accuracy_score(truth, chances.argmax(axis=1)):.2%}"
    recalls = metrics.recall_score(truth, chances.argmax(axis=1), average=None)
    assert cells(tab.card(ClassesCard).table, 2) == [f"{recall:.1%}" for recall in recalls]


def test_the_threshold_moves_the_point_the_matrix_and_the_rows(open_window, tmp_path):
    user = open_window(table_of(tmp_path / "two.csv", ["no", "yes"], 400))
    user.train()
    tab = evaluate(user)
    truth, chances = answers(user, "validation")
    before = tab.report.evaluation.confusion.counts
    for _ in range(2):
        QTest.keyClick(user.find("Threshold slider"), Qt.Key.Key_PageDown)
    user.wait(lambda: tab.report.choices.threshold == 0.3)
    (rejected, alarms), (missed, found) = counts = metrics.confusion_matrix(truth, chances[:, 1] > 0.3)
    assert tab.card(MatrixCard).matrix.confusion.counts.tolist() == counts.tolist() != before.tolist()
    point = np.ravel(tab.card(RocCard).point.getData())
    assert point == pytest.approx([100 * alarms / (alarms + rejected), 100 * found / (found + missed)])
    wrong_sides = (
        -tab.card(ThresholdCard).bars[0].opts["height"][6:].sum(),
        tab.card(ThresholdCard).bars[1].opts["height"][:6].sum(),
    )
    assert wrong_sides == pytest.approx([point[0], 100 - point[1]])
    _, *curve = saved_numbers(user, "roc curve", tmp_path / "roc.csv")
    false, true = np.array([line[3:] for line in curve if line[0] == "yes"], float).T
    assert metrics.auc(false, true) == pytest.approx(metrics.roc_auc_score(truth, chances[:, 1]))
    click_cell(user, 0, 1)
    assert (cells(tab.card(RowsCard).table, 1), cells(tab.card(RowsCard).table, 2)) == (
        ["no"] * alarms,
        ["yes"] * alarms,
    )
    user.click("Scores")
    user.pick("Moons")
    assert caught_up(user).report.evaluation.threshold == 0.5 and user.find("Threshold slider").value() == 50


def test_rows_sort_and_save_and_users_text_stays_text(open_window, tmp_path):
    source = table_of(tmp_path / "odd.csv", ["=1+2", "<b>bold</b> text", "plain"], 120)
    user = open_window(source)
    evaluate(user)
    user.click("All rows")
    table = caught_up(user).card(RowsCard).table
    assert cells(table, 0) == sorted(cells(table, 0), key=int)
    for descending in (False, True):
        click_heading(user, table, 4)
        assert cells(table, 4) == sorted(cells(table, 4), key=float, reverse=descending)
    bold = table.model().index(cells(table, 1).index("<b>bold</b> text"), 1)
    assert "&lt;b&gt;" in bold.data(Qt.ItemDataRole.ToolTipRole)
    user.click("Save the table…")
    user.name_file(tmp_path / "rows.csv")
    names, *rows = read_table(tmp_path / "rows.csv")
    original = read_table(source)
    assert names[:6] == ["Row", "Expected", "Predicted", "Confidence", "width", "height"]
    assert [row[0] for row in rows] == cells(table, 0)
    assert all(row[4:6] == original[int(row[0])][:2] for row in rows)
    assert {row[1] for row in rows} == {"'=1+2", "<b>bold</b> text", "plain"}
    assert saved_numbers(user, "rows", tmp_path / "again.csv") == [names, *rows]
    user.click("Save the table…")
    user.dialog(QFileDialog).setOption(QFileDialog.Option.DontConfirmOverwrite)
    user.name_file(source)
    assert "would replace the data" in user.find("Message").text()
    assert read_table(source) == original


def test_a_cell_opens_its_pictures_by_keyboard(open_window):
    user = open_window("mnist-softmax")
    tab = evaluate(user)
    truth, chances = answers(user, "validation")
    down, across = 3, int(np.bincount(chances[truth == 3].argmax(axis=1)).argmax())
    for key in [Qt.Key.Key_Down] * down + [Qt.Key.Key_Right] * across + [Qt.Key.Key_Return]:
        QTest.keyClick(user.find("Confusion matrix cells"), key)
    caught_up(user)
    wanted = np.flatnonzero((truth == down) & (chances.argmax(axis=1) == across))
    assert sorted(user.find("Pictures").rows) == wanted.tolist()
    user.click("All mistakes")
    caught_up(user)
    assert len(tab.card(RowsCard).pictures.rows) == (chances.argmax(axis=1) != truth).sum()


def test_training_is_followed_on_a_sample_and_a_pause_brings_every_row(open_window, monkeypatch):
    monkeypatch.setattr(evaluating, "LIVE_ROWS", 40)
    user = open_window("iris", pace="default")
    tab = evaluate(user)
    user.click("Training rows")
    user.click("Train")
    user.wait(lambda: tab.card(MatrixCard).note.text() == "40 of 104 rows while it trains")
    live = tab.report.evaluation.probabilities
    user.wait(lambda: not np.array_equal(tab.report.evaluation.probabilities, live))
    user.workspace.trainer.play(False)
    user.wait(lambda: tab.card(MatrixCard).matrix.confusion.counts.sum() == 104)


def test_a_costly_network_is_followed_on_fewer_rows(open_window, monkeypatch):
    monkeypatch.setattr(evaluating, "LIVE_MULTIPLICATIONS", 784 * 10 * 700)
    user = open_window("mnist-softmax", pace="default")
    tab = evaluate(user)
    user.click("Train")
    user.wait(lambda: tab.card(MatrixCard).note.text() == "700 of 5,000 rows while it trains")


def test_the_arrow_keys_work_the_switches(open_window):
    user = open_window("iris")
    evaluate(user)
    user.window.activateWindow()
    for name in ("Validation rows", "Scores"):
        (chip := user.find(name)).setFocus()
        user.wait(chip.hasFocus)
        QTest.keyClick(chip, Qt.Key.Key_Right)
    report = caught_up(user).report
    assert (report.evaluation.part, report.choices.page) == (user.workspace.dataset.train, "Mistakes")


def test_a_cells_readout_follows_the_network(open_window):
    user = open_window("iris")
    matrix = evaluate(user).card(MatrixCard).matrix
    QTest.keyClick(matrix, Qt.Key.Key_Down)
    QTest.keyClick(matrix, Qt.Key.Key_Right)
    before = matrix.readout.text()
    user.train()
    caught_up(user)
    truth, chances = answers(user, "validation")
    right = (chances[truth == 1].argmax(axis=1) == 1).sum()
    assert before != matrix.readout.text() and matrix.readout.text().endswith(f"{right} of {(truth == 1).sum()} rows")
    turn_to(user, "Train")
    assert not matrix.readout.isVisible()


def test_going_back_in_time_shows_the_network_as_it_was(open_window):
    user = open_window("iris")
    user.train()
    tab, first = evaluate(user), user.snapshot.rewound(0)
    user.click("Test rows")
    caught_up(user)
    user.workspace.look_back(first)
    then = first.model.answers(user.workspace.dataset.validation.inputs)
    user.wait(lambda: np.array_equal(tab.report.evaluation.probabilities, then))


def test_two_hundred_classes(open_window, tmp_path):
    user = open_window(table_of(tmp_path / "many.csv", [f"kind {index:03}" for index in range(200)], 4000))
    tab = evaluate(user)
    truth, chances = answers(user, "validation")
    counts = metrics.confusion_matrix(truth, chances.argmax(axis=1), labels=range(200))
    assert len(tab.card(RocCard).curves) == 10 and len(cells(tab.card(ClassesCard).table, 0)) == 200
    tab.card(ClassesCard).table.selectRow(150)
    assert 150 in caught_up(user).card(RocCard).curves
    assert [text for text, _, _ in tab.card(RocCard).legend.keys] == [
        f"kind 150: {metrics.roc_auc_score(truth == 150, chances[:, 150]):.3f}"
    ]
    user.click("All curves")
    areas = sorted(metrics.roc_auc_score(truth == kind, chances[:, kind]) for kind in range(200))
    assert [float(text.split()[-1]) for text, _, _ in caught_up(user).card(RocCard).legend.keys] == pytest.approx(
        areas[:10], abs=6e-4
    )
    assert "Lowest areas" in [each.text() for each in user.labels()]
    lines = saved_numbers(user, "confusion matrix", tmp_path / "matrix.csv")
    assert np.array_equal(np.array(lines)[1:, 1:].astype(int), counts)
    down, across = np.argwhere(counts)[70]
    assert len(click_cell(user, down, across).report.rows) > 0


def test_regression_then_other_data(open_window, tmp_path):
    user = open_window("mpg")
    user.train()
    tab = evaluate(user)
    scaled, predicted = answers(user, "validation")
    actual = user.workspace.encoding.decode_targets(scaled)
    scores = {"RMSE": metrics.root_mean_squared_error, "MAE": metrics.mean_absolute_error, "R²": metrics.r2_score}
    for name, score in scores.items():
        assert float(figure(user, name)) == pytest.approx(score(actual, predicted), rel=1e-3)
    np.testing.assert_allclose(tab.card(AgainstExpectedCard).dots.getData(), [actual, predicted], atol=1e-4)
    np.testing.assert_allclose(tab.card(ResidualsCard).dots.getData(), [predicted, actual - predicted], atol=1e-4)
    assert sum(int(line[2]) for line in saved_numbers(user, "spread of residuals", tmp_path / "r.csv")[1:]) == 60
    user.click("Mistakes")
    misses = [abs(float(text)) for text in cells(caught_up(user).card(RowsCard).table, 3)]
    assert misses == sorted(misses, reverse=True)
    user.pick("Penguins")
    assert caught_up(user).card(MatrixCard).isVisible() and not tab.card(AgainstExpectedCard).isVisible()


def test_a_model_whose_data_is_gone_says_so(open_window, tmp_path):
    source = table_of(tmp_path / "gone.csv", ["a", "b"], 60)
    playground.train(str(source), epochs=1).save(tmp_path / "model.safetensors")
    source.unlink()
    user = open_window(tmp_path / "model.safetensors")
    user.settle()
    turn_to(user, "Evaluate")
    tab = user.view(EvaluateTab)
    user.wait(lambda: "needs the data" in tab._hint.text() and "gone.csv" in tab._hint.text())
    assert not tab.card(MatrixCard).isVisible()


def test_a_plot_saves_from_its_own_menu_at_twice_the_size_with_every_point(open_window, tmp_path):
    user = open_window("slp")
    user.train()
    view = user.view(CostView)
    QApplication.sendEvent(view.plot.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(), QPoint()))
    menu = view.plot.findChild(QMenu)
    menu.actions()[0].trigger()
    size = view.size()
    menu.hide()
    user.name_file(tmp_path / "cost.png")
    picture = QImage(tmp_path / "cost.png")
    assert picture.size() == size * 2
    pixels = np.frombuffer(picture.convertToFormat(QImage.Format.Format_RGB32).bits().tobytes(), np.uint32)
    assert (pixels & 0xFFFFFF == int(theme.colours().accent[1:], 16)).sum() > size.width()
    user.wait(lambda: "0.09103" in view.legend.accessibleName())
    _, *lines = saved_numbers(user, "cost", tmp_path / "cost.csv")
    assert [float(line[-1]) for line in lines] == pytest.approx(user.snapshot.train.cost)
    assert user.window.filing.recent() == []


def test_any_plot_gives_its_numbers_named_as_in_its_legend(qtbot):
    class AnyCard(Card):
        heading = "Any"

    card, plot, legend = AnyCard(), Plot("Any"), Legend()
    card.lay_out(frame(column(plot, legend)))
    qtbot.addWidget(card)
    plot.name_axes("Time", "Size")
    plot.up.logarithmic = True
    plot.add_line().setData([1, 2], [0, 2], pen=pen("#123456", 2))
    plot.add(Dots()).display(np.array([3.0, 4.0]), np.array([0, 3]), np.array([False, True]), np.array([0, 1]), (0, 1))
    plot.add(pg.BarGraphItem(x=[5], height=[1], width=1, name="Bars"))
    plot.add_line().setData([6], [0], pen=pen("#000000", 2))
    plot.add(pg.PlotCurveItem([9], [9])).hide()
    classes = [(name, theme.class_colour(index), theme.class_marker(index)) for index, name in enumerate("ab")]
    legend.display([("Trend", "#123456", "line"), *classes, ("Validation", "#000000", "hollow")])
    assert plot.numbers() == [
        ["Series", "Time", "Size"],
        *(["Trend", 1, 1], ["Trend", 2, 100], ["a", 3, 1], ["b, Validation", 4, 1000], ["Bars", 5, 10]),
        ["Line 4", 6, 1],
    ]


def test_a_narrow_window_keeps_the_names_of_the_classes_and_the_reason_for_the_rows(open_window):
    user = open_window("iris")
    user.window.resize(1000, 690)
    tab = evaluate(user)
    table, why = tab.card(ClassesCard).table, tab.parts.why
    assert table.columnWidth(0) >= table.iconSize().width() + table.fontMetrics().horizontalAdvance("versicolor") + 15
    user.wait(lambda: table.horizontalScrollBar().isVisible() and not table.verticalScrollBar().maximum())
    user.step("epoch")
    for part in ("Validation", "Test"):
        user.click(f"{part} rows")
        caught_up(user)
        assert why.fontMetrics().boundingRect(why.rect(), Qt.TextFlag.TextWordWrap, why.text()).height() <= why.height()


def test_evaluate_and_predict_say_when_training_has_diverged(open_window):
    user = open_window("mpg")
    user.workspace.edit(user.experiment.with_training(optimizer="sgd", learning_rate=5))
    user.train()
    assert "diverged" in evaluate(user).parts.why.text()
    predict = user.window.tabs.content_of("Predict")
    user.wait(lambda: "diverged" in predict.row.note.text())
