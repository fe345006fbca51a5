"""The worked example, checked with a calculator and against float64 NumPy."""

import math
import re

import numpy as np
import pytest
from hypothesis import given, settings

from playground.analysis.inside.arithmetic import work_out
from playground.analysis.inside.example import Example, Step, steps_of
from playground.analysis.inside.functions import WRITTEN, activate
from playground.analysis.inside.working import figure
from playground.data import Dataset, Encoding, Part, load_dataset
from playground.data.encoding import Number, Scaling
from playground.files.presets import read_preset
from playground.model import Model
from playground.run import Run
from tests.engine import reference
from tests.engine.cases import ACTIVATIONS, ENDINGS, Case, random_cases

KEYS = {
    "exp": math.exp,
    "ln": math.log,
    "sqrt": math.sqrt,
    "sign": np.sign,
    "Φ": lambda z: (1 + math.erf(z / math.sqrt(2))) / 2,
    "φ": lambda z: math.exp(-z * z / 2) / math.sqrt(math.tau),
    **{name: getattr(math, name) for name in ("sin", "cos", "tanh")},
}


def calculate(text):
    """Type in exactly what is printed."""
    for printed, key in {"×": "*", "÷": "/", "−": "-", "²": "**2", "√": "sqrt", ", else": " else"}.items():
        text = text.replace(printed, key)
    return eval(text, KEYS)


def model_of(case):
    features = [Number(name=f"x{i}", median=0, scaling=Scaling()) for i in range(case.shape[0])]
    kind = {"image_shape": case.shape} if len(case.shape) == 3 else {"features": features}
    encoding = Encoding(target_name="y", classes=[f"c{i}" for i in range(case.ending[0])], **kind)
    return Model(case.experiment, encoding, case.trainer().weights())


def example_of(case):
    inputs = case.inputs[0]
    if len(case.shape) == 3:
        inputs = (np.abs(inputs) * 100).clip(0, 255).astype(np.uint8)
    return Example.of(model_of(case), inputs, float(case.targets[0]), 0.01)


def check_with_a_calculator(working):
    if table := working.table:
        columns = [[calculate(figure(value)) for value in column.values[table.rows]] for column in table.columns]
        if table.columns[-1].heading == "Product":
            assert np.multiply(*columns[:2]) == pytest.approx(columns[2], rel=2e-4, abs=1e-30)
        if table.summed:
            assert sum(columns[-1]) == pytest.approx(table.total, abs=1e-4 * np.abs(columns[-1]).sum())
        assert all(table.name(int(row)) for row in table.rows[:30])
    for line in working.lines:
        # Each printed number is off by up to half of its last digit.
        sizes = [calculate(number) for number in re.findall(r"\d[\d.]*(?:e−?\d+)?", line.numbers)]
        terms = float(np.abs(table.columns[-1].values).sum()) if table and table.summed else 0
        assert calculate(line.numbers) == pytest.approx(line.value, rel=4e-4, abs=1e-4 * max(sizes) + 1e-5 * terms), (
            line
        )


def check_every_step(example):
    random = np.random.default_rng(0)
    for step in steps_of(example.blueprint):
        shape = example.output_of(step.layer).shape
        corners = [(0,) * len(shape), tuple(size - 1 for size in shape)]
        for place in [example.interesting_place(step.layer), *corners, tuple(map(int, random.integers(shape)))]:
            check_with_a_calculator(working := work_out(example, step, place))
            if working.parts:
                check_with_a_calculator(work_out(example, step, place, int(random.integers(working.parts.total))))


def check_against_float64(example):
    training = example.model.experiment.training.replace(optimizer="sgd", learning_rate=example.rate)
    exact = reference.Reference(example.blueprint, training, example.model.weights)
    x, target = example.inputs[None], np.array([example.target])
    cost, gradients = exact.cost_and_gradients(x, target, training=False)
    assert example.values[-1] == pytest.approx(exact.outputs(x)[0], rel=1e-3, abs=1e-5)
    assert example.loss == pytest.approx(cost, rel=1e-3, abs=1e-5)
    exact.update(gradients)
    for name, gradient in gradients.items():
        np.testing.assert_allclose(example.gradients[name], gradient, rtol=2e-3, atol=2e-5)
    for name, weights in exact.weights.items():
        np.testing.assert_allclose(example.stepped[name], weights, atol=2e-6)
    after = exact.cost_and_gradients(x, target, training=False)[0]
    assert example.loss_after == pytest.approx(after, rel=2e-3, abs=2e-5)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(random_cases())
def test_any_stack_can_be_followed_with_a_calculator(case):
    example = example_of(case)
    check_every_step(example)
    check_against_float64(example)


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_loss_can_be_followed(ending):
    example = example_of(Case((3,), [{"type": "dense", "units": 4, "activation": "tanh"}], ending))
    check_every_step(example)
    check_against_float64(example)


def test_xor_reads_as_it_would_be_worked_on_paper():
    experiment = read_preset("xor")
    weights = {"0.weight": [[0.5, -1], [0.25, 2]], "0.bias": [0.25, -2], "1.weight": [[1], [-2]], "1.bias": [0.5]}
    arrays = {name: np.array(values, np.float32) for name, values in weights.items()}
    model = Model(experiment, load_dataset(experiment.data).encoding, arrays)
    example = Example.of(model, np.ones(2, np.float32), 0, 0.1)

    def printed(kind, layer):
        lines = work_out(example, Step(kind, layer), (0,)).lines
        return [f"{line.numbers} = {figure(line.value)}" for line in lines]

    hidden = 1 / (1 + math.exp(-1)), 1 / (1 + math.exp(1))
    output = 1 / (1 + math.exp(-(hidden[0] - 2 * hidden[1] + 0.5)))
    delta = output * hidden[0] * (1 - hidden[0])
    assert printed("forward", 0) == ["0.75 + 0.25 = 1", f"1 ÷ (1 + exp(−1)) = {hidden[0]:.5f}"]
    assert printed("loss", 1)[0].endswith(f"= {-math.log(1 - output):.5g}")
    assert printed("back", 1) == [f"{output:.5g} − 0 = {output:.5g}"]
    assert printed("back", 0)[-1] == f"{output:.5g} × 0.19661 = {delta:.5g}"
    assert printed("update", 0)[1:] == [f"{w} − 0.1 × {delta:.5g} = {w - 0.1 * delta:.5g}" for w in (0.5, 0.25)]


def test_the_update_is_the_step_that_training_takes_on_that_row():
    experiment = read_preset("iris").with_training(optimizer="sgd", learning_rate=0.1, l1=0.01, l2=0.02)
    iris = load_dataset(experiment.data)
    run = Run(experiment, Dataset("One row", iris.encoding, Part(iris.train.inputs[:1], iris.train.targets[:1])))
    example = Example.of(run.model(), iris.train.inputs[0], float(iris.train.targets[0]), 0.1)
    run.advance(1)
    for name, weights in run.model().weights.items():
        np.testing.assert_allclose(example.stepped[name], weights, atol=1e-7)
    check_every_step(example)


def test_it_says_where_training_differs():
    layers = [{"type": "dense", "units": 3}, {"type": "batchnorm"}, {"type": "dropout", "rate": 0.5}]
    example = example_of(Case((2,), layers, training=(("optimizer", "adam"),)))
    assert "running averages" in work_out(example, Step("forward", 1), (0,)).remark
    assert "50% of them to 0, and multiplies the rest by 2" in work_out(example, Step("forward", 2), (0,)).remark
    assert re.search("plain descent.*batch.*Adam", work_out(example, Step("update", 0), (0,)).remark)


def test_large_sums_keep_softmax_within_a_calculators_range():
    case = Case((3,), [])
    example = Example.of(model_of(case), case.inputs[0] * 5000, 0, 0.01)
    assert abs(example.sums[-1]).max() > 800
    check_every_step(example)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activations_match_their_captions_and_a_reference(name):
    z = np.linspace(-4, 4, 38, dtype=np.float32)
    value, slope = activate(name, z)
    for ours, exact, caption in zip((value, slope), reference.ACTIVATIONS[name], WRITTEN[name], strict=False):
        typed = [calculate(caption.format(z=f"({each})", a=f"({a})")) for each, a in zip(z, value, strict=True)]
        assert ours == pytest.approx(exact(z.astype(float)), abs=1e-5)
        assert ours == pytest.approx(typed, abs=1e-5)


def test_everyday_numbers_are_rounded_without_an_exponent():
    assert [figure(value, 2) for value in (344, -99.7, 12.6, 0.01234, 3.44e7)] == [
        "340",
        "−100",
        "13",
        "0.012",
        "3.4e7",
    ]
