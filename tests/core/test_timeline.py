import numpy as np
import pytest

import playground
from playground.data import load_dataset
from playground.experiment import Dense, Dropout
from playground.files.presets import read_preset
from playground.run import Run, timeline
from tests.core.test_run import advance_to, noisy_iris, same_weights, some_digits


def rewindable(experiment, dataset=None):
    return Run(experiment, dataset or load_dataset(experiment.data), timeline=True)


def finished(run):
    run.finish()
    return run.snapshot()


@pytest.mark.parametrize(
    "training",
    [{}, {"schedule": "one-cycle"}, {"early_stopping": 3, "learning_rate": 0.1}, {"optimizer": "nesterov", "l2": 0.1}],
)
def test_a_branch_from_any_moment_repeats_the_original(training):
    run = rewindable(noisy_iris(**{"epochs": 10, **training}))
    original = finished(run)
    assert same_weights(original.model, playground.train(run.experiment))
    assert len(original.timeline) > 15 and original.timeline[0].step == 0
    for index in range(len(original.timeline)):
        branch = finished(Run.from_moment(original.rewound(index), run.dataset))
        assert same_weights(branch.model, original.model)
        assert (branch.step, branch.status) == (original.step, original.status)
        np.testing.assert_array_equal(branch.validation.cost, original.validation.cost)
        assert [moment.step for moment in branch.timeline] == [moment.step for moment in original.timeline]


def test_a_moment_is_the_network_as_it_was():
    original = finished(rewindable(noisy_iris()))
    moment = original.timeline[17]
    assert same_weights(moment.model, advance_to(playground.start(noisy_iris()), moment.step).model())
    assert moment.train.epochs[-1] == moment.epoch


def test_a_network_that_is_slow_to_score_branches_too():
    experiment = read_preset("mnist-quick").with_training(epochs=2)
    run = rewindable(experiment, some_digits(1000))
    original = finished(run)
    branch = finished(Run.from_moment(original.rewound(len(original.timeline) // 2), run.dataset))
    assert len(original.timeline) > 4 and same_weights(branch.model, original.model)


def test_moments_keep_the_settings_and_the_end_of_their_time():
    run = advance_to(rewindable(noisy_iris(schedule="cosine", learning_rate=0.003)), 30)
    run.apply(run.experiment.with_training(learning_rate=0.01, batch_size=20))
    run.finish()
    run.train_on(5)
    original = finished(run)
    for index, moment in enumerate(original.timeline):
        assert moment.model.experiment.training.learning_rate == (0.003 if moment.step < 30 else 0.01)
        assert moment.end_epoch == (20 if moment.epoch < 20 else 25)
        if moment.epoch >= 20:
            assert same_weights(finished(Run.from_moment(original.rewound(index), run.dataset)).model, original.model)


def test_changes_are_recorded_once_trained_with_and_saved(tmp_path):
    run = rewindable(noisy_iris())
    run.apply(run.experiment.with_training(learning_rate=0.02))  # before the first step
    advance_to(run, 8)
    for rate in (0.5, 0.1):
        run.apply(run.experiment.with_training(learning_rate=rate))
    advance_to(run, 12)
    run.apply(run.experiment.with_layer(3, Dropout(rate=0.5)).with_training(batch_size="all"))
    run.finish()
    run.model().save(tmp_path / "model.safetensors")
    assert [tuple(dict(c).values()) for c in playground.load(tmp_path / "model.safetensors").record.changes] == [
        (2, "learning_rate", 0.02, 0.1),
        (3, "batch_size", 32, "all"),
        (3, "layer.4.rate", 0.3, 0.5),
    ]


@pytest.mark.parametrize(("units", "budget"), [(150, timeline.USUAL_BYTES), (1000, timeline.MOST_BYTES)])
def test_moments_thin_out_evenly_within_the_budget(units, budget):
    run = rewindable(
        read_preset("iris").replace(layers=[Dense(units=units)] * 2).with_training(batch_size="all", epochs=150)
    )
    while run.status == "ready":
        run.advance()
        assert len(run.snapshot().timeline) * run.blueprint.parameters * 4 * 3 <= budget  # Adam keeps two more of each
    moments = run.snapshot().timeline
    gaps = np.diff([moment.epoch for moment in moments] + [run.epoch])
    assert moments[0].step == 0 and len(moments) > 5 and gaps.max() <= 2.5 * run.epoch / len(moments)


def test_a_run_keeps_no_moments_unless_asked():
    assert finished(playground.start("xor")).timeline == ()


def test_a_cost_that_explodes_while_finite_stops_the_run():
    run = rewindable(read_preset("line").with_training(learning_rate=0.183))  # it grows by 6% a step
    end = finished(run)
    assert end.status == "diverged" and 1e3 < end.train.cost[-1] < 1e7
    assert Run.from_moment(run.moment(), run.dataset).status == "diverged"


def test_a_spike_that_adam_recovers_from_does_not():
    wide = read_preset("mpg").replace(layers=[Dense(units=256)] * 2).with_training(learning_rate=0.1, epochs=20)
    end = finished(rewindable(wide))
    assert end.train.cost.max() > 1e3 * end.train.cost[0]
    assert end.status == "finished" and end.train.cost[-1] < 0.3


def test_no_moment_holds_weights_that_overflowed():
    end = finished(rewindable(read_preset("line").with_training(learning_rate=1e6)))
    assert end.status == "diverged" and end.timeline[-1].step <= end.step
    assert all(np.isfinite(array).all() for moment in end.timeline for array in moment.model.weights.values())
