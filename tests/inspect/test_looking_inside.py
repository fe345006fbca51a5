"""Layer statistics, projections, weight pictures and the NumPy page."""

import math
import runpy
from dataclasses import replace

import numpy as np
import pytest

from playground.analysis.inside.projection import principal_components, project_layers
from playground.analysis.inside.statistics import POINTS, Distribution, LayerRecorder
from playground.analysis.neurons import pictured_layers, weight_pictures
from playground.data import load_dataset
from playground.files.by_hand import page_for
from playground.files.presets import bundled_presets, read_preset
from playground.run import Run
from tests.engine.reference import Reference


def start(experiment):
    return Run(experiment, load_dataset(experiment.data), timeline=True)


def whole_course(run):
    recorder, now = LayerRecorder(run.dataset.train), run.snapshot()
    while not (history := recorder.history(now)).complete:
        pass
    return history


def test_a_distribution_counts_every_number():
    numbers = np.random.default_rng(0).normal(1, 2, 5000)
    spread = Distribution.of(numbers)
    assert spread.shares.sum() == pytest.approx(1) and spread.high == -spread.low == abs(numbers).max()
    assert spread.quantiles == pytest.approx(np.percentile(numbers, [0, 5, 25, 50, 75, 95, 100]))
    assert spread.size == pytest.approx(math.sqrt(5), rel=0.03)
    for odd in ([0, 0], [np.nan, np.inf, -np.inf], [3]):
        assert Distribution.of(np.array(odd, np.float32)).shares.sum() == pytest.approx(1)


def test_statistics_match_float64():
    run = start(read_preset("iris"))
    run.advance(40)
    train, model, now = run.dataset.train, run.model(), whole_course(run).states[-1]
    _, gradients = Reference(run.blueprint, run.experiment.training, model.weights).cost_and_gradients(
        train.inputs, train.targets
    )
    x = train.inputs.astype(float)
    for layer in range(len(run.experiment.layers)):
        x = np.maximum(x @ model.weights[f"{layer}.weight"] + model.weights[f"{layer}.bias"], 0)
        assert now[layer].activations.size == pytest.approx(np.sqrt(np.mean(x**2)), rel=1e-4)
        assert now[layer].gradients.high == pytest.approx(abs(gradients[f"{layer}.weight"]).max(), rel=1e-3)
        assert now[layer].weights.quantiles[3] == pytest.approx(np.median(model.weights[f"{layer}.weight"]))
        assert now[layer].dead == pytest.approx(np.mean(x.max(axis=0) == 0))


def test_dead_units_are_counted():
    run = start(read_preset("iris"))
    now = run.snapshot()
    now.model.weights["0.bias"][:] = [-99] * 3 + [99] * 7
    states = LayerRecorder(run.dataset.train).history(now).states[-1]
    assert states[0].dead == pytest.approx(0.3) and math.isnan(states[3].dead)


@pytest.mark.parametrize("optimiser", ["sgd", "adam"])
def test_the_size_of_an_update_is_that_of_the_step_which_followed(optimiser):
    experiment = read_preset("iris").with_training(optimizer=optimiser, epochs=30, schedule="cosine")
    run, again = start(experiment), start(experiment)
    run.finish()
    history = whole_course(run)
    assert 10 < len(history.epochs) <= POINTS + 1 and history.epochs[0] == 0 and history.epochs[-1] == 30
    point = len(history.epochs) // 2
    while again.epoch < history.epochs[point]:
        again.advance(again.step + 1)
    before = again.model().weights
    again.advance(again.step + 1)
    for layer, state in history.states[point].items():
        old, new = before[f"{layer}.weight"], again.model().weights[f"{layer}.weight"]
        assert state.update == pytest.approx(np.linalg.norm(new - old) / np.linalg.norm(old), rel=1e-3)


def test_surveying_changes_no_bit_of_the_run():
    watched, alone = (start(read_preset("iris").with_training(epochs=8)) for _ in range(2))
    watched.advance(13)
    whole_course(watched)
    for run in (watched, alone):
        run.finish()
    assert all(np.array_equal(array, alone.model().weights[name]) for name, array in watched.model().weights.items())


def test_principal_components_match_the_singular_values():
    random = np.random.default_rng(0)
    values = (random.normal(size=(300, 40)) * 0.85 ** np.arange(40)) @ random.normal(size=(40, 120)) + 5
    points, shares = principal_components(values.astype(np.float32))
    left, sizes, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    assert abs(points) == pytest.approx(abs(left[:, :2] * sizes[:2]), abs=0.02)
    assert shares == pytest.approx(sizes[:2] ** 2 / (sizes**2).sum(), rel=1e-3)


def test_two_units_are_plotted_as_they_are():
    run = start(read_preset("xor"))
    model, inputs = run.model(), run.dataset.train.inputs
    first, hidden, output = project_layers(model, inputs, [])
    assert np.array_equal(first.points, inputs) and output.width == 1
    assert hidden.points == pytest.approx(
        1 / (1 + np.exp(-inputs @ model.weights["0.weight"] - model.weights["0.bias"]))
    )


def test_a_projection_faces_the_way_that_it_did():
    run = start(read_preset("iris"))
    model, inputs = run.model(), run.dataset.train.inputs
    mirrored = [replace(each, points=each.points * (-1, 1)) for each in project_layers(model, inputs, [])]
    for before, after in zip(mirrored, project_layers(model, inputs, mirrored), strict=True):
        assert after.points == pytest.approx(before.points)


def test_weights_are_pictured_over_the_pixels_that_they_multiply():
    run = start(read_preset("mnist-softmax"))
    model, digit = run.model(), run.dataset.train.inputs[:1]
    pictures = weight_pictures(model, 0, range(10))
    sums = (pictures * digit.reshape(28, 28) / 255).sum(axis=(1, 2)) + model.weights["0.bias"]
    assert sums == pytest.approx(model.trace(digit).layers[0].sums[0], abs=1e-4)
    assert pictured_layers(start(read_preset("mnist-cnn")).blueprint) == [0, 2, 4]
    assert pictured_layers(start(read_preset("iris")).blueprint) == []


def test_the_numpy_page_is_the_same_network(tmp_path):
    experiment = read_preset("mnist-by-hand").with_training(seed=3, learning_rate=0.25)
    (path := tmp_path / "page.py").write_text(page_for(experiment), encoding="utf-8")
    page, model = runpy.run_path(str(path)), start(experiment).model()
    assert page["RATE"] == 0.25
    network = [*page["new_layer"](0, 784, 200), *page["new_layer"](1, 200, 10)]
    pictures, labels = page["load"]("t10k")
    hidden, output = page["forward"](pictures[0], *network)
    gradients = page["backward"](pictures[0], np.eye(10)[labels[0]], hidden, output, network[2])
    trace = model.trace(pictures[:1], labels[:1])
    for name, weights, gradient in zip(model.weights, network, gradients, strict=True):
        np.testing.assert_array_equal(weights, model.weights[name])
        np.testing.assert_allclose(gradient, trace.weight_gradients[name], atol=1e-7)


def test_the_numpy_page_is_offered_for_no_other_network():
    assert [name for name, preset in bundled_presets().items() if page_for(preset)] == ["mnist-by-hand"]
    assert page_for(read_preset("mnist-by-hand").with_training(l2=0.1)) is None
