"""Labelled pictures, from IDX files or a folder for each class."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from playground.data.content import Recent
from playground.data.images.idx import idx_pairs, is_idx, read_idx_pair
from playground.data.images.pictures import (
    Pixels,
    entries_in,
    fitted,
    open_picture,
    pictures_in,
    read_pictures,
    resized,
    room_for,
)
from playground.data.notes import Note, counted
from playground.data.progress import Progress
from playground.data.splitting import TEST, TRAIN, VALIDATION
from playground.data.tables.column import Column
from playground.data.tables.roles import MAX_CLASSES
from playground.errors import InputError
from playground.experiment import Data, Shape

_PARTS = {"train": TRAIN, "training": TRAIN, "val": VALIDATION, "valid": VALIDATION, "validation": VALIDATION}
_PARTS |= {"test": TEST, "testing": TEST}
_LARGEST_KEPT, _USUAL_SIDE = 64, 32


@dataclass(frozen=True, eq=False)
class Album:
    pixels: Pixels
    labels: Column
    parts: NDArray[np.int8]  # where the files themselves put each picture
    notes: tuple[Note, ...] = ()


_recent: Recent[Album] = Recent(2, is_large=lambda album: album.pixels.nbytes > 20_000_000)


def is_album(path: Path) -> bool:
    return path.is_dir() or is_idx(path)


def read_album(path: Path, data: Data, progress: Progress) -> Album:
    choices = (data.image_size, data.image_mode)
    if pairs := idx_pairs(path):
        return _recent.get([file for pair in pairs for file in pair], choices, lambda: _read_idx(pairs, data, progress))
    files = labelled_files(path)
    return _recent.get(files, (path, choices), lambda: _read_files(files, data, progress))


def chosen_shape(own: Shape, data: Data) -> Shape:
    """The shape that pictures are brought to: their own if they are small, unless the user chose."""
    sides = own[:2] if max(own[:2]) <= _LARGEST_KEPT else (_USUAL_SIDE, _USUAL_SIDE)
    channels = {"auto": own[2], "grey": 1, "colour": 3}[data.image_mode]
    return (*(sides if data.image_size == "auto" else (data.image_size, data.image_size)), channels)


def _read_idx(pairs: list[tuple[Path, Path]], data: Data, progress: Progress) -> Album:
    pixels, labels = zip(*(read_idx_pair(*pair) for pair in pairs), strict=True)
    shape = chosen_shape(pixels[0].shape[1:], data)
    room_for(sum(map(len, pixels)), shape)
    parts = np.array([TRAIN, TEST][: len(pairs)], np.int8).repeat([len(some) for some in labels])
    joined = np.concatenate([resized(some, shape, progress) for some in pixels])
    return Album(joined, Column("label", np.concatenate(labels)), parts)


def labelled_files(folder: Path) -> dict[str, tuple[str, int]]:
    """Each picture's class and part. The classes' folders may sit within folders named train, validation and test."""
    inner = _folders_in(folder)
    if len(inner) == 1 and _folders_in(inner[0]):  # as an archive unpacks
        return labelled_files(inner[0])
    parts = {path: _PARTS.get(path.name.lower().removeprefix("seg_").removesuffix("_set")) for path in inner}
    if not any(part == TRAIN and _folders_in(path) for path, part in parts.items()):
        parts = {folder: TRAIN}
    files: dict[str, tuple[str, int]] = {}
    for path, part in parts.items():
        if part is not None:
            for class_folder in _folders_in(path):
                files |= dict.fromkeys(pictures_in(class_folder, len(files)), (class_folder.name, part))
    if not files:
        raise InputError(f"{folder.name} needs a subfolder for each class, with that class's pictures in it.")
    if (classes := len({label for label, _ in files.values()})) > MAX_CLASSES:
        raise InputError(f"{folder.name} has {classes:,} subfolders; the limit for classes is {MAX_CLASSES:,}.")
    return files


def _folders_in(folder: Path) -> list[Path]:
    return [Path(entry) for entry in entries_in(folder) if entry.is_dir()]


def _read_files(files: dict[str, tuple[str, int]], data: Data, progress: Progress) -> Album:
    shape = chosen_shape(_own_shape(list(files)), data)
    pixels, faults = read_pictures(
        list(files), shape, lambda path: fitted(open_picture(path, 2 * max(shape)), shape), progress
    )
    if not len(pixels):
        raise faults[0]
    notes = (
        (Note("unreadable", f"Left out {counted(len(faults), 'file')}. {faults[min(faults)]}", True),) if faults else ()
    )
    labels, parts = zip(*(each for place, each in enumerate(files.values()) if place not in faults), strict=True)
    return Album(pixels, Column.of("label", labels, verbatim=True), np.array(parts, np.int8), notes)


def _own_shape(files: list[str]) -> Shape:
    """The size that a spread of the pictures share, if any; in colour if any of them has some."""
    sizes, channels = set(), 1
    for file in files[:: 1 + len(files) // 60]:
        with suppress(InputError):
            pixels = np.atleast_3d(np.asarray(open_picture(Path(file), 2 * _LARGEST_KEPT)))
            sizes.add(pixels.shape[:2])
            channels = 3 if np.ptp(pixels.transpose(2, 0, 1).copy(), axis=0).max() > 8 else channels
            if channels == 3 and (len(sizes) > 1 or max(pixels.shape) > _LARGEST_KEPT):
                break  # the rest can change nothing
    return (*(sizes.pop() if len(sizes) == 1 else (_USUAL_SIDE, _USUAL_SIDE)), channels)
