import re

import pytest

from playground.errors import InputError
from playground.experiment import Conv, Dense, Experiment, Task, Training, draw_up
from playground.files.presets import COURSE, bundled_presets, read_preset, write_preset
from playground.storage import PRESETS

PICTURES, TABLE, NUMBERS = Task((28, 28, 1), 10, 55_000), Task((4,), 3, 100), Task((4,), 0, 100, validation_rows=0)


def experiment(*layers, **parts):
    return Experiment.parse({"data": {"source": "iris"}, "layers": layers, **parts})


def test_shapes_and_parameter_counts():
    blueprint = draw_up(read_preset("mnist-cnn"), PICTURES)
    assert [(placed.output_shape, placed.parameters) for placed in blueprint.layers] == [
        ((28, 28, 32), 288),
        ((14, 14, 32), 0),
        ((14, 14, 64), 18_432),
        ((7, 7, 64), 0),
        ((10,), 31_370),
    ]


@pytest.mark.parametrize(
    ("length", "kernel", "stride", "border"), [(28, 3, 2, (0, 1)), (7, 4, 1, (1, 2)), (5, 1, 3, (0, 0))]
)
def test_same_padding_is_tensorflows(length, kernel, stride, border):
    assert Conv(kernel=kernel, stride=stride).border(length) == border


@pytest.mark.parametrize(
    ("task", "parts", "ending"),
    [
        (TABLE, {}, (3, "softmax", "cross-entropy")),
        (NUMBERS, {}, (1, "linear", "mse")),
        (TABLE, {"training": {"loss": "hinge"}}, (3, "linear", "hinge")),
        (TABLE, {"output": {"activation": "sigmoid"}}, (3, "sigmoid", "cross-entropy")),
        (Task((4,), 2), {"output": {"activation": "sigmoid"}}, (1, "sigmoid", "cross-entropy")),
    ],
)
def test_the_output_follows_the_data(task, parts, ending):
    blueprint = draw_up(experiment(**parts), task)
    assert (blueprint.outputs, blueprint.output_activation, blueprint.loss) == ending


@pytest.mark.parametrize(
    ("task", "faulty", "place", "reason"),
    [
        (TABLE, experiment({"type": "dense"}, {"type": "conv"}), 1, "is a table"),
        (PICTURES, experiment({"type": "dense"}, {"type": "maxpool"}), 1, "flattened"),
        (PICTURES, experiment({"type": "avgpool", "size": 29}), 0, "larger than its 28×28 input"),
        (PICTURES, experiment({"type": "maxpool", "size": 28}, {"type": "maxpool"}), 1, "its 1×1 input"),
        (PICTURES, experiment({"type": "conv", "kernel": 30, "padding": "valid"}), 0, "larger than"),
        (PICTURES, experiment({"type": "conv"}, {"type": "dense", "units": 9000}), 1, "the limit is"),
        (PICTURES, experiment({"type": "conv", "kernel": 250, "filters": 200}), 0, "multiplications"),
        (PICTURES, experiment({"type": "conv", "kernel": 250, "filters": 600, "stride": 28}), 0, "MB of weights"),
        (PICTURES, experiment({"type": "batchnorm"}, training={"batch_size": "all"}), 0, "whole batch"),
        (NUMBERS, experiment(training={"loss": "hinge"}), "training", "target is a number"),
        (NUMBERS, experiment(output={"activation": "softmax"}), "output", "target is a number"),
        (NUMBERS, experiment(training={"early_stopping": 5}), "training", "validation rows"),
        (
            TABLE,
            experiment(output={"activation": "relu"}, training={"loss": "cross-entropy"}),
            "output",
            "probabilities",
        ),
    ],
)
def test_a_stack_that_cannot_work_names_its_place_and_a_fix_that_works(task, faulty, place, reason):
    (problem,) = draw_up(faulty, task).problems
    assert problem.place == place and reason in problem.reason
    assert not draw_up(problem.fixed, task).problems


def test_only_live_settings_keep_the_structure():
    first = experiment({"type": "dropout"})
    assert first.with_training(learning_rate=1, batch_size=3, l2=0.1).structure() == first.structure()
    assert experiment({"type": "dropout", "rate": 0.9}).structure() == first.structure()
    for other in (first.with_training(seed=1), first.with_training(optimizer="sgd"), first.with_layer(0, Dense())):
        assert other.structure() != first.structure()


def test_an_edit_is_validated():
    with pytest.raises(InputError, match="learning_rate must be a number from 0"):
        Training().replace(learning_rate=-1)


def test_every_bundled_preset_is_in_the_course_and_survives_saving(tmp_path):
    assert sorted(COURSE) == sorted(path.stem for path in PRESETS.glob("*.toml"))
    for name, preset in bundled_presets().items():
        assert preset.title and preset.description
        write_preset(preset, tmp_path / f"{name}.toml")
        assert read_preset(tmp_path / f"{name}.toml") == preset


def test_a_preset_and_its_table_can_move_together(tmp_path):
    (tmp_path / "a").mkdir()
    write_preset(experiment().with_data(source=str(tmp_path / "a/größe.csv")), tmp_path / "a/mine.toml")
    (tmp_path / "a").rename(tmp_path / "b")
    assert read_preset(tmp_path / "b/mine.toml").data.source == str(tmp_path / "b/größe.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_preset_as_people_type_it(tmp_path, encoding):
    text = """format = 1\r
title = "Größe <b>"\r
layers = [{ type = "Dense", units = 8.0, activation = "Leaky_ReLU" }]\r
[data]\r
source = "iris"\r
[training]\r
optimizer = "Adam"\r
learning_rate = 1\r
"""
    (tmp_path / "typed.toml").write_bytes(text.encode(encoding))
    clean = experiment({"type": "dense", "units": 8, "activation": "leaky-relu"}, training={"learning_rate": 1.0})
    assert read_preset(tmp_path / "typed.toml") == clean.replace(title="Größe <b>")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must state its format"),
        ("format = 2", "format 2, from a newer"),
        ("format = 1", "data: this key is required"),
        ("format = 1\n[data\n", "not valid TOML"),
        ("format = 1\ndata.source = 'iris'\ntraining.learning_rat = 1", 'Did you mean "learning_rate"'),
        ("format = 1\ndata.source = 'iris'\ntraining.learning_rate = nan", "learning_rate must be a number"),
        ("format = 1\ndata.source = 'iris'\ntraining.epochs = true", "epochs must be a whole number"),
        ("format = 1\ndata.source = 'iris'\ntraining.optimizer = 'lion'", '"adamw", not "lion"'),
        ("format = 1\ndata.source = 'iris'\nlayers = [{ units = 3 }]", "layer 1: it needs a type"),
        ("format = 1\ndata.source = 'iris'\nlayers = [{ type = 'dense', units = 0 }]", "layer 1: units must be"),
        ("format = 1\ndata = 'iris'", "data: this must be a table"),
    ],
)
def test_a_faulty_preset_gets_its_name_and_the_cause(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=rf"bad\.toml.*{re.escape(message)}"):
        read_preset(tmp_path / "bad.toml")
