import hashlib

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

import playground
from playground.data import load_dataset, load_folds
from playground.data.planes import painting
from playground.data.planes.plane import PLANES
from playground.data.starter import plane_experiment
from playground.errors import InputError
from playground.experiment import Data, Experiment
from playground.experiment.data import PATTERNED
from playground.files.presets import read_preset, write_preset

WITH_CLASSES = [name for name in PATTERNED if PLANES[name].has_classes]
EVERY_FEATURE = ["x1", "x2", "x1^2", "x2^2", "x1*x2", "sin(x1)", "sin(x2)"]


def parts(data):
    """The name of each point's part, by its place."""
    dataset = load_dataset(data)
    named = {name: part for name in ("train", "validation", "test") if (part := getattr(dataset, name))}
    return {
        (*row, target): name
        for name, part in named.items()
        for row, target in zip(part.plain.tolist(), part.targets, strict=True)
    }


def test_the_points_are_the_same_on_every_machine():
    assert list(PATTERNED) == [name for name, plane in PLANES.items() if plane.pattern]
    digest = hashlib.sha256()
    for name in PATTERNED:
        part = load_dataset(Data(source=name, classes=3)).train
        digest.update(part.inputs.astype("<f4").tobytes() + part.targets.astype("<f4").tobytes())
    assert digest.hexdigest()[:16] == "feffb9fb319656e8"


@pytest.mark.parametrize("classes", [2, 3, 6])
@pytest.mark.parametrize("name", WITH_CLASSES)
def test_classes_are_even_and_apart_until_noise_mixes_them(name, classes):
    def nearest_neighbour(noise):
        dataset = load_dataset(Data(source=name, classes=classes, noise=noise, samples=3000))
        assert np.bincount(dataset.test.targets.astype(int)) == pytest.approx([450 / classes] * classes, abs=3)
        fitted = KNeighborsClassifier(1).fit(dataset.train.inputs, dataset.train.targets)
        return fitted.score(dataset.test.inputs, dataset.test.targets)

    assert nearest_neighbour(0) > 0.97 and nearest_neighbour(1) < 0.92


def test_two_classes_of_quadrants_are_xor_and_the_curve_is_its_formula():
    part = load_dataset(Data(source="quadrants", noise=0)).train
    assert np.array_equal(part.inputs.prod(axis=1) < 0, part.targets == 1)
    part = load_dataset(Data(source="curve", noise=0.2, samples=5000)).train
    x = part.inputs[:, 0]
    assert np.std(part.targets - 2.5 * np.sin(x) - 0.4 * x) == pytest.approx(0.5, rel=0.05)


def test_only_the_sample_seed_moves_points():
    data = Data(source="moons")
    assert not parts(data).keys() & parts(data.replace(sample_seed=1)).keys()
    assert parts(data).keys() == parts(data.replace(split_seed=1)).keys() and parts(data) != parts(
        data.replace(split_seed=1)
    )
    assert parts(data).items() <= parts(data.replace(samples=900)).items()
    wider = parts(data.replace(validation=0.4))
    assert all(wider[point] == "test" for point, part in parts(data).items() if part == "test")


@pytest.mark.parametrize(("name", "target"), [("circles", "B"), ("surface", 4.0), ("curve", None)])
def test_painting_and_erasing_move_no_other_point(name, target):
    random, data = np.random.default_rng(0), Data(source=name)
    for _ in range(5):
        more = painting.painted(data, random.uniform(-5, 5, (60, 2)), target)
        before, after = parts(data), parts(more)
        assert before.items() <= after.items() and len(after) == len(before) + 60
        assert {after[point] for point in after.keys() - before.keys()} == {"train", "validation"}
        centre = random.uniform(-3, 3, (1, 2))
        data = painting.erased(more, centre, np.array([1.5, 1.5]))
        assert parts(data) == {point: part for point, part in after.items() if np.hypot(*(point[:2] - centre[0])) > 1.5}


def test_a_single_click_always_trains():
    data = Data(source="blank")
    for place in np.random.default_rng(0).uniform(-5, 5, (50, 2)):
        data = painting.painted(data, [painting.training_place(data, place)], "A")
        assert data.painted[-1][:2] == pytest.approx(place, abs=0.02)
    assert set(parts(data).values()) == {"train"} and load_dataset(data).encoding.classes == ("A", "B")


def test_presets_and_models_keep_the_points_and_the_features(tmp_path):
    data = Data(source="circles", features=EVERY_FEATURE, painted=[[1, -2.5, "B"], [0.25, 3, "A"]], erased=[0, 7])
    experiment = plane_experiment(data).with_training(epochs=5)
    write_preset(experiment, tmp_path / "mine.toml")
    assert read_preset(tmp_path / "mine.toml") == experiment
    playground.train(experiment).save(tmp_path / "mine.safetensors")
    model = playground.load(tmp_path / "mine.safetensors")
    a, b = 1.5, -2.0
    by_hand = np.array([[a, b, a * a, b * b, a * b, np.sin(a), np.sin(b)]], np.float32)
    assert model.experiment.data == data
    np.testing.assert_allclose(model.probabilities([[a, b]]), model.answers(by_hand), rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "features"), [("circles", ["x1²", "X2^2"]), ("quadrants", ["x1 × x2"]), ("xor", "x1x2")]
)
def test_the_right_features_need_no_hidden_layer(name, features):
    features = ["x1", "x2", features] if name == "xor" else features
    data = Data(source=name, noise=0, features=features)
    model = playground.train(Experiment(data=data).with_training(learning_rate=0.1, epochs=200))
    part = load_dataset(data).train
    assert model.predict(part.plain) == [model.classes[int(target)] for target in part.targets]


def test_folds_have_the_features_and_no_test_row():
    data = Data(source="moons", features=["x1^2"])
    test = set(load_dataset(data).test.rows)
    for fold in load_folds(data, 3):
        assert fold.train.inputs.shape[1] == 1 and not test & {*fold.train.rows, *fold.validation.rows}


def test_points_of_a_class_that_is_switched_off_wait_for_it():
    data = Data(source="blobs", painted=[[0, 0, "C"]])
    assert "1 painted point" in load_dataset(data).notes[0].message
    assert (len(parts(data)), len(parts(data.replace(classes=3)))) == (500, 501)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"source": "blank"}, "no points to train on"),
        ({"source": "iris", "features": ["x1^2"]}, "needs data with one or two numbers"),
        ({"source": "curve", "features": ["x1*x2"]}, "needs data with two numbers"),
        ({"source": "moons", "features": ["cos(x1)"]}, "is not a feature"),
        ({"source": "moons", "classes": 7}, "from 2 to 6"),
        ({"source": "moons", "painted": [[1, 2, "Z"]]}, "a point is"),
        ({"source": "moons", "painted": [[1, float("nan"), "A"]]}, "a point is"),
        ({"source": "moons", "painted": [[1, 2]]}, r"point 1 must be \[x1, x2, class\]"),
        ({"source": "iris", "painted": [[1, 2, "A"]]}, "Only the generated sets"),
        ({"source": "moons", "validation": 0.5, "test": 0.5}, "no rows to train on"),
    ],
)
def test_what_cannot_work_is_explained(fields, message):
    with pytest.raises(InputError, match=message):
        load_dataset(Data.parse(fields))
