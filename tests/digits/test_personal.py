"""The personal set, and fine-tuning on it."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw

import playground
from playground.errors import InputError
from playground.experiment import Experiment
from playground.reader import PersonalSet, fine_tune, read, read_picture, score


@pytest.fixture
def personal(tmp_path):
    return PersonalSet(tmp_path / "drawings")


@pytest.fixture(scope="module")
def quick():
    layers = [{"type": "dense", "units": 64}]
    return playground.train(Experiment.parse({"data": {"source": "mnist"}, "layers": layers}), epochs=1)


def test_strokes_and_pictures_survive_a_restart(personal, digits, drawn):
    assert personal.load() == ([], [])
    picture = Image.new("L", (150, 150))
    ImageDraw.Draw(picture).line(drawn["3"][0], 255, 4)
    drawings = [drawn["7"], read_picture(picture), drawn["4"], drawn["1"]]
    for drawing, label in zip(drawings, ["7", "3", "9", "cat"], strict=True):
        personal.add(drawing, label)
    examples, faults = PersonalSet(personal.folder).load()
    assert ([example.label for example in examples], faults) == (["7", "3", "9", "cat"], [])
    for example, drawing in zip(examples, drawings, strict=True):
        assert (read(digits, example.drawing).inputs == read(digits, drawing).inputs).all()
    assert (score(digits, examples), score(digits, examples[3:])) == (2 / 3, None)
    personal.remove(examples[2])
    personal.remove(examples[2])
    assert score(digits, personal.load()[0]) == 1


def test_two_windows_lose_none_of_each_others_drawings(personal, drawn):
    with ThreadPoolExecutor(2) as windows:
        list(windows.map(lambda n: PersonalSet(personal.folder).add(drawn["1"], str(n)), range(20)))
    assert sorted(int(example.label) for example in personal.load()[0]) == list(range(20))


def test_a_file_that_cannot_be_read_is_named_and_kept(personal):
    personal.folder.mkdir()
    good = {"format": 1, "label": "1", "strokes": [[[0, 0], [0, 9]]]}
    files = {"a": good, "b": good | {"format": 2}, "c": [], "d": good | {"strokes": 3}, "e": {"format": 1}}
    for name, content in files.items():
        (personal.folder / f"{name}.json").write_text(json.dumps(content))
    examples, faults = personal.load()
    assert (len(examples), [fault[:6] for fault in faults]) == (1, ["b.json", "c.json", "d.json", "e.json"])
    assert "newer Playground" in faults[0]
    assert len(list(personal.folder.iterdir())) == 5


def test_what_cannot_be_kept_says_why(personal, drawn):
    for nothing in ([], read_picture(Image.new("L", (9, 9)))):
        with pytest.raises(InputError, match="empty"):
            personal.add(nothing, "1")
    personal.folder.write_text("in the way")
    with pytest.raises(InputError, match="Could not save"):
        personal.add(drawn["1"], "1")


def test_fine_tuning_teaches_a_copy_a_new_shape_and_keeps_mnist(tmp_path, personal, quick, mnist):
    random, shares, weights = np.random.default_rng(0), [], {name: a.copy() for name, a in quick.weights.items()}
    cross = np.array([[(0, 50), (100, 50)], [(50, 0), (50, 100)]])
    examples = [personal.add(cross + random.normal(0, 4, cross.shape), "0") for _ in range(9)]
    tuned = fine_tune(quick, examples, shares.append)
    assert (tuned.personal.before, tuned.personal.after, tuned.unseen.before, tuned.unseen.after) == (0, 1, 0, 1)
    assert tuned.mnist.after > tuned.mnist.before - 0.01
    assert shares == sorted(shares) and 0.9 < shares[-1] <= 1
    assert all((quick.weights[name] == weights[name]).all() for name in weights)
    tuned.model.save(tmp_path / "tuned.safetensors")
    saved = playground.load(tmp_path / "tuned.safetensors")
    assert (
        np.mean(saved.answers(mnist.validation.inputs).argmax(axis=1) == mnist.validation.targets) == tuned.mnist.after
    )
    assert "fine-tuned on 9 personal drawings" in saved.experiment.description


def test_fine_tuning_can_be_cancelled_and_needs_digits(personal, quick, drawn):
    def cancel(share):
        if share > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        fine_tune(quick, [personal.add(drawn["7"], "7")], cancel)
    with pytest.raises(InputError, match="no drawings"):
        fine_tune(quick, [personal.add(drawn["7"], "cat")])


def test_paths_may_be_text_and_labels_numbers(tmp_path, drawn):
    picture = Image.new("L", (150, 150))
    ImageDraw.Draw(picture).line(drawn["7"][0], 255, 4)
    picture.save(tmp_path / "seven.png")
    PersonalSet(str(tmp_path)).add(read_picture(str(tmp_path / "seven.png")), np.int64(7))
    assert [example.label for example in PersonalSet(tmp_path).load()[0]] == ["7"]
