"""A saved model resumes on its data as that is read today, so data must be read as the first release read it.

The figures here were given by that release. Never update them.
"""

import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

import playground
from playground.data import load_dataset
from playground.experiment import Data

PATTERNS = np.random.RandomState(0).randint(256, size=(24, 5, 5, 4)).astype(np.uint8)


def parts_of(dataset):
    return dataset.train, dataset.validation, dataset.test


def test_a_model_finds_its_table_unchanged_and_its_rows_where_they_were():
    dataset = playground.start(Path(__file__).parents[1] / "core" / "format1" / "table.safetensors").dataset
    assert "changed" not in [note.kind for note in dataset.notes]
    assert dataset.test.rows.tolist() == [47, 18, 56, 13, 37, 23]


@pytest.mark.parametrize(("target", "split", "moment"), [("kind", 3419718132, 60.783), ("price", 2423570934, 39.2175)])
def test_a_large_table_is_split_and_encoded_as_it_was(tmp_path, target, split, moment):
    rows = np.random.RandomState(1).randint(1, 10_000, (25_000, 3)).tolist()
    lines = [f'{a / 8 if a % 9 else "NA"},"${b * 1.25:,.2f}",soil {c % 7},kind {(a + c) % 3}\n' for a, b, c in rows]
    (path := tmp_path / "sales.csv").write_text("size,price,soil,kind\n" + "".join(lines))
    dataset = load_dataset(Data(source=str(path), target=target))
    assert zlib.crc32(np.concatenate([part.rows for part in parts_of(dataset)]).astype("<i8")) == split
    inputs = np.column_stack([dataset.train.inputs, dataset.train.targets])
    assert (inputs * np.cos(np.arange(inputs.size)).reshape(inputs.shape)).sum() == pytest.approx(moment, abs=1e-3)


@pytest.mark.parametrize("suffix", ["jpg", "png"])
@pytest.mark.parametrize(("size", "side"), [((20, 20), 20), ((400, 300), 32)])
def test_a_folder_gives_the_same_pixels_and_split(tmp_path, suffix, size, side):
    for number, pattern in enumerate(PATTERNS):
        (folder := tmp_path / "bA"[number % 2] / ["", "1", "1 b"][number % 3]).mkdir(parents=True, exist_ok=True)
        (turn := Image.Exif())[0x0112] = 1 + number % 8
        picture = Image.fromarray(pattern).resize(size).convert("RGB" if suffix == "jpg" or number % 5 else "RGBA")
        picture.save(folder / f"{number}.{suffix}", exif=turn, compress_level=1)

    def pixels(path):
        with Image.open(path) as file:
            file.draft(None, (2 * side, 2 * side))
            picture = ImageOps.exif_transpose(file).convert("RGBA")
        on_paper = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
        return on_paper.resize((side, side), Image.Resampling.BILINEAR).tobytes()

    expected = list(map(pixels, sorted(tmp_path.rglob(f"*.{suffix}"))))
    parts = parts_of(load_dataset(Data(source=str(tmp_path))))
    assert [part.rows.tolist() for part in parts[1:]] == [[20, 1, 13, 8], [11, 10, 22, 14]]
    for part in parts:
        assert list(map(bytes, part.inputs)) == [expected[row] for row in part.rows]
