"""The Train tab's plane and diagram, worked with the mouse and the keyboard."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLabel, QTableView, QWidget
from sklearn.decomposition import PCA

from playground.data.planes.plane import PLANES
from playground.experiment import BatchNorm, Dense, Dropout
from playground.files.presets import read_preset
from playground.ui.diagram import drawing
from playground.ui.diagram.editor import WeightEditor
from playground.ui.diagram.layout import Spot
from playground.ui.panels.train.boundary import BoundaryView
from playground.ui.panels.train.descent import DescentView
from playground.ui.panels.train.fit import FitView
from playground.ui.panels.train.network import NetworkView
from playground.ui.panels.train.surface import SurfaceView
from playground.ui.state.documents import Document
from tests.ui.user import LEFT


def caught_up(user, kind):
    view = user.view(kind)
    user.wait(lambda: user.snapshot and view._seen == user.workspace.revision and not user.workspace.analyst.busy(view))
    return view


def stroke(user, view, *places):
    user.wait(lambda: view.plotted is user.workspace.plotted and view._seen == user.workspace.revision)
    pixels = [view.plot.plotItem.vb.mapViewToScene(QPointF(*place)).toPoint().toTuple() for place in places]
    user.drag(view.plot.viewport(), pixels + pixels[-1:])


def showing(user, name):
    return any(part.accessibleName() == name and part.isVisible() for part in user.window.findChildren(QWidget))


def texts_showing(user):
    """Of labels, lists and tables."""
    for part in filter(QWidget.isVisible, user.window.findChildren(QWidget)):
        if isinstance(part, QLabel):
            yield part.text()
        elif isinstance(part, QComboBox):
            yield from map(part.itemText, range(part.count()))
        elif isinstance(part, QTableView):
            cells = part.model()
            yield from (str(cells.headerData(at, Qt.Orientation.Horizontal)) for at in range(cells.columnCount()))
            yield from (str(cells.index(at, 0).data()) for at in range(min(cells.rowCount(), 3)))


def hover(diagram, point):
    QTest.mouseMove(diagram, point.toPoint() + QPoint(0, 1))
    QTest.mouseMove(diagram, point.toPoint())
    diagram.grab()  # paints the card
    return diagram.explanation()


def weight_in(explanation):
    return float(explanation[0].split()[1].replace("−", "-"))


def set_value(user, text):
    editor = next(each for each in user.window.findChildren(WeightEditor) if each.isVisible())
    user.type("New value", text, editor)
    return editor


def test_every_set_opens_with_the_controls_that_apply(open_window):
    user = open_window("xor")
    controls = ("Noise", "Classes", "Input x1^2", "Input x1*x2", "Eraser")
    expected = {"Curve": "10101", "Surface": "10111", "Iris": "00000", "XOR": "00110"}
    for title in [*(plane.title for plane in PLANES.values() if plane.pattern), "Iris", "XOR"]:
        user.pick(title)
        caught_up(user, NetworkView)
        assert "".join(str(int(showing(user, name))) for name in controls) == expected.get(title, "11111")
        assert not user.find("Add layer").visibleRegion().isEmpty()


def test_a_slider_acts_at_once_and_a_drag_is_one_step(open_window):
    user = open_window("moons")
    slider = user.find("Noise")
    slider.setSliderDown(True)
    for place in (10, 15, 20):
        slider.setValue(place)
        assert user.experiment.data.noise == place / 50 and user.workspace.dataset
    slider.setSliderDown(False)
    QTest.keyClick(user.find("Classes"), Qt.Key.Key_End)
    assert user.workspace.encoding.classes == tuple("ABCDEF") and showing(user, "Paint F")
    user.pick("Spirals")
    assert (user.experiment.data.noise, user.experiment.data.classes) == (0.4, 6)
    for _ in range(3):
        user.click("Undo")
    assert user.experiment.data.noise == 0.1 and not user.workspace.history.can_undo


def test_the_boundary_stays_on_the_plane_whatever_the_inputs(open_window):
    user = open_window("quadrants")
    for term in ("x1*x2", "x1", "x2", "x1*x2"):  # the last one left cannot be switched off
        user.click(f"Input {term}")
    assert user.experiment.data.features == ("x1*x2",) and user.find("Input x1*x2").isChecked()
    user.train()
    view = caught_up(user, BoundaryView)
    assert [view.explain(x, y)[0] for x, y in [(3, 3), (-3, 3), (-3, -3), (3, -3)]] == list("ABAB")
    assert caught_up(user, NetworkView).diagram.scene.layout.columns[0].labels == ["x₁·x₂"]


def test_painting_keeps_the_weights_and_a_stroke_is_one_step(open_window):
    user = open_window("blobs")
    user.train()
    view, before = caught_up(user, BoundaryView), user.snapshot
    user.click("Paint B")
    stroke(user, view, (1, 3), (2, 3), (3, 3))
    painted = user.experiment.data.painted
    assert len(painted) > 5 and all(name == "B" and abs(y - 3) < 1.2 for _, y, name in painted)
    user.wait(lambda: user.snapshot.model.experiment.data.painted == painted)
    assert user.snapshot.step == before.step
    assert all(np.array_equal(user.snapshot.model.weights[name], array) for name, array in before.model.weights.items())
    assert user.snapshot.train.cost[-1] > 100 * before.train.cost[-1]
    assert len(caught_up(user, BoundaryView).wrong) == len(painted)
    user.click("Eraser")
    stroke(user, view, (-2, -2), (-2.5, -2))
    assert user.experiment.data.erased and user.experiment.data.painted == painted
    user.click("Undo")
    user.click("Undo")
    assert user.experiment == before.model.experiment and not user.workspace.history.can_undo


def test_a_blank_plane_can_be_painted_trained_repainted_and_emptied(open_window):
    user = open_window("blank")
    view = user.view(BoundaryView)
    assert not user.find("Train").isEnabled()
    for index in reversed(range(user.window.tabs.count())):
        user.window.tabs.setCurrentIndex(index)
        user.qtbot.wait(40)
    stroke(user, view, (-3, 3))
    user.workspace.edit(user.experiment.with_training(epochs=10**8))
    user.settle()
    user.click("Train")
    user.wait(lambda: user.snapshot.step > 100)
    step = user.snapshot.step
    user.click("Paint B")
    stroke(user, view, (-4, -3), (4, -3))
    user.wait(lambda: user.snapshot.model.predict([[-3, 3], [0, -3]]) == ["A", "B"] and user.snapshot.validation)
    assert user.workspace.frame.playing and user.snapshot.timeline[0].step == 0 and user.snapshot.step > step
    user.click("Clear painting")
    assert user.workspace.unpainted and not user.workspace.dataset
    user.click("Undo")
    user.wait(lambda: user.snapshot and user.snapshot.step > step)


@pytest.mark.parametrize(
    ("name", "kind", "brush", "rest"), [("curve", FitView, "Points", ()), ("surface", SurfaceView, "Low", (-4,))]
)
def test_regression_is_drawn_and_painted(open_window, name, kind, brush, rest):
    user = open_window(name)
    user.train()
    view = caught_up(user, kind)
    shown = float(view.explain(2, 2).split()[1])
    assert shown == pytest.approx(user.snapshot.model.predict([[2, 2][: 1 + len(rest)]])[0], abs=0.15)
    user.click(f"Paint {brush}")
    stroke(user, view, (1, -2))
    assert user.experiment.data.painted == (pytest.approx((1, -2, *rest), abs=0.1),)


def test_no_axes_are_offered_before_the_data_is_shown(open_window):
    view = BoundaryView(open_window("iris").workspace)
    assert not any(choice.isVisibleTo(view) for choice in view._choices)
    view.deleteLater()


def test_hard_shading_wrong_rows_and_components(open_window):
    user = open_window("iris")
    user.settle()
    user.step("epoch")
    view, dataset = caught_up(user, BoundaryView), user.workspace.dataset
    model, soft = user.snapshot.model, len(np.unique(view.regions.picture.reshape(-1, 3), axis=0))
    parts = dataset.train, dataset.validation
    assert len(view.wrong) == sum((model.answers(part.inputs).argmax(1) != part.targets).sum() for part in parts) > 0
    user.click("Hard boundary")
    assert len(np.unique(caught_up(user, BoundaryView).regions.picture.reshape(-1, 3), axis=0)) <= 3 < soft
    user.click("Principal components")
    user.wait(lambda: view.plane.axes[0].name.startswith("Component") and view.regions)
    reference = PCA(2).fit(dataset.train.inputs)
    np.testing.assert_allclose(
        np.transpose(view.plane.positions(view.rows)), reference.transform(view.rows.inputs), atol=1e-4
    )
    assert f"{reference.explained_variance_ratio_[0]:.0%}" in view.plane.axes[0].name
    expected = model.answers(reference.inverse_transform([[1, 0.5]]).astype(np.float32))[0]
    assert view.answer_at(1, 0.5) == pytest.approx(expected, abs=0.01)


def test_each_neuron_shows_its_own_response(open_window):
    user = open_window("circles")
    diagram = caught_up(user, NetworkView).diagram
    weights, values = user.snapshot.model.weights, diagram.scene.tiles[1].values
    x1, x2 = np.meshgrid(np.linspace(-6, 6, values.shape[1]), np.linspace(6, -6, values.shape[1]))
    expected = np.tanh(np.dstack([x1, x2]) @ weights["0.weight"] + weights["0.bias"])
    np.testing.assert_allclose(values, np.moveaxis(expected, -1, 0), atol=1e-4)
    assert np.array_equal(np.sign(diagram.scene.tiles[2].strengths), np.sign(weights["1.weight"]))


def test_a_click_edits_a_weight_or_a_bias_and_undo_takes_it_back(open_window):
    user = open_window("xor")
    user.train()
    diagram, before = caught_up(user, NetworkView).diagram, user.snapshot
    start, end = diagram.scene.layout.columns[1].links[1, 0]
    link = QPointF(*(0.75 * start + 0.25 * end))
    said = hover(diagram, link)
    assert weight_in(said) == pytest.approx(before.model.weights["0.weight"][1, 0], rel=1e-3)
    assert said[1:3] == ["from x₂", "to layer 1, unit 1"]
    QTest.mouseClick(diagram, LEFT, pos=link.toPoint())
    assert set_value(user, "lots").isVisible() and not user.workspace.history.can_undo
    set_value(user, "-0,25")
    user.wait(lambda: user.snapshot.train.cost[-1] > 10 * before.train.cost[-1])
    weights = user.workspace.trainer.model(user.workspace.slot).result()[0].weights
    assert weights["0.weight"][1, 0] == -0.25 and (weights["0.weight"] != before.model.weights["0.weight"]).sum() == 1
    diagram = caught_up(user, NetworkView).diagram
    hover(diagram, diagram.scene.layout.box(Spot(1, 1)).center())
    QTest.keyClick(diagram, Qt.Key.Key_Right)
    QTest.keyClick(diagram, Qt.Key.Key_Return)
    set_value(user, "30")
    user.step("batch")
    assert user.snapshot.model.weights["1.bias"] == pytest.approx([30], abs=0.2)
    user.click("Undo")
    user.click("Undo")
    user.wait(lambda: np.array_equal(user.snapshot.model.weights["0.weight"], before.model.weights["0.weight"]))


def test_wide_and_deep_networks_are_summarised(open_window):
    user = open_window("moons")
    user.workspace.edit(
        user.experiment.replace(layers=[Dense(units=300), BatchNorm(), Dropout(), *[Dense(units=4)] * 30])
    )
    diagram = caught_up(user, NetworkView).diagram
    columns = diagram.scene.layout.columns
    assert len(columns) + sum(column.skipped for column in columns) == 33
    assert all(
        box.width() >= 14 and diagram.rect().contains(box.toRect()) for column in columns for box in column.boxes
    )
    QTest.mouseClick(diagram, LEFT, pos=columns[1].pager.center().toPoint())
    later = caught_up(user, NetworkView).diagram.scene.layout.columns[1]
    assert later.units.start == columns[1].units.stop
    assert hover(diagram, later.boxes[0].center())[0] == f"Layer 1, unit {later.units.start + 1}"


def test_pictures_get_filters_and_feature_maps(open_window):
    user = open_window("mnist-cnn")
    diagram = caught_up(user, NetworkView).diagram
    weights, picture = user.snapshot.model.weights, user.workspace.dataset.validation.inputs[0].reshape(28, 28) / 255
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(picture, 1), (3, 3))
    expected = np.einsum("hwij,ij->hw", windows, weights["0.weight"][:, :, 0, 2])
    np.testing.assert_allclose(diagram.scene.tiles[1].values[2], expected.clip(0), atol=1e-5)
    corner = diagram.scene.layout.columns[1].filters[2].topRight() + QPointF(-2, 2)
    assert weight_in(hover(diagram, corner)) == pytest.approx(weights["0.weight"][0, 2, 0, 2], rel=1e-3)


def test_the_path_of_descent_lies_on_the_cost_surface(open_window):
    user = open_window("line")
    user.train()
    view = caught_up(user, DescentView)
    x, (weights, biases) = np.array([1, 2, 3]), np.meshgrid(*view.surface.ticks)
    expected = ((weights[..., None] * x + biases[..., None] - x) ** 2).mean(axis=-1)
    np.testing.assert_allclose(view.surface.costs, expected, atol=1e-4)
    path = np.transpose(view.path.getData())
    assert path[0].tolist() == [0, 0] and path[-1] == pytest.approx([1, 0], abs=0.01) and len(path) > 100
    user.click("Rate 0.2")
    user.wait(lambda: user.snapshot and user.snapshot.status == "diverged")
    assert np.isfinite(caught_up(user, DescentView).path.getData()).all()
    user.click("No bias")
    user.wait(lambda: not view.surface_plot.isVisible() and view.curve_plot.isVisible())
    user.pick("Moons")
    assert not view.isVisible()


@pytest.mark.parametrize("header", ["colour,size,kind", "colour,size,price", "a,b,price", "a,colour,kind"])
def test_any_table_gets_a_diagram_that_can_be_hovered_and_saved(open_window, tmp_path, header):
    random = np.random.default_rng(0)
    words = {"colour": ["red", "blue"], "size": ["S", "M", "L"], "kind": ["yes", "no"]}
    columns = [
        random.choice(words[name], 60) if name in words else random.normal(50, 9, 60) for name in header.split(",")
    ]
    np.savetxt(tmp_path / "table.csv", np.transpose(columns), "%s", ",", header=header, comments="")
    user = open_window(tmp_path / "table.csv")
    view = caught_up(user, NetworkView)
    for column in view.diagram.scene.layout.columns:
        assert hover(view.diagram, column.boxes[0].center())[1].startswith("Gives")
    assert len(list(view.numbers())) == 1 + user.workspace.blueprint.parameters
    assert showing(user, "Input x1*x2") == (header == "a,b,price")


def test_painting_in_the_past_branches_from_there(open_window):
    user = open_window("moons")
    user.train()
    present = user.snapshot
    user.workspace.look_back(past := present.rewound(5))
    view = caught_up(user, BoundaryView)
    user.click("Paint A")
    stroke(user, view, (0, -4), (2, -4))
    user.wait(lambda: user.snapshot.model.experiment == user.experiment)
    assert user.snapshot.step == past.step and user.experiment.data.painted
    assert (
        sum(line[0] in ("Training", "Validation") for line in caught_up(user, BoundaryView).numbers())
        == view.rows.total
    )
    user.click("Undo")
    user.wait(lambda: user.snapshot.step == present.step and not user.experiment.data.painted)


def test_a_point_is_painted_by_keyboard(open_window):
    user = open_window("blank")
    view = user.view(BoundaryView)
    user.wait(lambda: view.plane and view._seen == user.workspace.revision)
    for key in [Qt.Key.Key_Right] * 3 + [Qt.Key.Key_Up] * 6 + [Qt.Key.Key_Return]:
        QTest.keyClick(view.plot, key)
    ((x, y, name),) = user.experiment.data.painted
    assert name == "A" and x > 0 and y == pytest.approx(2 * x, rel=0.1)


def test_the_boundarys_numbers_hold_the_probabilities_over_its_grid(open_window):
    user = open_window("xor")
    view = caught_up(user, BoundaryView)
    grid = np.array([[*line[1:3], *line[4:]] for line in view.numbers() if line[0] == "Grid"])[::97]
    assert len(grid) and grid[:, 2:] == pytest.approx(user.snapshot.model.probabilities(grid[:, :2]), abs=1e-5)


def test_the_inputs_are_spelled_alike_in_every_tab(open_window):
    user = open_window("moons")
    user.settle()
    assert caught_up(user, NetworkView).diagram.scene.layout.input_names == ["x₁", "x₂"]
    for tab in ("Predict", "Data"):
        user.window.tabs.turn_to(tab)
        user.wait(lambda: any("x₂" in text for text in texts_showing(user)))
        assert not [text for text in texts_showing(user) if "x1" in text or "x2" in text]


def test_predictions_off_the_scale_are_pointed_out(open_window):
    user = open_window("line")
    user.train()
    assert not caught_up(user, FitView).outside.isVisible()
    user.workspace.restart(user.experiment.with_training(learning_rate=0.5))
    user.train()
    assert caught_up(user, FitView).outside.isVisible()


def test_the_diagram_does_not_pass_sigmoid_outputs_off_as_percentages(open_window, monkeypatch):
    lesson, written = read_preset("mnist-regression"), []
    user = open_window(Document(lesson.replace(output=lesson.output.replace(activation="sigmoid"))))
    user.settle()
    diagram = caught_up(user, NetworkView).diagram
    user.wait(lambda: diagram.scene)
    monkeypatch.setattr(drawing, "write", lambda painter, box, text, *_, **__: written.append(text))
    diagram.grab()
    assert f"{diagram.scene.tiles[-1].values.max():.2f}" in written and "%" not in "".join(written)
