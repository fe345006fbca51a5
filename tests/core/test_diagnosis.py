import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import playground
from benchmarks.findings import kinds_seen
from playground.analysis.diagnosis import diagnose
from playground.data import Part, load_dataset
from playground.experiment import Data, Dense, Experiment, Output, Training
from playground.files.presets import bundled_presets, read_preset
from playground.run import Run
from tests.core.test_run import advance_to, some_digits

TABLES = Path(__file__).parents[3] / "shared" / "data" / "tables"
LESSONS = {  # the findings that a preset is there to show
    "xor": {"stuck"},
    "slp": {"linear-model"},
    "overfitting": {"overfitting"},
    "vanishing-gradients": {"vanishing-gradients"},
}


def trained(experiment):
    run = Run(experiment, load_dataset(experiment.data), timeline=True)
    run.finish()
    return run


def findings_of(run):
    return diagnose(run.snapshot(), run.dataset)


def fixed(run, fix):
    """As the window does it."""
    if fix.back_to is None:
        return trained(fix.experiment)
    end = run.snapshot()
    branch = Run.from_moment(end.rewound(sum(m.epoch <= fix.back_to for m in end.timeline) - 1), run.dataset)
    branch.apply(fix.experiment)
    branch.finish()
    return branch


def error(run):
    """On rows that neither training nor the diagnosis has seen, if there are any."""
    scores = run.scores(run.dataset.test or run.dataset.train)
    return np.nan_to_num(scores.cost if scores.rmse is None else scores.rmse, nan=np.inf)


def iris(*layers, output=None, **training):
    settings = Training(**{"optimizer": "sgd", "learning_rate": 0.05, **training})
    return Experiment(data=Data(source="iris"), layers=layers, output=output or Output(), training=settings)


def table(folder, inputs, targets, *layers, **training):
    header = ",".join([*(f"x{column}" for column in range(inputs.shape[1])), "y"])
    np.savetxt(folder / "table.csv", np.column_stack([inputs, targets]), "%.5g", ",", header=header, comments="")
    return Experiment(data=Data(source=str(folder / "table.csv")), layers=layers, training=Training(**training))


def points(rows, columns):
    return np.random.default_rng(0).normal(size=(rows, columns))


def ring(folder, *layers):
    return table(folder, inputs := points(400, 2), np.hypot(*inputs.T) > 1.2, *layers)


def noisy(folder):
    inputs = points(500, 21)
    return table(folder, inputs[:, 1:], inputs[:, 0] + inputs[:, 1] > 0, Dense(units=128))


def preset(name, **training):
    return read_preset(name).with_training(**training)


MPG = read_preset("mpg")
ZEROS = Output(init="zeros")
BURIED = Dense(units=8), Dense(units=4, bias_init="normal", bias_scale=9)  # some seeds draw only large negative biases
DIM = [Dense(units=32, activation="sigmoid")] * 3
FAULTS = [  # the kind, the setting, words from the message, and the experiment
    ("diverged", "learning_rate", "rate of 1 ", preset("line", learning_rate=1)),
    ("diverged", "learning_rate", "grew from", preset("line", learning_rate=0.183)),
    ("diverged", "learning_rate", "0.0001", preset("exam-scores", learning_rate=1e-4)),
    ("unstable", "learning_rate", "rate of 1.5", preset("learning-rate", learning_rate=1.5)),
    ("rate-too-small", "learning_rate", "1e-10", preset("learning-rate", learning_rate=1e-10)),
    ("rate-too-small", "learning_rate", "1e-06", preset("iris", learning_rate=1e-6)),
    ("rate-too-small", "learning_rate", "1e-12", preset("exam-scores", learning_rate=1e-12)),
    ("dead-relu", "learning_rate", "rate of 0.5", preset("iris", learning_rate=0.5, schedule="cosine")),
    ("dead-relu", "bias_init", "Layer 2", iris(*BURIED, seed=3)),
    (
        "dead-relu",
        "activation",
        "Layer 2",
        iris(Dense(units=2), Dense(units=1), optimizer="adam", learning_rate=0.01, seed=4),
    ),
    ("saturated", "init", "Layer 1", iris(*[Dense(activation="tanh", init="normal", init_scale=30)] * 2)),
    ("vanishing-gradients", "activation", "layer 1", iris(*[Dense(activation="sigmoid")] * 6)),
    ("vanishing-gradients", "init", "layer 1", iris(*[Dense(init="normal", init_scale=0.01)] * 4)),
    ("exploding-gradients", "init", "layer 1", iris(*[Dense(units=64, init="normal")] * 6)),
    ("identical-units", "init", "Layer 1", iris(Dense(activation="sigmoid", init="zeros"), output=ZEROS)),
    ("identical-units", "init", "Layer 1", iris(Dense(init="zeros"))),
    ("overfitting", "early_stopping", "validation cost", noisy),
    ("baseline", "activation", "the mean alone", preset("line").with_output(activation="tanh")),
    ("baseline", "epochs", "commonest class", iris(epochs=2, batch_size="all")),
    (
        "baseline",
        "layers",
        "commonest class",
        lambda folder: ring(folder, *DIM).with_training(optimizer="sgd", learning_rate=0.01),
    ),
    ("linear-model", "layers", "no hidden layer", ring),
    ("linear-model", "layers", "91% of the rows", preset("slp")),
    ("linear-model", "layers", "variation", lambda folder: table(folder, x := points(200, 1), x[:, 0] ** 2)),
    ("linear-model", "activation", "Layer 1", lambda folder: ring(folder, Dense(activation="linear"))),
    ("unscaled-inputs", "scale", '"weight"', MPG.with_data(scale="none")),
    ("stuck", "units", "layer 1", preset("xor", seed=0)),
    ("stuck", "units", "50%", preset("xor", seed=1)),
    ("penalty-too-strong", "l2", "L2", preset("iris", l2=3)),
]


@pytest.mark.parametrize(("kind", "setting", "words", "experiment"), FAULTS, ids=[f"{f[0]}-{f[1]}" for f in FAULTS])
def test_a_fault_is_found_and_its_fix_helps(tmp_path, kind, setting, words, experiment):
    run = trained(experiment(tmp_path) if callable(experiment) else experiment)
    found = {finding.kind: finding for finding in findings_of(run)}
    assert kind in found, [finding.message for finding in found.values()]
    assert found[kind].setting == setting and words in found[kind].message
    after = fixed(run, found[kind].fix)
    assert error(after) < 0.8 * error(run)
    assert kind not in [finding.kind for finding in findings_of(after)]


def test_going_back_undoes_only_what_came_after_a_bad_change():
    run = advance_to(Run(lesson := preset("learning-rate"), load_dataset(lesson.data), timeline=True), 100)
    run.apply(run.experiment.with_training(learning_rate=3))
    finding, *_ = findings_of(advance_to(run, 150))
    assert (finding.kind, finding.fix.experiment.training.learning_rate) == ("unstable", 0.3)
    assert 100 <= finding.fix.back_to <= 103


def test_inputs_that_say_nothing_are_no_better_than_the_baseline(tmp_path):
    inputs = points(3000, 4)
    (finding,) = findings_of(trained(table(tmp_path, inputs[:, 1:], inputs[:, 0], Dense(), epochs=10)))
    assert finding.kind == "baseline" and "mean alone" in finding.message


def test_dead_filters_are_found():
    experiment = preset("mnist-quick", learning_rate=1.0, schedule="constant", epochs=4)
    run = Run(experiment, some_digits(1000))
    run.finish()
    assert "dead-relu" in [finding.kind for finding in findings_of(run)]


def test_test_rows_are_never_read(tmp_path):
    run = trained(ring(tmp_path))
    blinded = replace(run.dataset, test=Part(None, None))
    assert diagnose(run.snapshot(), blinded) == findings_of(run) != []


@pytest.mark.parametrize("name", [name for name, each in bundled_presets().items() if each.data.source != "mnist"])
def test_a_preset_raises_only_what_its_lesson_is_about(name):
    dataset = load_dataset(read_preset(name).data)
    seen = set().union(*(kinds_seen(Run(preset(name, seed=seed), dataset), looks=5) for seed in range(10)))
    assert seen == LESSONS.get(name, set())


@pytest.mark.skipif(not TABLES.is_dir(), reason="the tables are not here")
@pytest.mark.parametrize("name", ["iris.data", "autos.xlsx", "data-04-zoo.csv", "breast_cancer_data.csv"])
def test_the_starter_network_raises_nothing(name):
    target = json.loads((TABLES / "expected.json").read_text())[name]["target"]
    assert kinds_seen(playground.start(TABLES / name, target=target)) == set()


def test_the_command_line_prints_the_same_findings(command):
    (finding,) = findings_of(trained(preset("slp")))
    status, result, _ = command("train", "slp", "--json")
    assert (status, result["findings"]) == (0, [finding.as_json()])
    assert finding.message in command("train", "slp")[1]


def test_a_cost_that_explodes_ends_the_command_with_no_model(command, tmp_path):
    (tmp_path / "p.toml").write_text(
        'format = 1\ndata.source = "three-points"\ntraining = { optimizer = "sgd", learning_rate = 0.5, epochs = 5 }'
    )
    status, result, _ = command("train", tmp_path / "p.toml", "--json", "--out", tmp_path / "m.safetensors")
    assert (status, result["findings"][0]["kind"]) == (1, "diverged") and not (tmp_path / "m.safetensors").exists()
