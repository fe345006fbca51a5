"""The files in format1/ were saved by the first release. Never save them again: every later one must open them."""

from pathlib import Path

import numpy as np
import pytest

import playground
from playground.experiment import BatchNorm, Dense, Dropout
from playground.files.presets import read_preset

FILES = Path(__file__).parent / "format1"


@pytest.mark.parametrize(
    ("name", "rows", "answer"),
    [
        ("table", [[60, "grün", 2]], [0.60293, 0.2698, 0.12727]),
        ("plane", [[0.3, -0.4]], [0.43712, 0.56288]),
        ("pictures", np.eye(28), [0.00056, 0.25158, 0.20048]),
    ],
)
def test_models_give_the_same_answers_and_train_on(name, rows, answer):
    model = playground.load(FILES / f"{name}.safetensors")
    assert model.probabilities(rows)[0, :3] == pytest.approx(answer, abs=2e-5)
    assert playground.train(model, epochs=model.record.epoch + 1).record.step > model.record.step


def test_a_model_keeps_its_history_and_its_place():
    record = playground.load(FILES / "table.safetensors").record
    assert (record.step, len(record.moments), len(record.history.validation.cost)) == (40, 2, 41)
    assert [change.setting for change in record.changes] == ["learning_rate"] and record.best


@pytest.mark.parametrize("name", ["table", "plane"])
def test_presets_mean_what_they_did(name):
    """A model spells out every key, so this also holds each default that the preset leaves out."""
    preset, model = read_preset(FILES / f"{name}.toml"), playground.load(FILES / f"{name}.safetensors")
    assert preset == model.experiment.with_training(learning_rate=preset.training.learning_rate)
    assert playground.start(preset).dataset.encoding == model.encoding


def test_a_preset_opens_whole():
    preset = read_preset(FILES / "table.toml")
    dense = Dense(units=6, activation="linear", bias=False, init="uniform", init_scale=0.5)
    assert preset.layers == (dense, BatchNorm(activation="gelu"), Dropout(rate=0.1))
    assert preset.trying(preset.tries[0]).training.learning_rate == 0.001
    assert read_preset(FILES / "plane.toml").data.painted == ((0.5, 0.25, "B"),)
