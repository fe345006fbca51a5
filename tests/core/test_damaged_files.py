"""Good files, damaged at random: each either still works or gets a message that names it."""

import gzip
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import playground
from playground.storage import ASSETS, PRESETS

ROUNDS = 80
TYPED = [
    b'"',
    b"=",
    b"[",
    b"]",
    b"{",
    b",",
    b";",
    b"\n",
    b"-",
    b"0",
    b"9" * 12,
    b"1e99",
    b"nan",
    b"\0",
    b"\xff",
    b"true",
]


def damaged(content, chance, within):
    """Cut short, or with something lost, typed in, typed over or repeated."""
    at, length = chance.randrange(min(within, len(content))), chance.choice([1, 1, 2, 5, 40])
    before, after, typed = content[:at], content[at:], chance.choice(TYPED)
    return chance.choice(
        [
            before,
            before + after[length:],
            before + typed + after,
            before + typed + after[len(typed) :],
            before + chance.randbytes(length) + after[length:],
            before + after[:length] + after,
            before + re.sub(rb"\d", b"%d" % chance.randrange(10), after, count=1),
        ]
    )


def idx(array):
    return b"\0\0\x08" + bytes([array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.astype(np.uint8).tobytes()


def good_files(folder):
    """For each kind: the file, how much of its start has structure, and a command that reads it."""
    pixels = np.random.default_rng(0).integers(256, size=(30, 8, 8), dtype=np.uint8)
    (folder / "train-labels-idx1-ubyte").write_bytes(idx(np.arange(30) % 3))
    (folder / "train-images-idx3-ubyte").write_bytes(idx(pixels))
    (folder / "lesson.toml").write_text((PRESETS / "iris.toml").read_text("utf-8"), "utf-8")
    (folder / "table.csv").write_bytes(b"".join((ASSETS / "penguins.csv").read_bytes().splitlines(True)[::9]))
    (folder / "packed.csv.gz").write_bytes(gzip.compress((folder / "table.csv").read_bytes(), mtime=0))
    playground.train(folder / "table.csv", epochs=1).save(folder / "model.safetensors")
    for name in ("digit.png", "digit.jpg"):
        Image.fromarray(pixels[0]).resize((40, 40)).save(folder / name)
    train, header = (
        ["train", "{}", "--epochs", "2"],
        int.from_bytes((folder / "model.safetensors").read_bytes()[:8], "little"),
    )
    return {
        "preset": ("lesson.toml", 10**6, train),
        "model": ("model.safetensors", header, ["predict", "{}", folder / "table.csv"]),
        "resumed model": ("model.safetensors", header, train),
        "table": ("table.csv", 10**6, train),
        "zipped table": ("packed.csv.gz", 10**6, train),
        "new rows": ("table.csv", 300, ["predict", folder / "model.safetensors", "{}"]),
        "idx": ("train-images-idx3-ubyte", 20, train),
        "png": ("digit.png", 200, ["predict", "digits", "{}"]),
        "jpeg": ("digit.jpg", 700, ["predict", "digits", "{}"]),
    }


@pytest.mark.parametrize(
    "kind", ["preset", "model", "resumed model", "table", "zipped table", "new rows", "idx", "png", "jpeg"]
)
def test_a_damaged_file_works_or_is_named(kind, command, tmp_path):
    name, within, words = good_files(tmp_path)[kind]
    path, chance, statuses = tmp_path / name, random.Random(kind), set()
    words, content = [path if word == "{}" else word for word in words], path.read_bytes()
    assert command(*words, "--json")[0] == 0
    for version in [b"", b"\x89PNG\r\n\x1a\n" + bytes(99), *(damaged(content, chance, within) for _ in range(ROUNDS))]:
        path.write_bytes(version)
        status, _, errors = command(*words, "--json")
        statuses.add(status)
        assert status != 2 or any(word.name in errors for word in words if isinstance(word, Path)), errors
    assert 2 in statuses


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize(
    ("layers", "cause"),
    [
        ('{ type = "dense", units = 16000 },' * 50, "parameters; the limit is"),
        ('{ type = "dense", units = 1_000_000_000 }', "units must be"),
        ('{ type = "dense" },' * 5000, "at most 100"),
        (
            '{ type = "conv", filters = 2000, kernel = 1 },' * 2 + '{ type = "conv", kernel = 200, filters = 1 }',
            "the limit is",
        ),
    ],
    ids=["parameters", "units", "layers", "values"],
)
def test_past_a_limit_nothing_is_allocated(tmp_path, layers, cause):
    (tmp_path / "huge.toml").write_text(f'format = 1\nlayers = [{layers}]\ndata.source = "mnist"')
    script = f"ulimit -v 2000000; exec {sys.executable} -m playground train huge.toml"
    result = subprocess.run(["sh", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 2 and cause in result.stderr
