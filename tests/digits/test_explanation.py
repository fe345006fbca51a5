"""Saliency and receptive fields."""

import numpy as np
import pytest

from playground.data import Encoding
from playground.errors import InputError
from playground.experiment import Experiment
from playground.model import Model
from playground.reader import receptive_field, saliency


def random_model(layers, shape):
    experiment = Experiment.parse({"data": {"source": "none"}, "layers": layers})
    encoding = Encoding(image_shape=shape, target_name="class", classes=("a", "b", "c"))
    shapes, random = Model(experiment, encoding, {}).blueprint.array_shapes(), np.random.default_rng(0)
    weights = {name: random.uniform(0.1, 0.6, shape).astype(np.float32) for name, shape in shapes.items()}
    return Model(experiment, encoding, weights)


def test_a_receptive_field_bounds_just_the_pixels_that_move_its_unit():
    conv = {"type": "conv", "filters": 2, "activation": "linear", "bias": False}
    layers = [
        conv | {"kernel": 4, "stride": 2},
        {"type": "dropout"},
        {"type": "maxpool"},
        conv | {"kernel": 2, "padding": "valid"},
        conv,
        {"type": "dense"},
    ]
    model = random_model(layers, (19, 22, 1))
    trace = model.trace(255 * np.eye(19 * 22, dtype=np.uint8))
    for index, layer in enumerate(trace.layers[:5]):
        for row, column in np.ndindex(layer.values.shape[1:3]):
            rows, columns = np.nonzero(layer.values[:, row, column, 0].reshape(19, 22))
            expected = range(rows.min(), rows.max() + 1), range(columns.min(), columns.max() + 1)
            assert receptive_field(model.blueprint, index, row, column) == expected
    assert receptive_field(model.blueprint, 5) == (range(19), range(22))


def test_saliency_matches_the_formula_for_a_linear_network():
    model, pixels = random_model([], (6, 5, 3)), np.random.default_rng(1).integers(0, 256, (1, 90), np.uint8)
    weight, bias, x = model.weights["0.weight"], model.weights["0.bias"], pixels[0] / 255
    scores = np.exp(np.linspace(0, 1, 500)[:, None] * x @ weight + bias)
    mean = (scores / scores.sum(axis=1, keepdims=True)).mean(axis=0)
    expected = (x * (weight[:, 1] - weight @ mean)).reshape(6, 5, 3).sum(axis=2)
    assert saliency(model, pixels, "b") == pytest.approx(expected / abs(expected).max(), abs=0.01)
    assert not saliency(model, 0 * pixels, "b").any()


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda model: saliency(model, np.zeros(30), "z"), "not one of the model's classes"),
        (lambda model: saliency(model, np.zeros(7), "a"), "6×5×1 pictures"),
        (lambda model: saliency(model, np.zeros((2, 30)), "a"), "one picture"),
        (lambda model: receptive_field(model.blueprint, 2), "no layer 2"),
        (lambda model: receptive_field(model.blueprint, 0, 6, 0), "6×5 places"),
    ],
)
def test_what_cannot_be_explained_says_why(mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake(random_model([{"type": "conv"}], (6, 5, 1)))
