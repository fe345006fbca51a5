import math
import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings

from playground.engine.activations import FUNCTIONS
from playground.engine.evaluator import predict
from playground.engine.feed import Feed
from playground.engine.parameters import first_weights
from playground.engine.pointers import Floats
from playground.engine.staffing import Done, Staffing
from tests.engine import reference
from tests.engine.cases import Case, next_gradients, random_cases

CNN = [{"type": "conv"}, {"type": "maxpool"}, {"type": "conv"}, {"type": "batchnorm", "activation": "relu"}]
MLP = [{"type": "dense", "units": 300}, {"type": "dropout"}, {"type": "dense", "units": 200}]


def same_bits(first, second):
    return all(np.array_equal(first[name], second[name]) for name in first)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_activations_are_accurate_from_tiny_to_huge(name):
    sizes = np.geomspace(1e-12, 300 if name == "sine" else 1e30, 4096)
    z = np.concatenate([sizes, -sizes, np.linspace(-10, 10, 4096)]).astype(np.float32)
    y, slope, ones = np.empty_like(z), np.empty_like(z), np.ones_like(z)
    FUNCTIONS[name].forward.run(Floats.to(y), Floats.to(z), 0, 0, 1, len(z))
    FUNCTIONS[name].backward.run(*map(Floats.to, (slope, ones, z, y)), 0, 0, 1, len(z))
    expected, expected_slope = (formula(z.astype(float)) for formula in reference.ACTIVATIONS[name])
    np.testing.assert_allclose(y, expected, rtol=2e-6, atol=1e-6 if name in ("gelu", "sine") else 1e-30)
    np.testing.assert_allclose(slope, expected_slope, atol=1e-6)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_activations_do_not_hide_a_nan(name):
    z = np.full(16, np.nan, np.float32)
    FUNCTIONS[name].forward.run(Floats.to(z), Floats.to(z), 0, 0, 1, len(z))
    assert np.isnan(z).all()


def through_identity(values, ending, target=0):
    case = Case((len(values),), [], ending)
    trainer = case.trainer()
    trainer.set_weights({"0.weight": np.eye(len(values)), "0.bias": np.zeros(len(values))})
    feed, evaluator = Feed(case.blueprint.task, np.array([values], float), np.array([target])), trainer.evaluator(1)
    return evaluator.outputs(feed)[0], evaluator.means(feed, 0)


def test_textbook_values():
    outputs, _ = through_identity([1, 2, 3, 4, 1, 2, 3], (7, "softmax", "cross-entropy"))
    assert outputs == pytest.approx([0.024, 0.064, 0.175, 0.475, 0.024, 0.064, 0.175], abs=5e-4)
    _, (cost, accuracy) = through_identity(np.log([0.228, 0.619, 0.153]), (3, "softmax", "cross-entropy"), target=1)
    assert (cost, accuracy) == (pytest.approx(0.4797, abs=1e-4), 1)
    neuron = {"0.weight": np.array([[0.1], [0.2]]), "0.bias": np.array([0.3])}
    assert predict(Case((2,), [], (0, "linear", "mse")).blueprint, neuron, np.array([[1.0, 2]])) == pytest.approx(0.8)


@pytest.mark.parametrize(("activation", "cost"), [("softmax", 2000), ("sigmoid", (2000 + math.log(2)) / 3)])
def test_cross_entropy_survives_huge_logits(activation, cost):
    _, means = through_identity([1000, -1000, 0], (3, activation, "cross-entropy"), target=1)
    assert means == (pytest.approx(cost), 0)


@pytest.mark.parametrize(("target", "right"), [(0, 0), (1, 1), (2, 0)])
def test_a_tie_goes_to_the_first_class(target, right):
    assert through_identity([0, 1, 1], (3, "softmax", "cross-entropy"), target)[1][1] == right


@pytest.mark.parametrize("layers", [CNN, MLP, []], ids=["cnn", "mlp", "softmax"])
def test_threads_and_pauses_change_no_bit(layers):
    case = Case((20, 20, 2), layers, training=[("optimizer", "adam"), ("batch_size", 101)], rows=250, density=0.2)
    alone = case.trainer(threads=1)
    alone.train(8)
    for threads in (2, 5):
        shared = case.trainer(threads=threads)
        assert shared.network.work.threads > 1
        for steps in (1, 4, 3):
            shared.train(steps)
        assert same_bits(shared.weights(), alone.weights())


@settings(max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(case=random_cases())
@example(case=Case((7, 7, 1), [{"type": "conv", "activation": "gelu"}, {"type": "avgpool"}]))
@example(case=Case((7, 7, 1), [{"type": "conv", "activation": "gelu"}, {"type": "maxpool"}]))
def test_divergence_leaves_nothing_behind_in_the_buffers(case):
    trainer = case.trainer()
    start = trainer.checkpoint()
    trainer.train(6)
    expected = trainer.weights()
    trainer.set_weights({name: array * np.nan for name, array in expected.items()})
    trainer.train(30)
    trainer.restore(start)
    trainer.train(6)
    assert same_bits(trainer.weights(), expected)


def test_several_threads_can_train_and_predict_at_once():
    case = Case((12, 12, 1), CNN, training=[("batch_size", 50)], rows=100)
    trainers, answers = [case.trainer(threads=2) for _ in range(3)], []
    weights = trainers[0].weights()
    jobs = [lambda trainer=trainer: [trainer.train(2) for _ in range(10)] for trainer in trainers]
    jobs += [lambda: answers.extend(predict(case.blueprint, weights, case.inputs) for _ in range(10))] * 2
    threads = [threading.Thread(target=job) for job in jobs]
    for action in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            action(thread)
    assert all(same_bits(trainer.weights(), trainers[0].weights()) for trainer in trainers)
    assert len(answers) == 20 and all(np.array_equal(answer, answers[0]) for answer in answers)


def test_each_epoch_takes_every_row_once_in_a_new_and_even_order():
    trainer, firsts = Case((2,), [], training=[("batch_size", 2)], rows=5).trainer(), []
    for _ in range(2000):
        trainer.train(3)
        assert sorted(trainer.feed.order) == [0, 1, 2, 3, 4]
        firsts.append(trainer.feed.order[0])
    assert np.bincount(firsts) == pytest.approx([400] * 5, abs=60)


def test_dropout_drops_its_share_anew_for_each_row_and_step():
    case = Case((500,), [{"type": "dropout", "rate": 0.3}], training=[("batch_size", "all")], rows=100)
    trainer, kept = case.trainer(), []
    for _ in range(2):
        trainer.train(1)
        (mask,) = case.batch(trainer, 0)[2]
        assert np.unique(mask) == pytest.approx([0, 1 / 0.7])
        kept.append(mask > 0)
    first, second = kept
    assert first.mean() == pytest.approx(0.7, abs=0.01)
    for one, other in [(first, second), (first[1:], first[:-1]), (first[:, 1:], first[:, :-1])]:
        assert (one & other).mean() == pytest.approx(0.49, abs=0.01)


@pytest.mark.parametrize(
    ("init", "spread", "limit"),
    [
        ("zeros", 0, 0),
        ("uniform", 0.5 / 3**0.5, 0.5),
        ("normal", 0.5, np.inf),
        ("xavier", (2 / (9 * 20 + 9 * 2000)) ** 0.5, (6 / (9 * 20 + 9 * 2000)) ** 0.5),
        ("he", (2 / (9 * 20)) ** 0.5, np.inf),
    ],
)
def test_initialisers(init, spread, limit):
    layer = {"type": "conv", "filters": 2000, "init": init, "init_scale": 0.5, "bias_init": init, "bias_scale": 0.5}
    weights = first_weights(Case((1, 1, 20), [layer]).blueprint, seed=0)
    for array in (weights["0.weight"], weights["0.bias"]):
        assert array.std() == pytest.approx(spread, rel=0.05)
        assert abs(array.mean()) <= spread / 10 and abs(array).max() <= limit * 1.000001


def rates(schedule, steps):
    settings = {"schedule": schedule, "epochs": 10, "batch_size": 6, "learning_rate": 0.1, "step_every": 3}
    trainer, taken = Case((2,), [], training=settings.items()).trainer(), []
    for _ in range(steps):
        taken.append(trainer.learning_rate())
        trainer.train(1)
    return taken


def test_schedules_follow_their_formulas_and_then_hold():
    assert rates("constant", 45) == pytest.approx([0.1] * 45)
    assert rates("step", 60) == pytest.approx([0.1] * 12 + [0.01] * 12 + [1e-3] * 12 + [1e-4] * 24)
    assert rates("cosine", 45) == pytest.approx([0.05 * (1 + math.cos(math.pi * min(i, 39) / 40)) for i in range(45)])
    cycle = rates("one-cycle", 45)
    assert [cycle[i] for i in (0, 11, 25, 39, 44)] == pytest.approx([0.004, 0.1, 0.0500002, 4e-7, 4e-7])


def test_one_cycle_is_pytorchs():
    torch = pytest.importorskip("torch")
    optimiser = torch.optim.SGD([torch.zeros(1, requires_grad=True)])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.1, total_steps=40, cycle_momentum=False)
    for rate in rates("one-cycle", 40):
        assert rate == pytest.approx(schedule.get_last_lr()[0])
        optimiser.step()
        schedule.step()


@pytest.mark.parametrize("optimizer", ["sgd", "momentum"])
def test_the_schedule_sets_the_size_of_each_step(optimizer):
    settings = {"schedule": "cosine", "epochs": 4, "batch_size": "all", "optimizer": optimizer, "momentum": 0}
    trainer = Case((2,), [], training=settings.items()).trainer()
    trainer.train(2)
    before, gradient = trainer.weights()["0.weight"], next_gradients(trainer)["0.weight"]
    trainer.train(1)
    np.testing.assert_allclose(trainer.weights()["0.weight"], before - 0.005 * gradient, atol=1e-7)


def test_pixels_are_divided_by_255():
    case = Case((5, 7, 1), [{"type": "conv"}])
    pixels, weights = np.random.default_rng(0).integers(256, size=(9, 35), dtype=np.uint8), case.trainer().weights()
    as_floats = predict(case.blueprint, weights, pixels / 255)
    np.testing.assert_allclose(predict(case.blueprint, weights, pixels), as_floats, atol=1e-6)


@pytest.mark.parametrize(
    ("inputs", "targets"),
    [((3, 5), [0, 0, 0]), ((3, 4), [0, 0]), ((0, 4), []), ((1, 4), [3]), ((1, 4), [-1]), ((1, 4), [np.nan])],
)
def test_rows_that_do_not_fit_never_reach_a_kernel(inputs, targets):
    with pytest.raises(ValueError, match=r"Expected rows|class numbers"):
        Feed(Case((4,), []).blueprint.task, np.zeros(inputs), np.array(targets))


def test_a_second_process_compiles_nothing():
    from playground import engine

    engine.prepare()
    script = (
        "from playground import engine; engine.prepare(); from playground.engine.compiler import KERNELS;"
        "print(sum(not kernel._compiled.stats.cache_hits for kernel in KERNELS))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "0\n"


def test_staffing_follows_whichever_number_of_threads_is_quickest():
    staffing, seconds_per_chunk, done = Staffing(4), {}, []

    def work(threads, chunks):
        done.append(chunks)
        return Done(chunks, chunks * seconds_per_chunk[threads])

    for best in (4, 1, 2, 4):
        seconds_per_chunk |= {threads: 1e-4 if threads == best else 2e-4 for threads in (1, 2, 4)}
        for _ in range(2):
            done.clear()
            seconds = sum(staffing.run(work, 0.01) for _ in range(200))
        assert staffing.threads == best
        assert seconds < 1.02 * sum(done) * 1e-4
