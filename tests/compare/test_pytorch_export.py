"""The exported program must train as the product does. With all rows in one batch, their weights can be compared."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

import playground
from playground.data import Dataset, Part
from playground.files.export import export
from playground.files.export.script import write_script
from playground.files.export.torch_script import program
from playground.model import Model, Record
from playground.run import Run
from tests.compare.models import EVERY_LAYER, SEEDED, model_and_rows, run_script
from tests.engine.cases import OPTIMISERS, Case, random_cases

pytest.importorskip("torch")

HIDDEN = [{"type": "dense", "units": 7, "activation": "tanh"}]


def trained_both_ways(case, folder, **training):
    """The product's run, and what the script has defined once it has run from the same first weights."""
    model, rows = model_and_rows(case)
    inputs, experiment = model.encoding.encode(rows), case.experiment.with_training(**{"epochs": 3, **training})
    dataset = Dataset("", model.encoding, Part(inputs, case.targets), Part(inputs[:9], case.targets[::-1][:9].copy()))
    start = Model(experiment, model.encoding, model.weights, Record(planned_epochs=experiment.training.epochs))
    run = Run(start.experiment, dataset, start)
    run.finish()
    write_script(folder / "net.py", *program(run.model(), dataset, model.weights))
    return run, run_script(folder / "net.py")


def check(run, script, after_training=True):
    expected = run.scores(run.dataset.train)
    if after_training:
        assert script["evaluate"]("train")[0] == pytest.approx(expected.cost, rel=2e-3)
    script["load_weights"]("trained")
    cost, score = script["evaluate"]("train")
    assert cost == pytest.approx(expected.cost, rel=1e-4)
    assert score == pytest.approx(expected.score, rel=1e-4)


@settings(SEEDED, max_examples=40)
@given(case=random_cases())
def test_random_stacks_run_and_hold_the_same_network(case, tmp_path):
    check(*trained_both_ways(case, tmp_path, epochs=1), after_training=False)


@settings(SEEDED, max_examples=30)
@given(case=random_cases())
def test_random_stacks_train_alike(case, tmp_path):
    case = replace(case, layers=[layer for layer in case.layers if layer["type"] != "dropout"])
    check(*trained_both_ways(case, tmp_path, batch_size="all", optimizer="momentum", learning_rate=0.01))


@pytest.mark.parametrize("case", EVERY_LAYER)
def test_every_layer_and_activation(case, tmp_path):
    check(*trained_both_ways(case, tmp_path, batch_size="all", learning_rate=0.1))


@pytest.mark.parametrize(
    "training",
    [
        *({"optimizer": name, "weight_decay": 1} for name in OPTIMISERS),
        *({"schedule": name} for name in ("step", "cosine", "one-cycle")),
        {"l1": 0.05},
        {"l2": 0.3},
        {"early_stopping": 2},
    ],
    ids=str,
)
def test_each_training_setting(training, tmp_path):
    common = {"epochs": 20, "batch_size": "all", "optimizer": "adam", "learning_rate": 0.03}
    check(*trained_both_ways(Case((5,), HIDDEN), tmp_path, **common | training))


def test_augmentation_keeps_a_picture_recognisable(tmp_path):
    amounts = {"shift": 1, "rotation": 8, "scale": 0.1, "shear": 5, "elastic": 0.5, "thickness": 0.5}
    _, script = trained_both_ways(Case((20, 16, 1), []), tmp_path, augmentation=amounts)
    square = script["torch"].zeros(30, 1, 20, 16)
    square[..., 5:15, 4:12] = 1
    changes = (script["distort"](square) - square).abs().mean(dim=(1, 2, 3)).numpy()
    assert changes.min() > 0 and changes.max() < 0.15 and len(np.unique(changes)) == 30


@pytest.mark.parametrize("preset", ["iris", "auto-mpg"])
def test_a_preset_reaches_a_like_score(preset, tmp_path, capsys):
    export(playground.train(preset, epochs=60), tmp_path / "net.py", "pytorch")
    script = run_script(tmp_path / "net.py")
    theirs = script["evaluate"]("train")[1]
    script["load_weights"]("trained")
    assert theirs == pytest.approx(script["evaluate"]("train")[1], rel=0.1)
    assert capsys.readouterr().out.count("Epoch") == 10
