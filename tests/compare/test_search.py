import json
import signal
import subprocess
import sys
from collections import Counter

import numpy as np
import optuna
import pytest

import playground
from playground.analysis.fair_test import FACTORS, FairTest, factors_of
from playground.analysis.search import Search
from playground.analysis.search_space import Space
from playground.analysis.trials import CHECKS, Scorer
from playground.data import load_dataset, load_folds
from playground.experiment import Data
from playground.files.presets import read_preset

COMMAND = [sys.executable, "-m", "playground", "search", "iris", "--json"]


def never():
    return False


def choices(result):
    return [(trial["settings"], trial["state"], trial["cost"]) for trial in result["trials"]]


def test_the_best_preset_trains_to_the_cost_that_was_found(command, tmp_path):
    status, result, _ = command("search", "iris", "--trials", 40, "--json", "--out", tmp_path / "best.toml")
    states = Counter(trial["state"] for trial in result["trials"])
    assert (status, states.total(), result["scored_on"]) == (0, 40, "validation rows") and states["pruned"]
    assert result["best"]["cost"] == min(each["cost"] for each in result["trials"] if each["state"] == "complete")
    _, trained, _ = command("train", tmp_path / "best.toml", "--json")
    assert trained["validation"] == {name: result["best"][name] for name in ("cost", "accuracy")}
    assert choices(command("search", "iris", "--trials", 40, "--json")[1]) == choices(result)


@pytest.mark.parametrize("folds", [0, 3])
def test_test_rows_play_no_part(command, tmp_path, folds):
    def write(x):
        np.savetxt(tmp_path / "t.csv", np.c_[x, y], delimiter=",", header="a,b,y", comments="", fmt="%.5f")

    x = np.random.default_rng(0).normal(size=(80, 2))
    y = x[:, 0] > x[:, 1]
    write(x)
    dataset = load_dataset(Data(source=str(tmp_path / "t.csv")))
    held_back = dataset.encoding.axes[0].decode(dataset.test.inputs[:, 0])
    words = ("search", tmp_path / "t.csv", "--trials", 6, "--epochs", 10, "--folds", folds, "--json")
    before = command(*words)[1]
    x[np.abs(x[:, :1] - held_back).argmin(axis=0)] += 50
    write(x)
    assert load_dataset(Data(source=str(tmp_path / "t.csv"))).test.inputs.min() > 10
    assert choices(command(*words)[1]) == choices(before)


def test_each_fold_validates_once_with_its_own_encoding():
    whole, folds = load_dataset(Data(source="iris")), load_folds(Data(source="iris"), 5)

    def raw(dataset, *parts):
        inputs = np.concatenate([part.inputs for part in parts])
        return np.transpose([axis.decode(inputs[:, axis.index]) for axis in dataset.encoding.axes]).round(3).tolist()

    pool = sorted(raw(whole, whole.train, whole.validation))
    assert sorted(row for fold in folds for row in raw(fold, fold.validation)) == pool
    for fold in folds:
        assert fold.test is None and sorted(raw(fold, fold.train, fold.validation)) == pool
        assert fold.train.inputs.mean(axis=0) == pytest.approx(0, abs=1e-5)
        assert np.ptp(np.bincount(fold.validation.targets.astype(int))) <= 1


def test_data_without_validation_rows():
    assert Scorer.of(Data(source="iris", validation=0)).rows == "5 folds"
    assert Scorer.of(Data(source="xor")).rows == "training rows"


def test_a_diverged_trial_is_a_failed_trial(command, tmp_path):
    preset = 'format = 1\n[data]\nsource = "auto-mpg"\n[training]\noptimizer = "sgd"\nepochs = 20'
    (tmp_path / "wild.toml").write_text(preset)
    words = ("search", tmp_path / "wild.toml", "--trials", 4, "--activation", "ReLU", "--out", tmp_path / "best.toml")
    status, result, _ = command(*words, "--learning-rate", 1000, 10000, "--json")
    assert (status, result["best"]) == (1, None) and not (tmp_path / "best.toml").exists()
    assert {(each["state"], each["reason"]) for each in result["trials"]} == {("failed", "Training diverged.")}


def test_ranges_are_kept_to(command):
    words = ("--depth", 2, 2, "--width", 5, 9, "--l2", 0, 0, "--activation", "sine", "--epochs", 2)
    settings = [trial["settings"] for trial in command("search", "iris", "--trials", 12, "--json", *words)[1]["trials"]]
    assert {(each["depth"], each["l2"], each["activation"]) for each in settings} == {(2, 0, "sine")}
    assert {7} < {each["width"] for each in settings} <= {5, 6, 7, 8, 9}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--trials", 0), "at least 1"),
        (("--width", 9, 5), "smaller first"),
        (("--l2", 0, 1), "above 0"),
        (("--folds", 1), "2 to 20 folds"),
        (("--out", "best.csv"), ".toml"),
        (("--storage", "unheard-of://"), "storage could not be used"),
    ],
)
def test_bad_options_name_the_cause(command, words, cause):
    status, _, error = command("search", "iris", *words)
    assert status == 2 and cause in error


def test_storage_is_shared_and_resumed_by_like_searches_only(command, tmp_path):
    storage = ["--storage", f"sqlite:///{tmp_path}/search.db", "--epochs", "5", "--trials"]
    pair = [subprocess.Popen([*COMMAND, *storage, "4"], stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait() for process in pair] == [0, 0]
    _, result, progress = command("search", "iris", "--json", *storage, 3)
    trials = result["trials"]
    assert [trial["number"] for trial in trials] == list(range(1, 12))
    assert [line.split()[0] for line in progress.splitlines()[-3:]] == ["9", "10", "11"]
    assert len({str(trial["settings"]) for trial in trials}) == 11
    assert len(command("search", "penguins", "--json", *storage, 2)[1]["trials"]) == 2


def test_a_resumed_search_prunes_by_what_was_stored(tmp_path):
    iris = read_preset("iris").with_training(epochs=5)
    scorer = Scorer.of(iris.data)
    space = Space.suiting(iris, scorer.datasets[0])
    earlier = Search(iris, space, scorer, str(tmp_path / "search.db"))
    for _ in range(5):  # each better than any trial can be
        earlier.stored.add(optuna.create_trial(value=0, intermediate_values=dict.fromkeys(range(CHECKS), 0)))
    (trial,) = Search(iris, space, scorer, str(tmp_path / "search.db")).run(1, never)
    assert (trial.number, trial.outcome.state) == (6, "pruned")


@pytest.mark.skipif(sys.platform == "win32", reason="it cannot send Ctrl-C to one process")
def test_ctrl_c_keeps_what_was_found(tmp_path):
    words = [*COMMAND, "--trials", "100000", "--out", tmp_path / "best.toml"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "complete" in line)
        process.send_signal(signal.SIGINT)
        best = json.loads(process.communicate(timeout=20)[0])["best"]
    assert process.returncode == 130
    assert read_preset(tmp_path / "best.toml").training.learning_rate == best["settings"]["learning_rate"]


def test_a_fair_test_matches_separate_runs_of_the_same_seeds():
    xor = read_preset("xor")
    *_, (slow, usual) = FairTest(xor, FACTORS["learning_rate"], [0.001, 0.1], seeds=10).run(never)
    truth = [[0, 0], [0, 1], [1, 0], [1, 1]]
    models = [playground.train(xor, seed=xor.training.seed + offset) for offset in range(10)]
    shares = [np.mean(np.array(model.predict(truth)) == list("0110")) for model in models]
    assert usual.scores == shares and usual.quartiles[2] == np.median(shares)
    assert slow.solved < usual.solved == shares.count(1) < 10


def test_a_stopped_fair_test_has_tried_every_value_equally():
    seen = []
    for summaries in FairTest(read_preset("iris"), FACTORS["units"], [2, 50, 9], 500, folds=2).run(lambda: bool(seen)):
        seen.append({len(summary.outcomes) for summary in summaries})
    assert 0 < len(seen) < 500 and seen == [{count + 1} for count in range(len(seen))]


@pytest.mark.parametrize("preset", ["xor", "iris", "mnist-cnn", "mnist-quick"])
def test_every_factor_suggests_different_experiments(preset):
    experiment = read_preset(preset)
    for factor in factors_of(experiment, pictures=preset.startswith("mnist")):
        values = factor.suggestions(experiment)
        assert len({factor.applied_to(experiment, value) for value in values}) == len(values) > 1


def test_a_normal_start_means_a_spread_of_one_in_every_layer():
    changed = FACTORS["init"].applied_to(read_preset("mnist-cnn"), "normal")
    weighted = [layer for layer in (*changed.layers, changed.output) if hasattr(layer, "init")]
    assert [(layer.init, layer.init_scale) for layer in weighted] == [("normal", 1)] * 3
