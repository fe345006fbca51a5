"""A source as it has been understood. The window shows this, and training starts from the same value."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from playground.data.built_in import BUILT_IN, path_of
from playground.data.images.albums import Album, chosen_shape, is_album, read_album
from playground.data.images.pictures import is_picture, pixels_of, resized, square_shape
from playground.data.notes import Note, counted, listed
from playground.data.planes.plane import PLANES, points_of
from playground.data.progress import Progress, stage, unwatched
from playground.data.splitting import TRAIN
from playground.data.tables.column import Column
from playground.data.tables.roles import (
    MAX_CLASSES,
    Profile,
    as_target,
    find_column,
    has_classes,
    is_label_name,
    profile_columns,
    usual_target,
)
from playground.data.tables.table import Table, read_table
from playground.errors import InputError
from playground.experiment import Data, Shape
from playground.storage import as_path

_IMAGE_SETTINGS = ("image_size", "image_mode")
_TABLE_SETTINGS = ("task", "header", "decimal")


@dataclass(frozen=True, eq=False)
class Preview:
    title: str
    data: Data  # with a built-in set's own choices filled in
    columns: tuple[Profile, ...]  # in the file's order; for picture files, just the label
    target: Profile
    task: Literal["classification", "regression"]
    notes: tuple[Note, ...]
    table: Table | None = None
    album: Album | None = None  # the pictures, at the chosen size
    parts: NDArray[np.int8] | None = None  # of a generated set, where each row has its own

    @property
    def rows(self) -> int:
        return len(self.target.column)

    @property
    def classes(self) -> tuple[str, ...]:
        has_labels = self.task == "classification" and self.target.type == "category"
        return self.target.column.labels.names if has_labels else ()

    @property
    def image_shape(self) -> Shape | None:
        return self.album.pixels.shape[1:] if self.album else None

    @property
    def features(self) -> list[Profile]:
        return [profile for profile in self.columns if profile.role == "feature"]

    @property
    def settings(self) -> tuple[str, ...]:
        """The fields of `Data` that change how this source is read."""
        if self.data.source in BUILT_IN:
            return () if self.album or self.data.source in PLANES else ("task",)
        return (*(_TABLE_SETTINGS if self.table else ()), *(_IMAGE_SETTINGS if self.album else ()))

    @property
    def problem(self) -> str | None:
        """Why nothing can be trained with these choices."""
        target, name = self.target.column, f'The target "{self.target.name}"'
        if not self.album and not self.features:
            ignored = [f"{p.name} ({p.reason})" for p in self.columns if p.role == "ignored"]
            return "No column is left to learn from. " + (
                f"Ignored: {listed(ignored)}." if ignored else "The table has only one."
            )
        if self.parts is not None:
            return None  # even with no points: they can be painted
        if self.task == "regression":
            if self.target.type != "number" and len(target.strays):
                return f"{name} holds {listed([target.text(target.strays[0])])}, so it cannot be predicted as a number."
            return None if len(target.known_numbers) else f"{name} is empty."
        if (classes := len(target.texts or () if self.target.type == "text" else self.classes)) > MAX_CLASSES:
            return f"{name} has {classes:,} different values; the limit for classes is {MAX_CLASSES:,}."
        if classes < 2:
            return f"{name} has only one class, {listed(self.classes)}." if classes else f"{name} is empty."
        return None


def read_preview(data: Data, progress: Progress | None = None) -> Preview:
    """Raises an InputError if the source cannot be read; choices that cannot be trained on give a `problem`."""
    progress, path = progress or unwatched, as_path(path_of(data))
    title = path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
    if built_in := BUILT_IN.get(data.source):
        data, title = built_in.completed(data), built_in.title
    elif not path.suffix and not path.exists():
        raise InputError(f'There is no file or data set "{data.source}". The built-in sets are {", ".join(BUILT_IN)}.')
    if data.source in PLANES:
        return _plane_preview(title, data)
    if data.painted or data.erased:
        raise InputError(f"Only the generated sets can have painted or erased points, and {title} is not one.")
    if is_picture(path) and not path.is_dir():
        raise InputError(f"{path.name} is one picture. To train, open a folder that has a subfolder for each class.")
    if not is_album(path):
        return _table_preview(title, data, read_table(path, data, stage(progress, 0, 0.9)), stage(progress, 0.9, 1))
    album = read_album(path, data, progress)
    target = Profile(album.labels, "category", "target")
    return Preview(title, data, (target,), target, "classification", (*album.notes, *_merged(target)), album=album)


def _plane_preview(title: str, data: Data) -> Preview:
    points, classes = points_of(data), PLANES[data.source].has_classes
    target = Profile(points.columns[-1], "category" if classes else "number", "target")
    profiles = (*(Profile(column, "number") for column in points.columns[:-1]), target)
    table = Table(points.columns, range(1, len(points.parts) + 1), has_header=True, unnamed=frozenset())
    message = f"Left out {counted(points.left_out, 'painted point')}, beyond the first {data.classes} classes."
    notes = (Note("dropped rows", message),) if points.left_out else ()
    task: Literal["classification", "regression"] = "classification" if classes else "regression"
    return Preview(title, data, profiles, target, task, notes, table, parts=points.parts)


def _table_preview(title: str, data: Data, table: Table, progress: Progress) -> Preview:
    profiles, notes = profile_columns(table, data)
    place = None if data.target is None else find_column(table, data.target)
    inputs, label = find_pixels(profiles, place)
    pixels = None if label is None else pixels_of([table.columns[place] for place in inputs])
    album = None
    if pixels is not None and label is not None and pixels.max() > 127:  # else they are counts, which need scaling
        place = label
        profiles = [replace(p, role="feature", reason="") if p.reason == "constant" else p for p in profiles]
        pixels = resized(pixels, chosen_shape(pixels.shape[1:], data), progress)
        album = Album(pixels, profiles[place].column, np.full(len(table), TRAIN, np.int8))
    elif place is None:
        place = usual_target(profiles)
    target = as_target(profiles[place])
    chosen_number = target.name in data.numbers
    classes = data.task == "classification" or (
        data.task == "auto" and not chosen_number and has_classes(target, bool(album))
    )
    if classes and target.type == "number":
        target = replace(target, column=Column(target.name, target.column.numbers), type="category")
    elif not classes and 2 * len(target.column.known_numbers) > len(table) - target.missing:
        target = replace(target, type="number")
    profiles[place] = target
    if target.missing:
        notes.append(Note("dropped rows", f'Left out {counted(target.missing, "row")} with no "{target.name}".'))
    notes += [note for p in profiles if p.role != "ignored" and p.type == "category" for note in _merged(p)]
    task: Literal["classification", "regression"] = "classification" if classes else "regression"
    return Preview(title, data, tuple(profiles), target, task, (*table.notes, *notes), table, album)


def find_pixels(profiles: list[Profile], label: int | None) -> tuple[list[int], int | None]:
    """If the columns could be a square of pixels, their places, and that of the label if there is one."""
    usable = [place for place, p in enumerate(profiles) if p.reason in ("", "constant") and place != label]
    if label is None and usable and square_shape(len(usable) - 1):
        label = max(usable[0], usable[-1], key=lambda place: _label_likeness(profiles[place]))
        usable.remove(label)
    numbered = all(profiles[place].type == "number" and re.search(r"\d", profiles[place].name) for place in usable)
    return (usable, label) if square_shape(len(usable)) and numbered else ([], None)


def _label_likeness(profile: Profile) -> tuple[bool, bool, bool, float]:
    """A label is at whichever end of the row looks less like a picture's corner."""
    values = profile.column.numbers[:1000] if profile.type == "number" else np.zeros(1)
    commonest = np.unique(values, return_counts=True)[1].max() / len(values)
    return (
        profile.type != "number" or is_label_name(profile.name),
        bool(commonest < 0.9),
        bool(values.any()),
        -values.max(),
    )


def _merged(profile: Profile) -> list[Note]:
    if not (merged := profile.column.labels.merged):
        return []
    groups = "; ".join(listed(spellings, 4) for spellings in merged[:3]) + ("; and more" if merged[3:] else "")
    return [Note("merged labels", f'In "{profile.name}", these spellings count as one: {groups}.')]
