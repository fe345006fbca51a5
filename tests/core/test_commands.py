import os
import signal
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

import playground
from playground.cli import main
from playground.storage import ASSETS


def test_presets(command):
    status, presets, _ = command("presets", "--json")
    assert status == 0 and {"slp", "xor", "xor-deep", "iris", "mnist-cnn"} <= {preset["name"] for preset in presets}
    assert all(preset["title"] in command("presets")[1] for preset in presets)


def test_train_slp(command):
    status, result, _ = command("train", "slp", "--json")
    assert (status, result["steps"], result["epochs"], result["validation"], result["test"]) == (
        0,
        2000,
        2000,
        None,
        None,
    )
    assert result["train"] == {"cost": pytest.approx(0.09103, abs=5e-6), "accuracy": pytest.approx(10 / 11)}
    assert result["train_seconds"] > 0
    assert "90.91%" in command("train", "slp")[1]


def test_train_and_predict_agree_with_the_api(command, tmp_path):
    out = tmp_path / "iris.safetensors"
    assert command("train", "iris", "--seed", 3, "--epochs", 9, "--out", out, "--json")[1]["steps"] == 36
    _, rows, _ = command("predict", out, ASSETS / "iris.csv", "--json")
    expected = playground.train("iris", seed=3, epochs=9).probabilities([[5.1, 3.5, 1.4, 0.2]])[0]
    assert len(rows) == 150 and list(rows[0]["probabilities"].values()) == pytest.approx(expected, abs=1e-6)
    assert command("train", out, "--epochs", 12, "--json")[1]["steps"] == 48


def test_a_preset_on_other_data(command, tmp_path):
    (tmp_path / "plain.toml").write_text('format = 1\nlayers = [{ type = "dense" }]\n[data]\nsource = "iris"')
    _, result, _ = command(
        "train", tmp_path / "plain.toml", "--data", ASSETS / "auto-mpg.csv", "--target", "mpg", "--json"
    )
    assert set(result["test"]) == {"cost", "rmse", "r2"} and result["test"]["r2"] > 0.7


def test_a_diverged_run_gives_valid_json_and_no_model(command, tmp_path):
    preset = tmp_path / "wild.toml"
    preset.write_text('format = 1\ndata.source = "auto-mpg"\ntraining = { optimizer = "sgd", learning_rate = 100 }')
    status, result, _ = command("train", preset, "--out", tmp_path / "wild.safetensors", "--json")
    assert status == 1 and (result["findings"][0]["kind"], result["findings"][0]["setting"]) == (
        "diverged",
        "learning_rate",
    )
    assert not (tmp_path / "wild.safetensors").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["train", "xorr"], "bundled presets are"),
        (["train", "absent.toml"], "absent.toml"),
        (["train", "absent.csv"], "absent.csv"),
        (["train", "iris", "--epochs", "-1"], "epochs must be"),
        (["train", "iris", "--target", "colour"], "colour"),
        (["train", "iris", "--out", "no/such/folder/m.safetensors"], "folder that exists"),
        (["train", "iris", "--out", "table.csv"], "table.safetensors"),
        (["train", "mnist-cnn", "--data", "iris"], "Layer 1: Convolution needs a picture"),
        (["train", "digits", "--seed", "99"], "its own"),
        (["predict", "absent.safetensors", "rows.csv"], "absent.safetensors"),
        (["train", ""], "cannot be empty"),
        (["train", "iris", "--data", ""], "cannot be empty"),
        (["inspect", ""], "cannot be empty"),
        (["predict", "digits", ""], "cannot be empty"),
        (["train", "x" * 300 + ".csv"], "Could not use"),
        (["train", "iris", "--out", "x" * 300 + ".safetensors"], "Could not use"),
        (["search", "iris", "--storage", "sqlite:///:memory:?timeout=soon"], "soon"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(command, words, cause):
    status, out, err = command(*words)
    assert (status, out) == (2, "") and cause in err


@pytest.mark.parametrize("value", ["[" * 3000 + "]" * 3000, "9" * 5000], ids=["deep", "long"])
def test_a_preset_that_is_too_much_for_the_parser_is_named(command, tmp_path, value):
    (tmp_path / "odd.toml").write_text(f"format = {value}")
    status, _, err = command("train", tmp_path / "odd.toml")
    assert status == 2 and "odd.toml is not valid TOML" in err


@pytest.mark.parametrize(
    ("source", "cause"),
    [("loop.csv", "--data"), ("x" * 300, "--data"), ("a\\u0000", "null")],
    ids=["loop", "long", "0"],
)
def test_a_preset_whose_data_is_out_of_reach_says_so(command, tmp_path, source, cause):
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    (tmp_path / "theirs.toml").write_text(f'format = 1\ndata.source = "{source}"')
    status, _, err = command("train", tmp_path / "theirs.toml")
    assert status == 2 and "theirs.toml" in err and cause in err


def test_a_read_only_destination_is_refused_before_training(command, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda place, _: place != tmp_path)  # chmod would not stop an administrator
    status, _, err = command("train", "xor", "--out", tmp_path / "xor.safetensors")
    assert status == 2 and "read-only" in err and "Training" not in err


def test_a_model_that_is_past_its_epochs_says_so(command, tmp_path):
    playground.train("xor", epochs=5).save(tmp_path / "xor.safetensors")
    status, _, err = command("train", tmp_path / "xor.safetensors", "--epochs", 3)
    assert status == 0 and "already at epoch 5" in err


@pytest.mark.parametrize(("words", "out"), [(["train"], "xor.safetensors"), (["search", "--trials", "1"], "best.toml")])
def test_work_is_saved_when_nobody_reads_the_output(tmp_path, words, out):
    reader, writer = os.pipe()
    os.close(reader)
    output, errors = os.fdopen(writer, "w"), os.fdopen(os.dup(writer), "w")
    with output, errors, redirect_stdout(output), redirect_stderr(errors):
        assert main([*words, "xor", "--epochs", "5", "--out", str(tmp_path / out)]) == 0
    assert (tmp_path / out).exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_is_explained(capsys):
    with Path("/dev/full").open("w") as full, redirect_stdout(full):
        assert main(["presets"]) == 2
    assert "No space left" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_stops_training_and_still_saves(tmp_path):
    out = tmp_path / "stopped.safetensors"
    words = [sys.executable, "-m", "playground", "train", "xor", "--epochs", "1000000000", "--out", out]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        assert "Training" in process.stderr.readline()
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
    assert playground.load(out).record.step > 0
