import signal
import subprocess
import sys
import time

import pytest

import playground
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
    ],
)
def test_bad_input_gets_a_message_and_status_2(command, words, cause):
    status, out, err = command(*words)
    assert (status, out) == (2, "") and cause in err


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
