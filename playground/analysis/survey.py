"""As much as can be shown of some data, even if it cannot be loaded as it stands."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from playground.data import Histogram, Preview, Profile, Progress, read_preview
from playground.data.images.pictures import Pixels
from playground.data.notes import counted
from playground.data.progress import unwatched
from playground.data.tables.column import Column
from playground.errors import InputError
from playground.experiment import Data
from playground.experiment.data import Role

SAMPLES = 16  # pictures of each class

Fix = tuple[str, Data]  # what its button says, and the choices that it makes


@dataclass(frozen=True, eq=False)
class Survey:
    data: Data  # the choices to make further ones from, less any that name a column or sheet which is not there
    preview: Preview | None = None
    fixes: tuple[Fix, ...] = ()

    @property
    def leaves_a_choice(self) -> bool:
        """Whether it is a table that other choices might make trainable."""
        table = self.preview.table if self.preview else None
        return table is not None and bool(table.columns[1:] or table.sheets[1:])

    def with_role(self, profiles: Iterable[Profile], role: Role) -> Data:
        data = self._with_target_fixed()
        for profile in profiles:
            data = data.with_role(profile.name, role)
        return data

    def with_type(self, profiles: Iterable[Profile], kind: Literal["number", "category"]) -> Data:
        data = self._with_target_fixed()
        for profile in profiles:
            if profile.role == "target":
                data = data.replace(task="regression" if kind == "number" else "classification")
            else:
                data = data.with_type(profile.name, kind)
        return data

    def _with_target_fixed(self) -> Data:
        """Or else putting a later column to use would make that the target."""
        data, shown = self.data, self.preview.target.name if self.preview else None
        return data.replace(target=shown) if data.target is None and shown not in data.ignore else data


def survey(data: Data, progress: Progress = unwatched) -> Survey:
    for readable, kept, fixes in _readings(data):
        with suppress(InputError):
            return Survey(kept, read_preview(readable, progress), fixes)
    return Survey(data)


def _readings(data: Data) -> Iterator[tuple[Data, Data, tuple[Fix, ...]]]:
    """Ways to read it, from the user's own to the most forgiving."""
    yield data, data, ()
    if data.decimal == "auto":
        point, comma = data.replace(decimal="point"), data.replace(decimal="comma")
        yield point, data, (("One and a half is 1.5", point), ("One and a half is 1,5", comma))
    for afresh in dict.fromkeys([data.reread(), data.reread(sheet=None, header="auto")]):
        if afresh != data:
            yield afresh, afresh, (("Choose the columns afresh", afresh),)


@dataclass(frozen=True)
class Summary:
    missing: int
    histogram: Histogram
    gist: str  # the range, the categories or an example


_summaries: WeakKeyDictionary[Column, dict[str, Summary]] = WeakKeyDictionary()  # by type


def summary(profile: Profile) -> Summary:
    """Remembered, so that a choice about one column costs nothing for the others."""
    known = _summaries.setdefault(profile.column, {})
    if profile.type not in known:
        known[profile.type] = Summary(profile.missing, profile.histogram, _gist(profile))
    return known[profile.type]


def _gist(profile: Profile) -> str:
    column = profile.column
    if profile.type == "category":
        names = column.labels.names
        return ", ".join(names) if len(names) <= 3 else f"{counted(len(names), 'value')}: {', '.join(names[:12])}"
    if profile.type != "number":
        return next(filter(str.strip, column.texts or ()), "")
    known = column.known_numbers
    return f"{known.min():.7g} to {known.max():.7g}" if len(known) else "No numbers"


@dataclass(frozen=True, eq=False)
class Shelf:
    """One class of pictures."""

    name: str
    count: int
    samples: Pixels


def shelves(preview: Preview) -> list[Shelf]:
    if not preview.album:
        return []
    pixels = preview.album.pixels
    if not preview.classes or preview.problem:
        return [Shelf("All pictures", len(pixels), pixels[:SAMPLES])]
    codes = preview.target.column.labels.codes
    members = (np.flatnonzero(codes == code) for code in range(len(preview.classes)))
    return [Shelf(name, len(rows), pixels[rows[:SAMPLES]]) for name, rows in zip(preview.classes, members, strict=True)]
