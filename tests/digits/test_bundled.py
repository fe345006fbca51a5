"""The bundled reader, and the rows that it learned from."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks.digit_samples import UNSEEN_SCRIBBLES, scribbles
from playground.data import load_dataset
from playground.data.digits.drawing import render
from playground.data.digits.penmanship import generated_rows
from playground.data.digits.penmanship.scribbles import KINDS
from playground.experiment import Data
from playground.files.presets import read_preset
from playground.model import BUNDLED, is_unsure
from playground.reader import read

PEN_STROKES = Path(__file__).parents[3] / "shared" / "data" / "pen-strokes.jsonl.gz"


def test_it_is_small_and_was_trained_by_its_recipe(digits):
    assert BUNDLED["digits"].stat().st_size < 2_000_000
    assert digits.classes == list("0123456789")
    assert digits.experiment == read_preset(BUNDLED["digits"].with_suffix(".toml"))
    assert digits.record.epoch == digits.experiment.training.epochs


def test_it_reads_mnist(digits, mnist):
    assert np.mean(digits.answers(mnist.test.inputs).argmax(axis=1) == mnist.test.targets) >= 0.995


@pytest.mark.skipif(not PEN_STROKES.exists(), reason="The pen strokes are not part of the project.")
def test_it_reads_real_pen_strokes(digits):
    with gzip.open(PEN_STROKES, "rt") as file:
        rows = [json.loads(line) for line in file]
    answers = digits.answers(np.array([render(row["strokes"]).ravel() for row in rows]))
    labels = np.array([row["digit"] for row in rows])
    right = answers.argmax(axis=1) == labels
    assert right.mean() >= 0.99
    assert min(right[labels == digit].mean() for digit in range(10)) >= 0.97
    assert np.mean([is_unsure(row) for row in answers]) < 0.02


@pytest.mark.parametrize("kinds", [KINDS, UNSEEN_SCRIBBLES], ids=["trained on", "new"])
def test_it_is_unsure_of_scribbles(digits, kinds):
    assert np.mean([read(digits, strokes).unsure for kind in kinds for strokes in scribbles(kind, 40)]) >= 0.8


def test_generated_rows_join_the_training_rows_alone(mnist):
    more = load_dataset(Data(source="mnist", generated=1000))
    assert (len(more.train), more.encoding, more.notes[0].kind) == (56_000, mnist.encoding, "generated")
    assert (more.train.inputs[:55_000] == mnist.train.inputs).all()
    assert (more.validation.inputs == mnist.validation.inputs).all()
    assert (more.test.inputs == mnist.test.inputs).all()
    assert np.bincount(more.train.targets[-40:].astype(int)).tolist() == [4] * 10  # the scribbles


@pytest.mark.parametrize("count", [1, 9, 12, 333])
def test_generated_rows_are_the_same_every_time(count):
    first, second = (generated_rows.__wrapped__(count) for _ in range(2))
    assert (first.inputs.shape, len(first)) == ((count, 784), count)
    assert (first.inputs == second.inputs).all()
