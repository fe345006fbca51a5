"""IDX, the format that MNIST comes in: a short header, then a byte for each pixel or label."""

import math
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from playground.data.content import opened
from playground.errors import InputError

_NAME = re.compile(r"idx\d|ubyte|\.idx(\.gz)?$", re.IGNORECASE)
_BYTES = b"\0\0\x08"


def is_idx(path: Path) -> bool:
    return bool(_NAME.search(path.name)) and path.suffix.lower() not in (".csv", ".txt") and not path.is_dir()


def read_idx(path: Path) -> NDArray[np.uint8]:
    with opened(path) as file:
        content = file.read()
    if not content.startswith(_BYTES) or len(content) < 4 or len(content) < (start := 4 + 4 * content[3]):
        raise InputError(f"{path.name} is not an IDX file of bytes.")
    shape = np.frombuffer(content[4:start], ">u4").tolist()
    if len(shape) not in (1, 3, 4) or shape[3:] not in ([], [1], [3]) or not all(shape):
        raise InputError(f"{path.name} holds neither pictures nor labels: its shape is {shape}.")
    if (size := len(content) - start) != math.prod(shape):
        raise InputError(f"{path.name} is damaged: it should hold {math.prod(shape):,} values, but holds {size:,}.")
    return np.frombuffer(content, np.uint8, offset=start).reshape(shape)


def read_idx_pictures(path: Path) -> NDArray[np.uint8]:
    pixels = read_idx(path)
    if pixels.ndim == 1:
        raise InputError(f"{path.name} holds labels, not pictures.")
    return pixels.reshape(*pixels.shape[:3], -1)


def read_idx_pair(pictures: Path, labels: Path) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    pixels, names = read_idx_pictures(pictures), read_idx(labels)
    if names.shape != pixels.shape[:1]:
        raise InputError(
            f"{pictures.name} holds {len(pixels):,} pictures, but {labels.name} has {names.size:,} labels."
        )
    return pixels, names


def idx_pairs(source: Path) -> list[tuple[Path, Path]]:
    """The files of pictures and labels that belong with this file or folder: to train on, then any to test on."""
    folder = source if source.is_dir() else source.parent
    files = {_role(path): path for path in sorted(folder.glob("*"), reverse=True) if is_idx(path)}
    if source.is_dir():
        sets = sorted((name for name, _ in files), key=lambda name: ("train" not in name, name))
        if not sets:
            return []
        name = sets[0]
    else:
        files[_role(source)] = source
        name = _role(source)[0]
    for kind in ("images", "labels"):
        if (name, kind) not in files:
            raise InputError(
                f"IDX files come in pairs, such as train-images-idx3-ubyte and train-labels-idx1-ubyte, "
                f"but {source.name} lacks its {kind}."
            )
    tests = [name.replace("train", word) for word in ("t10k", "test") if "train" in name]
    whole = [name for name in (name, *tests) if (name, "images") in files and (name, "labels") in files]
    return [(files[name, "images"], files[name, "labels"]) for name in whole[:2]]


def _role(path: Path) -> tuple[str, str]:
    """The set that a file belongs to, and what it holds."""
    name = path.name.lower()
    kind = "labels" if "label" in name or "idx1" in name else "images"
    return re.sub(r"images?|labels?|idx\d?|ubyte|\.gz$|[\W_]", "", name), kind
