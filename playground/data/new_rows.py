"""Reading a file of new rows or pictures for a trained model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from playground.data.digits.handwriting import WORKING_SIDE, as_centred_ink
from playground.data.encoding import Encoding, Inputs, Number
from playground.data.images.idx import is_idx, read_idx_pictures
from playground.data.images.pictures import (
    fitted,
    is_picture,
    open_picture,
    pictures_in,
    pixels_of,
    read_pictures,
    resized,
)
from playground.data.notes import Note, counted, listed
from playground.data.preview import find_pixels
from playground.data.progress import Progress, stage, unwatched
from playground.data.tables.column import Column
from playground.data.tables.roles import profile_columns
from playground.data.tables.table import Table, read_table
from playground.errors import InputError, naming
from playground.experiment import Data, Shape


@dataclass(frozen=True, eq=False)
class NewRows:
    inputs: Inputs  # a row for every row or picture read
    columns: tuple[Column, ...]  # to show beside the predictions: a table's own, or where each picture came from
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.inputs)


def read_new_rows(
    path: Path, encoding: Encoding, progress: Progress | None = None, reading: Data | None = None
) -> NewRows:
    """Read a table, a picture, a folder of pictures or an IDX file. `reading` may set a header or sheet."""
    progress = progress or unwatched
    if path.is_dir():
        return _from_folder(path, encoding, progress)
    if is_picture(path):
        return read_new_pictures([path], encoding, progress)
    if is_idx(path):
        wanted = _picture_shape(encoding, path)
        pixels = resized(read_idx_pictures(path), wanted, progress)
        return NewRows(pixels.reshape(len(pixels), -1).copy(), (_numbered(len(pixels)),))
    shape = encoding.image_shape
    expected = encoding.pixel_columns if shape else tuple(encoding.matcher.features)
    table = read_table(path, reading or Data(source=str(path)), progress, expected)
    with naming(path):
        return _from_pixel_table(table, encoding, shape, progress) if shape else _from_table(table, encoding)


def read_new_pictures(paths: Sequence[Path], encoding: Encoding, progress: Progress) -> NewRows:
    shape, names = _picture_shape(encoding, paths[0]), [path.name for path in paths]
    return _from_pictures(list(map(str, paths)), names, shape, encoding.centred_ink, progress)


def _from_folder(folder: Path, encoding: Encoding, progress: Progress) -> NewRows:
    shape = _picture_shape(encoding, folder)
    if not (files := pictures_in(folder)):
        raise InputError(f"{folder.name} holds no pictures.")
    names = [Path(file).relative_to(folder.parent).as_posix() for file in files]
    return _from_pictures(files, names, shape, encoding.centred_ink, progress)


def _picture_shape(encoding: Encoding, path: Path) -> Shape:
    if not encoding.image_shape:
        raise InputError(f"This model reads rows of a table, but {path.name} holds pictures or other files.")
    return encoding.image_shape


def _from_pictures(files: list[str], names: list[str], shape: Shape, centred_ink: bool, progress: Progress) -> NewRows:
    prepare, side = (as_centred_ink, WORKING_SIDE) if centred_ink else (fitted, 2 * max(shape))
    pixels, faults = read_pictures(files, shape, lambda file: prepare(open_picture(file, side), shape), progress)
    if faults:
        raise faults[min(faults)]
    blank = [name for name, picture in zip(names, pixels, strict=True) if centred_ink and not picture.any()]
    notes = [Note("blank", f"Found nothing drawn in {listed(blank, 3)}.", warning=True)] if blank else []
    return NewRows(pixels.reshape(len(files), -1), (Column.of("file", names),), tuple(notes))


def _from_table(table: Table, encoding: Encoding) -> NewRows:
    columns = _matched(table, encoding)
    notes = list(table.notes)
    for feature, column in zip(encoding.features, columns, strict=True):
        missing, odd = feature.gaps(column)
        is_number = isinstance(feature, Number)
        outcome = "the training median stands in" if is_number else "no category is set"
        if missing:
            notes.append(Note("missing", f'"{feature.name}" is missing in {counted(missing, "row")}: {outcome}.'))
        if len(odd):
            example = f"{listed([column.text(odd[0])])} on line {table.lines[odd[0]]:,}"
            if is_number and not len(column.known_numbers):
                raise InputError(f'"{feature.name}" must be a number, but is {example}.')
            kind, fault = ("not a number", "is not a number") if is_number else ("unseen", "was not seen in training")
            message = f'"{feature.name}" {fault} in {counted(len(odd), "row")}, starting with {example}: {outcome}.'
            notes.append(Note(kind, message, warning=True))
    return NewRows(encoding.encode_columns(columns), table.columns, tuple(notes))


def _matched(table: Table, encoding: Encoding) -> list[Column]:
    """A column for each feature: by name where both this table and the training table have names."""
    matcher = encoding.matcher
    names = set(matcher.features)
    made_up = all(name == f"Column {position}" for position, name in enumerate(encoding.columns, 1) if name in names)
    if table.has_header and (not made_up or names.intersection(table.names)):
        return [table.columns[place] for place in matcher.by_name(table.names)]
    empty = Column("", np.full(len(table), math.nan))
    width = len(table.columns)
    # Empty cells at the end may be missing values, or only a trailing separator.
    width = next((w for w in range(width, width + table.spare + 1) if matcher.names_for(w)), width)
    return [table.columns[p] if p < len(table.columns) else empty for p in matcher.by_position(width)]


def _from_pixel_table(table: Table, encoding: Encoding, shape: Shape, progress: Progress) -> NewRows:
    by_name = {column.name: column for column in table.columns}
    names: Sequence[str] = encoding.pixel_columns
    if not (names and by_name.keys() >= set(names) and (table.has_header or len(by_name) == len(encoding.columns))):
        profiles = profile_columns(table, Data(source=""))[0]
        names = [profiles[place].name for place in find_pixels(profiles, None)[0]]
    if (pixels := pixels_of([by_name[name] for name in names])) is None:
        raise InputError(
            "this model reads pictures, so each row needs a square's worth of whole numbers from 0 to 255."
        )
    pixels, used = resized(pixels, shape, stage(progress, 0.9, 1)), set(names)
    others = [column for column in table.columns if column.name not in used]
    return NewRows(pixels.reshape(len(table), -1), (_numbered(len(table)), *others), table.notes)


def _numbered(count: int) -> Column:
    return Column("picture", np.arange(1.0, count + 1))
