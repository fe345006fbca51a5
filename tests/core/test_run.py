import numpy as np
import pytest

import playground
from playground.data import Dataset, Part, load_dataset
from playground.experiment import Data, Dropout
from playground.files.presets import read_preset
from playground.run import Run

CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def advance_to(run, step):
    while run.step < step and run.status == "ready":
        run.advance(until_step=step)
    return run


def same_weights(first, second):
    return all(np.array_equal(array, second.weights[name]) for name, array in first.weights.items())


def noisy_iris(**training):
    iris = read_preset("iris")
    return iris.replace(layers=(*iris.layers, Dropout())).with_training(
        **{"epochs": 20, "learning_rate": 0.003, "schedule": "constant", "step_factor": 0.1, **training}
    )


def some_digits(rows=3000):
    mnist = load_dataset(Data(source="mnist"))
    train, validation = (Part(part.inputs[:rows], part.targets[:rows]) for part in (mnist.train, mnist.validation))
    return Dataset("digits", mnist.encoding, train, validation)


def test_slp_follows_the_published_costs():
    run = playground.start("slp")
    for step, cost in [(0, 0.25), (1, 0.2493603), (51, 0.2210411), (2000, 0.0910315)]:
        curve = advance_to(run, step).snapshot().train
        assert (curve.epochs[-1], curve.cost[-1]) == (step, pytest.approx(cost, rel=1e-5))
    assert (run.status, curve.score[-1]) == ("finished", pytest.approx(10 / 11))


def xor_error(preset, **training):
    return abs(playground.train(preset, **training).probabilities(CORNERS)[:, 1] - [0, 1, 1, 0]).max()


def test_xor_is_solved_by_its_seed_but_not_by_all():
    assert xor_error("xor") == pytest.approx(0.02, abs=0.01)
    assert 18 <= sum(xor_error("xor", seed=seed) < 0.1 for seed in range(40)) <= 36
    assert max(xor_error("xor-deep", seed=seed) for seed in range(10)) < 0.01


def test_iris_over_splits():
    runs = [playground.start(read_preset("iris").with_data(split_seed=seed)) for seed in range(20)]
    for run in runs:
        run.finish()
    train, test = np.mean(
        [[r.scores(part).accuracy for part in (r.dataset.train, r.dataset.test)] for r in runs], axis=0
    )
    assert train >= 0.98 and test >= 0.93


def test_a_cnn_learns_digits_and_its_curves_follow():
    run = Run(read_preset("mnist-cnn").with_training(epochs=3, learning_rate=0.01), some_digits())
    run.finish()
    end, exact = run.snapshot(), run.scores(run.dataset.validation)
    assert exact.accuracy > 0.93
    assert (end.validation.epochs[-1], end.validation.score[-1]) == (3, pytest.approx(exact.accuracy))
    assert len(end.train.epochs) > 30 and len(end.validation.epochs) > 4
    assert end.train.cost[-4:].mean() == pytest.approx(run.scores(run.dataset.train).cost, abs=0.05)


def test_a_slow_curve_is_steady_even_if_the_last_batch_is_one_row():
    run = Run(read_preset("mnist-regression").with_training(epochs=4, batch_size=30), some_digits(3001))
    run.finish()
    exact = run.scores(run.dataset.train).accuracy
    assert run.snapshot().train.score[-5:] == pytest.approx([exact] * 5, abs=0.05)


def test_watching_changes_nothing():
    plain, watched = playground.train(noisy_iris()), playground.start(noisy_iris())
    while watched.status == "ready":
        advance_to(watched, watched.step + 3).snapshot().model.predict([[5, 3, 4, 2]])
        watched.scores(watched.dataset.test)
    assert same_weights(plain, watched.model())
    np.testing.assert_array_equal(plain.history.validation.cost, watched.model().history.validation.cost)
    assert not same_weights(plain, playground.train(noisy_iris(seed=1)))


def test_a_snapshot_stays_as_it_was():
    run = advance_to(playground.start("iris"), 5)
    snapshot = run.snapshot()
    weights, points = snapshot.model.weights["0.weight"].copy(), snapshot.train.points.copy()
    run.finish()
    assert np.array_equal(snapshot.model.weights["0.weight"], weights) and np.array_equal(snapshot.train.points, points)


@pytest.mark.parametrize("training", [{}, {"schedule": "one-cycle"}, {"early_stopping": 3, "learning_rate": 0.1}])
def test_a_saved_model_carries_on_bit_for_bit(tmp_path, training):
    advance_to(playground.start(noisy_iris(**training)), 14).model().save(tmp_path / "part.safetensors")
    resumed, whole = playground.train(tmp_path / "part.safetensors"), playground.train(noisy_iris(**training))
    assert same_weights(resumed, whole) and resumed.record.step == whole.record.step
    assert resumed.history.train.epochs[0] == 0


def test_training_on_is_the_same_as_a_longer_run():
    run = playground.start(noisy_iris(epochs=12))
    run.finish()
    run.train_on(8)
    assert run.steps_left == 8 * 4
    run.finish()
    assert same_weights(run.model(), playground.train(noisy_iris()))


def test_a_schedule_holds_its_last_rate_when_a_model_trains_on():
    run = playground.start(playground.train(noisy_iris(schedule="step", epochs=6)), epochs=60)
    assert run.snapshot().learning_rate == pytest.approx(0.003 * 0.01)


def test_live_settings_apply_from_the_next_step():
    run = advance_to(playground.start(noisy_iris()), 5)
    before = run.model()
    run.apply(run.experiment.with_training(learning_rate=0, batch_size=10))
    assert (run.steps_to_epoch_end, run.steps_per_epoch) == (8, 11)  # 104 rows, 32 of them done
    assert advance_to(run, 5 + 8 + 11).epoch == 3
    assert same_weights(run.model(), before)
    run.apply(run.experiment.with_training(learning_rate=0.01, l2=100.0, batch_size="all", epochs=300))
    run.finish()
    assert run.epoch == 300 and abs(run.model().weights["0.weight"]).max() < 0.05
    with pytest.raises(ValueError, match="new run"):
        run.apply(run.experiment.with_training(seed=5))


def test_early_stopping_keeps_the_best_weights():
    experiment = read_preset("iris").with_training(learning_rate=0.03)
    plain = playground.start(experiment)
    costs = [advance_to(plain, 4 * epoch).scores(plain.dataset.validation).cost for epoch in range(1, 151)]
    stopping = playground.start(experiment.with_training(early_stopping=10))
    stopping.finish()
    seen = costs[: int(stopping.epoch)]
    assert stopping.status == "stopped early" and len(seen) == np.argmin(seen) + 1 + 10
    assert stopping.scores(stopping.dataset.validation).cost == min(seen)


def test_a_diverged_run_goes_back_to_numbers_and_can_carry_on():
    run = playground.start("auto-mpg", optimizer="sgd", learning_rate=50, early_stopping="off", schedule="constant")
    run.finish()
    assert run.status == "diverged"
    assert all(np.isfinite(array).all() for array in run.model().weights.values())
    assert np.isfinite(run.snapshot().train.cost).all()
    run.apply(run.experiment.with_training(learning_rate=0.001))
    assert run.status == "ready"


def test_regression_is_scored_in_the_targets_units():
    run = playground.start("auto-mpg")
    run.finish()
    test = run.dataset.test
    actual, scores = run.dataset.encoding.decode_targets(test.targets), run.scores(test)
    errors = run.model().answers(test.inputs) - actual
    assert scores.rmse == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-4)
    assert scores.r2 == pytest.approx(1 - np.mean(errors**2) / actual.var(), rel=1e-4)
    assert 1 < scores.rmse < 4


def test_a_long_run_keeps_few_points():
    assert len(playground.train("xor", epochs=2_000_000).history.train.epochs) < 1000


def test_a_slow_curve_reaches_the_present_and_scoring_can_go_in_turns():
    run = advance_to(Run(read_preset("mnist-cnn").with_training(epochs=10_000), some_digits()), 60)
    for step in (61, 62, 63):
        curve = advance_to(run, step).snapshot().train
        assert curve.epochs[-1] == run.epoch and curve.cost[-1] == pytest.approx(curve.cost[-2], rel=0.2)
    *waits, scores = run.scoring(run.dataset.train)
    assert len(waits) > 1 and not any(waits)
    assert scores.as_json() == pytest.approx(run.scores(run.dataset.train).as_json())
