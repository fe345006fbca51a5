import re

import pytest

from playground import train
from playground.errors import InputError
from playground.experiment import Augmentation, Conv, Data, Dense, Dropout, Experiment, Training
from playground.experiment.tries import _LAYER_KINDS
from playground.files.presets import read_preset, write_preset
from playground.model import Model

LESSON = """format = 1
layers = [{ type = "conv" }, { type = "dropout" }, { type = "dense", units = 4 }]
data.source = "mnist"
training.augmentation.shift = 2
"""
LAYERS = Conv(), Dropout(), Dense(units=4)


@pytest.fixture
def lesson_with(tmp_path):
    def read(keys, header="[[try]]"):
        (tmp_path / "lesson.toml").write_text(f"{LESSON}{header}\n{keys}", encoding="utf-8")
        return read_preset(tmp_path / "lesson.toml")

    return read


SIGMOIDS = Conv(activation="sigmoid"), Dropout(), Dense(units=4, activation="sigmoid")
CHANGES = [
    ("learning_rate = 1.5", lambda e: e.with_training(learning_rate=1.5)),
    ("training.learning_rate = 1.5", lambda e: e.with_training(learning_rate=1.5)),
    ("[try.training]\noptimizer = 'SGD'", lambda e: e.with_training(optimizer="sgd")),
    ("scale = 'Min Max'", lambda e: e.with_data(scale="min-max")),
    ("source = 'iris'\nlayers = []", lambda e: e.with_data(source="iris").replace(layers=())),
    ("activation = 'Sigmoid'", lambda e: e.replace(layers=SIGMOIDS)),
    ("layers.activation = 'sigmoid'", lambda e: e.replace(layers=SIGMOIDS)),
    ("output.activation = 'sigmoid'", lambda e: e.with_output(activation="sigmoid")),
    (
        "bias = false",
        lambda e: e.replace(layers=(Conv(bias=False), Dropout(), Dense(units=4, bias=False))).with_output(bias=False),
    ),
    ("layer.3.units = 9", lambda e: e.with_layer(2, Dense(units=9))),
    ("rate = 0.5", lambda e: e.with_layer(1, Dropout(rate=0.5))),
    ("units = 7\nlayers = [{ type = 'Dense' }]", lambda e: e.replace(layers=[Dense(units=7)])),
    ("rotation = 5", lambda e: e.with_training(augmentation={"shift": 2, "rotation": 5})),
    ("training.augmentation.scale = 0.1", lambda e: e.with_training(augmentation={"shift": 2, "scale": 0.1})),
    ("augmentation = 'Off'", lambda e: e.with_training(augmentation={})),
    ("augmentation = false", lambda e: e.with_training(augmentation={})),
]


@pytest.mark.parametrize(("keys", "by_hand"), CHANGES)
def test_a_try_makes_its_change_and_survives_saving(lesson_with, tmp_path, keys, by_hand):
    lesson = lesson_with(keys)
    assert lesson.layers == LAYERS
    assert lesson.trying(lesson.tries[0]) == by_hand(lesson)
    write_preset(lesson, tmp_path / "saved.toml")
    assert read_preset(tmp_path / "saved.toml") == lesson


def test_single_brackets_and_a_missing_title_are_forgiven(lesson_with):
    (suggestion,) = lesson_with("layer.3.units = 9\noutput.bias = false", header="[try]").tries
    assert suggestion.label == "layer.3.units = 9, output.bias = false"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("title = 'Nothing'", "it changes nothing"),
        ("learning_rat = 1", 'Did you mean "learning_rate"'),
        ("titel = 'A'\nseed = 1", 'Did you mean "title"'),
        ("learning_rate = -1", "learning_rate must be a number from 0"),
        ("learning_rate = 2020-01-01", "learning_rate must be a number from 0"),
        ("activation = 'sigmod'", 'not "sigmod"'),
        ("training.units = 3", 'unknown key "units"'),
        ("layer.1.unit = 3", 'Did you mean "units"'),
        ("layer.0.units = 3", "counted from 1"),
        ("layer = 3", "layer must be followed by a dot"),
        ("layers = [{ type = 'dense', units = 0 }]", "layer 1: units must be"),
        ("layers = 'none'", "must be a list"),
        ("augmentation = true", "augmentation must be followed by a dot"),
        ("source = 'my.csv'", "its source must be a built-in set"),
    ],
)
def test_a_faulty_try_is_refused_with_its_number_and_the_cause(lesson_with, keys, message):
    with pytest.raises(InputError, match=rf"lesson\.toml: try 2.*{re.escape(message)}"):
        lesson_with(f"seed = 1\n[[try]]\n{keys}")


def test_a_lesson_whose_try_no_longer_fits_still_saves_and_opens(lesson_with, tmp_path):
    write_preset(lesson_with("layer.3.units = 9").with_layer(2), tmp_path / "edited.toml")
    edited = read_preset(tmp_path / "edited.toml")
    with pytest.raises(InputError, match='no layer 3 with the setting "units"'):
        edited.trying(edited.tries[0])


def test_taking_a_try_back_keeps_later_edits(lesson_with):
    lesson = lesson_with("activation = 'tanh'\nepochs = 7")
    (suggestion,) = lesson.tries
    edited = lesson.trying(suggestion).with_training(seed=5).with_layer(2, Dense(units=6, activation="tanh"))
    assert edited.without(suggestion, lesson) == lesson.with_training(seed=5).with_layer(2, Dense(units=6))
    overruled = edited.with_training(epochs=8)
    assert overruled.without(suggestion, lesson) == overruled


def test_tries_are_no_part_of_the_network_but_stay_with_a_model(tmp_path):
    lesson = read_preset("xor")
    assert lesson.tries and lesson.replace(tries=()).structure() == lesson.structure()
    train(lesson, epochs=1).save(tmp_path / "xor.safetensors")
    assert Model.load(tmp_path / "xor.safetensors").experiment.tries == lesson.tries


def test_a_key_without_its_table_has_one_meaning():
    """Saved lessons rely on it, so a new setting must not take the name of one in another table."""
    tables = [
        Training.model_fields,
        Data.model_fields,
        Augmentation.model_fields,
        _LAYER_KINDS,
        Experiment.model_fields,
    ]
    keys = [key for table in tables for key in table]
    assert {key for key in keys if keys.count(key) > 1} == {"scale"}
