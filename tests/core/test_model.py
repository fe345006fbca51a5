import json
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

import playground
from playground.errors import InputError
from playground.files.export import export
from playground.files.presets import read_preset

FLOWERS = [[5.1, 3.5, 1.4, 0.2], [5.9, 2.8, 4.2, 1.3], [7.2, 3.2, 6.2, 2.3]]
SEVEN = [[(20, 20), (80, 20), (40, 120)]]


@pytest.fixture(scope="module")
def iris():
    return playground.train("iris", seed=1)


def test_a_model_answers_for_raw_values(iris):
    assert iris.predict(FLOWERS) == iris.classes == ["setosa", "versicolor", "virginica"]
    assert iris.probabilities(FLOWERS).sum(axis=1) == pytest.approx([1, 1, 1])
    assert iris.predict([]) == []
    with pytest.raises(InputError, match="needs 4 values"):
        iris.predict([[1, 2]])
    with pytest.raises(InputError, match="cannot read a drawing"):
        iris.read_drawing(SEVEN)


@pytest.mark.parametrize(("activation", "loss"), [("sigmoid", "cross-entropy"), ("linear", "hinge"), ("tanh", "mse")])
def test_every_kind_of_output_gives_probabilities(activation, loss):
    model = playground.train(read_preset("iris").with_output(activation=activation), loss=loss)
    assert model.predict(FLOWERS) == model.classes
    assert model.probabilities(FLOWERS).sum(axis=1) == pytest.approx([1, 1, 1])


def test_a_new_process_gives_the_same_answers_without_the_data_or_qt(tmp_path):
    table = tmp_path / "points.csv"
    table.write_text("x,colour,kind\n" + "".join(f"{i % 17},{'rgb'[i % 3]}x,{'ab'[i % 17 > 8]}\n" for i in range(90)))
    model = playground.train(table, epochs=5)
    model.save(tmp_path / "model.safetensors")
    table.unlink()
    script = (
        "import playground, sys; print(playground.load(sys.argv[1]).probabilities([[3, 'gx']]).tolist());"
        "assert 'PySide6' not in sys.modules"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model.safetensors"])
    assert json.loads(printed) == model.probabilities([[3, "gx"]]).tolist()


def test_a_model_without_its_optimiser_is_smaller_and_still_trains_on(tmp_path, iris):
    iris.save(tmp_path / "full.safetensors")
    iris.save(tmp_path / "lean.safetensors", resumable=False)
    assert (tmp_path / "lean.safetensors").stat().st_size < (tmp_path / "full.safetensors").stat().st_size
    assert playground.train(tmp_path / "lean.safetensors", epochs=170).predict(FLOWERS) == iris.classes


def rewritten(path, arrays=(), metadata=()):
    with safetensors.safe_open(path, "numpy") as file:
        old = file.metadata()
    safetensors.numpy.save_file(safetensors.numpy.load_file(path) | dict(arrays), path, old | dict(metadata))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "damaged"),
        (lambda path: path.unlink(), ""),
        (lambda path: safetensors.numpy.save_file({"w": np.zeros(2)}, path), "not saved by Playground"),
        (lambda path: rewritten(path, metadata={"format": "7"}), "format 7, from a newer"),
        (lambda path: rewritten(path, metadata={"experiment": "[1"}), "damaged"),
        (lambda path: rewritten(path, metadata={"encoding": "3"}), "table of keys"),
        (lambda path: rewritten(path, {"weights.0.weight": np.zeros((3, 3))}), '"weights.0.weight" of 4×10'),
        (lambda path: rewritten(path, {"weights.0.bias": np.full(10, np.nan)}), "not numbers"),
    ],
)
def test_a_damaged_model_gets_its_name_and_the_cause(tmp_path, iris, damage, message):
    iris.save(tmp_path / "hurt.safetensors")
    damage(tmp_path / "hurt.safetensors")
    with pytest.raises(InputError, match=rf"hurt\.safetensors.*{message}"):
        playground.load(tmp_path / "hurt.safetensors")


def test_a_failed_save_says_so_and_leaves_nothing(tmp_path, iris):
    (tmp_path / "taken.safetensors").mkdir()
    with pytest.raises(InputError, match="Could not save"):
        iris.save(tmp_path / "taken.safetensors")
    assert [path.name for path in tmp_path.iterdir()] == ["taken.safetensors"]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda _: playground.train(np.zeros((5, 3))), "text or a path, not ndarray"),
        (lambda _: playground.train("iris", [[1, 2]]), "text or a path, not list"),
        (lambda _: playground.train("iris", target=[0, 1]), "a column's name, or its position"),
        (lambda _: playground.train("iris", target=True), "a column's name, or its position"),
        (lambda _: playground.train("iris", epochs=np.arange(2)), "epochs must be a whole number"),
        (lambda _: playground.load(None), "text or a path, not NoneType"),
        (lambda model: model.predict([{5.1, 3.5, 1.4, 0.2}]), "not set"),
        (lambda model: model.predict(b"abcd"), "not bytes"),
        (lambda model: model.predict(np.array(3.0)), "4"),
        (lambda model: model.save("a\0b"), "null"),
        (lambda model: export(model, ".", "numpy"), "it is a folder"),
        (lambda model: export(model, "iris.pb", "keras"), "onnx, numpy, pytorch"),
    ],
)
def test_a_mistaken_argument_is_an_input_error(iris, mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake(iris)


def test_no_rows_get_no_answers(iris):
    assert iris.predict([]) == playground.load("digits").predict([]) == []


def test_numpy_numbers_are_settings_and_text_is_a_path(tmp_path):
    model = playground.train("iris", target=np.int64(5), epochs=np.int32(1), learning_rate=np.float32(0.25))
    assert (model.experiment.training.learning_rate, model.encoding.target_name) == (0.25, "species")
    assert export(model, str(tmp_path / "iris.py"), "numpy")[0] == tmp_path / "iris.py"
