"""Outputs, gradients and ten-step trajectories, against NumPy in float64 and, where it is installed, PyTorch."""

import dataclasses
from typing import get_args

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings

from playground.engine.activations import FUNCTIONS
from playground.engine.memory import Memory
from playground.engine.moves import clear
from playground.engine.optimisers import OPTIMISERS as ENGINE_OPTIMISERS
from playground.engine.tracing import trace
from playground.experiment import Layer
from playground.experiment.training import Loss
from tests.engine.cases import ACTIVATIONS, ENDINGS, OPTIMISERS, Case, next_gradients, random_cases
from tests.engine.guards import guarded_buffers
from tests.engine.reference import Reference, activate, loss, step_through

CONV = {"type": "conv", "filters": 5, "activation": "tanh"}
DENSE = {"type": "dense", "units": 9, "activation": "tanh"}
POOLED = [{"type": "conv", "filters": 32}, {"type": "maxpool"}]
LAYERS = {
    "dense": [DENSE],
    "conv": [CONV, CONV | {"kernel": 2, "stride": 2}, CONV | {"padding": "valid", "bias": False}],
    "maxpool": [CONV, {"type": "maxpool", "size": 3}],
    "avgpool": [CONV, {"type": "avgpool"}],
    "globalavgpool": [CONV, {"type": "globalavgpool"}],
    "dropout": [CONV, {"type": "dropout"}, DENSE, {"type": "dropout"}],
    "batchnorm": [CONV, {"type": "batchnorm"}, DENSE, {"type": "batchnorm", "activation": "sigmoid"}],
}
CASES = {
    **{kind: Case((8, 7, 2), stack) for kind, stack in LAYERS.items()},
    **{name: Case((6, 6, 1), [CONV | {"activation": name}, {"type": "maxpool"}]) for name in ACTIVATIONS},
    **{"-".join(map(str, e)): Case((4,), [DENSE], e, [("label_smoothing", 0.1)]) for e in ENDINGS},
    **{name: Case((4,), [DENSE], training=[("optimizer", name), ("l1", 0.01), ("l2", 0.1)]) for name in OPTIMISERS},
    "one row": Case((200,), [DENSE, {"type": "batchnorm"}], training=[("batch_size", 1)], density=0.2),
    "wide and sparse": Case((300,), [{"type": "dense", "units": n} for n in (290, 150)], density=0.1),
    "narrow": Case((131,), [{"type": "dense", "units": n} for n in (7, 160)], training=[("optimizer", "adam")]),
    "many sparse rows": Case((150,), [DENSE | {"units": 140}], training=[("batch_size", 70)], rows=99, density=0.1),
    "pool winners": Case((12, 12, 1), POOLED * 2, training=[("batch_size", 23)]),
    "long sums": Case((36, 36, 1), [CONV, DENSE]),
}


@pytest.fixture(scope="module", params=["numpy", "torch"])
def reference_kind(request):
    if request.param == "numpy":
        return Reference
    pytest.importorskip("torch")
    from tests.engine.torch_reference import TorchReference

    return TorchReference


class Shaken(Reference):
    """Adds errors like float32's, to show how far rounding alone can move a result: far, near a kink or in Adam."""

    def __init__(self, blueprint, training, weights, seed):
        super().__init__(blueprint, training, weights)
        self._random = np.random.default_rng(seed)

    def cost_and_gradients(self, x, *rest, **options):
        for array in self.weights.values():
            array *= 1 + self._random.normal(0, 3e-7, array.shape)
        cost, gradients = super().cost_and_gradients(x * self._random.normal(1, 3e-7, x.shape), *rest, **options)
        noise = 1e-7 * max(abs(g).max() for g in gradients.values()) + 1e-9
        return cost, {name: g + self._random.normal(0, noise, g.shape) * (g != 0) for name, g in gradients.items()}


def assert_agree(actual, expected, shaken, tolerance):
    scale = max(abs(array).max() for array in expected.values())
    for name, array in expected.items():
        leeway = 10 * max(abs(other[name] - array).max() for other in shaken)
        np.testing.assert_allclose(actual[name], array, rtol=0, atol=tolerance * scale + leeway + 1e-7, err_msg=name)


def compare(case, kind):
    with guarded_buffers():
        compare_ten_steps(case, kind)


def compare_ten_steps(case, kind):
    trainer = case.trainer(measuring=True)
    start = case.blueprint, case.experiment.training, trainer.weights()
    reference, evaluator = kind(*start), trainer.evaluator(rows=10)
    np.testing.assert_allclose(evaluator.outputs(trainer.feed), reference.outputs(case.inputs), rtol=1e-4, atol=5e-5)
    cost = reference.cost_and_gradients(case.inputs, case.targets, training=False)[0]
    assert evaluator.means(trainer.feed, trainer.smoothing)[0] == pytest.approx(cost, rel=1e-4)

    traced = trace(case.blueprint, start[2], case.inputs, case.targets, trainer.smoothing)
    everyone = [reference, *(Shaken(*start, seed) for seed in range(2))]
    settled = [each.cost_and_gradients(case.inputs, case.targets, training=False)[1] for each in everyone]
    assert traced.cost == pytest.approx(cost, rel=1e-4)
    assert_agree(traced.weight_gradients, settled[0], settled[1:], 2e-5)

    gradients = next_gradients(trainer)
    for step in range(10):
        row = trainer.row
        trainer.network.clear_tally()
        trainer.train(1)
        batch = case.batch(trainer, row)
        costs, all_gradients = zip(*(each.cost_and_gradients(*batch) for each in everyone), strict=True)
        if step == 0:
            assert_agree(gradients, all_gradients[0], all_gradients[1:], 2e-5)
            assert trainer.network.tally()[0] / len(batch[0]) == pytest.approx(costs[0], rel=1e-3, abs=1e-5)
        for each, own in zip(everyone, all_gradients, strict=True):
            each.update(own)
    assert_agree(trainer.weights(), reference.weights, [each.weights for each in everyone[1:]], 3e-6)


def test_the_guards_notice_a_kernel_that_clears_too_much():
    with pytest.raises(AssertionError, match="outside a buffer"), guarded_buffers():
        clear.run(Memory().floats(16), 17)


def test_the_cases_cover_every_table():
    assert set(LAYERS) == {kind().type for kind in get_args(Layer)}
    assert set(ACTIVATIONS) == {"linear", *FUNCTIONS}
    assert set(OPTIMISERS) == set(ENGINE_OPTIMISERS)
    assert {ending[2] for ending in ENDINGS} == set(get_args(Loss))


@pytest.mark.parametrize("name", CASES)
def test_each_layer_loss_and_optimiser(name, reference_kind):
    compare(CASES[name], reference_kind)


@settings(max_examples=100, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(case=random_cases())
def test_random_stacks(case, reference_kind):
    compare(case, reference_kind)


@pytest.mark.parametrize("name", CASES)
def test_gradients_match_finite_differences(name):
    case, random = CASES[name], np.random.default_rng(0)
    trainer = case.trainer()
    weights, gradients = trainer.weights(), next_gradients(trainer)
    trainer.train(1)
    batch = case.batch(trainer, 0)

    def cost(key, nudge):
        nudged = Reference(case.blueprint, case.experiment.training, weights | {key: weights[key] + nudge})
        return nudged.cost_and_gradients(*batch)[0]

    for key in (key for key in weights if not key.endswith(("mean", "variance"))):
        direction = random.normal(size=weights[key].shape)
        slope = (cost(key, 1e-8 * direction) - cost(key, -1e-8 * direction)) / 2e-8
        assert np.sum(gradients[key] * direction) == pytest.approx(slope, rel=1e-3, abs=2e-5), key


@pytest.mark.parametrize("layers", [[DENSE], [CONV, {"type": "maxpool"}]], ids=["dense", "conv"])
@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_a_large_batch_adds_up_its_chunks_and_the_short_batch_counts(layers, optimizer):
    case = Case((4, 4, 1), layers, training=[("batch_size", 1201), ("optimizer", optimizer)], rows=1900)
    trainer = case.trainer()
    reference = Reference(case.blueprint, case.experiment.training, trainer.weights())
    assert trainer.network.work.rows < 699
    for start in (0, 1201, 0):
        step = trainer.step
        while trainer.step == step:
            trainer.train_some(1, seconds=1e-9)
        reference.update(reference.cost_and_gradients(*case.batch(trainer, start))[1])
    assert (trainer.epoch, trainer.row) == (1, 1201)
    for name, array in trainer.weights().items():
        np.testing.assert_allclose(array, reference.weights[name], atol=1e-5)


@pytest.mark.parametrize("name", [*LAYERS, "relu", "narrow", "wide and sparse"])
def test_a_trace_holds_each_layers_values_and_the_inputs_gradient(name):
    case = dataclasses.replace(CASES[name], rows=600 if name == "dense" else 5)
    weights = case.trainer().weights()
    traced, x = trace(case.blueprint, weights, case.inputs, case.targets, 0), case.inputs.reshape(-1, *case.shape)
    backs = []
    for index, placed in enumerate(case.blueprint.layers):
        own = {key.split(".")[1]: array for key, array in weights.items() if key.startswith(f"{index}.")}
        sums, back = step_through(placed.layer, x, own, {}, training=False, masks=None)
        x, activation_back = activate(getattr(placed.layer, "activation", "linear"), sums)
        backs.append((back, activation_back))
        np.testing.assert_allclose(traced.layers[index].sums, sums, atol=2e-5)
    np.testing.assert_allclose(traced.layers[-1].values, activate("softmax", x)[0], atol=1e-5)
    gradient = loss("cross-entropy", "softmax", x, case.targets, 0)[1]
    for (back, activation_back), layer in zip(backs[::-1], traced.layer_gradients[::-1], strict=True):
        np.testing.assert_allclose(layer.sums, activation_back(gradient), atol=1e-6)
        gradient = back(activation_back(gradient))
    np.testing.assert_allclose(traced.input_gradient, gradient, atol=1e-6)
