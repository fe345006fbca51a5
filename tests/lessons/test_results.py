"""The results that the classic experiments are known for. Exact ones come from a float64 reference."""

import numpy as np
import pytest
from pytest import approx

from playground.data import load_dataset
from playground.engine.parameters import first_weights
from playground.experiment import draw_up
from playground.files.ladder import LADDER
from playground.files.presets import COURSE, read_preset
from tests.lessons.trained import Trained


@pytest.mark.parametrize(
    ("name", "cost", "rows", "answers"),
    [
        ("slp", approx(0.0910315, rel=1e-3), [[2.5, 1.5], [1.5, 2]], ["1", "0"]),
        ("line", approx(1.284e-6, rel=0.1), [[5]], approx([4.996], abs=1e-3)),
        ("exam-scores", approx(0.754376, rel=1e-3), [[100, 70, 101]], approx([184.60], abs=0.01)),
        ("logistic", approx(0.14743, rel=1e-3), [[1, 2], [2, 3], [3, 1], [4, 3], [5, 3], [6, 2]], list("000111")),
        ("softmax", approx(0.158821, rel=1e-3), [[1, 11, 7, 9], [1, 3, 4, 3], [1, 1, 0, 1]], list("102")),
        ("learning-rate", approx(0.598507, rel=1e-3), [[2, 1, 1], [3, 1, 2], [3, 3, 4]], list("222")),
    ],
)
def test_exact_costs_and_predictions(name, cost, rows, answers):
    trained = Trained.of(read_preset(name))
    assert trained.train.cost == cost
    assert trained.model.predict(rows) == answers
    assert trained.run.dataset.validation is None and not trained.run.dataset.notes


@pytest.mark.parametrize(("steps", "cost"), [(0, 0.25), (1, 0.2493603), (51, 0.2210411)])
def test_the_first_steps_of_slp(steps, cost):
    assert Trained.of(read_preset("slp").with_training(epochs=steps)).train.cost == approx(cost, rel=1e-5)


def xor_in_numpy(weights):
    """Many starts at once, in float64. Returns each one's worst miss."""
    w1, b1, w2, b2 = (
        np.array([np.atleast_2d(each[name]) for each in weights], float)
        for name in ("0.weight", "0.bias", "1.weight", "1.bias")
    )
    x, y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[0.0], [1], [1], [0]])
    for _ in range(10_000):
        hidden = 1 / (1 + np.exp(-(x @ w1 + b1)))
        miss = 1 / (1 + np.exp(-(hidden @ w2 + b2))) - y
        back = miss * w2.mT * hidden * (1 - hidden)
        w2 -= 0.1 * hidden.mT @ miss / 4
        b2 -= 0.1 * miss.mean(axis=1, keepdims=True)
        w1 -= 0.1 * x.T @ back / 4
        b1 -= 0.1 * back.mean(axis=1, keepdims=True)
    return np.abs(miss).max(axis=(1, 2))


def test_about_one_xor_start_in_three_is_stuck_as_in_numpy():
    lesson, seeds = read_preset("xor"), range(300)
    stuck = np.array([Trained.of(lesson.with_training(seed=seed), curves=False).worst_miss > 0.4 for seed in seeds])
    blueprint = draw_up(lesson, load_dataset(lesson.data).task)
    assert np.mean(stuck == (xor_in_numpy([first_weights(blueprint, seed) for seed in seeds]) > 0.4)) >= 0.99
    assert 0.28 < stuck.mean() < 0.38


def test_xor_deep_needs_no_luck():
    lesson = read_preset("xor-deep")
    misses = [Trained.of(lesson.with_training(seed=seed), curves=False).worst_miss for seed in range(100)]
    assert max(misses) < 0.01 and np.median(misses) == approx(0.002, abs=0.001)


def over_splits(name):
    lesson = read_preset(name)
    return [Trained.of(lesson.with_data(split_seed=seed), curves=False) for seed in range(30)]


def test_iris_over_splits():
    runs = over_splits("iris")
    assert min(each.train.accuracy for each in runs) >= 0.98
    assert np.mean([each.test.accuracy for each in runs]) >= 0.93


def test_mpg_over_splits_is_good_but_not_too_good():
    runs = over_splits("mpg")
    assert 2.2 < np.mean([each.test.rmse for each in runs]) <= 3.0
    encoding = runs[0].model.encoding
    assert encoding.input_shape == (6 + 3,) and not {"mpg", "name"} & {each.name for each in encoding.features}


def test_the_ladder_climbs_in_the_order_of_the_course():
    names = [rung.preset for rung in LADDER]
    assert names == [name for name in COURSE if name in names]
