"""What each lesson and each of its tries says, checked by running it. benchmarks/lessons.py does so for MNIST."""

from functools import cache
from math import log

import numpy as np
import pytest
from pytest import approx

from benchmarks.lessons import CLAIMS as MNIST_CLAIMS
from benchmarks.lessons import LESSON, experiment_of
from playground.data import load_dataset
from playground.experiment import draw_up
from playground.files.presets import bundled_presets
from playground.ui.panels.train.lesson import MOST_CHARACTERS
from tests.lessons.trained import Trained


@cache
def trained(name, title=LESSON):
    return Trained.of(experiment_of(name, title))


def on_the_fence(r):
    return [r.answers == approx(0.5, abs=0.005), r.train.cost == approx(log(2), abs=1e-3)]


def smooth(r):
    return (np.diff(r.costs) < 0).all()


def gradient(r, layer):
    part = r.run.dataset.train
    return np.abs(r.model.trace(part.inputs[:32], part.targets[:32]).weight_gradients[f"{layer}.weight"]).mean()


def cured(r, share=0.5):
    return r.validation.cost < share * trained("overfitting").validation.cost


CLAIMS = {
    "line": {
        LESSON: lambda r: [r.weight() == approx(0.9987, abs=1e-4), abs(r.weight("0.bias")) < 0.01],
        "Rate 0.0001": lambda r: [r.weight() == approx(0.75, abs=0.005)],
        "Rate 0.2": lambda r: [r.run.status == "diverged", (np.diff(r.costs) > 0).all()],
        "No bias": lambda r: [r.weight() == approx(1, abs=1e-5), r.train.cost < trained("line").train.cost],
    },
    "exam-scores": {
        LESSON: lambda r: [r.cost_at(10) < r.costs[0] / 1000, r.train.rmse == approx(0.87, abs=0.005)],
        "Rate 0.0001": lambda r: [r.run.status == "diverged", r.run.step < 45],
        "Z-scores, rate 0.1": lambda r: [r.train.rmse == approx(0.32, abs=0.005)],
    },
    "logistic": {
        LESSON: lambda r: [smooth(r), r.model.history.train.score[-100:] == approx(1)],
        "No bias": lambda r: [r.train.accuracy == approx(5 / 6)],
        "Rate 1": lambda r: [r.costs.max() > r.costs[0], r.train.cost == approx(0.002, abs=5e-4), r.worst_miss < 0.01],
    },
    "slp": {
        LESSON: lambda r: [r.train.accuracy == approx(10 / 11)],
        "Rate 1": lambda r: [r.train.cost < trained("slp").train.cost, r.train.accuracy == approx(10 / 11)],
        "A hidden layer": lambda r: [r.train.accuracy == 1],
    },
    "softmax": {
        LESSON: lambda r: [r.costs[0] == approx(log(3)), round(r.train.cost, 2) == 0.16, r.train.accuracy == 1],
        "Squared error": lambda r: [r.train.accuracy == 7 / 8],
        "Adam": lambda r: [r.train.cost < 0.01],
    },
    "learning-rate": {
        LESSON: lambda r: [smooth(r), r.costs[[0, -1]] == approx([1.10, 0.60], abs=0.005)],
        "Rate 1.5": lambda r: [np.mean(np.diff(r.costs) > 0) > 0.3, r.costs.max() > 10 * r.costs[0]],
        "Rate 1e-10": lambda r: [r.costs == approx(1.0986, abs=5e-5)],
        "1.5 with z-scores": lambda r: [smooth(r), r.train.accuracy == 1],
    },
    "xor": {
        LESSON: lambda r: [r.cost_at(1000) > 0.95 * r.costs[0], r.misses == approx(0.02, abs=0.008)],
        "No hidden layer": on_the_fence,
        "Zero weights": lambda r: [r.costs == approx(log(2)), not any(w.any() for w in r.model.weights.values())],
        "No activation": on_the_fence,
        "An unlucky seed": lambda r: [np.sort(r.misses) == approx([0, 0, 0.5, 0.5], abs=0.02)],
    },
    "xor-deep": {
        LESSON: lambda r: [r.worst_miss < 0.003],
        "ReLU for sigmoid": lambda r: [r.cost_at(100) < 0.1 < trained("xor-deep").cost_at(1000)],
        "Zero weights": lambda r: [r.costs == approx(log(2))],
    },
    "features": {
        LESSON: lambda r: [r.validation.accuracy > 0.98],
        "Plain inputs": lambda r: [r.validation.accuracy < 0.65],
        "Quadrants": lambda r: [r.validation.accuracy < 0.6],
        "Quadrants, x₁x₂": lambda r: [r.model.encoding.input_shape == (1,), r.validation.accuracy > 0.95],
        "Let it find its own": lambda r: [r.validation.accuracy > 0.95],
    },
    "spiral": {
        LESSON: lambda r: [r.validation.accuracy > 0.95],
        "One small layer": lambda r: [r.train.accuracy < 0.8],
        "Small, with sines": lambda r: [r.validation.accuracy > 0.9],
        "ReLU for tanh": lambda r: [r.validation.accuracy > 0.9],
        "Four arms": lambda r: [len(r.model.classes) == 4, r.validation.accuracy > 0.95],
    },
    "vanishing-gradients": {
        LESSON: lambda r: [gradient(r, 0) < gradient(r, 6) / 1000, r.costs[-300:] == approx(0.69, abs=0.04)],
        "ReLU for sigmoid": lambda r: [r.validation.accuracy > 0.98, gradient(r, 0) > gradient(r, 6) / 100],
        "One layer": lambda r: [r.validation.accuracy > 0.98],
        "Adam": lambda r: [r.train.accuracy > 0.85],
    },
    "iris": {
        LESSON: lambda r: [r.train.accuracy >= 0.98, r.validation.accuracy >= 21 / 23],
        "Zero weights": lambda r: [
            [name for name, values in r.model.weights.items() if values.any()] == ["3.bias"],
            r.train.accuracy == approx(1 / 3, abs=0.02),
        ],
        "Sepals only": lambda r: [r.model.encoding.input_shape == (2,), r.train.accuracy < 0.9],
        "No hidden layer": lambda r: [r.validation.accuracy > 0.9],
    },
    "mpg": {
        LESSON: lambda r: [r.validation.rmse < 3],
        "No hidden layer": lambda r: [r.model.history.validation.score.min() > 3],
        "No scaling": lambda r: [r.model.history.validation.score.min() > 3],
        "Train too long": lambda r: [r.train.rmse < 1, r.validation.rmse > 2.8],
    },
    "overfitting": {
        LESSON: lambda r: [r.train.cost < 0.1, r.validation.cost > 2 * r.model.history.validation.cost.min()],
        "Stop early": lambda r: [r.run.status == "stopped early", cured(r)],
        "L2 penalty": lambda r: [r.train.cost > trained("overfitting").train.cost, cured(r)],
        "Dropout": lambda r: [cured(r, share=0.7)],
        "More data": lambda r: [cured(r), r.validation.cost - r.train.cost < 0.15],
    },
}


@pytest.mark.parametrize(("name", "title"), [(name, title) for name in CLAIMS for title in CLAIMS[name]])
def test_what_it_says_is_true(name, title):
    facts = CLAIMS[name][title](trained(name, title))
    assert all(facts), facts


def test_no_lesson_or_try_goes_unchecked():
    said = {name: [LESSON, *(each.title for each in lesson.tries)] for name, lesson in bundled_presets().items()}
    assert said == {name: list(claims) for name, claims in (CLAIMS | MNIST_CLAIMS).items()}


def test_every_lesson_offers_tries_that_fit_its_data_and_the_banner():
    for lesson in bundled_presets().values():
        assert lesson.tries and all(0 < len(each.description) <= MOST_CHARACTERS for each in (lesson, *lesson.tries))
        for changed in map(lesson.trying, lesson.tries):
            assert changed != lesson and not draw_up(changed, load_dataset(changed.data).task).problems
