"""Exports are judged by running them."""

import errno
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given, settings
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import playground
from playground.data import Category
from playground.data.terms import RECIPES
from playground.files.export import export
from playground.files.export.tensorboard import write_events
from playground.files.presets import read_preset
from tests.compare.models import AWKWARD, EVERY_LAYER, SEEDED, answers, model_and_rows, run_script
from tests.engine.cases import Case, random_cases


def run_onnx(path, model, rows):
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    if model.encoding.is_image:
        return session.run(None, {"pixels": rows.astype(np.float32)})[0]
    cells, texts = np.array(rows, object), np.array([isinstance(f, Category) for f in model.encoding.features])
    given = {"numbers": cells[:, ~texts].astype(np.float32), "categories": cells[:, texts]}
    return session.run(None, {name: values for name, values in given.items() if values.size})[0]


def check_both_forms(case, folder):
    model, rows = model_and_rows(case)
    expected = answers(model, rows)
    export(model, folder / "net.onnx", "onnx")
    np.testing.assert_allclose(run_onnx(folder / "net.onnx", model, rows), expected, atol=1e-4, rtol=0)
    export(model, folder / "net.py", "numpy")
    script = run_script(folder / "net.py")
    np.testing.assert_allclose(script["probabilities" if model.classes else "predict"](rows), expected, atol=1e-4)


@settings(SEEDED, max_examples=60)
@given(case=random_cases())
def test_random_stacks_answer_as_the_product_does(case, tmp_path):
    check_both_forms(case, tmp_path)


@pytest.mark.parametrize("case", EVERY_LAYER)
def test_every_layer_and_activation(case, tmp_path):
    check_both_forms(case, tmp_path)


@pytest.mark.parametrize("terms", [list(RECIPES), ["x2", "x1*x2"]])
def test_inputs_made_from_two_numbers(terms, tmp_path):
    model = playground.train(read_preset("xor").with_data(features=terms), epochs=50)
    rows = np.random.default_rng(0).normal(size=(9, 2)).astype(np.float32).tolist()
    export(model, tmp_path / "net.onnx", "onnx")
    export(model, tmp_path / "net.py", "numpy")
    for found in (run_onnx(tmp_path / "net.onnx", model, rows), run_script(tmp_path / "net.py")["probabilities"](rows)):
        np.testing.assert_allclose(found, model.probabilities(rows), atol=1e-4)


def test_categories_that_look_alike_stay_apart(tmp_path):
    model, _ = model_and_rows(Case((5,), []))
    number = model.encoding.features[0]
    version = Category(name="version", categories=("v1", "v1.0", "4", "Caf\u00e9"))
    model = replace(model, encoding=model.encoding.replace(features=(number, version)))
    export(model, tmp_path / "net.py", "numpy")
    script = run_script(tmp_path / "net.py")
    rows = [[2000, cell] for cell in ("v1", "V1.0", 4.0, "4.00", "Cafe\u0301", None, "other")]
    assert script["encode"](rows)[:, 1:].tolist() == np.eye(6, 4)[[0, 1, 2, 2, 3, 4, 5]].tolist()
    np.testing.assert_allclose(script["probabilities"](rows), model.probabilities(rows), atol=1e-4)


def test_names_stay_data(tmp_path):
    model, rows = model_and_rows(Case((5,), []))
    export(model, tmp_path / "net.onnx", "onnx")
    metadata = onnxruntime.InferenceSession(tmp_path / "net.onnx").get_modelmeta().custom_metadata_map
    assert json.loads(metadata["classes"]) == model.classes
    assert json.loads(metadata["categories"]) == {"colour": ["Red", "4", AWKWARD[0]], "size": ["large"]}
    export(model, tmp_path / "net.py", "numpy")
    code = (tmp_path / "net.py").read_text(encoding="utf-8")
    assert not any(word in code for word in ("quoted", "SystemExit", "braces", "größe"))
    by_name = [{f.name: cell for f, cell in zip(model.encoding.features, row, strict=True)} for row in rows]
    assert run_script(tmp_path / "net.py")["predict"](by_name) == model.predict(rows)


def test_the_script_needs_only_numpy_and_notices_wrong_weights(command, tmp_path):
    playground.train("iris", epochs=20).save(tmp_path / "iris.safetensors")
    status, result, _ = command("export", tmp_path / "iris.safetensors", tmp_path / "iris.py", "--json")
    assert (status, result["files"]) == (0, [str(tmp_path / "iris.py"), str(tmp_path / "iris.npz")])
    code = (tmp_path / "iris.py").read_text(encoding="utf-8")
    assert len(code.splitlines()) < 80 and not any(unused in code for unused in ("convolve", "sigmoid", "one_hot"))
    checked = subprocess.run([sys.executable, tmp_path / "iris.py"], capture_output=True, text=True, check=True)
    assert "All 8 stored examples" in checked.stdout
    saved = dict(np.load(tmp_path / "iris.npz"))
    np.savez(tmp_path / "iris.npz", **saved | {"weight2": saved["weight2"] * 1.05})
    with pytest.raises(AssertionError):
        run_script(tmp_path / "iris.py")


@pytest.mark.parametrize(
    ("out", "existing", "cause"),
    [
        ("net.py", "net.py", "not from an earlier export"),
        ("net.py", "net.npz", "not from an earlier export"),
        ("table.csv", "table.csv", ".onnx or .py"),
        ("random.py", "other", "would hide"),
        ("nowhere/net.onnx", "other", "folder that exists"),
    ],
)
def test_unrelated_files_are_left_alone(command, tmp_path, out, existing, cause):
    (tmp_path / existing).write_text("mine")
    status, _, error = command("export", "digits", tmp_path / out)
    assert status == 2 and cause in error
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {existing: "mine"}


def test_an_edited_script_is_left_alone(command, tmp_path):
    assert [command("export", "digits", tmp_path / "net.py")[0] for _ in range(2)] == [0, 0]
    (tmp_path / "net.py").write_text(edited := (tmp_path / "net.py").read_text("utf-8") + "# mine", "utf-8")
    assert command("export", "digits", tmp_path / "net.py")[0] == 2
    assert (tmp_path / "net.py").read_text("utf-8") == edited


def events(folder):
    return EventAccumulator(str(folder), {"scalars": 0, "histograms": 0}).Reload()


def test_tensorboard_reads_a_training_log(command, tmp_path):
    _, plain, _ = command("train", "iris", "--epochs", 30, "--json")
    _, logged, _ = command("train", "iris", "--epochs", 30, "--json", "--logdir", tmp_path)
    assert logged["validation"] == plain["validation"]
    log = events(tmp_path)
    for part in ("train", "validation"):
        for name in ("cost", "accuracy"):
            points = log.Scalars(f"{name}/{part}")
            assert [point.step for point in points] == list(range(logged["steps"] + 1))
            assert points[-1].value == pytest.approx(logged[part][name])
    histograms = log.Histograms("layer2/weight")
    assert (len(histograms), histograms[-1].step) == (41, logged["steps"])
    assert all(sum(each.histogram_value.bucket) == 200 for each in histograms)


def test_a_second_log_does_not_mix_with_the_first(tmp_path):
    model = playground.train("auto-mpg", epochs=3)
    assert [write_events(model, tmp_path) for _ in range(2)] == [tmp_path, tmp_path / "run-2"]
    log = events(tmp_path / "run-2")
    assert [point.value for point in log.Scalars("rmse/validation")] == pytest.approx(model.history.validation.score)
    (last,) = log.Histograms("output/weight")
    assert last.step == model.record.step
    assert last.histogram_value.sum == pytest.approx(model.weights["1.weight"].sum(), abs=1e-4)


def test_a_log_folder_that_is_a_file_is_refused(command, tmp_path):
    (tmp_path / "log").write_text("mine")
    status, _, error = command("train", "iris", "--logdir", tmp_path / "log")
    assert status == 2 and "TensorBoard" in error


def test_a_log_that_fills_its_disk_loses_no_training(command, tmp_path, monkeypatch):
    def write_event(_, event):
        if event.step:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tensorboardX.event_file_writer.EventsWriter.write_event", write_event)
    status, _, error = command("train", "iris", "--logdir", tmp_path, "--out", tmp_path / "iris.safetensors")
    assert status == 2 and "No space left" in error
    assert playground.load(tmp_path / "iris.safetensors").record.step > 0
