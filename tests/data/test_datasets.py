"""Encoding, splitting, and the notes on what could mislead."""

import csv
import subprocess
import sys
from collections import Counter
from statistics import mean, median, stdev

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.data import Category, Encoding, load_dataset, read_new_rows
from playground.data.splitting import split_rows
from playground.errors import InputError
from playground.experiment import Data
from playground.storage import ASSETS


def lines(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def test_the_first_iris_has_its_published_z_scores():
    inputs = load_dataset(Data(source="iris", validation=0, test=0)).train.inputs
    assert inputs[0] == pytest.approx([-0.897674, 1.015602, -1.335752, -1.311052], abs=1e-6)


def test_teaching_sets_train_on_every_row_unscaled():
    xor = load_dataset(Data(source="xor"))
    assert (xor.train.inputs.tolist(), xor.train.targets.tolist()) == ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert xor.validation is xor.test is None


def test_mnist_has_its_usual_parts():
    mnist = load_dataset(Data(source="mnist", test=0.5, split_seed=3))
    assert [part.inputs.shape for part in (mnist.train, mnist.validation, mnist.test)] == [
        (55000, 784),
        (5000, 784),
        (10000, 784),
    ]
    assert (mnist.train.targets[:4].tolist(), mnist.test.targets[:4].tolist()) == ([5, 0, 4, 1], [7, 2, 1, 0])
    assert mnist.train.inputs.dtype == np.uint8


def test_cars_have_their_origin_as_a_category_and_no_name():
    encoding = load_dataset(Data(source="auto-mpg")).encoding
    assert (encoding.features[-1].name, encoding.features[-1].categories) == ("origin", ("1", "2", "3"))
    assert (encoding.target_name, encoding.input_shape) == ("mpg", (9,))


def test_built_in_sets_import_no_reader_of_other_files():
    script = "import sys, playground.data as d, playground.experiment as e; d.load_dataset(e.Data(source='iris'))"
    script += "; print({'pyarrow', 'clevercsv', 'PIL', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("scale", ["z-score", "min-max", "none"])
def test_statistics_come_from_training_rows_alone(saved, scale):
    rows = [("" if n % 9 == 0 else n**2, f"c{n}", 1000 + n) for n in range(100)]
    dataset = load_dataset(Data(source=saved(lines("x,c,y", rows)), scale=scale, use=("c",)))
    training = [rows[round(y) - 1000] for y in dataset.encoding.decode_targets(dataset.train.targets)]
    known = [x for x, _, _ in training if x != ""]
    centre, spread = {"z-score": (mean(known), stdev(known)), "min-max": (min(known), np.ptp(known))}.get(scale, (0, 1))
    expected = [((median(known) if x == "" else x) - centre) / spread for x, _, _ in training]
    assert dataset.train.inputs[:, 0] == pytest.approx(expected, abs=1e-5)
    assert set(dataset.encoding.features[1].categories) == {c for _, c, _ in training}
    assert not dataset.test.inputs[:, 1:].any()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(1, 60), min_size=1, max_size=8), st.floats(0, 0.45), st.floats(0, 0.45), st.integers(0, 9))
def test_splits_are_stratified_and_lose_no_row(counts, validation, test, seed):
    strata = np.arange(len(counts)).repeat(counts)
    parts = split_rows(strata, Data(source="", validation=validation, test=test, split_seed=seed))
    assert sorted(np.concatenate(parts)) == list(range(len(strata)))
    assert set(strata[parts[0]]) == set(strata)
    assert np.abs(np.bincount(strata[parts[2]], minlength=len(counts)) - np.array(counts) * test).max() <= 1
    assert set(split_rows(strata, Data(source="", validation=0.3, test=test, split_seed=seed))[2]) == set(parts[2])


def test_a_handful_of_rows_all_train(saved):
    dataset = load_dataset(Data(source=saved("0,0,0\n0,1,1\n1,0,1\n1,1,0\n")))
    assert (len(dataset.train), dataset.test, dataset.notes[0].kind) == (4, None, "no split")


def test_baselines():
    with (ASSETS / "auto-mpg.csv").open() as file:
        mpg = [float(row["mpg"]) for row in csv.DictReader(file)]
    cars, penguins = (load_dataset(Data(source=name, validation=0, test=0)) for name in ("auto-mpg", "penguins"))
    assert cars.baseline(cars.train) == pytest.approx(np.std(mpg))
    assert penguins.baseline(penguins.train) == 152 / 344


@pytest.mark.parametrize(
    ("row", "kinds"),
    [
        (lambda n, noise: (noise, n % 7, "ab"[n % 2]), []),
        (lambda n, noise: (noise, n % 2 + noise / 2, "ab"[n % 2]), ["leak"]),
        (lambda n, noise: (noise, "pqrs"[n % 4], "ab"[n % 2]), ["leak"]),
        (lambda n, noise: (n % 7, 235 / (1 + noise), noise), ["leak"]),
        (lambda n, noise: (n % 5, n % 3, "ab"[n % 2]), ["duplicates"]),
        (lambda n, noise: (noise, n % 7, "ab"[n % 10 == 0]), ["uneven classes"]),
    ],
)
def test_notes(saved, row, kinds):
    rows = map(row, range(200), np.random.default_rng(0).random(200), strict=True)
    assert [note.kind for note in load_dataset(Data(source=saved(lines("u,v,y", rows)))).notes] == kinds


@pytest.fixture(scope="module")
def penguins():
    return Encoding.model_validate_json(load_dataset(Data(source="penguins")).encoding.model_dump_json())


def test_rows_can_be_given_in_any_form(penguins):
    row = ["Dream", 40.5, 18, 190, 3800, "male", 2008]
    named = dict(zip([feature.name for feature in penguins.features], row, strict=True))
    expected = penguins.encode([row])
    assert expected[0, [0, 1, 2, 7, 8]].tolist() == [0, 1, 0, 0, 1]
    typed = {name.upper(): f" {value} ".upper().replace(".", ",") for name, value in reversed(named.items())}
    for form in (row, named, [typed], ["Adelie", *row], np.array([row], object), {k: [v] for k, v in named.items()}):
        assert penguins.encode(form).tolist() == expected.tolist()


def test_many_rows_in_any_form_encode_as_their_file_does(penguins):
    path = ASSETS / "penguins.csv"
    expected = np.tile(read_new_rows(path, penguins).inputs, (15, 1))  # more than one stretch
    dicts = list(csv.DictReader(path.read_text().splitlines())) * 15
    texts = [list(row.values()) for row in dicts]
    typed = [[None if cell == "NA" else float(cell) if cell[0].isdigit() else cell for cell in row] for row in texts]
    by_column = dict(zip(dicts[0], zip(*typed, strict=True), strict=True))
    by_column["body_mass_g"] = np.array(by_column["body_mass_g"], float)
    for form in (dicts, texts, typed, np.array(texts), np.array(typed, object), by_column):
        assert np.array_equal(penguins.encode(form), expected)
    assert penguins.encode([]).shape == (0, expected.shape[1])


@pytest.mark.parametrize("rows", [["0.10", "2", "3"], [0.1, 2.0, 3.0], np.array([[0.1], [2], [3]], np.float32)])
def test_a_category_is_found_however_its_number_is_written(rows):
    version = Category(name="version", categories=("0.1", "2.0", "3 beta"))
    assert Encoding(features=(version,), target_name="y").encode(rows).tolist() == np.diag([1, 1, 0]).tolist()


def test_far_too_many_labels_are_refused(saved):
    data = Data(source=saved(lines("x,y", ((n % 7, f"name {n}") for n in range(6000)))), target="y")
    with pytest.raises(InputError, match="6,000 different values; the limit for classes is 1,000"):
        load_dataset(data)


def test_gaps_take_the_median_or_no_category(penguins):
    inputs = penguins.encode([["Mars", None, "", "NA", np.nan, None, "?"]])[0]
    numbers = [feature for feature in penguins.features if feature.type == "number"]
    assert [axis.decode(inputs[axis.index]) for axis in penguins.axes] == pytest.approx([f.median for f in numbers])
    assert Counter(inputs[[0, 1, 2, 7, 8]]) == {0: 5}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[1, 2]], "needs 7 values"),
        ({"island": "Dream"}, '"bill_length_mm"'),
        (["Dream", "long", 1, 1, 1, "", 1], "long"),
        (["Dream", "1_0", 1, 1, 1, "", 1], "1_0"),
        (["Dream", True, 1, 1, 1, "", 1], "True"),
        ({"island": ["Dream"], "year": [1, 2]}, "one length"),
    ],
)
def test_bad_rows(penguins, rows, message):
    with pytest.raises(InputError, match=message):
        penguins.encode(rows)
