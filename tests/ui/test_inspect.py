"""The Inspect tab, worked with mouse and keyboard."""

import csv
import re
import runpy

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from playground.experiment import Experiment
from playground.files.presets import read_preset
from playground.ui.panels.inspect.example import ExampleView
from playground.ui.panels.inspect.filters import FiltersView
from playground.ui.panels.inspect.functions import INPUTS, FunctionsView
from playground.ui.panels.inspect.layers import LayersView
from playground.ui.panels.inspect.page import PageView
from playground.ui.panels.inspect.spaces import SpacesView
from playground.ui.panels.inspect.tab import InspectTab
from playground.ui.state.documents import Document
from playground.ui.views.view import View
from tests.ui.user import LEFT

EVERY_LAYER = [
    {"type": "dropout"},
    {"type": "conv", "filters": 3, "kernel": 7, "stride": 2},
    {"type": "batchnorm", "activation": "gelu"},
    {"type": "maxpool", "size": 3},
    {"type": "conv", "filters": 2, "kernel": 2, "padding": "valid", "bias": False},
    {"type": "avgpool"},
    {"type": "globalavgpool"},
    {"type": "dense", "units": 1},
    {"type": "batchnorm"},
]


def inspect(user, page, kind):
    user.settle()
    user.window.tabs.turn_to("Inspect")
    user.click(page)
    return caught_up(user, user.view(kind))


def caught_up(user, view):
    user.wait(lambda: view._seen == user.workspace.revision and not user.workspace.analyst.busy(view))
    user.window.grab()  # so that everything is painted
    return view


def hover(sketch, point):
    QTest.mouseMove(sketch.viewport(), point.toPoint())


def test_it_costs_nothing_until_shown_or_once_hidden(open_window):
    user = open_window("iris")
    user.settle()
    assert user.window.findChild(InspectTab) is None
    view = inspect(user, "Layer health", LayersView)
    assert user.window.findChild(SpacesView) is None
    user.window.tabs.setCurrentIndex(0)
    user.train()
    assert view.table.history.epochs == [0]
    inspect(user, "Layer health", LayersView)
    assert len(view.table.history.epochs) > 20 and view.table.history.epochs[-1] == user.snapshot.epoch
    assert len(view.trend.lines[0].getData()[0]) == len(view.table.history.epochs)


def test_an_example_is_followed_from_the_inputs_to_the_update(open_window):
    user = open_window("xor")
    view = inspect(user, "Step by step", ExampleView)
    weights = user.snapshot.model.weights
    z = weights["0.weight"][:, 0].sum() + weights["0.bias"][0]  # it opens on the row (1, 1)
    assert [line.value for line in view.sheet.working.lines] == pytest.approx([z, 1 / (1 + np.exp(-z))])
    titles = []
    for _ in range(7):
        user.click("Next step")
        titles.append(view.sheet.title.text())
    assert titles == [
        "Output: weighted sum",
        "Output: the loss",
        "Output: gradient",
        "Layer 1: gradient",
        "Output: update",
        "Layer 1: update",
        "Input: the features",
    ]
    user.click("Forward")
    user.click("Next step")
    user.type("Example", "1")
    user.type("Unit", "2")
    assert caught_up(user, view).sheet.working.lines[0].value == pytest.approx(weights["0.bias"][1])
    user.step("batch")
    assert caught_up(user, view).sheet.working.lines[0].value == user.snapshot.model.weights["0.bias"][1]


def test_pointing_at_an_output_pixel_shows_its_patch_and_kernel(open_window):
    user = open_window("mnist-cnn")
    view = inspect(user, "Step by step", ExampleView)
    user.type("Filter", "4")
    box = view.diagram.stacks(view.diagram.scene)[1].boxes[0]
    kept = view.sheet.note.text()
    hover(view.diagram, spot := box.topLeft() + QPointF(12.5, 8.5) * box.width() / 28)
    patch, kernel, products = (grid.values for grid in view.sheet.working.grids)
    assert patch == pytest.approx(user.workspace.dataset.train.inputs[0].reshape(28, 28)[7:10, 11:14] / 255)
    assert np.array_equal(kernel, user.snapshot.model.weights["0.weight"][:, :, 0, 3])
    assert view.sheet.working.lines[0].value == pytest.approx(products.sum(), rel=1e-5) != 0
    QApplication.sendEvent(view.diagram.viewport(), QEvent(QEvent.Type.Leave))
    assert view.sheet.note.text() == kept
    QTest.mouseClick(view.diagram.viewport(), LEFT, pos=spot.toPoint())
    QTest.keyClick(view.diagram, Qt.Key.Key_Down)
    assert view.sheet.note.text() == "Row 10, col 13, ch 4"

    filters = inspect(user, "Weight pictures", FiltersView)
    assert len(filters.grid.boxes()) == 32
    assert np.array_equal(filters.grid.tiles.weights[3], kernel)
    assert float(filters.grid.explain(filters.grid.boxes()[3].center()).split()[-1].replace("−", "-")) == (
        pytest.approx(kernel[1, 1], rel=1e-4)
    )


@pytest.mark.parametrize(
    "experiment",
    [
        read_preset("line"),
        read_preset("features").with_training(epochs=2),
        read_preset("mpg").with_training(epochs=2),
        read_preset("line").with_training(learning_rate=1000),
        Experiment.parse({"data": {"source": "penguins"}, "training": {"loss": "hinge", "epochs": 2}}),
        Experiment.parse({"data": {"source": "mnist"}, "layers": EVERY_LAYER}),
    ],
    ids=["one input", "made features", "regression", "diverged", "categories", "every layer"],
)
def test_every_page_suits_every_network(open_window, experiment):
    user = open_window(Document(experiment))
    user.settle()
    user.step("batch") if experiment.layers[8:] else user.train()
    view = inspect(user, "Step by step", ExampleView)
    for _ in view._steps:
        user.click("Next step")
        view.grab(), view.sheet.grab()
        assert view.sheet.working.lines and list(view.sheet.numbers())
    layers = inspect(user, "Layer health", LayersView)
    for card in (layers.spread, layers.trend):
        for name in card.kinds.chips:
            user.click(name, card)
            card.grab()
            assert card._explain(0, 0).startswith("Epoch 0")
    spaces = inspect(user, "Hidden spaces", SpacesView)
    assert all(np.isfinite(spots).all() for _, _, spots in spaces.scatters.panes())
    assert len(spaces.scatters.arrangement.projections) == len(layers.table.states) + 1


def test_open_pages_follow_an_edit_and_say_what_is_wrong(open_window):
    user = open_window("mnist-softmax")
    inspect(user, "Weight pictures", FiltersView)
    user.pick("Iris")
    view = caught_up(user, user.view(ExampleView))
    user.wait(lambda: view.example and view.example.inputs.shape == (4,))
    user.workspace.edit(user.experiment.replace(layers=[{"type": "conv"}]))
    assert caught_up(user, view)._hint.text() == "Fix what is marked in red." and not view.sheet.isVisible()
    user.workspace.undo()
    user.wait(view.sheet.isVisible)


def test_it_shows_an_earlier_moment_of_the_timeline(open_window):
    user = open_window("iris")
    user.train()
    view, past = inspect(user, "Layer health", LayersView), user.snapshot.rewound(5)
    user.workspace.look_back(past)
    user.wait(lambda: view.table.history.epochs[-1] == past.epoch)
    assert view.table.states[0][1].weights.high == abs(past.model.weights["0.weight"]).max()
    assert inspect(user, "Step by step", ExampleView).example.model is past.model


def test_a_dot_is_picked_out_on_hover(open_window):
    user = open_window("xor")
    scatters = inspect(user, "Hidden spaces", SpacesView).scatters
    hover(scatters, QPointF(*scatters.panes()[0][2][2]))
    scatters.grab()
    assert scatters.pointed == 2


def test_a_layer_is_chosen_and_its_histograms_saved(open_window, tmp_path):
    user = open_window("iris")
    user.train()
    view = inspect(user, "Layer health", LayersView)
    QTest.mouseClick(view.table.viewport(), LEFT, pos=view.table.cell(1, 0).center().toPoint())
    assert view.spread.title.text() == "Layer 2"
    assert view.spread.lines[0.5].getData()[1][-1] == pytest.approx(np.median(user.snapshot.model.weights["1.weight"]))
    assert re.match(r"[\d.]+% lie from", view.table.explain(view.table.cell(1, 1).center()))
    user.choose("Save layers", "Save the numbers")
    user.name_file(path := tmp_path / "layers.csv")
    lines = list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert sum(float(line[4]) for line in lines if line[:2] == ["Layer 2", "Weights"]) == pytest.approx(1)


def test_sliders_move_a_neurons_curve(open_window):
    user = open_window()
    view = inspect(user, "Activation functions", FunctionsView)
    user.click("Tanh", view)
    user.find("Weight", view).setValue(-20)
    QTest.keyClick(user.find("Bias", view), Qt.Key.Key_PageUp)
    values, slopes = caught_up(user, view).neuron.curves
    assert values == pytest.approx(np.tanh(1 - 2 * INPUTS), abs=1e-6)
    assert slopes == pytest.approx(1 - np.tanh(1 - 2 * INPUTS) ** 2, abs=1e-6)


def test_the_lesson_opens_its_network_in_numpy(open_window, tmp_path):
    user = open_window("mnist-by-hand")
    user.settle()
    user.click("Read it in NumPy")
    view = caught_up(user, user.view(PageView))
    user.workspace.edit(user.experiment.with_training(epochs=2))
    user.wait(lambda: "EPOCHS = 2 " in view.code.toPlainText())
    user.click("Save the page…")
    user.name_file(path := tmp_path / "page.py")
    assert len(runpy.run_path(str(path))["load"]("t10k")[1]) == 10_000
    user.workspace.edit(user.experiment.with_training(optimizer="adam"))
    assert [type(each) for each in user.window.findChild(InspectTab).findChildren(View) if each.isVisible()] == [
        ExampleView
    ]


def test_a_row_past_the_end_of_smaller_data_becomes_its_last(open_window):
    user = open_window("iris")
    view = inspect(user, "Step by step", ExampleView)
    counter = user.find("Example")
    user.pick("XOR")
    user.wait(lambda: view._dataset is user.workspace.dataset)
    view._follow(99)  # as the counter does if it is typed in before it has heard of the new data
    caught_up(user, view)
    assert counter.text() == "4 of 4"
    assert np.array_equal(view.example.inputs, user.workspace.dataset.train.inputs[-1])


def test_the_examples_numbers_are_saved_for_every_layer(open_window):
    user = open_window("xor")
    view = inspect(user, "Step by step", ExampleView)
    _, *lines = view.diagram.numbers()
    assert [line[0] for line in lines] == ["Input", "Input", "Layer 1", "Layer 1", "Output", "Loss"]
    weights, x = user.snapshot.model.weights, np.array([line[3] for line in lines[:2]])
    z = x @ weights["0.weight"] + weights["0.bias"]
    a = 1 / (1 + np.exp(-z))
    back = (lines[4][3] - view.example.target) * weights["1.weight"][:, 0]
    expected = np.column_stack([z, a, back, back * a * (1 - a)])
    assert np.array([line[2:] for line in lines[2:4]]) == pytest.approx(expected, rel=1e-4)


def test_an_empty_plane_asks_to_be_painted(open_window):
    user = open_window("blank")
    user.window.tabs.turn_to("Inspect")
    view = user.view(ExampleView)
    user.wait(lambda: view._hint.text() == "Paint some points to train on.")
