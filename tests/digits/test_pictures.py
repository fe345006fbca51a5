"""Digits in sketches and photographs."""

import json

import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks.digit_samples import PICTURES
from playground.cli import main
from playground.files.predictions import predict_file
from playground.reader import read, read_picture


@pytest.mark.parametrize("make", PICTURES)
def test_each_kind_of_picture_is_read_alike_by_the_command_and_the_window(tmp_path, digits, drawn, make):
    random = np.random.default_rng(0)
    for digit, strokes in drawn.items():
        path = make(strokes, random, tmp_path / digit)
        reading = read(digits, read_picture(path))
        assert reading.answer == digit
        assert reading.probabilities.tolist() == predict_file(digits, path).answers[0].tolist()


def test_a_pasted_picture_with_transparency(digits, drawn):
    picture = Image.new("RGBA", (150, 150))
    ImageDraw.Draw(picture).line(drawn["3"][0], "black", 4)
    assert read(digits, read_picture(picture)).answer == "3"


def test_a_sheet_on_a_table_and_a_frame_round_a_canvas_are_not_ink(digits, drawn):
    for surround, sheet in [(30, (200, 150, 400, 370)), (30, (20, 20, 580, 480)), (200, (3, 3, 596, 496))]:
        picture = Image.new("L", (600, 500), surround)
        ImageDraw.Draw(picture).rectangle(sheet, 255)
        ImageDraw.Draw(picture).line([(x + 250, y + 190) for x, y in drawn["3"][0]], 0, 5)
        assert read(digits, read_picture(picture)).answer == "3"


@pytest.mark.parametrize("scale", [1, 10])
def test_mnist_is_read_as_well_from_pictures(digits, mnist, scale):
    count = 1000 // scale**2 + 20
    pictures = [
        Image.fromarray(255 - row.reshape(28, 28)).resize((28 * scale,) * 2) for row in mnist.test.inputs[:count]
    ]
    answers = [int(read(digits, read_picture(picture)).answer) for picture in pictures]
    assert (answers != digits.answers(mnist.test.inputs[:count]).argmax(axis=1)).sum() <= 1


@pytest.mark.parametrize("size", [(1, 1), (1, 900), (900, 2), (3, 3), (70, 65)])
def test_pictures_of_any_size(digits, size):
    assert read(digits, read_picture(Image.new("L", size, 200))) is None
    grain = Image.fromarray(np.random.default_rng(0).integers(0, 256, size, np.uint8))
    reading = read(digits, read_picture(grain))
    assert reading is None or reading.probabilities.sum() == pytest.approx(1)


def test_the_command_is_unsure_of_a_blot_and_of_a_blank_page(tmp_path, capsys, drawn):
    pictures = {name: Image.new("L", (200, 200), 255) for name in ("blank", "blot", "large-blot", "seven")}
    ImageDraw.Draw(pictures["blot"]).ellipse((60, 60, 110, 120), 0)
    ImageDraw.Draw(pictures["large-blot"]).ellipse((20, 30, 180, 170), 0)
    ImageDraw.Draw(pictures["seven"]).line(drawn["7"][0], 0, 6)
    for name, picture in pictures.items():
        picture.save(tmp_path / f"{name}.png")
    assert main(["predict", "digits", str(tmp_path), "--json"]) == 0
    assert [row["unsure"] for row in json.loads(capsys.readouterr().out)] == [True, True, True, False]
    assert main(["predict", "digits", str(tmp_path)]) == 0
    assert [line.endswith("unsure") for line in capsys.readouterr().out.splitlines()] == [True, True, True, False]
