"""How raw values become a network's inputs, and its outputs become answers. A model file holds one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, model_validator

from playground.data.matching import Matcher
from playground.data.python_rows import Cells, cells_by_feature, label_column, number_column, pixel_rows
from playground.data.tables.cells import MISSING, any_quantity, is_number, number_text, tidy
from playground.data.tables.column import Column, Floats, Indices, blocks, label_key, on_all_cores
from playground.data.terms import terms_for, worked_out
from playground.errors import InputError
from playground.experiment import Shape, Value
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

    def column(self, cells: Cells) -> Column:
        return number_column(self.name, cells)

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

    def column(self, cells: Cells) -> Column:
        return label_column(self.name, cells)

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

        def as_number(text: str) -> str:
            return number_text(any_quantity(text, column.mark)[0])

        @cache
        def by_number() -> dict[str, int]:
            """So that 1 finds "1.0", and 1.0 finds "1"."""
            return {as_number(key): place for key, place in known.items() if is_number(key)} | known

        def place(text: str) -> int:
            if (key := label_key(text)) in known or key in MISSING:
                return known.get(key, -1)
            return by_number().get(as_number(tidy(text)), -2)

        if column.texts is None:
            return np.array([*map(place, column.labels.names), -1], np.intp)[column.labels.codes]
        return np.array([place(text) for text in column.texts], np.intp).take(column.values)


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

    @property
    def matcher(self) -> Matcher:
        return Matcher([feature.name for feature in self.features], self.columns, self.target_name)

    def encode(self, rows: Any) -> Inputs:
        """Inputs from one row or several: lists, arrays, dicts by name or a data frame; or arrays of pixels."""
        if self.image_shape:
            return pixel_rows(rows, self.image_shape)
        stretches = [
            self.encode_columns([f.column(cells) for f, cells in zip(self.features, columns, strict=True)])
            for columns in cells_by_feature(rows, self.matcher)
        ]
        return np.concatenate(stretches) if stretches[1:] else stretches[0]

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
