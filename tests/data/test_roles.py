"""Types, roles, the target and the task."""

import json

import numpy as np
import pytest

from playground.data import load_dataset, read_preview
from playground.errors import InputError
from playground.experiment import Data, Experiment
from playground.files.presets import read_preset, write_preset

ROWS = range(60)


@pytest.fixture
def table(saved):
    """A table of these columns, then a measurement and a class."""

    def write(columns, **choices):
        usual = {"x": [row * 7 % 11 + 0.5 for row in ROWS], "y": ["ab"[row % 2] for row in ROWS]}
        columns = {name: cells for name, cells in columns.items() if name not in usual} | usual | columns
        lines = [columns, *zip(*columns.values(), strict=True)]
        return Data(source=saved("\n".join(",".join(map(str, line)) for line in lines)), **choices)

    return write


@pytest.mark.parametrize(
    ("name", "cell", "kind", "reason"),
    [
        ("", lambda row: row, "number", "row numbers"),
        ("Passenger", lambda row: row + 1, "number", "row numbers"),
        ("customerID", lambda row: 5000 + row * 37 % 61, "number", "identifiers"),
        ("ticket", lambda row: f"T-{row * 13}", "text", "identifiers"),
        ("remark", lambda row: f"It rained on day {row % 9}.", "text", "free text"),
        ("day", lambda row: f"{row % 28 + 1}.03.2021", "date", "dates or times"),
        ("when", lambda row: f"2021-03-0{row % 3 + 1}T10:30:00Z", "date", "dates or times"),
        ("seen", lambda row: f"{row % 9 + 1} March 2021", "date", "dates or times"),
        ("Sale date", lambda row: 44256 + row % 9, "number", "dates or times"),
        ("planet", lambda row: "Earth", "category", "constant"),
        ("blank", lambda row: "", "category", "empty"),
        ("year", lambda row: 1950 + row, "number", ""),
        ("price", lambda row: 100_000 + row * 997 % 6007, "number", ""),
        ("number of rooms", lambda row: row % 6, "number", ""),
        ("children", lambda row: ["0", "1", "2", "3+"][row % 4], "category", ""),
        ("wait", lambda row: ["2 days", "2 weeks"][row % 2], "category", ""),
    ],
)
def test_types_and_reasons(table, name, cell, kind, reason):
    profile = read_preview(table({name: map(cell, ROWS)})).columns[0]
    assert (profile.type, profile.reason, profile.role) == (kind, reason, "ignored" if reason else "feature")


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["Cat", " cat.", "Cat", "DOG "], ("Cat", "DOG")),
        (["1", "1.0", "10", "2"], ("1", "2", "10")),
        (["+", "-"], ("+", "-")),
        (["EU", "NA", "AS"], ("AS", "EU", "NA")),
        (["M", "F", "NA"], ("F", "M")),
        (["None", "Mild"], ("Mild", "None")),
    ],
)
def test_classes(table, labels, classes):
    assert read_preview(table({"y": labels * (60 // len(labels))})).classes == classes


def test_merged_labels_and_dropped_rows_are_reported(table):
    dataset = load_dataset(table({"y": ["Cat", "cat", "Cat", "dog", "?"] * 12}))
    notes = {note.kind: note.message for note in dataset.notes}
    assert '"Cat", "cat"' in notes["merged labels"]
    assert "12 rows" in notes["dropped rows"]
    assert len(dataset.train) + len(dataset.validation) + len(dataset.test) == 48


def test_the_target_is_the_last_usable_column_unless_one_is_named_so(table, saved):
    assert read_preview(Data(source=saved("a,b,day\n1,2,2020-01-01\n3,5,2020-01-02\n"))).target.name == "b"
    assert read_preview(table({"Label": [0, 1] * 30})).target.name == "Label"
    assert [read_preview(table({}, target=target)).target.name for target in ("X ", 1, "2")] == ["x", "x", "y"]


@pytest.mark.parametrize(
    ("values", "task"),
    [([0, 1, 2] * 20, "classification"), ([0.5, 1.5, 2.5] * 20, "regression"), ([*range(20)] * 3, "regression")],
)
def test_the_task_follows_the_target(table, values, task):
    assert read_preview(table({"y": values})).task == task


def test_choices_are_followed_and_kept_in_a_preset(table, tmp_path):
    data = table({"id": ROWS, "floor": [1, 2, 3] * 20, "rooms": [1, 2] * 30})
    data = data.with_role("id", "ignored").with_role("id", "feature").with_role("x", "ignored")
    data = data.with_type("floor", "category").with_role("rooms", "target").replace(task="regression")
    write_preset(Experiment(data=data), tmp_path / "kept.toml")
    encoding = load_dataset(read_preset(tmp_path / "kept.toml").data).encoding
    assert [(f.name, f.type) for f in encoding.features] == [("id", "number"), ("floor", "category"), ("y", "category")]
    assert (encoding.target_name, encoding.classes) == ("rooms", ())


@pytest.mark.parametrize(
    ("columns", "choices", "message"),
    [
        ({}, {"target": "z"}, 'no column "z"'),
        ({}, {"target": 3}, 'no column "3"'),
        ({}, {"ignore": ["z"]}, 'no column "z"'),
        ({}, {"ignore": ["x"]}, "No column is left"),
        ({}, {"task": "regression"}, "cannot be predicted as a number"),
        ({"y": ["a"] * 60}, {"target": "y"}, "only one class"),
        ({"x": [1e200, 1] * 30}, {}, "too large"),
        ({}, {"validation": 0.5, "test": 0.5}, "no rows to train on"),
    ],
)
def test_choices_that_cannot_work(table, columns, choices, message):
    with pytest.raises(InputError, match=message):
        load_dataset(table(columns, **choices))


def test_histograms(table):
    sizes, _, classes = (profile.histogram for profile in read_preview(table({"size": np.arange(60) ** 2})).columns)
    assert sizes.counts.tolist() == np.histogram(np.arange(60) ** 2, 16)[0].tolist()
    assert (classes.labels, classes.counts.tolist()) == (("a", "b"), [30, 30])


def test_public_tables_read_as_expected_and_train(public_tables, command):
    for name, expected in json.loads((public_tables / "expected.json").read_text()).items():
        found = command("inspect", public_tables / name, "--target", expected["target"])
        assert (name, found["rows"], found["task"]) == (name, expected["rows"], expected["task"])
        assert {found["columns"][place - 1]["role"] for place in expected["ignored"]} <= {"ignored"}
        means = {place: found["columns"][int(place) - 1]["mean"] for place in expected["means"]}
        assert means == pytest.approx(expected["means"], rel=1e-6)
        scores = command("train", public_tables / name, "--target", expected["target"])["train"]
        assert scores.get("accuracy", scores.get("r2")) > 0.7, name
