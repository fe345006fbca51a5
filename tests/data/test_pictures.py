"""Pictures, from IDX files, tables of pixels and folders."""

import gzip
import shutil
import struct

import numpy as np
import pytest
from PIL import Image, ImageDraw

import playground
from playground.data import load_dataset, read_new_rows, read_preview
from playground.data.fingerprint import fingerprint_of
from playground.data.images import albums, pictures
from playground.errors import InputError
from playground.experiment import Data
from playground.files.presets import write_preset


def stripes(count, channels=1):
    """Noisy 12×12 pictures: class 0 has a bright row, and class 1 a bright column."""
    random = np.random.default_rng(count)
    pixels, labels = random.integers(0, 60, (count, 12, 12, channels), np.uint8), np.arange(count, dtype=np.uint8) % 2
    for picture, label in zip(pixels, labels, strict=True):
        picture.swapaxes(0, label)[random.integers(2, 10), :, 0] = 255
    return pixels, labels


def write_idx(path, array):
    content = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


def as_idx(folder, pixels, labels, part="train"):
    write_idx(folder / f"{part}-labels-idx1-ubyte.gz", labels)
    write_idx(path := folder / f"{part}-images-idx3-ubyte", pixels[..., 0] if pixels.shape[3] == 1 else pixels)
    return path


def as_table(folder, pixels, labels, label_first=True):
    columns = [labels, pixels.reshape(len(pixels), -1)]
    np.savetxt(path := folder / "pixels.csv", np.column_stack(columns if label_first else columns[::-1]), "%d", ",")
    return path


def as_table_with_label_last(folder, pixels, labels):
    return as_table(folder, pixels, labels, label_first=False)


def as_table_of_planes(folder, pixels, labels):
    return as_table(folder, pixels.transpose(0, 3, 1, 2), labels)


def as_folders(folder, pixels, labels):
    for index, (picture, label) in enumerate(zip(pixels, labels, strict=True)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture.squeeze()).save(folder / str(label) / f"{index}.png")
    return folder


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("form", [as_idx, as_table, as_table_with_label_last, as_table_of_planes, as_folders])
def test_every_form_gives_the_same_pictures(tmp_path, form, channels):
    pixels, labels = stripes(40, channels)
    data = Data(source=str(form(tmp_path, pixels, labels)), validation=0, test=0)
    dataset = load_dataset(data)
    assert (dataset.encoding.input_shape, dataset.encoding.classes) == ((12, 12, channels), ("0", "1"))
    found = dict(zip(map(bytes, dataset.train.inputs), dataset.train.targets, strict=True))
    assert found == dict(zip(map(bytes, pixels), labels, strict=True))
    assert set(
        map(bytes, read_new_rows(tmp_path if form is as_folders else tmp_path / data.source, dataset.encoding).inputs)
    ) == set(found)
    assert read_preview(data.replace(image_size=6, image_mode="grey")).image_shape == (6, 6, 1)


@pytest.mark.parametrize(("form", "channels"), [(as_idx, 1), (as_table, 1), (as_folders, 3)])
def test_a_convolutional_network_learns_each(tmp_path, command, form, channels):
    assert command("train", form(tmp_path, *stripes(120, channels)), "--epochs", 20)["test"]["accuracy"] > 0.9


@pytest.mark.parametrize("form", ["idx", "folders"])
def test_pictures_that_came_set_aside_stay_so(tmp_path, form):
    for part, count in (("train", 40), ("test", 10)):
        as_idx(tmp_path, *stripes(count), part) if form == "idx" else as_folders(tmp_path / part, *stripes(count))
    dataset = load_dataset(Data(source=str(tmp_path)))
    assert (len(dataset.train), len(dataset.validation)) == (34, 6)
    assert set(map(bytes, dataset.test.inputs)) == set(map(bytes, stripes(10)[0]))


@pytest.mark.parametrize("form", [as_idx, as_folders])
def test_a_preset_and_a_model_say_when_their_pictures_have_changed(tmp_path, form):
    (folder := tmp_path / "stripes").mkdir()
    pixels, labels = stripes(40)
    model = playground.train(form(folder, pixels, labels), epochs=1)
    model.save(tmp_path / "mine.safetensors")
    write_preset(model.experiment, tmp_path / "mine.toml")

    def changed():
        runs = (playground.start(tmp_path / name) for name in ("mine.toml", "mine.safetensors"))
        return ["changed" in [note.kind for note in run.dataset.notes] for run in runs]

    assert changed() == [False, False]
    pixels[3, 0, 0] += 1
    form(folder, pixels, labels)
    assert changed() == [True, True]


def test_a_folders_fingerprint_follows_whatever_moves_the_split_and_survives_copying(tmp_path):
    def fingerprint(folder):
        return fingerprint_of(Data(source=str(folder)))

    first = fingerprint(as_folders(tmp_path / "first", *stripes(10)))
    copy = shutil.copytree(tmp_path / "first", tmp_path / "copy", copy_function=shutil.copy)
    (copy / "0" / "Thumbs.db").write_text("?")
    assert fingerprint(copy) == first != ""
    (copy / "0" / "0.png").rename(copy / "0" / "last.png")
    renamed = fingerprint(copy)
    (copy / "0" / "last.png").rename(copy / "1" / "0.png")
    assert len({first, renamed, fingerprint(copy)}) == 3


@pytest.mark.parametrize(("module", "limit"), [(pictures, "MAX_PICTURES"), (albums, "MAX_CLASSES")])
def test_too_many_pictures_or_classes_are_refused_before_any_is_decoded(tmp_path, monkeypatch, module, limit):
    for name in "abc":
        (tmp_path / name).mkdir()
        (tmp_path / name / "broken.png").write_text("?")
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InputError, match="limit"):
        read_preview(Data(source=str(tmp_path)))


def test_a_folder_of_mixed_files(tmp_path):
    for name in ("NA", "cats", ".hidden"):
        (tmp_path / name).mkdir()
        Image.new("RGB", (90, 50), "red").save(tmp_path / name / "a.JPG")
        Image.new("RGBA", (20, 20)).save(tmp_path / name / "b.png")
        Image.new("I;16", (9, 9), 0x8000).save(tmp_path / name / "c.png")
        (tmp_path / name / "Thumbs.db").write_text("?")
    (tmp_path / "cats" / "broken.png").write_text("?")
    preview = read_preview(Data(source=str(tmp_path)))
    assert (preview.classes, preview.rows, preview.image_shape) == (("cats", "NA"), 6, (32, 32, 3))
    assert preview.album.pixels[:3, 0, 0].ravel() == pytest.approx([254, 0, 0, 255, 255, 255, 128, 128, 128], abs=2)
    assert "broken.png" in preview.notes[0].message


def test_what_cannot_be_read_is_explained(tmp_path):
    def refused(source, message):
        with pytest.raises(InputError, match=message):
            load_dataset(Data(source=str(source)))

    refused(tmp_path, "a subfolder for each class")
    path = as_idx(tmp_path, stripes(10)[0], stripes(9)[1])
    refused(path, "10 pictures, but .* 9 labels")
    path.write_bytes(path.read_bytes()[:-5])
    refused(path, "damaged")
    (tmp_path / "train-labels-idx1-ubyte.gz").unlink()
    refused(path, "lacks its labels")


def test_pictures_like_mnist_are_recognised(tmp_path):
    test = load_dataset(Data(source="mnist")).test
    digits = as_idx(tmp_path, test.inputs[:60].reshape(-1, 28, 28, 1), test.targets[:60].astype(np.uint8))
    assert load_dataset(Data(source=str(digits))).encoding.centred_ink
    assert not load_dataset(Data(source=str(as_idx(tmp_path, *stripes(60), "other")))).encoding.centred_ink


@pytest.mark.parametrize(
    ("paper", "ink"), [("white", "black"), ("black", "white"), ((0, 0, 0, 0), "navy"), ("tan", "grey")]
)
@pytest.mark.parametrize("pen", [3, 24])
def test_a_digit_is_read_wherever_and_however_it_is_drawn(tmp_path, command, paper, ink, pen):
    picture = Image.new("RGBA", (640, 400), paper)
    ImageDraw.Draw(picture).line([(60, 50), (190, 50), (110, 260)], ink, pen, "curve")
    picture.save(tmp_path / "seven.png")
    assert command("predict", "digits", tmp_path / "seven.png")[0]["prediction"] == "7"


def test_many_files_are_answered_in_the_order_given(tmp_path, command):
    test = load_dataset(Data(source="mnist")).test
    paths = [tmp_path / f"{9 - place}.png" for place in range(3)]
    for path, pixels in zip(paths, test.inputs, strict=False):
        Image.fromarray(pixels.reshape(28, 28)).save(path)
    answers = command("predict", "digits", *paths[:2], tmp_path, paths[2])
    assert "".join(answer["prediction"] for answer in answers) == "72" + "127" + "1"


def test_a_picture_from_mnist_keeps_its_pixels(tmp_path):
    mnist = load_dataset(Data(source="mnist"))
    Image.fromarray(255 - mnist.test.inputs[0].reshape(28, 28)).save(tmp_path / "inverted.png")
    assert read_new_rows(tmp_path / "inverted.png", mnist.encoding).inputs[0].tolist() == mnist.test.inputs[0].tolist()


def test_links_that_lead_nowhere_are_passed_over(tmp_path):
    folder = as_folders(tmp_path / "stripes", *stripes(10))
    for link in (folder / "loop", folder / "0" / "loop.png"):
        link.symlink_to(link.name)
    assert read_preview(Data(source=str(folder))).rows == 10
