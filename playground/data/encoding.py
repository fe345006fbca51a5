"""How raw values become a network's inputs, and its outputs become answers. A model file holds one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, model_validator

from playground.data.tables.cells import MISSING, any_quantity, number_text
from playground.data.tables.column import Column, Floats, Indices, blocks, label_key, on_all_cores
from playground.data.terms import terms_for, worked_out
from playground.errors import InputError
from playground.experiment import Shape, Value, shape_text
from playground.experiment.data import Scale, Term

Inputs = NDArray[np.float32] | NDArray[np.uint8]

_FAR = 1e30  # inputs are held within this, so that they stay finite as float32


class Scaling(Value):
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def fit(cls, name: str, known: Floats, scale: Scale) -> Self:
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
        if (largest := max(-low, high)) > (_FAR if scale == "none" else 1e100):
            raise InputError(f'"{name}" holds a number as large as {largest:.3g}, which is too large to train on.')
        if scale == "none":
            return cls()
        if scale == "min-max" or low == high:
            return cls(centre=low, spread=high - low or 1.0)
        return cls(centre=float(known.mean()), spread=float(known.std(ddof=1)) or 1.0)

    def encode(self, raw: ArrayLike) -> Floats:
        return (np.asarray(raw, np.float64) - self.centre) / self.spread

    def decode(self, scaled: ArrayLike) -> Floats:
        return np.asarray(scaled, np.float64) * self.spread + self.centre


class Number(Value):
    """A feature that takes one input."""

    type: Literal["number"] = "number"
    name: str
    median: float  # stands in for a missing value
    scaling: Scaling

    @property
    def width(self) -> int:
        return 1

    def read(self, column: Column) -> Floats:
        return column.numbers

    def write(self, numbers: NDArray[Any], inputs: NDArray[np.float32]) -> None:
        scaled = self.scaling.encode(numbers)
        scaled[np.isnan(scaled)] = self.scaling.encode(self.median)
        inputs[:, 0] = scaled.clip(-_FAR, _FAR, out=scaled)

    def gaps(self, column: Column) -> tuple[int, Indices]:
        """How many cells are missing, and the rows that hold something other than a number."""
        return int(np.isnan(column.numbers).sum()) - len(column.strays), column.strays


class Category(Value):
    """A feature that takes one input per category. A missing or unseen one sets none of them."""

    type: Literal["category"] = "category"
    name: str
    categories: tuple[str, ...]

    @property
    def width(self) -> int:
        return len(self.categories)

    def write(self, places: NDArray[Any], inputs: NDArray[np.float32]) -> None:
        rows = np.flatnonzero(places >= 0)
        inputs[rows, places[rows]] = 1

    def gaps(self, column: Column) -> tuple[int, Indices]:
        """How many cells are missing, and the rows that hold a category that training never saw."""
        places = self.read(column)
        return int((places == -1).sum()), np.flatnonzero(places == -2)

    def read(self, column: Column) -> Indices:
        """Each row's index among the categories: -1 if it is missing, -2 if it is unseen."""
        known = {label_key(category): place for place, category in enumerate(self.categories)}

        def place(text: str) -> int:
            key = label_key(text)
            return known.get(
                key, -1 if key in MISSING else known.get(number_text(any_quantity(text, column.mark)[0]), -2)
            )

        if column.texts is None:
            return np.array([*map(place, column.labels.names), -1], np.intp)[column.labels.codes]
        return np.array([place(text) for text in column.tidy_texts], np.intp).take(column.values)


Feature = Number | Category


@dataclass(frozen=True)
class Axis:
    """A numeric feature, to plot along."""

    name: str
    index: int  # its column in the plain inputs
    scaling: Scaling

    def encode(self, raw: ArrayLike) -> Floats:
        return self.scaling.encode(raw)

    def decode(self, scaled: ArrayLike) -> Floats:
        return self.scaling.decode(scaled)


class Encoding(Value):
    features: tuple[Annotated[Feature, Field(discriminator="type")], ...] = ()
    terms: tuple[Term, ...] = ()  # if any, the inputs are these, made from the plain inputs that the features give
    image_shape: tuple[int, int, int] | None = None  # height, width, channels
    centred_ink: bool = False  # the pictures were fitted and centred as MNIST's were, so new ones must be
    pixel_columns: tuple[str, ...] = ()  # where the pictures came as a table
    columns: tuple[str, ...] = ()  # all those of the training table, to match a file with no header by position
    target_name: str
    classes: tuple[str, ...] = ()  # empty for regression
    target_scaling: Scaling = Scaling()

    @model_validator(mode="after")
    def _check_terms(self) -> Self:
        if self.terms and not set(self.terms) <= set(self.possible_terms):
            raise ValueError("its terms cannot be made from its features.")
        return self

    @property
    def is_image(self) -> bool:
        return self.image_shape is not None

    @property
    def input_shape(self) -> Shape:
        return self.image_shape or (len(self.terms) or self.plain_width,)

    @property
    def plain_width(self) -> int:
        return sum(feature.width for feature in self.features)

    @property
    def possible_terms(self) -> list[Term]:
        return terms_for(len(self.features)) if all(isinstance(f, Number) for f in self.features) else []

    def expand(self, plain: Any) -> NDArray[np.float32]:
        """The network's inputs, from plain ones."""
        return worked_out(self.terms, plain) if self.terms else plain

    @property
    def target_spread(self) -> float:
        return self.target_scaling.spread

    @property
    def axes(self) -> tuple[Axis, ...]:
        return tuple(Axis(f.name, span.start, f.scaling) for f, span in self.spans() if isinstance(f, Number))

    def spans(self) -> list[tuple[Feature, slice]]:
        """Each feature, with the plain inputs that it takes."""
        ends = np.cumsum([feature.width for feature in self.features]).tolist()
        return [(feature, slice(end - feature.width, end)) for feature, end in zip(self.features, ends, strict=True)]

    def decode_targets(self, scaled: ArrayLike) -> Floats:
        return self.target_scaling.decode(scaled)

    def encode(self, rows: Any) -> Inputs:
        """Inputs from one row or several: lists, arrays, dicts by name or a data frame; or arrays of pixels."""
        if self.image_shape:
            return _encode_pixels(rows, self.image_shape)
        columns = self._columns_of(rows)
        for feature, column in zip(self.features, columns, strict=True):
            if isinstance(feature, Number) and len(column.strays):
                raise InputError(f'{feature.name} must be a number, not "{column.text(column.strays[0])}".')
        return self.encode_columns(columns)

    def encode_columns(self, columns: Sequence[Column], rows: Indices | None = None) -> NDArray[np.float32]:
        """Inputs from a column for each feature: for every row, or for these in this order."""
        count, width = len(columns[0]), self.plain_width
        rows = np.arange(count) if rows is None else rows
        jobs = [(f, f.read(column), span) for (f, span), column in zip(self.spans(), columns, strict=True)]
        inputs = np.empty((len(rows) + 1, width), np.float32)  # the spare row takes those that are not wanted
        places = np.full(count, len(rows))
        places[rows] = np.arange(len(rows))
        order: Literal["C", "F"] = "F" if width < 2 * len(jobs) else "C"  # numbers are quicker a column at a time

        def fill(block: slice) -> None:
            some = np.zeros((len(places[block]), width), np.float32, order)
            for feature, values, span in jobs:
                feature.write(values[block], some[:, span])
            inputs[places[block]] = np.ascontiguousarray(some)

        on_all_cores(fill, blocks(count, max(2000, 500_000 // max(width, 1))), count * width)
        return self.expand(inputs[:-1])

    def places_by_name(self, names: Sequence[str]) -> list[int]:
        """Where each feature is among these columns."""
        places = find_names([feature.name for feature in self.features], names)
        if absent := [feature.name for feature, place in zip(self.features, places, strict=True) if place is None]:
            others = [names[place] for place in sorted(set(range(len(names))).difference(places))]
            hint = f" It does not use {listed(others)}." if others else ""
            raise InputError(f"There is no column {listed(absent)}, which the model needs.{hint}")
        return [place for place in places if place is not None]

    def row_layouts(self) -> list[list[str]]:
        """What a row with no names may hold: the training table's columns, less perhaps the target or unused ones."""
        features = [feature.name for feature in self.features]
        used = {*features, self.target_name}
        inputs = [name for name in self.columns if name != self.target_name]
        return [features, list(self.columns), inputs, [name for name in self.columns if name in used]]

    def places_by_position(self, width: int) -> list[int]:
        """Where each feature is in a row of this many values."""
        layouts = self.row_layouts()
        if not (names := next((names for names in layouts if len(names) == width), None)):
            raise InputError(
                f"The model needs {len(layouts[0]):,} values in each row, not {width:,}: {listed(layouts[0])}."
            )
        return self.places_by_name(names)

    def _columns_of(self, rows: Any) -> list[Column]:
        if hasattr(rows, "columns"):  # a data frame
            is_named = any(isinstance(name, str) for name in rows.columns)
            rows = {name: list(rows[name]) for name in rows.columns} if is_named else rows.to_numpy()
        if isinstance(rows, Mapping) and rows and all(np.ndim(cells) == 1 for cells in rows.values()):
            rows = [dict(zip(rows, cells, strict=True)) for cells in zip(*rows.values(), strict=True)]
        if isinstance(rows, np.ndarray) and rows.dtype.kind in "iuf" and rows.ndim == 2:
            finite = np.where(np.isfinite(rows), rows, np.nan)
            return [Column("", finite[:, place]) for place in self.places_by_position(rows.shape[1])]
        rows = [rows] if hasattr(rows, "keys") or _is_cell(rows) else list(rows)
        if rows and all(map(_is_cell, rows)):
            rows = [[cell] for cell in rows] if len(self.features) == 1 else [rows]
        places_in = cache(
            lambda keys: self.places_by_position(keys) if isinstance(keys, int) else self.places_by_name(keys)
        )
        picked = []
        for row in rows:
            if _is_cell(row):
                raise InputError(f"Each row must be a list of values or a dict of them by name, not {row!r}.")
            named = hasattr(row, "keys")
            cells = [row[key] for key in row.keys()] if named else list(row)  # noqa: SIM118
            picked.append([cells[place] for place in places_in(tuple(map(str, row.keys())) if named else len(cells))])
        return [Column.of(f.name, (row[place] for row in picked)) for place, f in enumerate(self.features)]


def find_names(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """The place of each among the names: as it is spelled, or else whatever the case, spaces and punctuation."""
    places: list[int | None] = [None] * len(wanted)
    for key in (str, label_key, name_key):
        if None not in places:
            break
        known: dict[str, int | None] = {}
        for place, spelling in enumerate(map(key, names)):
            known[spelling] = None if spelling in known else place  # a spelling that two share names neither
        places = [known.get(key(name)) if place is None else place for name, place in zip(wanted, places, strict=True)]
    return places


def name_key(name: str) -> str:
    return "".join(filter(str.isalnum, label_key(name))) or name


def listed(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(f'"{name[:60]}"' for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def _is_cell(value: object) -> bool:
    return isinstance(value, str) or not hasattr(value, "__iter__")


def _encode_pixels(images: Any, shape: Shape) -> NDArray[np.uint8]:
    size, expected = math.prod(shape), f"The model reads {shape_text(shape)} pictures"
    try:
        given = np.asarray(images)
        pixels = given.astype(np.float32)
    except (TypeError, ValueError):
        raise InputError(f"{expected}, each as an array of numbers.") from None
    layouts = [shape, (size,), *([shape[:2]] if shape[2] == 1 else [])]
    if pixels.shape not in layouts and pixels.shape[1:] not in layouts:
        raise InputError(f"{expected}, not an array of {shape_text(pixels.shape) or 'one number'}.")
    if not ((pixels >= 0) & (pixels <= 255)).all():
        raise InputError("Pixels must run from 0 to 255, or as fractions from 0 to 1.")
    if given.dtype.kind in "fb" and pixels.max(initial=0) <= 1:
        pixels *= 255
    return np.ascontiguousarray(pixels.round().reshape(-1, size), np.uint8)
