"""Predicting a file of new rows, and saving files for others."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import playground
from playground.cli import main
from playground.data import load_dataset
from playground.errors import InputError
from playground.experiment import Data, Experiment
from playground.files.handout import write_with_data
from playground.files.predictions import predict_file, write_predictions
from playground.files.presets import read_preset

TRAINING = "id,size,soil,depth,kind\n" + "".join(
    f"{n},{n % 10 + 0.5},{['clay', 'sand'][n % 3 == 0]},{n % 7},{['=low', 'high'][n % 10 > 4]}\n" for n in range(100)
)
NEW = [[1.5, "clay", 2], [8.5, "sand", None]]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    (path := tmp_path_factory.mktemp("model") / "trees.csv").write_text(TRAINING)
    return playground.train(path)


@pytest.mark.parametrize(
    "text",
    [
        "size,soil,depth\n1.5,clay,2\n8.5,sand,\n",
        "Depth;extra;SOIL ;size\n2;a;Clay;1,5\n?;b; sand;8,5\n",
        "New trees\nid,size,soil,depth,kind\n7,1.5,clay,2,\n8,8.5,sand,NA,high\n",
        "1.5,clay,2\n8.5,sand,\n",
        "1.5,clay,2,\n8.5,sand,,\n",
        "7,1.5,clay,2,high\n8,8.5,sand,,high\n",
    ],
)
def test_columns_match_by_name_or_else_by_position(model, saved, text):
    predictions = predict_file(model, Path(saved(text)))
    assert predictions.answers.tolist() == model.probabilities(NEW).tolist()
    assert [predictions.prediction(row) for row in range(2)] == ["=low", "high"]


@pytest.mark.parametrize("text", ["8.5,sand,", "size,soil,depth\n8.5,sand,\n"])
def test_a_single_row(model, saved, text):
    assert predict_file(model, Path(saved(text))).answers.tolist() == model.probabilities(NEW[1]).tolist()


def test_every_row_gets_an_answer_and_gaps_are_counted(model, saved):
    predictions = predict_file(model, Path(saved("size,soil,depth\n?,?,?\nbig,peat,\n2,peat,1\n2,clay,1\n")))
    notes = [note.message for note in predictions.new_rows.notes]
    assert len(predictions) == 4
    for expected in ('"depth" is missing in 2 rows', 'in 2 rows, starting with "peat" on line 3', '"big" on line 3'):
        assert any(expected in note for note in notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [("size,depth\n1,2\n", 'no column "soil"'), ("1,2\n3,4\n", "needs 3 values"), ("size,soil,depth\n", "no rows")],
)
def test_a_file_that_does_not_fit(model, saved, text, message):
    with pytest.raises(InputError, match=message):
        predict_file(model, Path(saved(text)))


def test_saved_predictions_keep_the_rows_and_hold_no_formulas(model, saved, tmp_path):
    source = Path(saved("@id,size,soil,depth\n007,-1.5,clay,2\n=1+1,8.5,sand,3\n"))
    predictions = predict_file(model, source)
    write_predictions([predictions], tmp_path / "out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert header == ["'@id", "size", "soil", "depth", "prediction", "P(=low)", "P(high)"]
    assert [row[:5] for row in rows] == [["007", "-1.5", "clay", "2", "'=low"], ["'=1+1", "8.5", "sand", "3", "high"]]
    assert [float(row[6]) for row in rows] == pytest.approx(predictions.answers[:, 1], rel=1e-6)
    with pytest.raises(InputError, match="would replace"):
        write_predictions([predictions], source)


def test_the_command_answers_in_the_targets_units(saved, command, tmp_path):
    table = saved("x,y\n" + "".join(f"{n / 10},{1000 + 5 * n}\n" for n in range(100)))
    command("train", table, "--out", tmp_path / "line.safetensors")
    answers = command("predict", tmp_path / "line.safetensors", saved("x\n2\n"), saved("8\n5\n"))
    assert answers == [{"prediction": pytest.approx(y, abs=15)} for y in (1100, 1400, 1250)]


def test_the_command_lists_many_answers_in_order(model, saved, command, tmp_path, capsys):
    model.save(path := tmp_path / "trees.safetensors")
    rows = saved("1.5,clay,2\n8.5,sand,\n" * 1001)
    assert [row["prediction"] for row in command("predict", path, rows)] == ["=low", "high"] * 1001
    assert main(["predict", str(path), rows]) == 0
    assert capsys.readouterr().out.splitlines()[-1] == f"high\t{model.probabilities(NEW)[1, 1]:.1%}"


def test_json_is_ascii_so_that_any_terminal_keeps_the_names(saved, tmp_path, capsys):
    playground.train(saved(TRAINING.replace("high", "höch"))).save(path := tmp_path / "trees.safetensors")
    assert main(["predict", str(path), saved("8.5,sand,\n"), "--json"]) == 0
    printed = capsys.readouterr().out
    assert printed.isascii() and json.loads(printed)[0]["prediction"] == "höch"


def test_a_preset_saved_with_its_data_can_be_moved(saved, tmp_path):
    table = Path(saved(TRAINING))
    (folder := tmp_path / "class").mkdir()
    (folder / table.name).write_text("another table of the same name")
    for _ in range(2):
        write_with_data(Experiment(data=Data(source=str(table), target="soil")), folder / "trees.toml")
    table.unlink()
    moved = shutil.move(folder, tmp_path / "moved")
    assert load_dataset(read_preset(moved / "trees.toml").data).encoding.classes == ("clay", "sand")
    assert (moved / table.name).read_text() == "another table of the same name"
    assert len(list(moved.iterdir())) == 3
